"""Two ways to put a path before the planner's one validity function."""

from dataclasses import replace

import numpy as np

from astar_planner.maps.grid import Grid
from astar_planner.navigation.route import Pose, Poses, distances_along
from astar_planner.planner import Planner
from astar_planner.settings import Settings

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


def is_blocked_on(grid: Grid, mask: Grid | None, settings: Settings, poses: Poses) -> bool:
    """Check a path on a map that no planner has taken in, in a time that only the path decides.

    Each piece of the path is put to a planner that has just the map round that piece.
    """
    settings, cell = replace(settings, inflation_radius=0.0), grid.resolution
    # A piece is longer than any way out, and the margin shows all that a way out must rise from.
    length = _CELLS_PER_PIECE * cell + 3 * settings.robot_radius
    margin = 4 * settings.robot_radius + 3 * cell
    along = distances_along(poses)
    for begin in np.arange(0.0, along[-1] + cell, length):
        first, last = np.searchsorted(along[:-1], (begin, begin + length + _OVERLAP_CELLS * cell))
        piece = poses[first : last + 1]
        if (part := _part_round(piece, grid, margin)) is None:
            return True
        probe = Planner(settings)
        probe.set_keepout(mask and _part_round(piece, mask, margin))
        probe.set_map(part)
        if probe.first_invalid_pose(piece) is not None:
            return True
    return False


def _part_round(poses: Poses, grid: Grid, margin: float) -> Grid | None:
    cells = np.column_stack(grid.to_cells(poses[:, 0], poses[:, 1]))
    reach = margin / grid.resolution
    top, left = np.maximum(cells.min(axis=0) - reach, 0).astype(int)
    bottom, right = np.maximum(cells.max(axis=0) + reach + 1, 0).astype(int)
    data = grid.data[top:bottom, left:right]
    corner = (*grid.to_world(float(top), float(left)), grid.origin[2])
    return Grid(data, grid.resolution, corner) if data.size else None
