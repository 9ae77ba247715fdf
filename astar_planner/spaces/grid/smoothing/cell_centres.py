"""The line through the centres of a grid path's cells, before any smoothing."""

import numpy as np
from numpy.typing import NDArray

from astar_planner.collision.disc import Ends, Rules, is_clear
from astar_planner.core.cell_geometry import Polyline, append, goes_straight_on, point_in
from astar_planner.core.jit import helper
from astar_planner.core.types import Point
from astar_planner.maps.weight_grid import WeightGrid, centre_of, weight_at


@helper
def through_centres(
    weights: WeightGrid, cells: NDArray[np.int64], start: Point, goal: Point, path: Polyline
) -> int:
    """Write the start, each cell's centre and the goal. Return the heaviest cell's weight."""
    heaviest = 0
    path[0, 0], path[0, 1] = start
    for i in range(len(cells)):
        path[i + 1, 0], path[i + 1, 1] = centre_of((cells[i, 0], cells[i, 1]))
        heaviest = max(heaviest, weight_at(weights, cells[i, 0], cells[i, 1]))
    path[-1, 0], path[-1, 1] = goal
    return heaviest


@helper
def keep_corners(rules: Rules, ends: Ends, path: Polyline, corners: Polyline) -> int:
    """Keep the points where the path turns, but do not go back to an end cell's own centre."""
    count, last = append(corners, 0, point_in(path, 0)), len(path) - 1
    for i in range(1, last):
        if i in (1, last - 1):
            needed = not is_clear(rules, ends, point_in(corners, count - 1), point_in(path, i + 1))
        else:
            needed = i in (2, last - 2) or not goes_straight_on(path, i)
        if needed:
            count = append(corners, count, point_in(path, i))
    return append(corners, count, point_in(path, last))
