"""Landmarks (ALT; Goldberg and Harrelson, 2005): exact costs from a few far cells to all others.

By the triangle inequality, two cells' costs to a landmark differ by no more than the cost between
them. That stays true while no weight is below the one that the costs were measured on.
"""

from collections.abc import Iterator
from math import inf

import numpy as np
from numpy.typing import NDArray

from astar_planner.core.jit import kernel
from astar_planner.maps.regions import Regions
from astar_planner.maps.weight_grid import Box, WeightGrid, span
from astar_planner.spaces.grid.heuristics import LANDMARKS, NO_LANDMARKS, NO_METRIC, Heuristic
from astar_planner.spaces.grid.jps import NO_JUMPS
from astar_planner.spaces.grid.moves import COL_STEP, ROW_STEP
from astar_planner.spaces.grid.order import OPTIMAL, Aim
from astar_planner.spaces.grid.passes import Pass
from astar_planner.spaces.grid.tree import Tree, cost_of, is_reached, new_tree, planted

_LARGEST_STORED = np.iinfo(np.uint32).max
_REGIONS_SERVED = 8
_TILE = 64
_WORN_SHARE = 0.25
_EXPANSIONS_AT_ONCE, _CELLS_AT_ONCE = 8192, 1 << 16
_SAME, _HIGHER, _LOWER = range(3)


class Landmarks:
    """One set of landmarks, the weights that it was built on, and whether it still holds."""

    def __init__(self, weights: WeightGrid, heaviest: int, earlier: "Landmarks | None") -> None:
        self.table = NO_LANDMARKS
        self.admissible = True
        self.worn = self._copied = False
        self._weights, self._heaviest = weights, heaviest
        self._built_on: WeightGrid = weights._replace(flat=np.empty_like(weights.flat))
        # Build on the lowest weights seen, so that a door which opened once may open again.
        self._lowest_seen = weights.flat
        if earlier is not None and earlier._copied and not earlier.worn:
            self._lowest_seen = earlier._built_on.flat
        self._tiles = np.zeros((weights.rows // _TILE + 1, weights.cols // _TILE + 1), np.uint8)

    def note(self, boxes: list[Box]) -> None:
        """Take note that weights changed in `boxes`."""
        if not self._copied:
            self.admissible = False
            return
        for box in boxes:
            _compare(self._weights, self._built_on, box, self._tiles)
        self.admissible = bool(self._tiles.max() < _LOWER)
        # Still safe, but so much is costlier that new landmarks would guide far better.
        self.worn = int(np.count_nonzero(self._tiles)) > max(_WORN_SHARE * self._tiles.size, 16)

    def build(self, regions: Regions, diagonals: bool) -> Iterator[None]:
        """Fill `table`, yielding after each slice of work."""
        now, built_on = self._weights.flat, self._built_on.flat
        for part in _parts(len(now)):
            np.minimum(now[part], self._lowest_seen[part], out=built_on[part])
            yield
        self._copied, self._lowest_seen = True, now

        table = np.empty((len(now), LANDMARKS), np.uint32)
        tree = new_tree(self._built_on, self._heaviest)
        nowhere = Heuristic(0, 0, 0, NO_METRIC, NO_LANDMARKS)  # A border cell, never reached.
        # Without a heuristic, buckets as wide as a step reopen nothing.
        dijkstra = Aim(nowhere, OPTIMAL._replace(bucket_bits=8), diagonals, NO_JUMPS)
        labels = regions.largest(_REGIONS_SERVED)
        # The four corners, and the middles of the map's longer sides.
        directions = (1, 3, 5, 7, *((0, 4) if self._weights.cols < self._weights.rows else (2, 6)))
        for landmark, direction in enumerate(directions):
            # Regions do not meet, so each can have a landmark of its own in the same column.
            roots = []
            for label in labels:
                roots.append(self._farthest_cell(regions, label, direction))
                yield
            flood = Pass(planted(tree, *roots), self._built_on, dijkstra)
            while not flood.finished:
                flood.advance(_EXPANSIONS_AT_ONCE)
                yield
            tree = flood.tree
            for part in _parts(len(now)):
                _store(tree, table, landmark, part.start, part.stop)
                yield
        self.table = table

    def _farthest_cell(self, regions: Regions, label: int, direction: int) -> int:
        _, rows, cols = self._weights
        far = 2.0 * max(rows, cols)
        beyond = (
            rows / 2 + far * int(ROW_STEP[direction]),
            cols / 2 + far * int(COL_STEP[direction]),
        )
        cell = regions.nearest(beyond, inf, label)
        assert cell is not None
        return self._weights.flat_index(cell)


def _parts(cells: int) -> Iterator[slice]:
    return (slice(i, min(i + _CELLS_AT_ONCE, cells)) for i in range(0, cells, _CELLS_AT_ONCE))


@kernel
def _store(tree: Tree, table: NDArray[np.uint32], landmark: int, first: int, last: int) -> None:
    for cell in range(first, last):
        cost = cost_of(tree, cell) if is_reached(tree, cell) else 0
        table[cell, landmark] = min(cost, _LARGEST_STORED)


@kernel
def _compare(now: WeightGrid, before: WeightGrid, box: Box, tiles: NDArray[np.uint8]) -> None:
    """Mark each tile that `box` touches by how its weights differ from before."""
    for i in range(box.top // _TILE, (box.bottom - 1) // _TILE + 1):
        for j in range(box.left // _TILE, (box.right - 1) // _TILE + 1):
            left, right = j * _TILE, min((j + 1) * _TILE, now.cols)
            lower = higher = False
            for row in range(i * _TILE, min((i + 1) * _TILE, now.rows)):
                part = span(now, row, left, right)
                new, old = now.flat[part], before.flat[part]
                for k in range(len(new)):
                    lower |= new[k] < old[k]
                    higher |= new[k] > old[k]
            tiles[i, j] = _LOWER if lower else _HIGHER if higher else _SAME
