"""What the way out of a blocked start may do. The planner and the validity check share this.

It may ignore two kinds of obstacle: a keepout that the robot stands in, and specks of the map that
lie wholly under its body, which are mostly its own posts as its laser saw them. What a sensor
has marked always counts.
"""

from math import ceil, floor
from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from astar_planner.core.cell_geometry import (
    ROUNDING,
    Polyline,
    between,
    cell_beyond,
    cell_under,
    distance,
    is_in_cell,
    point_in,
    share_in_cell,
)
from astar_planner.core.jit import helper, inlined, kernel
from astar_planner.core.settings import Settings
from astar_planner.core.types import Cell, Point
from astar_planner.maps.cost_model import KEEPOUT, MICROMETRE
from astar_planner.maps.costmap import Costmap
from astar_planner.maps.grid import OCCUPIED
from astar_planner.maps.segment_clearance import point_clearance
from astar_planner.maps.weight_grid import (
    BLOCKED,
    OBSTACLE,
    TOO_NEAR,
    UNKNOWN_PATCH,
    UNKNOWN_SPECK,
    Box,
    WeightGrid,
    around,
    centre_of,
    index_of,
    on_map,
    weight_at,
)

DEEPEST_IN_KEEPOUT = 0.5
"""Metres. A robot that stands deeper in a keepout is not led out of it."""
GRID_DETOUR = 1.09
"""Steps on the grid are up to this much longer than the straight line."""


class EscapeRules(NamedTuple):
    """All lengths are in cells, and all places are counted from `corner`."""

    weights: WeightGrid
    """A copy of the map round the start, in which the ignored obstacles are only too near."""
    corner: Cell
    longest: float
    horizon: float
    """Clearance must not fall along the way, but more than this is of no account."""
    leaves_keepout: bool


def escape_rules(costmap: Costmap, settings: Settings, start: Point) -> EscapeRules:
    resolution, cell = costmap.grid.resolution, (floor(start[0]), floor(start[1]))
    radius, is_costmap = settings.disc_radius / resolution, settings.map_type == "costmap"
    deepest = (DEEPEST_IN_KEEPOUT + MICROMETRE) / resolution
    leaves_keepout = is_near_keepouts_edge(costmap, start, cell, deepest)
    longest = 2 * radius + 1 + leaves_keepout * GRID_DETOUR * deepest
    # In a costmap the robot's size is Nav2's to know, and may be more than robot_radius.
    horizon = 4 * radius + 2 if is_costmap else radius + 1

    box = around(cell, ceil(longest + horizon) + 2, costmap.weights)
    weights = costmap.weights.window(box)
    is_real = costmap.grid.data[box.slices] >= (
        OCCUPIED if is_costmap else settings.occupied_threshold
    )
    is_keepout = costmap.layers.values[box.slices] == KEEPOUT
    is_marked = costmap.marked(box)
    if leaves_keepout:
        weights.unpadded(weights.flat)[is_keepout & ~is_real & ~is_marked] = TOO_NEAR
    else:
        is_real &= ~is_keepout
    is_real &= ~is_marked
    local = start[0] - box.top, start[1] - box.left
    body = around((cell[0] - box.top, cell[1] - box.left), ceil(radius), weights)
    if _ignore_specks(weights, is_real, local, radius, body) or leaves_keepout:
        horizon = radius + 1
    return EscapeRules(weights, (box.top, box.left), longest, horizon, leaves_keepout)


def is_near_keepouts_edge(costmap: Costmap, start: Point, cell: Cell, deepest: float) -> bool:
    values = costmap.layers.values
    if values[cell] != KEEPOUT:
        return False
    box = around(cell, ceil(deepest), costmap.weights)
    outside = np.argwhere(values[box.slices] != KEEPOUT) + box[:2]
    gaps = np.maximum(np.abs(outside + 0.5 - start) - 0.5, 0.0)
    return bool((np.hypot(*gaps.T) <= deepest).any())


