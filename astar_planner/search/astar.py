"""The one search loop. A*, weighted A*, Dijkstra, greedy search and JPS differ only in `Aim`."""

from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from astar_planner.jit import inlined, kernel, signed, unsigned
from astar_planner.maps.terrain import Terrain, cell_of, weight_of
from astar_planner.search import queue
from astar_planner.search.heuristics import OCTILE, WEIGHT_BITS, Heuristic, estimate
from astar_planner.search.jps import jump, jump_directions
from astar_planner.search.moves import COL_STEP, ROW_STEP, can_step, offset, step_cost
from astar_planner.search.queue import INFINITE, NONE
from astar_planner.search.tree import (
    OPEN,
    PASS_MASK,
    Tree,
    arrival,
    attach,
    cost_of,
    improves,
    is_open,
    is_reached,
)

# Why a kernel returned.
DONE, OUT_OF_BUDGET, OUT_OF_ROOM, OUT_OF_WINDOW = range(4)


class Order(NamedTuple):
    """Cells are expanded by the key g_factor x g + h_factor x h."""

    g_factor: int
    h_factor: int
    """With WEIGHT_BITS binary places."""
    bucket_bits: int
    """The width of a bucket, as a power of 2."""
    stamp: int
    """Marks the cells that this pass has closed; if they improve, they wait for the next (ARA*).
    With 0, cells are reopened at once."""


# Wider buckets reopen more cells, and narrower ones are mostly empty. A step is 408 wide.
OPTIMAL = Order(1, 1 << WEIGHT_BITS, 4, 0)
# Landmarks bring many more keys close together.
OPTIMAL_WITH_LANDMARKS = OPTIMAL._replace(bucket_bits=3)


class Aim(NamedTuple):
    """What one pass over the tree is after."""

    heuristic: Heuristic
    order: Order
    diagonals: bool
    jumps: NDArray[np.int8]
    """The jump table for JPS, or empty."""


class _Place(NamedTuple):
    cell: int
    row: int
    col: int
    g: int
    weight: int


@kernel
def expand(tree: Tree, terrain: Terrain, aim: Aim, budget: int) -> int:
    """Grow the tree until no open cell has a lower key than the start, or `budget` is spent."""
    start, row, col, metric, landmarks = aim.heuristic
    if metric == OCTILE and aim.diagonals and not len(aim.jumps):
        # The same loop, but told the default search's numbers as constants: a tenth faster.
        octile = Heuristic(start, row, col, OCTILE, landmarks)
        if aim.order == OPTIMAL and not len(landmarks):
            return _expand(tree, terrain, Aim(octile, OPTIMAL, True, aim.jumps), budget)
        if aim.order == OPTIMAL_WITH_LANDMARKS and len(landmarks):
            known = Aim(octile, OPTIMAL_WITH_LANDMARKS, True, aim.jumps)
            return _expand(tree, terrain, known, budget)
    return _expand(tree, terrain, aim, budget)


@inlined
def _expand(tree: Tree, terrain: Terrain, aim: Aim, budget: int) -> int:
    open_list, state, start = tree.queue, tree.queue.state, aim.heuristic.start
    while budget > 0:
        best = aim.order.g_factor * cost_of(tree, start) if is_reached(tree, start) else INFINITE
        floor = queue.floor_key(open_list, aim.order.bucket_bits)
        if min(floor, state["outside"]) >= best:
            return DONE
        if state["outside"] < floor:
            return OUT_OF_WINDOW
        if not queue.room(open_list):
            return OUT_OF_ROOM
        # On open floor countless cells tie with the best path. None of them can beat it.
        ties_from = best if best - floor < 1 << aim.order.bucket_bits else INFINITE
        budget -= _drain_bucket(tree, terrain, aim, ties_from, min(budget, queue.room(open_list)))
    return OUT_OF_BUDGET


@inlined
def _drain_bucket(tree: Tree, terrain: Terrain, aim: Aim, ties_from: int, budget: int) -> int:
    """Expand the lowest bucket's cells while nothing else changes. Return the entries taken."""
    open_list, bucket, stamp = tree.queue, signed(tree.queue.state["lowest"]), aim.order.stamp
    start, taken, expanded = unsigned(aim.heuristic.start), 0, 0
    start_word, outside = tree.words[start], open_list.state["outside"]
    while taken < budget and open_list.heads[unsigned(bucket)] != NONE:
        entry, cell = queue.take(open_list, bucket)
        taken += 1
        word = tree.words[unsigned(cell)]
        if not word & OPEN:  # A cheaper entry for the same cell came first.
            queue.release(open_list, entry)
            continue
        row, col = cell_of(terrain, cell)
        here = _Place(cell, row, col, cost_of(tree, cell), weight_of(terrain, cell))
        if _closed_in_pass(tree, cell, stamp):
            continue
        if ties_from != INFINITE and _key(aim, cell, row, col, here.g) >= ties_from:
            continue

        queue.release(open_list, entry)
        tree.words[unsigned(cell)] = word & ~(OPEN | PASS_MASK) | stamp
        expanded += 1
        if len(aim.jumps):
            _offer_jumps(tree, terrain, aim, here)
        else:
            _offer_steps(tree, terrain, aim, here)
        lower_key = open_list.state["lowest"] != bucket or open_list.state["outside"] != outside
        if lower_key or tree.words[start] != start_word:
            break
    tree.state["expansions"] += expanded
    return taken


