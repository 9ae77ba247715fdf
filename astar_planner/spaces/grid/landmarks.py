"""Landmarks (ALT; Goldberg and Harrelson, 2005): exact costs from a few far cells to all others.

By the triangle inequality, two cells' costs to a landmark differ by no more than the cost between
them. That stays true while no weight is below the one that the costs were measured on.
"""

from collections.abc import Callable, Iterator
from math import inf

import numpy as np
from numpy.typing import NDArray

from astar_planner.core.deadline import Deadline
from astar_planner.core.jit import kernel
from astar_planner.maps.regions import Regions
from astar_planner.maps.weight_grid import Box, WeightGrid, span, whole
from astar_planner.search.priority import proving
from astar_planner.search.single_pass import Pass
from astar_planner.search.space import Space
from astar_planner.search.tree import SearchTree, Tree, cost_of, is_reached
from astar_planner.spaces.grid.heuristics import LANDMARKS, NO_LANDMARKS
from astar_planner.spaces.grid.moves import COL_STEP, ROW_STEP

_LARGEST_STORED = np.iinfo(np.uint32).max
_REGIONS_SERVED = 8
_BLOCK = 64
_WORN_SHARE = 0.25
_EXPANSIONS_AT_ONCE, _CELLS_AT_ONCE = 8192, 1 << 16
_SAME, _HIGHER, _LOWER = range(3)


class LandmarkKeeper:
    """Builds the landmarks of a grid of weights, and builds them again once they are stale."""

    def __init__(
        self, weights: WeightGrid, costliest_step: int, space_on: Callable[[WeightGrid], Space]
    ) -> None:
        self._weights, self._costliest_step, self._space_on = weights, costliest_step, space_on
        self._landmarks: _Landmarks | None = None
        self._building: Iterator[None] = iter(())

    @property
    def table(self) -> NDArray[np.uint32]:
        """Empty unless it is built and cannot overestimate."""
        marks = self._landmarks
        return marks.table if marks is not None and marks.admissible else NO_LANDMARKS

    def note(self, boxes: list[Box]) -> None:
        """Take note that weights changed in `boxes`."""
        if self._landmarks is not None and boxes:
            self._landmarks.note(boxes)

    def build(self, deadline: Deadline) -> None:
        marks = self._landmarks
        if marks is None or marks.worn or not marks.admissible:
            self._landmarks = _Landmarks(self._weights, marks)
            self._building = self._landmarks.build(self._costliest_step, self._space_on)
        del marks  # Free the old table before the new one is filled.
        try:
            for _ in self._building:
                deadline.next_slice()
        except MemoryError:
            self._landmarks = None
            raise


class _Landmarks:
    """One set of landmarks, the weights that it was built on, and whether it still holds."""

    def __init__(self, weights: WeightGrid, earlier: "_Landmarks | None") -> None:
        self.table = NO_LANDMARKS
        self.admissible = True
        self.worn = self._copied = False
        self._weights = weights
        self._built_on: WeightGrid = weights._replace(flat=np.empty_like(weights.flat))
        # Build on the lowest weights seen, so that a door which opened once may open again.
        self._lowest_seen = weights.flat
        if earlier is not None and earlier._copied and not earlier.worn:
            self._lowest_seen = earlier._built_on.flat
        self._blocks = np.zeros((weights.rows // _BLOCK + 1, weights.cols // _BLOCK + 1), np.uint8)

    def note(self, boxes: list[Box]) -> None:
        """Take note that weights changed in `boxes`."""
        if not self._copied:
            self.admissible = False
            return
        for box in boxes:
            _compare(self._weights, self._built_on, box, self._blocks)
        self.admissible = bool(self._blocks.max() < _LOWER)
        # Still safe, but so much is costlier that new landmarks would guide far better.
        self.worn = int(np.count_nonzero(self._blocks)) > max(_WORN_SHARE * self._blocks.size, 16)

    def build(self, costliest_step: int, space_on: Callable[[WeightGrid], Space]) -> Iterator[None]:
        """Fill `table`, yielding after each slice of work."""
        now, built_on = self._weights.flat, self._built_on.flat
        for part in _parts(len(now)):
            np.minimum(now[part], self._lowest_seen[part], out=built_on[part])
            yield
        self._copied, self._lowest_seen = True, now

        regions = Regions(self._built_on, whole(self._built_on))
        while not regions.complete:
            regions.advance()
            yield
        table = np.empty((len(now), LANDMARKS), np.uint32)
        tree, space = SearchTree(len(now), costliest_step), space_on(self._built_on)
        # Without a heuristic, buckets as wide as a step reopen nothing.
        dijkstra = proving(1.0, 1.0, bucket_bits=8)
        labels = regions.largest(_REGIONS_SERVED)
        # The four corners, and the middles of the map's longer sides.
        directions = (1, 3, 5, 7, *((0, 4) if self._weights.cols < self._weights.rows else (2, 6)))
        for landmark, direction in enumerate(directions):
            # Regions do not meet, so each can have a landmark of its own in the same column.
            roots = []
            for label in labels:
                roots.append(self._farthest_cell(regions, label, direction))
                yield
            tree.plant(*roots)
            flood = Pass(tree, space, dijkstra)
            while roots and not flood.done:
                flood.advance(_EXPANSIONS_AT_ONCE)
                yield
            for part in _parts(len(now)):
                _store(tree.arrays, table, landmark, part.start, part.stop)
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
def _compare(now: WeightGrid, before: WeightGrid, box: Box, blocks: NDArray[np.uint8]) -> None:
    """Mark each block of cells that `box` touches by how its weights differ from before."""
    for i in range(box.top // _BLOCK, (box.bottom - 1) // _BLOCK + 1):
        for j in range(box.left // _BLOCK, (box.right - 1) // _BLOCK + 1):
            left, right = j * _BLOCK, min((j + 1) * _BLOCK, now.cols)
            lower = higher = False
            for row in range(i * _BLOCK, min((i + 1) * _BLOCK, now.rows)):
                part = span(now, row, left, right)
                new, old = now.flat[part], before.flat[part]
                for k in range(len(new)):
                    lower |= new[k] < old[k]
                    higher |= new[k] > old[k]
            blocks[i, j] = _LOWER if lower else _HIGHER if higher else _SAME
