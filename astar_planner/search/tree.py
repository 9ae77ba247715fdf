"""The search tree: a cost and a parent for each state, and the open list.

It keeps one invariant: a reached state is either open, or has been expanded at its present cost.
An expansion may skip a neighbour that the state's parent reaches as cheaply by another way.
The invariant does not mention the target, the heuristic or the weight, so these can change
without losing the tree.

A state is one 64-bit word, so that an expansion touches little memory:

    | cost + zero (48 bits) | the pass that closed it (11) | flags (2) | move from the parent (3) |

A new search lowers `zero` by more than any path can cost. Every older word then reads as too
costly to be real, so nothing has to be cleared.
"""

from typing import Any, NamedTuple

import numpy as np
from numpy.typing import NDArray

from astar_planner.core.deadline import Deadline
from astar_planner.core.jit import inlined, kernel, record, unsigned
from astar_planner.core.lazy_memory import lazy_zeros
from astar_planner.search import bucket_queue as queue
from astar_planner.search.bucket_queue import Queue
from astar_planner.search.priority import Priority, key_of

MOVE_MASK, OPEN, PASS_SHIFT, COST_SHIFT = 0b111, 0b1000, 5, 16
ALL_MOVES = 0b10000
"""An open state with this flag is expanded in every direction, with no neighbour skipped."""
LAST_PASS = (1 << COST_SHIFT - PASS_SHIFT) - 1
PASS_MASK = LAST_PASS << PASS_SHIFT
_LOWEST_ZERO = -(1 << 63 - COST_SHIFT)
# Only a path of millions of cells, all of the highest weight that settings allow, costs more.
_COSTLIEST_PATH = 1 << 45
_WORDS_PER_PAGE, _WORDS_AT_ONCE = 512, 1 << 17


class Tree(NamedTuple):
    """The tree as kernels see it."""

    words: NDArray[np.int64]
    queue: Queue
    zero: int
    unreached: int
    """More than any path can cost."""
    progress: NDArray[Any]
    """size: roughly how many states are closed. sorted, kept, centre, least: how far a sort of
    the open list has got, the middle of its window, and the least g + h that it has seen."""


class SearchTree:
    """Owns a tree's memory, which kernels cannot allocate."""

    def __init__(self, states: int, costliest_step: int, *, is_pool: bool = False) -> None:
        """With `is_pool`, states are handed out from 0 on, and most of them stay open."""
        self._zeros = lazy_zeros if is_pool else np.zeros
        unreached = min((states + 1) * costliest_step, _COSTLIEST_PATH)
        progress = record("size", "sorted", "kept", "centre", "least")
        words = self._zeros(states, np.int64)
        self.arrays = Tree(words, queue.new_queue(states, is_pool), -unreached, unreached, progress)
        self._stamps = self._claimed = 0

    def plant(self, *roots: int) -> None:
        """Forget all states, and open `roots` at a cost of 0."""
        self.forget_states()
        while len(self.arrays.queue.pool) <= len(roots):
            self.enlarge()
        for i, root in enumerate(roots):
            _add_root(self.arrays, root, i == 0)

    def forget_states(self) -> None:
        """The first half of `plant`, for a kernel that goes on to call `add_root` itself."""
        words, open_list, zero, unreached, progress = self.arrays
        if zero - unreached < _LOWEST_ZERO:
            words, zero = self._zeros(len(words), np.int64), 0
        self.arrays, self._stamps = Tree(words, open_list, zero - unreached, unreached, progress), 0

    def enlarge(self) -> None:
        self.arrays = self.arrays._replace(queue=queue.enlarged(self.arrays.queue))

    def new_stamp(self) -> int:
        self._stamps += 1
        if self._stamps > LAST_PASS:
            self.arrays.words[:] &= ~PASS_MASK
            self._stamps = 1
        return self._stamps << PASS_SHIFT

    def cost_to(self, state: int) -> int | None:
        words, _, zero, unreached, _ = self.arrays
        cost: int = (words.item(state) >> COST_SHIFT) - zero
        return cost if cost < unreached else None

    def reached(self) -> NDArray[np.bool_]:
        words, _, zero, unreached, _ = self.arrays
        return np.less(words, (zero + unreached) << COST_SHIFT)

    def claim_memory(self, deadline: Deadline) -> None:
        """Write to each page of the tree now, so that no search waits for the system to map it."""
        while self._claimed < len(self.arrays.words):
            deadline.next_slice()
            self.arrays.words[self._claimed :][:_WORDS_AT_ONCE:_WORDS_PER_PAGE] |= 0
            self._claimed += _WORDS_AT_ONCE


@inlined
def cost_of(tree: Tree, state: int) -> int:
    return int(tree.words[unsigned(state)] >> COST_SHIFT) - tree.zero


@inlined
def is_reached(tree: Tree, state: int) -> bool:
    return cost_of(tree, state) < tree.unreached


@inlined
def improves(tree: Tree, state: int, cost: int) -> bool:
    return bool(cost + tree.zero < tree.words[unsigned(state)] >> COST_SHIFT)


@inlined
def is_open(tree: Tree, state: int) -> bool:
    return bool(tree.words[unsigned(state)] & OPEN)


@inlined
def closed_in_pass(tree: Tree, state: int, stamp: int) -> bool:
    return stamp != 0 and bool(tree.words[unsigned(state)] & PASS_MASK == stamp)


@inlined
def last_move(tree: Tree, state: int) -> int:
    """The move by which the search came from the state's parent."""
    return int(tree.words[unsigned(state)] & MOVE_MASK)


@inlined
def _attach(tree: Tree, state: int, cost: int, move: int, flags: int) -> None:
    tree.words[unsigned(state)] = (cost + tree.zero) << COST_SHIFT | flags | move


@inlined
def open_state(tree: Tree, priority: Priority, state: int, move: int, g: int, h: int) -> None:
    """Give `state` the lower cost `g`, and queue it."""
    if closed_in_pass(tree, state, priority.stamp) and is_reached(tree, state):
        if not is_open(tree, state):
            queue.add(tree.queue, state)  # In no bucket: it waits for the next pass.
        _attach(tree, state, g, move, priority.stamp | OPEN)
        return
    _attach(tree, state, g, move, OPEN)
    entry = queue.add(tree.queue, state)
    queue.put(tree.queue, entry, key_of(priority, g, h), priority.bucket_bits)


@inlined
def close_state(tree: Tree, state: int, move: int, g: int) -> None:
    """Give `state` the lower cost `g`. The caller expands it at once, instead of queueing it."""
    _attach(tree, state, g, move, 0)


@inlined
def add_root(tree: Tree, root: int, cost: int, is_first: bool) -> None:
    if is_first:
        tree.progress[0]["size"] = 0
        queue.clear(tree.queue)
    _attach(tree, root, cost, 0, OPEN | ALL_MOVES)
    queue.add(tree.queue, root)


@kernel
def _add_root(tree: Tree, root: int, is_first: bool) -> None:
    add_root(tree, root, 0, is_first)
