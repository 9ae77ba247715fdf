"""The one search loop. A*, weighted A*, Dijkstra, greedy search and JPS differ only in their `Aim`."""

from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from astar_planner.jit import inlined, kernel, unsigned
from astar_planner.maps.terrain import Terrain, cell_of, weight_of
from astar_planner.search import queue
from astar_planner.search.heuristics import WEIGHT_BITS, Heuristic, estimate
from astar_planner.search.jps import jump, jump_directions
from astar_planner.search.moves import COL_STEP, FIRST_OF, ROW_STEP, legal_moves, offset, step_cost
from astar_planner.search.queue import INFINITE, NONE
from astar_planner.search.tree import (
    OPEN,
    PASS_MASK,
    Tree,
    arrival,
    attach,
    cost_of,
    is_open,
    is_reached,
)

# Why a kernel returned.
DONE, OUT_OF_BUDGET, OUT_OF_ROOM, OUT_OF_WINDOW = range(4)


class Aim(NamedTuple):
    """What one pass over the tree is after. Its key is g_factor x g + h_factor x h."""

    heuristic: Heuristic
    g_factor: int
    h_factor: int
    """With WEIGHT_BITS binary places."""
    bucket_bits: int
    stamp: int
    """Marks the cells that this pass has closed; they wait for the next one if they improve
    (ARA*). With 0, cells are reopened at once."""
    directions: int
    jumps: NDArray[np.int8]
    """The jump table for JPS, or empty."""


@kernel
def expand(tree: Tree, terrain: Terrain, aim: Aim, budget: int) -> int:
    """Grow the tree until no open cell has a lower key than the start, or `budget` is spent."""
    open_list, start = tree.queue, aim.heuristic.start
    for _ in range(budget):
        best = aim.g_factor * cost_of(tree, start) if is_reached(tree, start) else INFINITE
        floor = queue.floor_key(open_list)
        if min(floor, open_list.state["outside"]) >= best:
            return DONE
        if open_list.state["outside"] < floor:
            return OUT_OF_WINDOW
        if not queue.has_room(open_list):
            return OUT_OF_ROOM

        entry = queue.take(open_list)
        cell = queue.cell_in(open_list, entry)
        if not is_open(tree, cell):  # A cheaper entry for the same cell came first.
            queue.release(open_list, entry)
            continue
        row, col = cell_of(terrain, cell)
        g, word = cost_of(tree, cell), tree.words[unsigned(cell)]
        if aim.stamp and word & PASS_MASK == aim.stamp:
            continue
        # On open floor countless cells tie with the best path. None of them can beat it.
        ties = best - floor < 1 << aim.bucket_bits
        if ties and _key(aim, g, estimate(aim.heuristic, cell, row, col)) >= best:
            continue

        queue.release(open_list, entry)
        tree.words[unsigned(cell)] = word & ~(OPEN | PASS_MASK) | aim.stamp
        tree.state["expansions"] += 1
        if len(aim.jumps):
            _offer_jumps(tree, terrain, aim, cell, row, col, g)
        else:
            _offer_steps(tree, terrain, aim, cell, row, col, g)
    return OUT_OF_BUDGET


@inlined
def _offer_steps(
    tree: Tree, terrain: Terrain, aim: Aim, cell: int, row: int, col: int, g: int
) -> None:
    # All eight neighbours are tested without a branch; the processor cannot guess which improve.
    weight, better = weight_of(terrain, cell), 0
    for direction in range(8):
        neighbour = cell + offset(terrain, direction)
        cost = g + step_cost(direction, weight, weight_of(terrain, neighbour))
        better |= (cost < cost_of(tree, neighbour)) << direction
    better &= legal_moves(terrain, cell) & aim.directions
    while better:
        direction = int(FIRST_OF[unsigned(better)])
        better &= better - 1
        neighbour = cell + offset(terrain, direction)
        cost = g + step_cost(direction, weight, weight_of(terrain, neighbour))
        _open(tree, aim, neighbour, cost, direction, row, col, 1)


@inlined
def _offer_jumps(
    tree: Tree, terrain: Terrain, aim: Aim, cell: int, row: int, col: int, g: int
) -> None:
    directions = legal_moves(terrain, cell)
    if g > 0:
        directions &= jump_directions(terrain, cell, arrival(tree, cell))
    start = (aim.heuristic.row - row, aim.heuristic.col - col)
    while directions:
        direction = int(FIRST_OF[unsigned(directions)])
        directions &= directions - 1
        steps = jump(terrain, aim.jumps, cell, direction, start)
        landing = cell + steps * offset(terrain, direction)
        step = step_cost(direction, weight_of(terrain, cell), weight_of(terrain, landing))
        if steps and g + steps * step < cost_of(tree, landing):
            _open(tree, aim, landing, g + steps * step, direction, row, col, steps)


@inlined
def _open(
    tree: Tree, aim: Aim, cell: int, g: int, direction: int, row: int, col: int, steps: int
) -> None:
    """Open `cell`, which lies `steps` from (row, col) in `direction`, at cost `g`."""
    closed_by = 0
    if aim.stamp and is_reached(tree, cell):
        closed_by = int(tree.words[unsigned(cell)] & PASS_MASK)
    waiting = aim.stamp and closed_by == aim.stamp and is_open(tree, cell)
    attach(tree, cell, g, direction, closed_by | OPEN)
    if not waiting:
        row += steps * ROW_STEP[unsigned(direction)]
        col += steps * COL_STEP[unsigned(direction)]
        key = _key(aim, g, estimate(aim.heuristic, cell, row, col))
        queue.file(tree.queue, queue.add(tree.queue, cell), key)


@inlined
def _key(aim: Aim, g: int, h: int) -> int:
    return aim.g_factor * g + (aim.h_factor * h >> WEIGHT_BITS)


@kernel
def sort(tree: Tree, terrain: Terrain, aim: Aim, budget: int) -> int:
    """File every open cell under its key for `aim`, and drop stale entries.

    A sort begins when `tree.state["sorted"]` is 0, and lays the window round the least key that
    was outside it, or else round `aim`'s least possible key.
    """
    open_list, state = tree.queue, tree.state
    if state["sorted"] == 0:
        queue.empty_buckets(open_list, open_list.state["outside"], aim.bucket_bits)
        state["sorted"], state["kept"], state["least"] = 1, 1, INFINITE
    end = min(state["sorted"] + budget, open_list.state["used"])
    for entry in range(state["sorted"], end):
        cell = queue.cell_in(open_list, entry)
        open_list.pool[entry, 0] = NONE
        if is_open(tree, cell):
            row, col = cell_of(terrain, cell)
            g, h = cost_of(tree, cell), estimate(aim.heuristic, cell, row, col)
            open_list.pool[state["kept"], 0] = cell
            queue.file(open_list, state["kept"], _key(aim, g, h))
            state["kept"] += 1
            state["least"] = min(state["least"], g + h)
    state["sorted"] = end
    if end < open_list.state["used"]:
        open_list.state["free"] = NONE
        return OUT_OF_BUDGET
    open_list.state["used"], open_list.state["free"] = state["kept"], NONE
    return DONE
