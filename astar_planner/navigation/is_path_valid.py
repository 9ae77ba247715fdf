"""Answer Nav2's IsPathValid question about a path that the robot may already be following."""

from math import remainder, tau

import numpy as np

from astar_planner.core.polyline import distances_along, project_onto_path
from astar_planner.core.types import SAME_PLACE, Pose, Poses
from astar_planner.maps.nav2_scale import LETHAL, NO_INFORMATION
from astar_planner.planner import Planner

# A robot farther from a path than this is not following it, and has left none of it behind.
_ON_THE_PATH_METRES = 1.0
_OVERSHOOT_METRES, _TURNED_RADIANS = 0.3, 0.1


def invalid_poses_ahead(
    planner: Planner,
    poses: Poses,
    robot: Pose | None,
    max_cost: int = LETHAL,
    unknown_is_obstacle: bool = False,
    lookahead: float = -1.0,
) -> list[int]:
    """Return the indices of the invalid poses. What lies behind the robot does not count.

    A positive `lookahead` ends the check at the first pose that lies so many metres along the path.
    """
    if not len(poses):
        return [0]
    first, ahead = _part_ahead(poses, robot)
    if lookahead > 0:
        ahead = ahead[: np.searchsorted(distances_along(ahead), lookahead) + 1]
    costs = planner.cell_costs(ahead)
    invalid = np.where(costs == NO_INFORMATION, unknown_is_obstacle, costs >= max_cost)
    if (blocked := planner.first_invalid_pose(ahead)) is not None:
        invalid[blocked] = True
    return [first + int(index) for index in np.flatnonzero(invalid)]


def _part_ahead(poses: Poses, robot: Pose | None) -> tuple[int, Poses]:
    """Return the last pose that the robot has passed, and the path from the robot's place on it."""
    if robot is None or len(poses) == 1:
        return 0, poses
    # Where a path passes the robot more than once, nothing says which pass the robot is on. Taking
    # the first may check too much, but taking a later one would approve a loop unchecked.
    segment, share, offset = project_onto_path(poses, robot, slack=_ON_THE_PATH_METRES)
    if offset > _ON_THE_PATH_METRES:
        return 0, poses
    along = distances_along(poses[: segment + 2])
    beyond = share * (along[-1] - along[-2])
    # A turn on the spot is still to come if the robot is at its place, or has overshot it a little.
    behind = int(np.searchsorted(along, along[segment] + beyond - _OVERSHOOT_METRES))
    turns = np.flatnonzero(np.diff(along[min(behind, segment) : segment + 1]) <= SAME_PLACE)
    if len(turns) and abs(remainder(robot[2] - poses[segment, 2], tau)) > _TURNED_RADIANS:
        first = min(behind, segment) + int(turns[0])
        return first, poses[first:]
    if beyond < SAME_PLACE:
        first = int(np.searchsorted(along, along[segment] - SAME_PLACE))
        return first, poses[first:]
    ahead = poses[segment:].copy()
    step = ahead[1] - ahead[0]
    step[2] = remainder(step[2], tau)
    ahead[0] += share * step
    return segment, ahead