@inlined
def _offer_steps(tree: Tree, terrain: Terrain, aim: Aim, here: _Place) -> None:
    # Written out, so that the processor learns each direction's branches apart. A loop, or a
    # test without branches, takes half as long again.
    _offer_step(tree, terrain, aim, here, 0)
    _offer_step(tree, terrain, aim, here, 2)
    _offer_step(tree, terrain, aim, here, 4)
    _offer_step(tree, terrain, aim, here, 6)
    if aim.diagonals:
        _offer_step(tree, terrain, aim, here, 1)
        _offer_step(tree, terrain, aim, here, 3)
        _offer_step(tree, terrain, aim, here, 5)
        _offer_step(tree, terrain, aim, here, 7)


@inlined
def _offer_step(tree: Tree, terrain: Terrain, aim: Aim, here: _Place, direction: int) -> None:
    neighbour = here.cell + offset(terrain, direction)
    g = here.g + step_cost(direction, here.weight, weight_of(terrain, neighbour))
    if improves(tree, neighbour, g) and can_step(terrain, here.cell, direction):
        _open(tree, terrain, aim, here, direction, 1, g)


@inlined
def _offer_jumps(tree: Tree, terrain: Terrain, aim: Aim, here: _Place) -> None:
    directions = jump_directions(terrain, here.cell, arrival(tree, here.cell), here.g == 0)
    start = (aim.heuristic.row - here.row, aim.heuristic.col - here.col)
    for direction in range(8):
        if directions >> direction & 1 and can_step(terrain, here.cell, direction):
            steps = jump(terrain, aim.jumps, here.cell, direction, start)
            landing = here.cell + steps * offset(terrain, direction)
            g = here.g + steps * step_cost(direction, here.weight, weight_of(terrain, landing))
            if improves(tree, landing, g):
                _open(tree, terrain, aim, here, direction, steps, g)


@inlined
def _open(
    tree: Tree, terrain: Terrain, aim: Aim, parent: _Place, direction: int, steps: int, g: int
) -> None:
    """Open the cell that lies `steps` from `parent` in `direction`, at cost `g`."""
    cell, stamp = parent.cell + steps * offset(terrain, direction), aim.order.stamp
    waits = _closed_in_pass(tree, cell, stamp) and is_reached(tree, cell)
    already_waits = waits and is_open(tree, cell)
    attach(tree, cell, g, direction, (stamp if waits else 0) | OPEN)
    if not already_waits:
        row = parent.row + steps * ROW_STEP[unsigned(direction)]
        col = parent.col + steps * COL_STEP[unsigned(direction)]
        key = _key(aim, cell, row, col, g)
        queue.file(tree.queue, queue.add(tree.queue, cell), key, aim.order.bucket_bits)


@inlined
def _closed_in_pass(tree: Tree, cell: int, stamp: int) -> bool:
    return stamp != 0 and bool(tree.words[unsigned(cell)] & PASS_MASK == stamp)


@inlined
def _key(aim: Aim, cell: int, row: int, col: int, g: int) -> int:
    return _weighed(aim.order, g, estimate(aim.heuristic, cell, row, col))


@inlined
def _weighed(order: Order, g: int, h: int) -> int:
    return order.g_factor * g + (order.h_factor * h >> WEIGHT_BITS)


@kernel
def sort(tree: Tree, terrain: Terrain, aim: Aim, budget: int) -> int:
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
            row, col = cell_of(terrain, cell)
            g, h = cost_of(tree, cell), estimate(aim.heuristic, cell, row, col)
            key = _weighed(aim.order, g, h)
            if kept == 1:
                queue.empty_buckets(
                    open_list, key if state["centre"] == INFINITE else state["centre"], bits
                )
            open_list.pool[unsigned(kept)]["cell"] = cell
            # A cell that waits for the next pass must not draw the window back to its key.
            if not _closed_in_pass(tree, cell, aim.order.stamp):
                queue.file(open_list, kept, key, bits)
            kept, least = kept + 1, min(least, g + h)
    state["sorted"], state["kept"], state["least"] = end, kept, least
    if end < open_list.state["used"]:
        return OUT_OF_BUDGET
    open_list.state["used"] = kept
    return DONE
