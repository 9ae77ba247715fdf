"""The one judge of whether a path is safe. Smoothing, publishing and withdrawing all ask it."""

from math import ceil, floor
from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from astar_planner.core.geometry import between, cell_under, distance, point_in
from astar_planner.core.jit import helper, inlined, kernel
from astar_planner.core.settings import Settings
from astar_planner.core.types import Cell, Point
from astar_planner.maps.clearance import distance_to, point_clearance
from astar_planner.maps.cost_model import MICROMETRE
from astar_planner.maps.costmap import Costmap
from astar_planner.maps.weight_grid import (
    BLOCKED,
    OBSTACLE,
    WeightGrid,
    centre_of,
    index_of,
    on_map,
    weight_at,
    weight_of,
)

VALID = -1
_ROUNDING = 1e-7


class Rules(NamedTuple):
    """What a path must keep clear of. Lengths are in cells."""

    weights: WeightGrid
    radius: float
    """Of the robot's disc; 0 in a costmap, whose blocked cells already allow for it."""
    margin: float
    """Nearer than this is touching."""
    grace: float
    """An end may lie on a blocked cell's edge, so this much of the path may touch it."""
    longest_way_out: float
    horizon: float
    """Along a way out, obstacles farther than this are of no account."""


class Ends(NamedTuple):
    """Where the path begins and ends. The disc rule does not bind inside those two cells."""

    start: Point
    goal: Point


def rules_for(costmap: Costmap, settings: Settings, margin: float = MICROMETRE / 100) -> Rules:
    resolution = costmap.grid.resolution
    radius = settings.robot_radius / resolution
    disc = 0.0 if settings.map_type == "costmap" else radius
    return Rules(
        costmap.weights,
        disc,
        margin / resolution,
        4 * MICROMETRE / resolution,
        2 * radius + 1,
        4 * radius + 2,
    )


@kernel
def first_invalid(rules: Rules, points: NDArray[np.float64]) -> int:
    """Return the first point that cannot be reached safely from the one before, or VALID."""
    weights, last = rules.weights, len(points) - 1
    if not on_map(weights, point_in(points, 0)):
        return 0
    reached, a, first = _follow_way_out(rules, points)
    if weight_at(weights, first[0], first[1]) >= BLOCKED:
        return reached
    if first != cell_under(point_in(points, 0)):  # Step off the edge where the way out ended.
        a = between(a, centre_of(first), 100 * _ROUNDING)
    ends = Ends(a, point_in(points, last))
    for i in range(max(reached, 1), last + 1):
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
        for k in range(floor(min(one, other) + _ROUNDING), ceil(max(one, other) - _ROUNDING) + 1):
            cell = origin + line * along + k * across
            heaviest = max(heaviest, weight_of(rules.weights, cell))
            heaviest = max(heaviest, weight_of(rules.weights, cell + along))
        if heaviest >= BLOCKED:
            span = max(end - begin, _ROUNDING)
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
                inward = between(a, b, min(rules.grace / max(distance(a, b), _ROUNDING), 1.0))
                if _is_in(inward, cell_under(end)):
                    if distance(a, b) <= rules.grace:
                        return True
                    a = inward
            a, b = b, a
    return distance_to(rules.weights, a, b, rules.margin, np.uint16(BLOCKED)) >= rules.margin


@inlined
def _disc_fits(rules: Rules, ends: Ends, a: Point, b: Point) -> bool:
    for end in ends:
        own = cell_under(end)
        for _ in range(2):
            if _is_in(a, own):
                if _is_in(b, own):
                    return True
                a = between(a, b, _leaves_cell(a, b, own))
            a, b = b, a
    disc = rules.radius + rules.margin
    return distance_to(rules.weights, a, b, disc, np.uint16(OBSTACLE)) >= disc


@helper
def _follow_way_out(rules: Rules, points: NDArray[np.float64]) -> tuple[int, Point, Cell]:
    """Follow the path from its start while it is a legal way out of blocked cells.

    Return the point that it is heading for, where it has got to, and that place's cell.
    """
    weights, i, a = rules.weights, 0, point_in(points, 0)
    cell, travelled, clearance = cell_under(a), 0.0, 0.0
    while BLOCKED <= weight_at(weights, cell[0], cell[1]) < OBSTACLE:
        here = point_clearance(weights, centre_of(cell), rules.horizon)
        if here < clearance - _ROUNDING:
            break
        clearance = here
        while i < len(points) and _is_in(point_in(points, i), cell):
            travelled, a, i = (
                travelled + distance(a, point_in(points, i)),
                point_in(points, i),
                i + 1,
            )
        if i == len(points):
            return i - 1, a, cell
        b = point_in(points, i)
        edge = between(a, b, _leaves_cell(a, b, cell))
        travelled, a = travelled + distance(a, edge), edge
        beyond = _cell_beyond(edge, b, cell)
        # The way is planned between centres, and the robot may stand off its cell's centre.
        too_long = travelled > rules.longest_way_out + 0.25
        if (
            too_long
            or not on_map(weights, centre_of(beyond))
            or _step_cuts_corner(weights, cell, beyond)
        ):
            break
        cell = beyond
    return i, a, cell


def _cuts_corner(weights: WeightGrid, cell: Cell, to: Cell) -> bool:
    """Whether a step to a neighbour enters an obstacle, or passes one's corner."""
    return OBSTACLE in (
        weight_at(weights, to[0], to[1]),
        weight_at(weights, cell[0], to[1]),
        weight_at(weights, to[0], cell[1]),
    )


cuts_corner, _step_cuts_corner = kernel(_cuts_corner), inlined(_cuts_corner)


@inlined
def _cell_beyond(edge: Point, b: Point, cell: Cell) -> Cell:
    """The cell that a segment toward `b` enters when it leaves `cell` at `edge`."""
    return cell[0] + _crosses(edge[0], b[0], cell[0]), cell[1] + _crosses(edge[1], b[1], cell[1])


@inlined
def _crosses(edge: float, target: float, line: int) -> int:
    if abs(target - line - 0.5) <= 0.5 + _ROUNDING:  # As `_is_in` rounds it.
        return 0
    if target > line + 0.5:
        return 1 if edge > line + 1 - 10 * _ROUNDING else 0
    return -1 if edge < line + 10 * _ROUNDING else 0


@inlined
def _leaves_cell(a: Point, b: Point, cell: Cell) -> float:
    """The share of the way from `a`, which is in `cell`, to `b` at which it leaves the cell."""
    share = 1.0
    for axis in range(2):
        move = b[axis] - a[axis]
        if abs(b[axis] - cell[axis] - 0.5) > 0.5 + _ROUNDING:
            share = min(share, (cell[axis] + (move > 0) - a[axis]) / move)
    return max(share, 0.0)


@inlined
def _is_in(point: Point, cell: Cell) -> bool:
    return max(abs(point[0] - cell[0] - 0.5), abs(point[1] - cell[1] - 0.5)) <= 0.5 + _ROUNDING


@inlined
def _is_blocked(weights: WeightGrid, point: Point) -> bool:
    return weight_at(weights, floor(point[0]), floor(point[1])) >= BLOCKED
