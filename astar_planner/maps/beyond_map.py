"""What lies past a map's edge, as unknown space."""

from math import ceil, floor

import numpy as np

from astar_planner.maps.grid import UNKNOWN, Grid
from astar_planner.maps.weight_grid import Box

# The window grows in steps of this many metres, so it stays the same while the robot moves.
_STEP_METRES = 2.0


def window(grid: Grid, box: Box) -> Grid:
    """Return the cells of `box`, which may reach past the map's edges or lie wholly outside."""
    data = np.full((box.bottom - box.top, box.right - box.left), UNKNOWN, np.int8)
    top, left = max(box.top, 0), max(box.left, 0)
    known = grid.data[top : max(box.bottom, 0), left : max(box.right, 0)]
    data[top - box.top :, left - box.left :][: known.shape[0], : known.shape[1]] = known
    origin = (*grid.to_world(float(box.top), float(box.left)), grid.origin[2])
    return Grid(data, grid.resolution, origin)


def box_round(grid: Grid, places: list[tuple[float, float]], margin: float) -> Box:
    """Return a box that holds the map and the places, with at least `margin` metres all round."""
    step, cells = ceil(_STEP_METRES / grid.resolution), margin / grid.resolution
    size = grid.data.shape
    rows, cols = zip((0, 0), size, *(grid.to_cells(x, y) for x, y in places), strict=True)
    return Box(
        step * floor((min(rows) - cells) / step),
        step * floor((min(cols) - cells) / step),
        size[0] + step * ceil((max(rows) + cells - size[0]) / step),
        size[1] + step * ceil((max(cols) + cells - size[1]) / step),
    )
