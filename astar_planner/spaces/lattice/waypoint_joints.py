"""Let a robot that can turn on the spot drive on through a waypoint, instead of stopping to turn.

A stop at either end of a search costs nothing, so a leg often begins and ends with such a turn.
Here a curve takes its place, where one fits and costs less than the stop.
"""

from dataclasses import replace

import numpy as np

from astar_planner.core.gears import gears_of
from astar_planner.core.plan import Plan
from astar_planner.core.polyline import distances_along
from astar_planner.core.types import Poses
from astar_planner.spaces.lattice.body_robot import BodyRobot
from astar_planner.spaces.lattice.curves import Steering
from astar_planner.spaces.lattice.direct_curve import direct_track
from astar_planner.spaces.lattice.shortcuts import rounding_radius
from astar_planner.spaces.lattice.track import pose_of

# Waypoints that lie close together need tighter curves than the rest of a path has.
_SHARES_OF_RADIUS = (1.0, 0.5, 0.25, 0.125)
_LONGEST_DETOUR, _LEAD_IN_RADII = 1.15, 3.0


def with_rounded_joints(leg: Plan, robot: BodyRobot, at_start: bool, at_end: bool) -> Plan:
    """`at_start` and `at_end` say where another leg joins it. Its first and last poses stay."""
    # Only the search can measure how much of a new curve lies in unknown space.
    if robot.settings.minimum_turning_radius or not robot.settings.smooth or leg.unknown_length:
        return leg
    poses, grid = leg.poses, robot.costmap.grid
    lead_in = _LEAD_IN_RADII * rounding_radius(robot.building) * grid.resolution
    # One curve for the whole leg is the smoothest. Failing that, each end gets its own.
    for since, until in ((0.0, np.inf), (0.0, lead_in), (leg.length - lead_in, np.inf)):
        along, moves = distances_along(poses), np.flatnonzero(gears_of(poses))
        if not len(moves):
            break
        first = max(int(np.searchsorted(along, since)), 0 if at_start else moves[0])
        last = min(int(np.searchsorted(along, until)), len(poses) - 1 if at_end else moves[-1] + 1)
        stops = int(first < moves[0]) + int(last > moves[-1] + 1)
        if stops and (curve := _curve_for(poses[first : last + 1], stops, robot)) is not None:
            poses = np.concatenate((poses[:first], curve, poses[last + 1 :]))
    if poses is leg.poses or robot.first_invalid_pose(poses) is not None:
        return leg
    cells = grid.points_of(poses).astype(np.int64)
    cost = leg.cost + robot.path_cost(poses) - robot.path_cost(leg.poses)
    return replace(
        leg,
        poses=poses,
        cells=cells[np.concatenate(([True], np.diff(cells, axis=0).any(axis=1)))],
        cost=cost,
        length=float(distances_along(poses)[-1]),
        bound=max(leg.bound * cost / leg.cost, 1.0),
    )


def _curve_for(stretch: Poses, stops: int, robot: BodyRobot) -> Poses | None:
    """Return a forward curve between the ends of `stretch`, if one is worth saving its stops."""
    vehicle, cell = robot.building, robot.costmap.grid.resolution
    ends, (_, _, turn_cost, stop_cost) = robot.in_cells(stretch[[0, -1]]), vehicle.steering
    longest = _LONGEST_DETOUR * distances_along(stretch)[-1] / cell
    most = robot.path_cost(stretch) + stops * stop_cost * cell
    for share in _SHARES_OF_RADIUS:
        steering = Steering(share * rounding_radius(vehicle), np.inf, turn_cost, stop_cost)
        curving = vehicle._replace(steering=steering)
        if (track := direct_track(curving, pose_of(ends, 0), pose_of(ends, 1), longest)) is None:
            continue
        curve = robot.in_metres(robot.sampled(track))
        curve[[0, -1]] = stretch[[0, -1]]
        if robot.path_cost(curve) <= most:
            return curve
    return None
