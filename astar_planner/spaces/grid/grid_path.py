"""A path of cells, as it is read out of the tree."""

from math import dist
from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from astar_planner.core.jit import kernel
from astar_planner.core.types import Cell
from astar_planner.maps.weight_grid import WeightGrid, cell_of, weight_of
from astar_planner.search.tree import SearchTree, Tree, cost_of, last_move
from astar_planner.spaces.grid.moves import (
    COL_STEP,
    ROW_STEP,
    STRAIGHT,
    can_step,
    offset,
    step_cost,
    turned,
)


class GridPath(NamedTuple):
    cells: NDArray[np.int64]
    cost: int
    """In the search's own units, STRAIGHT to a cell."""

    def bound_by_distance(self) -> float:
        """Even with no proof from the search, no path beats the straight line."""
        return max(self.cost / STRAIGHT / max(dist(self.cells[0], self.cells[-1]), 1.0), 1.0)


def path_in(tree: SearchTree, weights: WeightGrid, start: Cell, has_jumps: bool) -> GridPath | None:
    """Return the tree's path from `start`, if it has one that today's map does not block."""
    cell = weights.flat_index(start)
    if (at_most := tree.cost_to(cell)) is None:
        return None
    cells = np.empty((min(at_most // STRAIGHT + 1, len(weights.flat)), 2), np.int64)
    count, cost = _backtrack(tree.arrays, weights, cell, has_jumps, cells)
    return GridPath(cells[:count], cost) if count else None


@kernel
def _backtrack(
    tree: Tree, weights: WeightGrid, cell: int, has_jumps: bool, cells: NDArray[np.int64]
) -> tuple[int, int]:
    """Write the rows and columns from `cell` to the goal. Return their number and their cost.

    The number is 0 if the map has changed under the tree so that the path is blocked.
    """
    row, col = cell_of(weights, cell)
    cells[0, 0], cells[0, 1] = row, col
    count, total = 1, 0
    remaining, direction = cost_of(tree, cell), turned(last_move(tree, cell), 4)
    while cost_of(tree, cell) != 0:
        if count == len(cells) or not can_step(weights, cell, direction):
            return 0, 0
        parent = cell + offset(weights, direction)
        cost = step_cost(direction, weight_of(weights, cell), weight_of(weights, parent))
        cell, remaining, total = parent, remaining - cost, total + cost
        row, col = row + ROW_STEP[direction], col + COL_STEP[direction]
        cells[count, 0], cells[count, 1] = row, col
        count += 1
        # After a jump, the parent is the first cell on the way that is cheap enough.
        if not has_jumps or cost_of(tree, cell) <= remaining:
            remaining, direction = cost_of(tree, cell), turned(last_move(tree, cell), 4)
    return count, total
