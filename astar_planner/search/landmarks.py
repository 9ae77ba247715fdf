"""Landmarks (ALT; Goldberg and Harrelson, 2005): exact costs from a few far cells to all others.

By the triangle inequality, two cells' costs to a landmark differ by no more than the cost between
them. That stays true while no weight is below the one that the costs were measured on.
"""

from collections.abc import Iterator
from math import inf

import numpy as np
from numpy.typing import NDArray

from astar_planner.jit import kernel
from astar_planner.maps.terrain import Box, Terrain, span
from astar_planner.search.astar import Aim
from astar_planner.search.heuristics import LANDMARKS, NO_LANDMARKS, NO_METRIC, Heuristic
from astar_planner.search.jps import NO_JUMPS
from astar_planner.search.moves import COL_STEP, ROW_STEP, STRAIGHT
from astar_planner.search.passes import Pass
from astar_planner.search.queue import NONE, lowest_key
from astar_planner.search.regions import Regions
from astar_planner.search.tree import Tree, cost_of, is_reached, new_tree, planted

_LARGEST_STORED = np.iinfo(np.uint16).max
_REGIONS_SERVED = 8
_TILE = 64
_WORN_SHARE = 0.25
_EXPANSIONS_AT_ONCE, _CELLS_AT_ONCE = 8192, 1 << 16
_SAME, _HIGHER, _LOWER = range(3)


class Landmarks:
    """One set of landmarks, the weights that it was built on, and whether it still holds."""

    def __init__(self, terrain: Terrain, heaviest: int, earlier: "Landmarks | None") -> None:
        self.table, self.quantum = NO_LANDMARKS, 0
        self._terrain, self._heaviest = terrain, heaviest
        self._built_on = terrain._replace(weights=np.empty_like(terrain.weights))
        # Build on the lowest weights seen, so that a door which opened once may open again.
        keep = earlier is not None and earlier._copied and not earlier.worn
        self._lowest_seen = earlier._built_on.weights if earlier and keep else terrain.weights
        self._copied = False
        self._tiles = np.zeros((terrain.rows // _TILE + 1, terrain.cols // _TILE + 1), np.uint8)
        self.admissible, self.worn = True, False

    def note(self, boxes: list[Box]) -> None:
        """Take note that weights changed in `boxes`."""
        if not self._copied:
            self.admissible = False
            return
        for box in boxes:
            _compare(self._terrain, self._built_on, box, self._tiles)
        self.admissible = bool(self._tiles.max() < _LOWER)
        # Still safe, but so much has been added that new landmarks would guide far better.
        self.worn = np.count_nonzero(self._tiles) > max(_WORN_SHARE * self._tiles.size, 16)

    def build(self, regions: Regions, directions: int) -> Iterator[None]:
        """Fill `table`, yielding after each slice of work."""
        now, built_on = self._terrain.weights, self._built_on.weights
        for part in _parts(len(now)):
            np.minimum(now[part], self._lowest_seen[part], out=built_on[part])
            yield
        self._copied, self._lowest_seen = True, now

        table, quantum = np.empty((len(now), LANDMARKS), np.uint16), 0
        tree = new_tree(self._built_on, self._heaviest)
        nowhere = Heuristic(NONE, 0, 0, NO_METRIC, NO_LANDMARKS, 0)
        dijkstra = Aim(nowhere, 1, 0, STRAIGHT.bit_length() - 1, 0, directions, NO_JUMPS)
        labels = regions.largest(_REGIONS_SERVED)
        for landmark in range(LANDMARKS):
            # Regions do not meet, so each can have a landmark of its own in the same column.
            roots = []
            for label in labels:
                roots.append(self._farthest_cell(regions, label, landmark))
                yield
            flood = Pass(planted(tree, *roots), self._built_on, dijkstra, 0)
            while not flood.finished:
                flood.advance(_EXPANSIONS_AT_ONCE)
                yield
            tree = flood.tree
            # Later landmarks may lie farther out; costs past the table's range are cut off.
            quantum = quantum or 3 * max(lowest_key(tree.queue), 0) // (2 * _LARGEST_STORED) + 1
            for part in _parts(len(now)):
                _store(tree, table, landmark, quantum, part.start, part.stop)
                yield
        self.table, self.quantum = table, quantum

    def _farthest_cell(self, regions: Regions, label: int, direction: int) -> int:
        _, rows, cols = self._terrain
        far = 2.0 * max(rows, cols)
        beyond = (
            rows / 2 + far * int(ROW_STEP[direction]),
            cols / 2 + far * int(COL_STEP[direction]),
        )
        cell = regions.nearest(beyond, inf, label)
        assert cell is not None
        return self._terrain.index(cell)


def _parts(cells: int) -> Iterator[slice]:
    return (slice(i, min(i + _CELLS_AT_ONCE, cells)) for i in range(0, cells, _CELLS_AT_ONCE))


@kernel
def _store(
    tree: Tree, table: NDArray[np.uint16], landmark: int, quantum: int, first: int, last: int
) -> None:
    for cell in range(first, last):
        cost = cost_of(tree, cell) // quantum if is_reached(tree, cell) else 0
        table[cell, landmark] = min(cost, _LARGEST_STORED)


@kernel
def _compare(now: Terrain, before: Terrain, box: Box, tiles: NDArray[np.uint8]) -> None:
    """Mark each tile that `box` touches by how its weights differ from before."""
    for i in range(box.top // _TILE, (box.bottom - 1) // _TILE + 1):
        for j in range(box.left // _TILE, (box.right - 1) // _TILE + 1):
            left, right = j * _TILE, min((j + 1) * _TILE, now.cols)
            lower = higher = False
            for row in range(i * _TILE, min((i + 1) * _TILE, now.rows)):
                new, old = (
                    now.weights[span(now, row, left, right)],
                    before.weights[span(before, row, left, right)],
                )
                for k in range(len(new)):
                    lower |= new[k] < old[k]
                    higher |= new[k] > old[k]
            tiles[i, j] = _LOWER if lower else _HIGHER if higher else _SAME