@kernel
def _ignore_specks(
    weights: WeightGrid, of_the_map: NDArray[np.bool_], start: Point, radius: float, body: Box
) -> bool:
    """Demote the map's obstacles that lie wholly under the body and join no other obstacle.

    Return whether there are any. `of_the_map` is used up.
    """
    for row in range(body.top, body.bottom):
        for col in range(body.left, body.right):
            far_corner = abs(row + 0.5 - start[0]) + 0.5, abs(col + 0.5 - start[1]) + 0.5
            of_the_map[row, col] &= distance(far_corner, (0.0, 0.0)) <= radius
            if of_the_map[row, col]:
                weights.flat[index_of(weights, row, col)] = TOO_NEAR
    # Grow the walls back in under the body, until they take no more cells.
    grew = remain = True
    while grew:
        grew = remain = False
        for row in range(body.top, body.bottom):
            for col in range(body.left, body.right):
                if of_the_map[row, col] and _touches_obstacle(weights, row, col):
                    weights.flat[index_of(weights, row, col)] = OBSTACLE
                    of_the_map[row, col], grew = False, True
                remain |= of_the_map[row, col]
    return remain


@inlined
def _touches_obstacle(weights: WeightGrid, row: int, col: int) -> bool:
    heaviest = 0
    for i in range(row - 1, row + 2):
        for j in range(col - 1, col + 2):
            heaviest = max(heaviest, weight_at(weights, i, j))
    return heaviest == OBSTACLE


@helper
def clearance_after_step(rules: EscapeRules, cell: Cell, to: Cell) -> float:
    """Return the clearance of `to`, or -1 if no way out may step there from `cell`."""
    weights = rules.weights
    if not on_map(weights, centre_of(to)):
        return -1.0
    here, there = weight_at(weights, cell[0], cell[1]), weight_at(weights, to[0], to[1])
    beside = max(weight_at(weights, cell[0], to[1]), weight_at(weights, to[0], cell[1]))
    enters_unknown = here < UNKNOWN_SPECK and there == UNKNOWN_PATCH
    if max(there, beside) == OBSTACLE or enters_unknown:
        return -1.0
    return point_clearance(weights, centre_of(to), rules.horizon)


@kernel
def measure_steps(rules: EscapeRules, cell: Cell, clearances: NDArray[np.float64]) -> None:
    """Fill a 3 x 3 array with `clearance_after_step`, for the cell and its neighbours."""
    for i in range(3):
        for j in range(3):
            clearances[i, j] = clearance_after_step(rules, cell, (cell[0] + i - 1, cell[1] + j - 1))


@kernel
def follow_escape(rules: EscapeRules, points: Polyline) -> tuple[bool, int, Point]:
    """Follow a path from its blocked start for as long as it is a legal way out.

    Return whether it gets out, the point that it is then heading for, and where it has got to.
    """
    weights, i, a = rules.weights, 0, point_in(points, 0)
    cell, travelled = cell_under(a), 0.0
    clearance = clearance_after_step(rules, cell, cell)
    if clearance < 0:
        return False, 0, a
    while weight_at(weights, cell[0], cell[1]) >= BLOCKED:
        while i < len(points) and is_in_cell(point_in(points, i), cell):
            travelled += distance(a, point_in(points, i))
            a, i = point_in(points, i), i + 1
        if i == len(points):
            return False, i - 1, a
        b = point_in(points, i)
        edge = between(a, b, share_in_cell(a, b, cell))
        travelled, a = travelled + distance(a, edge), edge
        beyond = cell_beyond(edge, b, cell)
        before, clearance = clearance, clearance_after_step(rules, cell, beyond)
        is_out = clearance >= 0 and weight_at(weights, beyond[0], beyond[1]) < BLOCKED
        # The way is planned between centres, and the robot may stand off its cell's centre.
        if travelled > rules.longest + 0.25 or (clearance < before - ROUNDING and not is_out):
            return False, i, a
        cell = beyond
    return True, i, between(a, centre_of(cell), 100 * ROUNDING)  # Off the edge where it got out.
