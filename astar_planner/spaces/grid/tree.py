"""The search tree: a cost to the goal and a parent for each cell, and the open list.

Every search grows it backward from the goal. It keeps one invariant: a reached cell is either
open, or has offered its present cost to all its neighbours. That holds for any start, heuristic
and weight, which is why they can change without losing the tree.

A cell is one 64-bit word, so that an expansion touches little memory:

    | cost + zero (48 bits) | the pass that closed it (12) | open (1) | direction from parent (3) |

A new search lowers `zero` by more than any path can cost. Every older word then reads as too
costly to be real, so nothing has to be cleared.
"""

from typing import Any, NamedTuple

import numpy as np
from numpy.typing import NDArray

from astar_planner.core.jit import inlined, kernel, record, unsigned
from astar_planner.maps.weight_grid import UNIT, WeightGrid, cell_of, weight_of
from astar_planner.search.bucket_queue import NONE, Queue, add, enlarged, new_queue
from astar_planner.spaces.grid.moves import COL_STEP, DIAGONAL, ROW_STEP, offset, step_cost, turned

DIRECTION_MASK, OPEN, PASS_SHIFT, COST_SHIFT = 0b111, 0b1000, 4, 16
LAST_PASS = (1 << COST_SHIFT - PASS_SHIFT) - 1
PASS_MASK = LAST_PASS << PASS_SHIFT
_LOWEST_ZERO = -(1 << 63 - COST_SHIFT)
# Only a path of millions of cells, all of the highest weight that settings allow, costs more.
_COSTLIEST_PATH = 1 << 45

# Why a kernel that works on the tree returned.
DONE, OUT_OF_BUDGET, OUT_OF_ROOM, OUT_OF_WINDOW = range(4)


class Tree(NamedTuple):
    words: NDArray[np.int64]
    queue: Queue
    zero: int
    unreached: int
    """More than any path on this map can cost."""
    state: Any
    """expansions: since the tree was planted. sorted, kept, centre, least: the progress of a sort
    of the open list, the middle of its window, and the least g + h that it has seen."""


def new_tree(weights: WeightGrid, heaviest: int) -> Tree:
    cells = len(weights.flat)
    unreached = (weights.rows * weights.cols + 1) * (DIAGONAL * heaviest // UNIT + 1)
    unreached = min(unreached, _COSTLIEST_PATH)
    state = record("expansions", "sorted", "kept", "centre", "least")
    return Tree(np.zeros(cells, np.int64), new_queue(cells), -unreached, unreached, state)


def planted(tree: Tree, *roots: int) -> Tree:
    """Return the tree with nothing in it but `roots`."""
    words, queue, zero, unreached, state = tree
    if zero - unreached < _LOWEST_ZERO:
        words, zero = np.zeros(len(words), np.int64), 0
    tree = Tree(words, queue, zero - unreached, unreached, state)
    tree.state["expansions"] = 0
    tree.queue.state["used"], tree.queue.state["free"] = 1, NONE
    for root in roots:
        _add_root(tree, root)
    return tree


def with_more_room(tree: Tree) -> Tree:
    return tree._replace(queue=enlarged(tree.queue))


def cost_to_goal(tree: Tree, cell: int) -> int | None:
    cost = _cost(tree, cell)
    return cost if cost < tree.unreached else None


def reached_cells(tree: Tree) -> NDArray[np.bool_]:
    reached: NDArray[np.bool_] = tree.words < (tree.zero + tree.unreached) << COST_SHIFT
    return reached


def _cost(tree: Tree, cell: int) -> int:
    return int(tree.words[unsigned(cell)] >> COST_SHIFT) - tree.zero


cost_of = inlined(_cost)


@inlined
def is_reached(tree: Tree, cell: int) -> bool:
    return cost_of(tree, cell) < tree.unreached


@inlined
def improves(tree: Tree, cell: int, cost: int) -> bool:
    return bool(cost + tree.zero < tree.words[unsigned(cell)] >> COST_SHIFT)


@inlined
def is_open(tree: Tree, cell: int) -> bool:
    return bool(tree.words[unsigned(cell)] & OPEN)


@inlined
def closed_in_pass(tree: Tree, cell: int, stamp: int) -> bool:
    return stamp != 0 and bool(tree.words[unsigned(cell)] & PASS_MASK == stamp)


@inlined
def arrival(tree: Tree, cell: int) -> int:
    """The direction in which the search stepped from the cell's parent to the cell."""
    return int(tree.words[unsigned(cell)] & DIRECTION_MASK)


@inlined
def attach(tree: Tree, cell: int, cost: int, direction: int, flags: int) -> None:
    tree.words[unsigned(cell)] = (cost + tree.zero) << COST_SHIFT | flags | direction


@kernel
def _add_root(tree: Tree, root: int) -> None:
    attach(tree, root, 0, 0, OPEN)
    add(tree.queue, root)


@kernel
def trace(tree: Tree, weights: WeightGrid, cell: int, cells: NDArray[np.int64]) -> tuple[int, int]:
    """Write the rows and columns from `cell` to the goal. Return their number and their cost."""
    row, col = cell_of(weights, cell)
    cells[0, 0], cells[0, 1] = row, col
    count, total = 1, 0
    remaining, direction = cost_of(tree, cell), turned(arrival(tree, cell), 4)
    while remaining > 0:
        parent = cell + offset(weights, direction)
        cost = step_cost(direction, weight_of(weights, cell), weight_of(weights, parent))
        cell, remaining, total = parent, remaining - cost, total + cost
        row, col = row + ROW_STEP[direction], col + COL_STEP[direction]
        cells[count, 0], cells[count, 1] = row, col
        count += 1
        # Only after a jump is the parent more than one step away.
        if cost_of(tree, cell) <= remaining:
            remaining, direction = cost_of(tree, cell), turned(arrival(tree, cell), 4)
    return count, total
