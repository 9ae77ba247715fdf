"""From the cells of a grid path to the line that the robot drives along."""

from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from astar_planner.collision.disc import Ends, Rules
from astar_planner.core.cell_geometry import Polyline, distance, point_in
from astar_planner.core.jit import kernel
from astar_planner.maps.weight_grid import LAST_RESORT
from astar_planner.spaces.grid.smoothing.cell_centres import keep_corners, through_centres
from astar_planner.spaces.grid.smoothing.corner_rounding import POINTS_PER_CORNER, round_corners
from astar_planner.spaces.grid.smoothing.min_clearance import Limits, min_clearance_of
from astar_planner.spaces.grid.smoothing.shortcuts import straighten


class Smoothing(NamedTuple):
    is_on: bool
    by_distance: NDArray[np.uint16]
    """The cost model's table, by which a light cell is known to be far from obstacles."""
    resolution: float


def line_along(
    rules: Rules, ends: Ends, cells: NDArray[np.int64], smoothing: Smoothing
) -> tuple[Polyline, float, bool]:
    """Return the line, its length in cells, and whether it keeps to a known way."""
    points = len(cells) + 2
    room = 3 * points + 32 * POINTS_PER_CORNER
    while True:
        memory = np.empty((3 * points + room, 2))
        count, length, is_known = _build(rules, ends, cells, smoothing, memory)
        if count <= room:
            return memory[3 * points : 3 * points + count], length, is_known
        room = count


@kernel
def _build(
    rules: Rules, ends: Ends, cells: NDArray[np.int64], smoothing: Smoothing, memory: Polyline
) -> tuple[int, float, bool]:
    """Run the smoothing steps in `memory`: three scratch arrays, and then the finished line.

    The first result is the line's number of points, even if they did not all fit.
    """
    size = len(cells) + 2
    path, corners, scratch, line = (
        memory[:size],
        memory[size : 2 * size],
        memory[2 * size : 3 * size],
        memory[3 * size :],
    )
    is_known = through_centres(rules.weights, cells, ends.start, ends.goal, path) < LAST_RESORT
    if is_known:  # Then no shortcut may touch unknown space either.
        rules = Rules(rules.weights, rules.radius, rules.margin, rules.grace, LAST_RESORT)
    if smoothing.is_on:
        clear = scratch[:, 1]
        limits = Limits(
            rules, ends, min_clearance_of(rules, smoothing.by_distance, path, clear), clear
        )
        count = straighten(limits, path, scratch[:, 0], corners)
        if count * POINTS_PER_CORNER > len(line):
            return count * POINTS_PER_CORNER, 0.0, is_known
        count = round_corners(limits, corners[:count], smoothing.resolution, line)
    else:
        count = keep_corners(rules, ends, path, line)
    length = 0.0
    for i in range(1, count):
        length += distance(point_in(line, i - 1), point_in(line, i))
    return count, length, is_known
