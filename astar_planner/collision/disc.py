"""Whether a disc can follow a path. Smoothing, publishing and withdrawing all use this check."""

from math import ceil, floor
from typing import NamedTuple

import numpy as np

from astar_planner.core.cell_geometry import (
    ROUNDING,
    Polyline,
    between,
    cell_under,
    distance,
    is_in_cell,
    point_in,
    share_in_cell,
)
from astar_planner.core.jit import helper, inlined, kernel
from astar_planner.core.settings import Settings
from astar_planner.core.types import Point
from astar_planner.maps.cost_model import MICROMETRE
from astar_planner.maps.costmap import Costmap
from astar_planner.maps.segment_clearance import distance_to
from astar_planner.maps.weight_grid import (
    BLOCKED,
    UNKNOWN_PATCH,
    WeightGrid,
    index_of,
    on_map,
    weight_at,
    weight_of,
)

VALID = -1


class Rules(NamedTuple):
    """What a path must keep clear of. Lengths are in cells."""

    weights: WeightGrid
    radius: float
    """Of the robot's disc; 0 in a costmap, whose blocked cells already allow for it."""
    margin: float
    """Nearer than this is touching."""
    grace: float
    """An end may lie on a blocked cell's edge, so this much of the path may touch it."""
    blocked: int
    """The path may touch no cell of this weight or more."""


class Ends(NamedTuple):
    """Where the path begins and ends. The disc rule does not bind inside those two cells."""

    start: Point
    goal: Point


def rules_for(costmap: Costmap, settings: Settings, margin: float = MICROMETRE / 100) -> Rules:
    resolution = costmap.grid.resolution
    radius = 0.0 if settings.map_type == "costmap" else settings.disc_radius / resolution
    return Rules(costmap.weights, radius, margin / resolution, 4 * MICROMETRE / resolution, BLOCKED)


@kernel
def first_invalid(rules: Rules, points: Polyline, a: Point, first: int) -> int:
    """Drive from `a`, which is passable, through the points from `first` on.

    Return the first point that cannot be reached safely from the one before, or VALID.
    """
    weights, ends = rules.weights, Ends(a, point_in(points, len(points) - 1))
    for i in range(first, len(points)):
        b = point_in(points, i)
        if not on_map(weights, b) or _is_blocked(weights, b) or not is_clear(rules, ends, a, b):
            return i
        a = b
    return VALID


@helper
def is_clear(rules: Rules, ends: Ends, a: Point, b: Point) -> bool:
    """Whether the robot can drive straight between two points in passable cells."""
    steep = abs(b[0] - a[0]) > abs(b[1] - a[1])
    major, minor = (0, 1) if steep else (1, 0)
    if a[major] > b[major]:
        a, b = b, a
    along, across = (rules.weights.cols + 2, 1) if steep else (1, rules.weights.cols + 2)
    # Any point between four passable centres is at least as clear as the worst of them. So take
    # the segment from centre line to centre line, and measure only near a blocked centre.
    begin, end, side = a[major] - 0.5, b[major] - 0.5, a[minor] - 0.5
    slope = (b[minor] - a[minor]) / (end - begin) if end > begin else 0.0
    origin = index_of(rules.weights, 0, 0)
    for line in range(floor(begin), max(ceil(end), floor(begin) + 1)):
        enters, leaves = max(line - begin, 0.0), min(line + 1.0, end) - begin
        one, other = side + slope * enters, side + slope * leaves
        heaviest = 0
        for k in range(floor(min(one, other) + ROUNDING), ceil(max(one, other) - ROUNDING) + 1):
            cell = origin + line * along + k * across
            heaviest = max(heaviest, weight_of(rules.weights, cell))
            heaviest = max(heaviest, weight_of(rules.weights, cell + along))
        if heaviest >= rules.blocked:
            span = max(end - begin, ROUNDING)
            p, q = between(a, b, enters / span), between(a, b, leaves / span)
            if not _measures_clear(rules, ends, p, q):
                return False
    return True


@helper
def _measures_clear(rules: Rules, ends: Ends, a: Point, b: Point) -> bool:
    return _touches_nothing(rules, ends, a, b) and _disc_fits(rules, ends, a, b)


@inlined
def _touches_nothing(rules: Rules, ends: Ends, a: Point, b: Point) -> bool:
    for end in ends:
        for _ in range(2):  # From either side.
            if distance(a, end) < rules.grace:
                inward = between(a, b, min(rules.grace / max(distance(a, b), ROUNDING), 1.0))
                if is_in_cell(inward, cell_under(end)):
                    if distance(a, b) <= rules.grace:
                        return True
                    a = inward
            a, b = b, a
    return distance_to(rules.weights, a, b, rules.margin, np.uint16(rules.blocked)) >= rules.margin


@inlined
def _disc_fits(rules: Rules, ends: Ends, a: Point, b: Point) -> bool:
    for end in ends:
        own = cell_under(end)
        for _ in range(2):
            if is_in_cell(a, own):
                if is_in_cell(b, own):
                    return True
                a = between(a, b, share_in_cell(a, b, own))
            a, b = b, a
    disc = rules.radius + rules.margin
    return distance_to(rules.weights, a, b, disc, np.uint16(UNKNOWN_PATCH)) >= disc


@inlined
def _is_blocked(weights: WeightGrid, point: Point) -> bool:
    return weight_at(weights, floor(point[0]), floor(point[1])) >= BLOCKED
