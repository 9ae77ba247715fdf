"""Sort the open list for a new aim, or for a new window of keys."""

from astar_planner.core.jit import kernel, signed, unsigned
from astar_planner.maps.weight_grid import WeightGrid, cell_of
from astar_planner.search import bucket_queue as queue
from astar_planner.search.bucket_queue import INFINITE, NONE
from astar_planner.spaces.grid.heuristics import estimate
from astar_planner.spaces.grid.order import Aim, key_of
from astar_planner.spaces.grid.tree import (
    DONE,
    OUT_OF_BUDGET,
    Tree,
    closed_in_pass,
    cost_of,
    is_open,
)


@kernel
def sort(tree: Tree, weights: WeightGrid, aim: Aim, budget: int) -> int:
    """File every open cell under its key for `aim`, and drop stale entries.

    A sort begins when `tree.state["sorted"]` is 0. It lays the window round the least key that
    was outside it or, with none, round the first key that it meets.
    """
    open_list, state, bits = tree.queue, tree.state, aim.order.bucket_bits
    if state["sorted"] == 0:
        state["sorted"], state["kept"], state["least"] = 1, 1, INFINITE
        state["centre"], open_list.state["free"] = open_list.state["outside"], NONE
        queue.empty_buckets(open_list, 0, bits)
    end = min(state["sorted"] + budget, open_list.state["used"])
    kept, least = signed(state["kept"]), signed(state["least"])
    for entry in range(state["sorted"], end):
        cell = signed(open_list.pool[unsigned(entry)]["cell"])
        if is_open(tree, cell):
            row, col = cell_of(weights, cell)
            g, h = cost_of(tree, cell), estimate(aim.heuristic, cell, row, col)
            key = key_of(aim.order, g, h)
            if kept == 1:
                queue.empty_buckets(
                    open_list, key if state["centre"] == INFINITE else state["centre"], bits
                )
            open_list.pool[unsigned(kept)]["cell"] = cell
            # A cell that waits for the next pass must not draw the window back to its key.
            if not closed_in_pass(tree, cell, aim.order.stamp):
                queue.file(open_list, kept, key, bits)
            kept, least = kept + 1, min(least, g + h)
    state["sorted"], state["kept"], state["least"] = end, kept, least
    if end < open_list.state["used"]:
        return OUT_OF_BUDGET
    open_list.state["used"] = kept
    return DONE
