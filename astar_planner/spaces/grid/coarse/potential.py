"""Turn the coarse search's costs into a heuristic for the search over cells.

The potential of a corner is its cost from the coarse search's root or, where that search has not
settled it, the least that this cost can be. Along a tile's sides the potential is linear, and no
crossing of the tile changes it by more than the crossing costs. So the difference between two
places' potentials never overestimates the cost between them.
"""

from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from astar_planner.core.jit import helper, inlined, kernel, method, unsigned
from astar_planner.core.types import Cell
from astar_planner.maps.weight_grid import WeightGrid, index_of, weight_of
from astar_planner.search.tree import COST_SHIFT
from astar_planner.spaces.grid.coarse.corner_space import least_step_cost
from astar_planner.spaces.grid.heuristics import DistanceHeuristic, grid_distance
from astar_planner.spaces.grid.moves import STRAIGHT

STAMP_BITS = 16
LAST_STAMP = (1 << STAMP_BITS) - 1


class Potential(NamedTuple):
    tiles: WeightGrid
    bits: int
    words: NDArray[np.int64]
    zero: int
    """With `words`, the coarse search's tree."""
    floor: int
    """No open corner has a lower key."""
    to_goal: DistanceHeuristic
    """The coarse search's own heuristic."""
    known: NDArray[np.int64]
    stamp: int
    """Each potential that has been asked for, above STAMP_BITS that hold this stamp."""


@inlined
def _at_corners(potential: Potential, row: int, col: int) -> tuple[int, int, int, int]:
    """Return the potentials of a tile's corners, row by row."""
    known, stamp, first = potential.known, potential.stamp, index_of(potential.tiles, row, col)
    second = first + potential.tiles.cols + 2
    while True:
        a, b = known[unsigned(first)], known[unsigned(first + 1)]
        c, d = known[unsigned(second)], known[unsigned(second + 1)]
        if (a ^ stamp | b ^ stamp | c ^ stamp | d ^ stamp) & LAST_STAMP == 0:
            return a >> STAMP_BITS, b >> STAMP_BITS, c >> STAMP_BITS, d >> STAMP_BITS
        _work_out_corners(potential, row, col)


@helper
def _work_out_corners(potential: Potential, top: int, left: int) -> None:
    for row in range(top, top + 2):
        for col in range(left, left + 2):
            corner = index_of(potential.tiles, row, col)
            if potential.known[unsigned(corner)] & LAST_STAMP != potential.stamp:
                cost = (potential.words[unsigned(corner)] >> COST_SHIFT) - potential.zero
                value = min(cost, potential.floor - potential.to_goal.estimate_at(corner, row, col))
                potential.known[unsigned(corner)] = value << STAMP_BITS | potential.stamp


@inlined
def _interpolated(corners: tuple[int, int, int, int], side: int, down: int, across: int) -> int:
    """Return `side` times the potential at a place in a tile. All three are in half cells.

    The tile is split into two planes, along the diagonal whose ends have the lower sum.
    """
    a, b, c, d = corners
    twist = a + d - b - c
    fold = min(down, across) if twist < 0 else max(down + across - side, 0)
    return a * side + (c - a) * down + (b - a) * across + twist * fold


class CoarseHeuristic(NamedTuple):
    potential: Potential
    at_target: int
    """The potential to subtract, from `potential_at_target`."""
    row: int
    col: int
    minor: int
    """What a diagonal step over open floor costs more than a straight one."""

    @method
    def estimate_at(self, cell: int, row: int, col: int) -> int:
        bits, last = self.potential.bits, (1 << self.potential.bits) - 1
        h = grid_distance(STRAIGHT, self.minor, row - self.row, col - self.col)
        if (row ^ self.row | col ^ self.col) <= last:  # In the target's own tile.
            return h
        corners = _at_corners(self.potential, row >> bits, col >> bits)
        here = _interpolated(corners, 2 << bits, 2 * (row & last) + 1, 2 * (col & last) + 1)
        return max(h, (here - self.at_target) >> bits + 1)

    @method
    def prefetch_at(self, cell: int) -> None:
        pass


@inlined
def half_cell_costs(tiles: WeightGrid, tile: Cell, diagonals: bool) -> tuple[int, int]:
    """Return the major and minor of a metric over half cells, at twice their cost in this tile."""
    weight = weight_of(tiles, index_of(tiles, tile[0], tile[1]))
    straight = least_step_cost(0, weight)
    return straight, least_step_cost(1, weight) - straight if diagonals else straight


@kernel
def potential_at_target(potential: Potential, row: int, col: int, diagonals: bool) -> int:
    """Return the least potential that the cell can have, given those on its tile's sides.

    A path from the cell leaves the tile somewhere on those sides. The scale is `_interpolated`'s.
    """
    bits, side, last = potential.bits, 2 << potential.bits, (1 << potential.bits) - 1
    corners = _at_corners(potential, row >> bits, col >> bits)
    major, minor = half_cell_costs(potential.tiles, (row >> bits, col >> bits), diagonals)
    down, across, most = 2 * (row & last) + 1, 2 * (col & last) + 1, -(1 << 62)
    for along in range(side + 1):
        for place in ((0, along), (side, along), (along, 0), (along, side)):
            way_there = grid_distance(major, minor, place[0] - down, place[1] - across) << bits
            most = max(most, _interpolated(corners, side, place[0], place[1]) - way_there)
    return most
