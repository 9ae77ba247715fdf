"""Two ways to put a path before the planner's one validity function."""

import numpy as np

from astar_planner.maps.grid import Grid
from astar_planner.navigation.route import Pose, Poses, distances_along
from astar_planner.planner import Planner

LETHAL_COST, UNKNOWN_COST = 254, 255

_CELLS_PER_PIECE = 200
# The rules are laxer in a path's end cells, so each must lie well inside another piece.
_OVERLAP_CELLS = 4


def invalid_poses_ahead(
    planner: Planner,
    poses: Poses,
    robot: Pose | None,
    max_cost: int = LETHAL_COST,
    unknown_is_obstacle: bool = False,
) -> list[int]:
    """Answer Nav2's IsPathValid: what lies behind the pose nearest the robot does not count."""
    assert planner.grid is not None
    if not len(poses):
        return [0]
    first = 0 if robot is None else _nearest_pose(poses, robot, planner.grid.resolution)
    ahead = poses[first:]
    costs = planner.cell_costs(ahead)
    invalid = np.where(costs == UNKNOWN_COST, unknown_is_obstacle, costs >= max_cost)
    if (blocked := planner.first_invalid_pose(ahead)) is not None:
        invalid[blocked] = True
    return [first + int(index) for index in np.flatnonzero(invalid)]


def _nearest_pose(poses: Poses, robot: Pose, slack: float) -> int:
    """Where a path passes the robot twice, take the first time: the loop is still to come."""
    distances = np.hypot(poses[:, 0] - robot[0], poses[:, 1] - robot[1])
    turns_away = np.append(np.diff(distances) > 0, True)
    return int(np.argmax(turns_away & (distances <= distances.min() + slack)))


def is_blocked_on(grid: Grid, poses: Poses, probe: Planner) -> bool:
    """Check a path on a map that no planner has taken in, in a time that only the path decides.

    `probe` has the settings and the keepout mask. It is given the map round one piece at a time.
    """
    cells = np.column_stack(grid.to_cells(poses[:, 0], poses[:, 1]))
    if (cells < 0).any() or (cells >= grid.data.shape).any():
        return True
    radius = probe.settings.robot_radius / grid.resolution
    # A piece is longer than any way out, and the margin shows all that a way out must rise from.
    length, margin = _CELLS_PER_PIECE + 3 * radius, int(4 * radius) + 3
    along = distances_along(cells)
    for begin in np.arange(0.0, along[-1] + 1, length):
        first, last = np.searchsorted(along[:-1], (begin, begin + length + _OVERLAP_CELLS))
        piece = slice(first, last + 1)
        top, left = np.maximum(cells[piece].min(axis=0).astype(int) - margin, 0)
        bottom, right = cells[piece].max(axis=0).astype(int) + margin + 1
        corner = (*grid.to_world(float(top), float(left)), grid.origin[2])
        probe.set_map(Grid(grid.data[top:bottom, left:right], grid.resolution, corner))
        if probe.first_invalid_pose(poses[piece]) is not None:
            return True
    return False
