"""Hand the changed cells of a map to D* Lite's repair."""

from typing import NamedTuple

from astar_planner.core.jit import inlined, kernel, method
from astar_planner.core.types import Cell
from astar_planner.maps.weight_grid import Box, WeightGrid, index_of
from astar_planner.search.dstar_lite import (
    TOO_LARGE,
    Gap,
    clear_state,
    cut_branches,
    has_room,
    new_gap,
)
from astar_planner.search.loop import DONE, OUT_OF_ROOM
from astar_planner.search.tree import SearchTree, Tree, is_reached
from astar_planner.spaces.grid.moves import offset

_CELLS_SCANNED_AT_ONCE = 1 << 16


class _Neighbourhood(NamedTuple):
    weights: WeightGrid

    @method
    def neighbour(self, state: int, move: int) -> int:
        return state + offset(self.weights, move)


class Repair:
    """The changes that a tree has yet to take in, and how far that has got."""

    def __init__(self, weights: WeightGrid) -> None:
        self._weights, self._neighbourhood = weights, _Neighbourhood(weights)
        self._boxes: list[Box] = []
        self._gap = new_gap(len(weights.flat))
        self.pending = False

    def reset(self) -> None:
        if self.pending:
            self._boxes.clear()
            self._gap.counts[0] = 0
            self.pending = False

    def begin(self, boxes: list[Box], root: Cell) -> bool:
        """Add changes to the repair. Return False if a new search is cheaper."""
        self.pending = True
        for changed in boxes:
            # A changed cell also opens or closes the diagonals between its neighbours.
            box = changed.grown(1, self._weights)
            if box.holds(root):
                return False
            self._boxes += box.bands(_CELLS_SCANNED_AT_ONCE // (box.right - box.left))
        return True

    def advance(self, tree: SearchTree, budget: int) -> bool:
        """Do one slice of the repair. Return False if a new search is cheaper."""
        scanned = 0
        while self._boxes and scanned < _CELLS_SCANNED_AT_ONCE:
            box = self._boxes.pop()
            if not _clear_box(tree.arrays, self._weights, box, self._gap):
                return False
            scanned += box.area + _CELLS_SCANNED_AT_ONCE // 64
        if self._boxes:
            return True
        outcome = cut_branches(tree.arrays, self._neighbourhood, self._gap, budget)
        if outcome == OUT_OF_ROOM:
            tree.enlarge()
        self.pending = outcome != DONE
        return outcome != TOO_LARGE


@kernel
def _clear_box(tree: Tree, weights: WeightGrid, box: Box, gap: Gap) -> bool:
    """Clear `box`. Only its edge goes into the gap: no other cell has a neighbour outside it.

    Cells never reached count too, as a way may have opened through them.
    """
    if not _touches_tree(tree, weights, box):
        return True
    if not has_room(tree, gap, 2 * (box.bottom - box.top + box.right - box.left)):
        return False
    for row in range(box.top, box.bottom):
        first, last = index_of(weights, row, box.left), index_of(weights, row, box.right - 1)
        tree.words[first:last] = 0
        on_edge = row in (box.top, box.bottom - 1)
        for cell in range(first, last + 1, 1 if on_edge else max(last - first, 1)):
            clear_state(tree, gap, cell)
    return True


@inlined
def _touches_tree(tree: Tree, weights: WeightGrid, box: Box) -> bool:
    for row in range(box.top - 1, box.bottom + 1):
        first = index_of(weights, row, box.left - 1)
        for cell in range(first, first + box.right - box.left + 2):
            if is_reached(tree, cell):
                return True
    return False
