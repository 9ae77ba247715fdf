"""The least clearance of a grid path, which smoothing must keep."""

from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from astar_planner.collision.disc import Ends, Rules, is_clear
from astar_planner.core.cell_geometry import Polyline, distance, goes_straight_on, point_in
from astar_planner.core.jit import helper, inlined
from astar_planner.core.types import Point
from astar_planner.maps.line_cost import line_weights, weight_on
from astar_planner.maps.segment_clearance import distance_to, point_clearance
from astar_planner.maps.weight_grid import BLOCKED, OBSTACLE, WeightGrid

# A point is within 0.71 cells of its cell's centre; with this slack, less than one cell is lost.
_SLACK = 0.28
# Cells. More clearance than this is not measured, and need not be kept.
_WIDEST = 256.0
# From this many cells on, measuring is so slow that it pays to remember a clear disc.
_WIDE = 24.0


class MinClearance(NamedTuple):
    distance: float
    """In cells."""
    proving_weight: int
    """A cell that weighs less than this is farther than `distance` from every obstacle."""


class Limits(NamedTuple):
    """All that a new line must respect."""

    rules: Rules
    ends: Ends
    clearance: MinClearance
    clear_disc: NDArray[np.float64]
    """The row, column and radius of the last disc that was measured to hold no obstacle."""


@helper
def min_clearance_of(
    rules: Rules, by_distance: NDArray[np.uint16], path: Polyline, clear_disc: NDArray[np.float64]
) -> MinClearance:
    """Measure `path`: the start, the centre of each cell of the grid path, and the goal."""
    weights, last = rules.weights, len(path) - 2
    clear_disc[0] = clear_disc[1] = clear_disc[2] = 0.0
    heaviest, most = 1, 0
    for i in range(1, last + 1):
        if weight_on(weights, path, i) > most:
            heaviest, most = i, weight_on(weights, path, i)
    # From farther than this, no chord of so short a path can lose a cell.
    widest = min(_WIDEST, len(path) ** 2 / 2)
    least = point_clearance(weights, point_in(path, heaviest), widest)
    proving = _proving_weight(by_distance, least - _SLACK / 2)
    i = 1
    while i <= last and least > rules.radius + 1:
        if weight_on(weights, path, i) >= proving:
            first = i
            while i < last and (i == first or goes_straight_on(path, i)):
                i += 1
            least = _clearance_up_to(
                weights, point_in(path, first), point_in(path, i), least, clear_disc
            )
            proving = _proving_weight(by_distance, least - _SLACK / 2)
        i += 1
    if least <= rules.radius + 1:  # Every valid path keeps this much.
        return MinClearance(0.0, BLOCKED)
    proving = _proving_weight(by_distance, least - _SLACK)
    least -= _SLACK
    for end in (0, last + 1):  # The ends may lie off centre, and cannot be moved.
        if weight_on(weights, path, max(min(end, last), 1)) >= proving:
            least = point_clearance(weights, point_in(path, end), least)
    return MinClearance(least - rules.margin, proving)


@helper
def is_safe(limits: Limits, a: Point, b: Point, ceiling: int) -> bool:
    """Whether a new line is valid, keeps the clearance, and crosses no cell above `ceiling`."""
    rules, ends, (least, proving_weight), clear_disc = limits
    _, heaviest = line_weights(rules.weights, a, b, ceiling)
    if heaviest > ceiling or not is_clear(rules, ends, a, b):
        return False
    return (
        heaviest < proving_weight
        or _clearance_up_to(rules.weights, a, b, least, clear_disc) >= least
    )


@helper
def _clearance_up_to(
    weights: WeightGrid, a: Point, b: Point, limit: float, clear_disc: NDArray[np.float64]
) -> float:
    """From the segment to the nearest obstacle, or `limit` if that is less."""
    if limit > _WIDE and distance(a, b) < limit / 2:
        centre = clear_disc[0], clear_disc[1]
        if max(distance(centre, a), distance(centre, b)) + limit <= clear_disc[2]:
            return limit
        # If the last disc was hardly wider than needed, a new one near it will not be either.
        if clear_disc[2] > 1.1 * limit or distance(centre, a) > limit / 4:
            radius = distance_to(weights, a, a, 1.5 * limit, np.uint16(OBSTACLE))
            clear_disc[0], clear_disc[1], clear_disc[2] = a[0], a[1], radius
            if distance(a, b) + limit <= radius:
                return limit
    return distance_to(weights, a, b, limit, np.uint16(OBSTACLE))


@inlined
def _proving_weight(by_distance: NDArray[np.uint16], distance: float) -> int:
    return int(np.int64(by_distance[min(int((2 * distance) ** 2), len(by_distance) - 1)]))
