"""The poses at which the two searches begin, for a start and a goal as the caller gave them."""

from math import atan2, ceil, cos, floor, hypot, pi, sin, tau
from typing import NamedTuple

import numpy as np

from astar_planner.collision.body.sweep import first_free
from astar_planner.core.types import Cell, OptionalYawPose, Pose, Poses
from astar_planner.maps.cost_model import MICROMETRE
from astar_planner.maps.regions import Regions
from astar_planner.maps.weight_grid import BLOCKED, UNIT
from astar_planner.spaces.lattice.body_robot import BodyRobot
from astar_planner.spaces.lattice.direct_curve import yaw_toward
from astar_planner.spaces.lattice.track import Track, length_of, pose_of

_ANY_YAWS, _YAWS_IN_A_TIGHT_PLACE = 32, 1024
# Of the goal's tolerances. The rest is left to the controller.
_SHARE_OF_TOLERANCE = 0.7
# A moved goal costs this many times its offset, so that the nearest one that can be reached wins.
_COST_OF_MOVING = 20.0
_MOST_MOVED_GOALS = 64


class Root(NamedTuple):
    pose: Pose
    cost: float = 0.0
    way_out: Track | None = None
    """How the robot gets here from a blocked start."""
    is_exact: bool = True
    """Whether a goal's root lies where the caller put the goal."""

    @property
    def cell(self) -> Cell:
        return floor(self.pose[1]), floor(self.pose[0])


def poses_at_ends(
    robot: BodyRobot, start: OptionalYawPose, goal: OptionalYawPose
) -> tuple[list[Pose], list[Pose]]:
    """An end with no yaw gets many. The first is the one that is best on open floor."""
    radius, (x, y, start_yaw), (to_x, to_y, goal_yaw) = robot.building.steering.radius, start, goal
    best_start = start_yaw
    if best_start is None:
        best_start = atan2(to_y - y, to_x - x)
        if goal_yaw is not None:
            best_start = yaw_toward(radius, (to_x, to_y, goal_yaw + pi), x, y) + pi
    best_goal = yaw_toward(radius, (x, y, best_start), to_x, to_y) if goal_yaw is None else goal_yaw

    def all_poses(end: OptionalYawPose, best: float) -> list[Pose]:
        # Walls mostly run along the map's axes, so the other yaws include those.
        others = range(_ANY_YAWS if end[2] is None else 0)
        poses = [(end[0], end[1], yaw) for yaw in (best, *(i * tau / _ANY_YAWS for i in others))]
        if others and _first_free_of(robot, poses) is None:  # In a tight place, few yaws may fit.
            yaws = np.linspace(0, tau, _YAWS_IN_A_TIGHT_PLACE)
            fine = np.column_stack((np.broadcast_to(end[:2], (len(yaws), 2)), yaws))
            while len(poses) < 2 * _ANY_YAWS and (i := _first_free_of(robot, fine)) is not None:
                poses.append(pose_of(fine, i))
                fine = fine[i + 1 :]
        return poses

    return all_poses(start, best_start), all_poses(goal, best_goal)


def is_free(robot: BodyRobot, pose: Pose) -> bool:
    return _first_free_of(robot, [pose]) is not None


def _first_free_of(robot: BodyRobot, poses: list[Pose] | Poses) -> int | None:
    index = first_free(robot.resting, robot.building.solid, np.ascontiguousarray(poses))
    return index if index < len(poses) else None


def start_roots(robot: BodyRobot, poses: list[Pose]) -> list[Root]:
    """Return the poses that are free or, if none is, the ends of any ways out."""
    if free := [Root(pose) for pose in poses if is_free(robot, pose)]:
        return free
    weight = robot.costmap.heaviest_known / UNIT
    for pose in poses[: 1 + _ANY_YAWS : _ANY_YAWS // 4]:
        if ways := robot.ways_out(pose, robot.escape_rules(pose)):
            return [Root(pose_of(way, -1), weight * length_of(way), way) for way in ways]
    return []


def loop_savers(robot: BodyRobot, start: Pose, goal: Pose, any_yaw: bool) -> list[Root]:
    """Return poses within the goal's tolerances, for a car that would need a loop to hit the goal.

    Each costs half a loop, so that it is taken only if it saves more than that.
    """
    settings, (x, y, yaw) = robot.settings, goal
    radius = robot.building.steering.radius
    if radius == 0 or settings.allow_reversing:
        return []
    reach, swing = (
        settings.xy_goal_tolerance / robot.costmap.grid.resolution,
        settings.yaw_goal_tolerance,
    )
    c, s = cos(start[2]), sin(start[2])
    ahead = max(c * (x - start[0]) + s * (y - start[1]), 0.0)
    straight_on = start[0] + c * ahead, start[1] + s * ahead, start[2]
    faces_right = any_yaw or cos(start[2] - yaw) >= cos(min(swing, pi))
    poses = [straight_on] * (hypot(straight_on[0] - x, straight_on[1] - y) <= reach and faces_right)
    for aside in () if any_yaw else (0, -1, 1):
        for turn in (0, -1, 1) if aside else (-1, 1):
            left, turned = (
                _SHARE_OF_TOLERANCE * part for part in (aside * reach, turn * min(swing, pi))
            )
            if left or turned:
                poses.append((x - left * sin(yaw), y + left * cos(yaw), yaw + turned))
    return [Root(pose, pi * radius, is_exact=False) for pose in poses if is_free(robot, pose)]


def moved_goals(
    robot: BodyRobot, poses: list[Pose], tolerance: float, start: Cell, regions: Regions | None
) -> list[Root]:
    """Return free poses within `tolerance` metres of the goal, with its yaw, the nearest first.

    With `regions`, only those count that are not walled off from the start.
    """
    weights, (x, y, _) = robot.costmap.weights, poses[0]
    within = (tolerance + MICROMETRE) / robot.costmap.grid.resolution
    # Rings of places, which lie farther apart the farther out they are.
    places: list[tuple[float, float, float]] = []
    offset = min(0.5, within)
    while tolerance:
        apart = max(0.5, offset / 6)
        count = 4 * ceil(pi / 2 * offset / apart)
        angles = [poses[0][2] + i * tau / count for i in range(count)]
        places += [(x + offset * cos(a), y + offset * sin(a), offset) for a in angles]
        if offset == within:
            break
        offset = min(offset + apart, within)

    tried, nearest = np.array(poses), []
    for x, y, offset in places:
        cell = floor(y), floor(x)
        if not weights.holds(cell) or weights.weight(cell) >= BLOCKED:
            continue
        if regions is None or regions.joins(start, cell):
            tried[:, :2] = x, y
            if (i := _first_free_of(robot, tried)) is not None:
                nearest.append(Root(pose_of(tried, i), _COST_OF_MOVING * offset, is_exact=False))
    # The nearest may all be shut in, so a choice of the farther ones comes too.
    half = _MOST_MOVED_GOALS // 2
    farthest_first = nearest[half:][::-1]
    return nearest[:half] + farthest_first[:: len(farthest_first) // half + 1][::-1]
