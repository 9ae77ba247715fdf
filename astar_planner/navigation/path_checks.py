"""Two ways to put a path before the planner's one validity function."""

from dataclasses import replace

import numpy as np

from astar_planner.core.polyline import distances_along, project_onto_segments
from astar_planner.core.settings import Settings
from astar_planner.core.types import Pose, Poses
from astar_planner.maps.grid import Grid
from astar_planner.maps.nav2_scale import LETHAL, NO_INFORMATION
from astar_planner.planner import Planner

# A robot farther from a path than this is not following it, and has left none of it behind.
_ON_THE_PATH_METRES = 1.0
_CELLS_PER_PIECE = 200
# The rules are laxer in a path's end cells, so each must lie well inside another piece.
_OVERLAP_CELLS = 4


def invalid_poses_ahead(
    planner: Planner,
    poses: Poses,
    robot: Pose | None,
    max_cost: int = LETHAL,
    unknown_is_obstacle: bool = False,
) -> list[int]:
    """Answer Nav2's IsPathValid: what lies behind the robot does not count."""
    assert planner.grid is not None
    if not len(poses):
        return [0]
    first, ahead = _part_ahead(poses, robot, planner.grid.resolution)
    costs = planner.cell_costs(ahead)
    invalid = np.where(costs == NO_INFORMATION, unknown_is_obstacle, costs >= max_cost)
    if (blocked := planner.first_invalid_pose(ahead)) is not None:
        invalid[blocked] = True
    return [first + int(index) for index in np.flatnonzero(invalid)]


def _part_ahead(poses: Poses, robot: Pose | None, slack: float) -> tuple[int, Poses]:
    """Return the last pose that the robot has passed, and the path from the robot's place on it."""
    if robot is None or len(poses) == 1:
        return 0, poses
    shares, offsets = project_onto_segments(poses, robot)
    if offsets.min() > _ON_THE_PATH_METRES:
        return 0, poses
    # Where a path passes the robot twice, take the first time: the loop is still to come.
    turns_away = np.append(np.diff(offsets) > 0, True)
    step = int(np.argmax(turns_away & (offsets <= offsets.min() + slack)))
    ahead = poses[step:].copy()
    ahead[0] += shares[step] * (ahead[1] - ahead[0])
    return step, ahead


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
