"""Sort the open list for a new target or priority, or for a new window of keys."""

from astar_planner.core.jit import helper, signed, unsigned
from astar_planner.search import bucket_queue as queue
from astar_planner.search.bucket_queue import INFINITE, NONE
from astar_planner.search.priority import Priority, key_of
from astar_planner.search.space import Space
from astar_planner.search.tree import Tree, closed_in_pass, cost_of, is_open

# As `tree.progress["sorted"]`. Any other value is the next entry to sort.
UNSORTED, SORTED = 0, -1


@helper
def sort(tree: Tree, space: Space, priority: Priority, budget: int) -> int:
    """Put every open state into the bucket of its key, and drop stale entries.

    The buckets cover only a window of keys. It is centred on the least key that did not fit into
    the last window or, if all fitted, on the first open state's key.
    Return the number of entries looked at, which is at most `budget`.
    """
    open_list, bits = tree.queue, priority.bucket_bits
    progress, counts = tree.progress[0], open_list.counts[0]
    if progress["sorted"] == UNSORTED:
        progress["sorted"], progress["kept"], progress["least"] = 1, 1, INFINITE
        progress["centre"], counts["free"] = counts["outside"], NONE
        queue.empty_buckets(open_list, 0, bits)
    first, end = signed(progress["sorted"]), min(progress["sorted"] + budget, counts["used"])
    kept, least = signed(progress["kept"]), signed(progress["least"])
    for entry in range(first, end):
        state = signed(open_list.pool[unsigned(entry)]["state"])
        if is_open(tree, state):
            g, h = cost_of(tree, state), space.estimate(state)
            key = key_of(priority, g, h)
            if kept == 1:
                centre = key if progress["centre"] == INFINITE else progress["centre"]
                queue.empty_buckets(open_list, centre, bits)
            open_list.pool[unsigned(kept)]["state"] = state
            # A state that waits for the next pass must not draw the window back to its key.
            if not closed_in_pass(tree, state, priority.stamp):
                queue.put(open_list, kept, key, bits)
            kept, least = kept + 1, min(least, g + h)
    progress["sorted"], progress["kept"], progress["least"] = end, kept, least
    if end == counts["used"]:
        progress["sorted"], counts["used"] = SORTED, kept
    return int(end - first)
