"""The watchdog's check of a path against a new map, before the planner has inflated that map.

It looks only at the cells near the path, so a large map takes no longer than a small one.
"""

from dataclasses import replace

import numpy as np
from numpy.typing import NDArray

from astar_planner.collision.escape_rules import DEEPEST_IN_KEEPOUT
from astar_planner.core.cell_geometry import Polyline
from astar_planner.core.polyline import distances_along
from astar_planner.core.settings import Settings
from astar_planner.core.types import Poses
from astar_planner.maps.beyond_map import window
from astar_planner.maps.costmap import Costmap
from astar_planner.maps.grid import Grid
from astar_planner.maps.keepout_layer import MASK_LAYERS
from astar_planner.maps.layers import Layer
from astar_planner.maps.marks import NO_MARKS
from astar_planner.maps.obstacle_layer import OBSTACLES, ObstacleLayer
from astar_planner.maps.weight_grid import Box
from astar_planner.spaces.grid.disc_robot import DiscRobot
from astar_planner.spaces.model_choice import motion_model_for

_CELLS_PER_PIECE = 200
# The rules are laxer in a path's end cells, so each must lie well inside another piece.
_OVERLAP_CELLS = 4


def is_blocked_on(
    grid: Grid,
    masks: dict[str, Grid],
    settings: Settings,
    poses: Poses,
    marks: NDArray[np.float64] = NO_MARKS,
) -> bool:
    """Inflate only the map round each piece of the path, and check the piece on that."""
    settings, cell = replace(settings, inflation_radius=0.0), grid.resolution
    radius = settings.circumscribed_radius
    way_out = (3 + settings.has_headings) * radius + 2 * DEEPEST_IN_KEEPOUT * bool(masks)
    # A path may begin with an escape from a start too near a wall. The first piece must hold all
    # of that escape, and the margin all the cells that decide whether it is allowed.
    length = _CELLS_PER_PIECE * cell + way_out
    margin = way_out + 3 * radius + 6 * cell
    along = distances_along(poses)
    # Converted once, on the whole map: on another origin, a point on a cell's edge could round
    # into the next cell.
    points = grid.points_of(poses)
    marks = np.column_stack(grid.to_world(*(np.floor(grid.points_of(marks)) + 0.5).T))
    for begin in np.arange(0.0, along[-1] + cell, length):
        first, last = np.searchsorted(along[:-1], (begin, begin + length + _OVERLAP_CELLS * cell))
        piece = slice(first, last + 1)
        part, corner = _part_round(points[piece], grid, margin, settings.plan_beyond_map)
        if part is None:
            return True
        layers: dict[str, Layer] = {
            name: MASK_LAYERS[name](mask_part.copy())
            for name, mask in masks.items()
            if (mask_part := _part_round(mask.points_of(poses[piece]), mask, margin)[0])
        }
        if len(marks):
            layers[OBSTACLES] = ObstacleLayer(marks)
        costmap = Costmap(part, settings, layers)
        if settings.has_headings:
            robot = motion_model_for(costmap, settings).robot(settings)
            invalid = robot.first_invalid_pose(poses[piece])
        else:
            invalid = DiscRobot(costmap, settings).first_invalid_point(points[piece] - corner)
        if invalid is not None:
            return True
    return False


def _part_round(
    points: Polyline, grid: Grid, margin: float, beyond_map: bool = False
) -> tuple[Grid | None, tuple[int, int]]:
    """Return the part of `grid` within `margin` metres of the points, and its first cell."""
    reach = margin / grid.resolution
    if beyond_map:
        corners = np.concatenate((points.min(axis=0) - reach, points.max(axis=0) + reach + 1))
        box = Box(*np.floor(corners).astype(int).tolist())
        return window(grid, box), (box.top, box.left)
    top, left = np.maximum(points.min(axis=0) - reach, 0).astype(int)
    bottom, right = np.maximum(points.max(axis=0) + reach + 1, 0).astype(int)
    data = grid.data[top:bottom, left:right]
    origin = (*grid.to_world(float(top), float(left)), grid.origin[2])
    return Grid(data, grid.resolution, origin) if data.size else None, (top, left)
