"""The one search loop. A*, weighted A*, Dijkstra and greedy search differ only in `Priority`."""

from astar_planner.core.jit import inlined, kernel, signed, unsigned
from astar_planner.search import bucket_queue as queue
from astar_planner.search.bucket_queue import INFINITE, NONE
from astar_planner.search.open_list_rebuild import SORTED, UNSORTED, sort
from astar_planner.search.priority import Priority, key_of, stop_key
from astar_planner.search.space import Space
from astar_planner.search.tree import (
    ALL_MOVES,
    OPEN,
    PASS_MASK,
    Tree,
    closed_in_pass,
    cost_of,
    is_reached,
)

# Why the loop returned.
DONE, AT_LIMIT, OUT_OF_BUDGET, OUT_OF_ROOM = range(4)
_SORTED_PER_EXPANSION = 2


@kernel
def grow(
    tree: Tree, space: Space, priority: Priority, budget: int, is_new_pass: bool
) -> tuple[int, int, int, int]:
    """Expand states until the target is settled, or `budget` is spent.

    Return why it stopped, the expansions, the least g + h that the last whole sort saw, and a key
    that no open state lies below. The last two are 0 where they are not known.
    """
    open_list, progress, counts = tree.queue, tree.progress[0], tree.queue.counts[0]
    if is_new_pass:
        progress["sorted"], counts["outside"] = UNSORTED, INFINITE
    outcome, size_before, floor = OUT_OF_BUDGET, signed(progress["size"]), 0
    while budget > 0:
        if progress["sorted"] != SORTED:
            looked_at = sort(tree, space, priority, _SORTED_PER_EXPANSION * budget)
            budget -= looked_at // _SORTED_PER_EXPANSION
            continue
        reached = is_reached(tree, space.target)
        stop = stop_key(priority, cost_of(tree, space.target)) if reached else INFINITE
        lowest = queue.floor_key(open_list, priority.bucket_bits)
        floor = min(lowest, signed(counts["outside"]))
        if floor >= min(stop, priority.limit):
            outcome, floor = DONE if floor >= stop else AT_LIMIT, min(floor, stop)
            break
        if floor < lowest:  # The least key lies outside the window.
            progress["sorted"] = UNSORTED
        elif not queue.room(open_list):
            outcome = OUT_OF_ROOM
            break
        else:
            # On open floor countless states tie with the best path. None of them can beat it.
            ties_from = stop if stop - floor < 1 << priority.bucket_bits else INFINITE
            most = min(budget, queue.room(open_list))
            budget -= _drain_bucket(tree, space, priority, ties_from, most)
    least = signed(progress["least"]) if progress["sorted"] == SORTED else 0
    return outcome, progress["size"] - size_before, least, floor


@inlined
def _drain_bucket(tree: Tree, space: Space, priority: Priority, ties_from: int, budget: int) -> int:
    """Expand the lowest bucket's states while nothing else changes. Return the work done."""
    open_list, counts, stamp = tree.queue, tree.queue.counts[0], priority.stamp
    bucket, outside = signed(counts["lowest"]), signed(counts["outside"])
    target, work, expanded = unsigned(space.target), 0, 0
    target_word = tree.words[target]
    while work < budget and open_list.heads[unsigned(bucket)] != NONE:
        entry, state = queue.take(open_list, bucket)
        space.prefetch(tree, queue.peek(open_list, bucket))
        word = tree.words[unsigned(state)]
        if not word & OPEN:  # A cheaper entry for the same state came first.
            queue.release(open_list, entry)
            continue
        if closed_in_pass(tree, state, stamp) or (
            ties_from != INFINITE
            and key_of(priority, cost_of(tree, state), space.estimate(state)) >= ties_from
        ):
            continue

        queue.release(open_list, entry)
        tree.words[unsigned(state)] = word & ~(OPEN | ALL_MOVES | PASS_MASK) | stamp
        may_prune = not word & ALL_MOVES
        states, effort = space.expand(tree, priority, state, may_prune)
        work, expanded = work + effort, expanded + states
        has_lower_key = counts["lowest"] != bucket or counts["outside"] != outside
        if has_lower_key or tree.words[target] != target_word:
            break
    tree.progress[0]["size"] += expanded
    return max(work, 1)
