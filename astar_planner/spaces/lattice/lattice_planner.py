"""One query with headings, from its two poses to a `Plan`."""

from math import dist, inf, remainder, tau

import numpy as np
from numpy.typing import NDArray

from astar_planner.collision.body.sweep import VALID, first_invalid, length_not_clear
from astar_planner.core.deadline import Deadline
from astar_planner.core.gears import pin_turns_on_the_spot
from astar_planner.core.plan import Plan, Status
from astar_planner.core.polyline import distances_along
from astar_planner.core.settings import Settings
from astar_planner.core.types import OptionalYawPose, Poses
from astar_planner.maps.unknown_length import unknown_lengths
from astar_planner.maps.weight_grid import UNIT, unpack_all
from astar_planner.spaces.grid.endpoints import Endpoint, endpoint_on
from astar_planner.spaces.grid.precomputed import Precomputed
from astar_planner.spaces.lattice.body_robot import BodyRobot
from astar_planner.spaces.lattice.curves import Steering
from astar_planner.spaces.lattice.direct_curve import open_floor_curve
from astar_planner.spaces.lattice.failure_message import failure_of
from astar_planner.spaces.lattice.lattice_query import LatticeQuery, Solution
from astar_planner.spaces.lattice.lattice_search import LatticeSearch
from astar_planner.spaces.lattice.one_way_search import OCTILE_EXCESS
from astar_planner.spaces.lattice.track import YAW, cost_of, length_of, pose_of
from astar_planner.spaces.plan_message import describe_moved_goal, describe_path

_ROUNDING = 1e-7


class LatticePlanner:
    def __init__(self, robot: BodyRobot, precomputed: Precomputed) -> None:
        self._robot, self.search = robot, LatticeSearch(robot, precomputed)

    def configure(self, settings: Settings) -> None:
        if settings != self._robot.settings:
            self._robot = BodyRobot(self._robot.costmap, self._robot.bits, settings)
            self.search.start_afresh(self._robot)

    def claim_memory(self, deadline: Deadline) -> None:
        """Do nothing: most searches touch only a hundredth of their memory."""

    def explored(self) -> NDArray[np.bool_]:
        reached = np.zeros(self._robot.costmap.grid.data.shape, bool)
        for search in self.search.trees.both:
            nodes = search.store.nodes[1 : search.store.counts[0]["nodes"]]
            reached[nodes["y"].astype(int), nodes["x"].astype(int)] = True
        return reached

    def find_path(
        self,
        start_pose: OptionalYawPose,
        goal_pose: OptionalYawPose,
        tolerance: float,
        deadline: Deadline,
    ) -> Plan:
        robot, costmap, cell = self._robot, self._robot.costmap, self._robot.costmap.grid.resolution
        start = endpoint_on(costmap, start_pose, "start", Status.START_OUTSIDE_MAP)
        goal = endpoint_on(costmap, goal_pose, "goal", Status.GOAL_OUTSIDE_MAP)
        query = self.search.run((self._in_cells(start), self._in_cells(goal)), tolerance, deadline)
        if (best := query.best) is None:
            raise failure_of(query, robot, start, goal)

        in_cells, unknown, overhang = self._poses_of(best)
        poses = robot.in_metres(in_cells)
        for index, end, is_exact in ((-1, goal, best.goal.is_exact), (0, start, True)):
            if is_exact:
                poses[index, :2] = end.pose[:2]
            if end.pose[2] is not None and (is_exact or query.goal_was_moved):
                poses[index, 2] = end.pose[2]
        pin_turns_on_the_spot(poses)
        cells = in_cells[:, 1::-1].astype(np.int64)
        cells = cells[np.concatenate(([True], (cells[1:] != cells[:-1]).any(axis=1)))]
        cost, length = best.start.cost + cost_of(best.track), float(distances_along(poses)[-1])
        plan = Plan(Status.OK, "", poses, cells, cost * cell, length, self._bound(query, best))
        plan.unfinished, plan.unknown_length = not query.finished, round(unknown * cell, 5)
        out = None if best.start.way_out is None else length_of(best.start.way_out) * cell
        ending = "" if best.goal.is_exact else _ending(query, goal, poses)
        plan.message = describe_path(plan, round(overhang * cell, 5), out, ending)
        return plan

    def _in_cells(self, end: Endpoint) -> OptionalYawPose:
        yaw, turned = end.pose[2], self._robot.costmap.grid.origin[2]
        return end.point[1], end.point[0], None if yaw is None else remainder(yaw - turned, tau)

    def _poses_of(self, solution: Solution) -> tuple[Poses, float, float]:
        """Return them with the length in unknown cells, and that where only the body overhangs."""
        robot, vehicle, way_out = self._robot, self._robot.checking, solution.start.way_out
        poses, off_known_way = robot.sampled(solution.track), 0.0
        if first_invalid(vehicle.body, vehicle.off_known_way, poses) != VALID:
            # A step across a joint strays a little from the track.
            poses = robot.sampled(solution.track, at_every_joint=True)
            off_known_way = length_not_clear(vehicle.body, vehicle.off_known_way, poses)
        if way_out is not None:
            poses = np.concatenate((way_out[:-1, : YAW + 1], poses))
        points = np.ascontiguousarray(poses[:, 1::-1])
        unknown, _ = unknown_lengths(robot.costmap.layers.values, vehicle.weights, points)
        return poses, unknown, max(off_known_way - unknown, 0.0)

    def _bound(self, query: LatticeQuery, solution: Solution) -> float:
        """No path between the same poses beats the shortest curve, or the coarse bound."""
        trees, vehicle = self.search.trees, self._robot.building
        radius, reverse_factor, turn_cost, _ = vehicle.steering
        a, b = pose_of(solution.track, 0), pose_of(solution.track, -1)
        length, turning = dist(a[:2], b[:2]), 0.0
        if not any(query.any_yaw):
            turning = turn_cost * abs(remainder(b[2] - a[2], tau))
            steering = Steering(radius, inf if reverse_factor == inf else 1.0, 0.0, 0.0)
            length, _ = open_floor_curve(steering, a, b)
        if trees.has_bound:
            ends = (vehicle.weights.weight(root.cell) for root in (solution.start, solution.goal))
            off_centre = sum(map(unpack_all, ends)) / UNIT
            coarse = trees.coarse_cost(solution.start, solution.goal) - off_centre
            length = max(length, float(coarse) / OCTILE_EXCESS)
        cost, least = cost_of(solution.track) + solution.start.cost, length + turning
        return 1.0 if cost <= least + _ROUNDING * (1 + least) else cost / max(least, _ROUNDING)


def _ending(query: LatticeQuery, goal: Endpoint, poses: Poses) -> str:
    x, y, yaw = pose_of(poses, -1)
    offset = dist((x, y), goal.pose[:2])
    if query.goal_was_moved:
        return describe_moved_goal(query.goal_is_blocked, offset, x, y)
    error = 0.0 if goal.pose[2] is None else abs(remainder(yaw - goal.pose[2], tau))
    return (
        f"it stops {offset:.2f} m and {error:.2f} rad from the goal, within the goal's tolerances, "
        "which saves a loop"
    )
