"""A path of cells: read out of the tree, and led on to ends that have moved since."""

from math import dist
from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from astar_planner.core.jit import kernel
from astar_planner.core.types import Cell
from astar_planner.maps.weight_grid import WeightGrid, cell_of, index_of, weight_of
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


def extended(
    path: GridPath, weights: WeightGrid, start: Cell, goal: Cell, diagonals: bool
) -> GridPath | None:
    """Add straight steps from `start` to the path and from it to `goal`, if they are clear."""
    parts, cost = [], path.cost
    for first, last in ((start, path.cells[0]), (path.cells[-1], goal)):
        cells = np.empty((int(np.abs(np.subtract(first, last)).sum()) + 1, 2), np.int64)
        cells[0] = first
        count, added = _walk_to(weights, int(last[0]), int(last[1]), diagonals, cells)
        if not count:
            return None
        parts.append(cells[:count])
        cost += added
    return GridPath(np.concatenate([parts[0][:-1], path.cells, parts[1][1:]]), cost)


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


@kernel
def _walk_to(
    weights: WeightGrid, row: int, col: int, diagonals: bool, cells: NDArray[np.int64]
) -> tuple[int, int]:
    """Step from `cells[0]` straight toward (row, col). Return the cells' number and their cost.

    The number is 0 if something is in the way.
    """
    count, total = 1, 0
    while (cells[count - 1, 0], cells[count - 1, 1]) != (row, col):
        down, across = np.sign(row - cells[count - 1, 0]), np.sign(col - cells[count - 1, 1])
        across = across if diagonals or down == 0 else 0
        direction = 0
        while (ROW_STEP[direction], COL_STEP[direction]) != (down, across):
            direction += 1
        cell = index_of(weights, cells[count - 1, 0], cells[count - 1, 1])
        if not can_step(weights, cell, direction):
            return 0, 0
        entered = weight_of(weights, cell + offset(weights, direction))
        total += step_cost(direction, weight_of(weights, cell), entered)
        cells[count, 0], cells[count, 1] = cells[count - 1, 0] + down, cells[count - 1, 1] + across
        count += 1
    return count, total
