"""Exact distances, in cells, from a line segment to the squares of the map."""

from math import floor, sqrt

import numpy as np

from astar_planner.core.jit import helper, inlined
from astar_planner.core.types import Point
from astar_planner.maps.weight_grid import OBSTACLE, WeightGrid, span


@helper
def point_clearance(weights: WeightGrid, point: Point, limit: float) -> float:
    """From a point to the nearest obstacle, or `limit` if that is less."""
    reach = min(8.0, limit)
    while True:  # Look near first: a wide look costs its area.
        distance = distance_to(weights, point, point, reach, np.uint16(OBSTACLE))
        if distance < reach or reach == limit:
            return distance
        reach = min(2 * reach, limit)


@helper
def distance_to(weights: WeightGrid, a: Point, b: Point, limit: float, weight: np.uint16) -> float:
    """From segment a-b to the nearest cell of at least `weight`, or `limit` if that is less."""
    if a[0] > b[0]:
        a, b = b, a
    rise, run = b[0] - a[0], b[1] - a[1]
    length = sqrt(rise * rise + run * run)
    along = (rise / length, run / length) if length > 0 else (0.0, 1.0)
    slope = run / rise if rise > 1e-9 else 0.0
    for row in range(max(floor(a[0] - limit), -1), min(floor(b[0] + limit), weights.rows) + 1):
        # Only the part of the segment within `limit` of this row matters.
        enters = a[1] + slope * min(max(row - limit - a[0], 0.0), rise)
        leaves = b[1] - slope * min(max(b[0] - (row + 1 + limit), 0.0), rise)
        left = max(floor(min(enters, leaves) - limit), -1)
        right = min(floor(max(enters, leaves) + limit), weights.cols) + 1
        cells = weights.flat[span(weights, row, left, max(left, right))]
        heaviest = np.uint16(0)
        for j in range(len(cells)):  # Vectorised, and most rows end here.
            heaviest = max(heaviest, cells[j])
        if heaviest >= weight:
            for j in range(len(cells)):
                if cells[j] >= weight:
                    centre = (row + 0.5 - a[0], left + j + 0.5 - a[1])
                    limit = min(limit, _to_square(centre, along, length))
    return limit


@inlined
def _to_square(centre: Point, along: Point, length: float) -> float:
    """From a unit square to the segment that starts at (0, 0)."""
    end = (centre[0] - length * along[0], centre[1] - length * along[1])
    aside = centre[0] * along[1] - centre[1] * along[0]
    gap = abs(aside) - (abs(along[0]) + abs(along[1])) / 2
    if gap > 0:
        # The corner nearest to the line counts if it lies beside the segment.
        corner = np.sign(along[1]) * along[0] - np.sign(along[0]) * along[1]
        if 0 < centre[0] * along[0] + centre[1] * along[1] - np.sign(aside) * corner / 2 < length:
            return gap
    elif _overlaps(centre[0], end[0]) and _overlaps(centre[1], end[1]):
        return 0.0
    return sqrt(min(_squared_from_point(centre), _squared_from_point(end)))


@inlined
def _overlaps(one: float, other: float) -> bool:
    return min(one, other) <= 0.5 and max(one, other) >= -0.5


@inlined
def _squared_from_point(centre: Point) -> float:
    rows, cols = max(abs(centre[0]) - 0.5, 0.0), max(abs(centre[1]) - 0.5, 0.0)
    return rows * rows + cols * cols
