"""The berth that a grid path gives its nearest obstacle, which smoothing must keep."""

from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from astar_planner.collision.disc import Ends, Rules, is_clear
from astar_planner.core.geometry import Polyline, goes_straight_on, point_in
from astar_planner.core.jit import helper, inlined
from astar_planner.core.types import Point
from astar_planner.maps.clearance import distance_to, point_clearance
from astar_planner.maps.line_cost import line_weights, weight_on
from astar_planner.maps.weight_grid import BLOCKED, OBSTACLE

# A point is within 0.71 cells of its cell's centre; with this slack, less than one cell is lost.
_SLACK = 0.28
_WIDEST = 256.0


class MinClearance(NamedTuple):
    distance: float
    """In cells."""
    proving_weight: int
    """A cell that weighs less than this is farther than `distance` from every obstacle."""


class Limits(NamedTuple):
    """All that a new line must respect."""

    rules: Rules
    ends: Ends
    berth: MinClearance


@helper
def min_clearance_of(rules: Rules, by_distance: NDArray[np.uint16], path: Polyline) -> MinClearance:
    """Measure `path`: the start, the centre of each cell of the grid path, and the goal."""
    weights, last = rules.weights, len(path) - 2
    heaviest = 1
    for i in range(2, last + 1):
        if weight_on(rules.weights, path, i) > weight_on(rules.weights, path, heaviest):
            heaviest = i
    # From farther than this, no chord of so short a path can lose a cell.
    widest = min(_WIDEST, len(path) ** 2 / 2)
    least = point_clearance(weights, point_in(path, heaviest), widest)
    proving = _proving_weight(by_distance, least - _SLACK / 2)
    i = 1
    while i <= last and least > rules.radius + 1:
        if weight_on(rules.weights, path, i) >= proving:
            first = i
            while i < last and (i == first or goes_straight_on(path, i)):
                i += 1
            a, b = point_in(path, first), point_in(path, i)
            least = distance_to(weights, a, b, least, np.uint16(OBSTACLE))
            proving = _proving_weight(by_distance, least - _SLACK / 2)
        i += 1
    if least <= rules.radius + 1:  # Every valid path keeps this berth.
        return MinClearance(0.0, BLOCKED)
    proving = _proving_weight(by_distance, least - _SLACK)
    least -= _SLACK
    for end in (0, last + 1):  # The ends may lie off centre, and cannot be moved.
        if weight_on(rules.weights, path, max(min(end, last), 1)) >= proving:
            least = point_clearance(weights, point_in(path, end), least)
    return MinClearance(least - rules.margin, proving)


@helper
def is_safe(limits: Limits, a: Point, b: Point, ceiling: int) -> bool:
    """Whether a new line is valid, keeps the berth, and crosses no cell heavier than `ceiling`."""
    rules, ends, berth = limits
    _, heaviest = line_weights(rules.weights, a, b, ceiling)
    if heaviest > ceiling or not is_clear(rules, ends, a, b):
        return False
    if heaviest < berth.proving_weight:
        return True
    return distance_to(rules.weights, a, b, berth.distance, np.uint16(OBSTACLE)) >= berth.distance


@inlined
def _proving_weight(by_distance: NDArray[np.uint16], distance: float) -> int:
    return int(np.int64(by_distance[min(int((2 * distance) ** 2), len(by_distance) - 1)]))
