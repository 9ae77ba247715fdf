"""D* Lite's repair, by branch cutting (Przybylski and Putz, D* Extra Lite, 2017).

The textbook form sends each cell whose cost rose through the queue twice. This one clears the
changed cells and every branch that hangs from them, and reopens the cells that border the gap.
The ordinary search loop then fills the gap in.
"""

from typing import Any

import numpy as np
from numpy.typing import NDArray

from astar_planner.core.jit import inlined, kernel, record, signed, unsigned
from astar_planner.core.types import Cell
from astar_planner.maps.weight_grid import Box, WeightGrid, index_of
from astar_planner.search import bucket_queue as queue
from astar_planner.spaces.grid.moves import offset
from astar_planner.spaces.grid.tree import (
    DONE,
    OPEN,
    OUT_OF_BUDGET,
    OUT_OF_ROOM,
    Tree,
    arrival,
    cost_of,
    is_open,
    is_reached,
)

TOO_LARGE = -1
_ALWAYS_WORTH_CUTTING = 4096
_CELLS_SCANNED_AT_ONCE = 1 << 16
_MOST_BOXES = 1024


class Repair:
    """The changes that a tree has yet to take in, and how far that has got."""

    def __init__(self, weights: WeightGrid) -> None:
        self._weights = weights
        self._boxes: list[Box] = []
        self._gap = np.empty(len(weights.flat) // 12 + _ALWAYS_WORTH_CUTTING, np.uint32)
        self._progress = record("size", "limit", "cut", "bordered")
        self.pending = False

    def reset(self) -> None:
        if self.pending:
            self._boxes.clear()
            self._progress["size"] = self._progress["cut"] = self._progress["bordered"] = 0
        self.pending = False

    def note(self, boxes: list[Box], goal: Cell) -> bool:
        """Remember that weights changed in `boxes`. Return False if a new search is cheaper."""
        self.pending = True
        for changed in boxes:
            # A changed cell also opens or closes the diagonals between its neighbours.
            box = changed.grown(1, self._weights)
            if box.holds(goal) or len(self._boxes) > _MOST_BOXES:
                return False
            self._boxes += box.bands(_CELLS_SCANNED_AT_ONCE // (box.right - box.left))
        return True

    def advance(self, tree: Tree, budget: int) -> int:
        """Do one slice of the repair. TOO_LARGE means that a new search is cheaper."""
        limit = max(int(tree.state["expansions"]) // 2, _ALWAYS_WORTH_CUTTING)
        self._progress["limit"] = min(limit, len(self._gap))
        if self._boxes:
            fits = _clear_box(tree, self._weights, self._boxes.pop(), self._gap, self._progress)
            return OUT_OF_BUDGET if fits else TOO_LARGE
        outcome = _cut_branches(tree, self._weights, self._gap, self._progress, budget)
        if outcome == DONE:
            self.reset()
        return outcome


@kernel
def _clear_box(
    tree: Tree, weights: WeightGrid, box: Box, gap: NDArray[np.uint32], progress: Any
) -> bool:
    """Clear `box`. Only its edge goes into the gap: no other cell has a neighbour outside it.

    Cells never reached count too, as a way may have opened through them.
    """
    if not _touches_tree(tree, weights, box):
        return True
    if progress["size"] + 2 * (box.bottom - box.top + box.right - box.left) > progress["limit"]:
        return False
    for row in range(box.top, box.bottom):
        first, last = index_of(weights, row, box.left), index_of(weights, row, box.right - 1)
        tree.words[first:last] = 0
        on_edge = row in (box.top, box.bottom - 1)
        for cell in range(first, last + 1, 1 if on_edge else max(last - first, 1)):
            _clear(tree, cell, gap, progress)
    return True


@kernel
def _cut_branches(
    tree: Tree, weights: WeightGrid, gap: NDArray[np.uint32], progress: Any, budget: int
) -> int:
    for _ in range(budget):
        if progress["cut"] < progress["size"]:
            if progress["size"] + 8 > progress["limit"]:
                return TOO_LARGE
            _clear_children(tree, weights, signed(gap[progress["cut"]]), gap, progress)
            progress["cut"] += 1
        elif progress["bordered"] < progress["size"]:
            if not queue.room(tree.queue):
                return OUT_OF_ROOM
            _reopen_neighbours(tree, weights, signed(gap[progress["bordered"]]))
            progress["bordered"] += 1
        else:
            tree.state["expansions"] = max(tree.state["expansions"] - progress["size"], 0)
            return DONE
    return OUT_OF_BUDGET


@inlined
def _touches_tree(tree: Tree, weights: WeightGrid, box: Box) -> bool:
    for row in range(box.top - 1, box.bottom + 1):
        for cell in range(
            index_of(weights, row, box.left - 1), index_of(weights, row, box.right + 1)
        ):
            if is_reached(tree, cell):
                return True
    return False


@inlined
def _clear(tree: Tree, cell: int, gap: NDArray[np.uint32], progress: Any) -> None:
    tree.words[unsigned(cell)] = 0
    gap[unsigned(progress["size"])] = cell
    progress["size"] += 1


@inlined
def _clear_children(
    tree: Tree, weights: WeightGrid, cell: int, gap: NDArray[np.uint32], progress: Any
) -> None:
    for direction in range(8):
        neighbour = cell + offset(weights, direction)
        if arrival(tree, neighbour) == direction and 0 < cost_of(tree, neighbour) < tree.unreached:
            _clear(tree, neighbour, gap, progress)


@inlined
def _reopen_neighbours(tree: Tree, weights: WeightGrid, cell: int) -> None:
    for direction in range(8):
        neighbour = cell + offset(weights, direction)
        if is_reached(tree, neighbour) and not is_open(tree, neighbour):
            tree.words[unsigned(neighbour)] |= OPEN
            queue.add(tree.queue, neighbour)
