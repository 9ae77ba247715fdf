"""D* Lite's repair, by branch cutting (Przybylski and Putz, D* Extra Lite, 2017).

The textbook form sends each state whose cost rose through the queue twice. This one clears the
changed states and every branch that hangs from them, and reopens the states that border the gap.
The ordinary search loop then fills the gap in.
"""

from typing import Any, NamedTuple, Protocol

import numpy as np
from numpy.typing import NDArray

from astar_planner.core.jit import inlined, kernel, record, signed, unsigned
from astar_planner.search import bucket_queue as queue
from astar_planner.search.loop import DONE, OUT_OF_BUDGET, OUT_OF_ROOM
from astar_planner.search.tree import ALL_MOVES, OPEN, Tree, cost_of, is_open, is_reached, last_move

TOO_LARGE = -1
"""A new search is cheaper than this repair."""
_ALWAYS_WORTH_CUTTING = 1024


class Neighbourhood(Protocol):
    def neighbour(self, state: int, move: int) -> int:
        """The state that each of the moves 0 to 7 leads to, whether or not it can be made."""


class Gap(NamedTuple):
    """The states that a repair has cleared."""

    states: NDArray[np.uint32]
    counts: NDArray[Any]
    """size: of the gap. cut, bordered: how many of its states have had their children cleared,
    and their neighbours reopened."""


def new_gap(states: int) -> Gap:
    room = states // 12 + _ALWAYS_WORTH_CUTTING
    return Gap(np.empty(room, np.uint32), record("size", "cut", "bordered"))


@inlined
def has_room(tree: Tree, gap: Gap, more: int) -> bool:
    """Whether the gap may grow by `more` before a new search becomes the cheaper way."""
    limit = min(max(tree.progress[0]["size"] // 4, _ALWAYS_WORTH_CUTTING), len(gap.states))
    return bool(gap.counts[0]["size"] + more <= limit)


@inlined
def clear_state(tree: Tree, gap: Gap, state: int) -> None:
    tree.words[unsigned(state)] = 0
    gap.states[unsigned(gap.counts[0]["size"])] = state
    gap.counts[0]["size"] += 1


@kernel
def cut_branches(tree: Tree, space: Neighbourhood, gap: Gap, budget: int) -> int:
    """Clear all that hangs from the gap, and then reopen its border."""
    counts = gap.counts[0]
    for _ in range(budget):
        if counts["cut"] < counts["size"]:
            if not has_room(tree, gap, 8):
                return TOO_LARGE
            _clear_children(tree, space, gap, signed(gap.states[counts["cut"]]))
            counts["cut"] += 1
        elif counts["bordered"] < counts["size"]:
            if not queue.room(tree.queue):
                return OUT_OF_ROOM
            _reopen_neighbours(tree, space, signed(gap.states[counts["bordered"]]))
            counts["bordered"] += 1
        else:
            tree.progress[0]["size"] = max(tree.progress[0]["size"] - counts["size"], 0)
            counts["size"] = counts["cut"] = counts["bordered"] = 0
            return DONE
    return OUT_OF_BUDGET


@inlined
def _clear_children(tree: Tree, space: Neighbourhood, gap: Gap, state: int) -> None:
    for move in range(8):
        neighbour = space.neighbour(state, move)
        if last_move(tree, neighbour) == move and 0 < cost_of(tree, neighbour) < tree.unreached:
            clear_state(tree, gap, neighbour)


@inlined
def _reopen_neighbours(tree: Tree, space: Neighbourhood, state: int) -> None:
    for move in range(8):
        neighbour = space.neighbour(state, move)
        if is_reached(tree, neighbour):
            if not is_open(tree, neighbour):
                queue.add(tree.queue, neighbour)
            tree.words[unsigned(neighbour)] |= OPEN | ALL_MOVES
