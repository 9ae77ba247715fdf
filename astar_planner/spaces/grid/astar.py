"""The one search loop. A*, weighted A*, Dijkstra, greedy search and JPS differ only in `Aim`."""

from typing import NamedTuple

from astar_planner.core.jit import inlined, kernel, signed, unsigned
from astar_planner.core.prefetch import prefetch
from astar_planner.maps.weight_grid import WeightGrid, cell_of, weight_of
from astar_planner.search import bucket_queue as queue
from astar_planner.search.bucket_queue import INFINITE, NONE
from astar_planner.spaces.grid.heuristics import LANDMARKS, OCTILE, Heuristic, estimate
from astar_planner.spaces.grid.jps import jump, jump_directions
from astar_planner.spaces.grid.moves import COL_STEP, ROW_STEP, can_step, offset, step_cost
from astar_planner.spaces.grid.order import OPTIMAL, OPTIMAL_WITH_LANDMARKS, Aim, key_of
from astar_planner.spaces.grid.tree import (
    DONE,
    OPEN,
    OUT_OF_BUDGET,
    OUT_OF_ROOM,
    OUT_OF_WINDOW,
    PASS_MASK,
    Tree,
    arrival,
    attach,
    closed_in_pass,
    cost_of,
    improves,
    is_open,
    is_reached,
)


class _Place(NamedTuple):
    cell: int
    row: int
    col: int
    g: int
    weight: int


@kernel
def expand(tree: Tree, weights: WeightGrid, aim: Aim, budget: int) -> int:
    """Grow the tree until no open cell has a lower key than the start, or `budget` is spent."""
    start, row, col, metric, landmarks = aim.heuristic
    if metric == OCTILE and aim.diagonals and not len(aim.jumps):
        # The same loop, but told the default search's numbers as constants: a tenth faster.
        octile = Heuristic(start, row, col, OCTILE, landmarks)
        if aim.order == OPTIMAL and not len(landmarks):
            return _expand(tree, weights, Aim(octile, OPTIMAL, True, aim.jumps), budget)
        if aim.order == OPTIMAL_WITH_LANDMARKS and len(landmarks):
            known = Aim(octile, OPTIMAL_WITH_LANDMARKS, True, aim.jumps)
            return _expand(tree, weights, known, budget)
    return _expand(tree, weights, aim, budget)


@inlined
def _expand(tree: Tree, weights: WeightGrid, aim: Aim, budget: int) -> int:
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
        budget -= _drain_bucket(tree, weights, aim, ties_from, min(budget, queue.room(open_list)))
    return OUT_OF_BUDGET


@inlined
def _drain_bucket(tree: Tree, weights: WeightGrid, aim: Aim, ties_from: int, budget: int) -> int:
    """Expand the lowest bucket's cells while nothing else changes. Return the entries taken."""
    open_list, bucket, stamp = tree.queue, signed(tree.queue.state["lowest"]), aim.order.stamp
    start, taken, expanded = unsigned(aim.heuristic.start), 0, 0
    start_word, outside = tree.words[start], open_list.state["outside"]
    while taken < budget and open_list.heads[unsigned(bucket)] != NONE:
        entry, cell = queue.take(open_list, bucket)
        taken += 1
        _fetch_round(tree, weights, queue.peek(open_list, bucket))
        word = tree.words[unsigned(cell)]
        if not word & OPEN:  # A cheaper entry for the same cell came first.
            queue.release(open_list, entry)
            continue
        row, col = cell_of(weights, cell)
        here = _Place(cell, row, col, cost_of(tree, cell), weight_of(weights, cell))
        if closed_in_pass(tree, cell, stamp):
            continue
        if ties_from != INFINITE and _key(aim, cell, row, col, here.g) >= ties_from:
            continue

        queue.release(open_list, entry)
        tree.words[unsigned(cell)] = word & ~(OPEN | PASS_MASK) | stamp
        expanded += 1
        if len(aim.jumps):
            _offer_jumps(tree, weights, aim, here)
        else:
            _offer_steps(tree, weights, aim, here)
        lower_key = open_list.state["lowest"] != bucket or open_list.state["outside"] != outside
        if lower_key or tree.words[start] != start_word:
            break
    tree.state["expansions"] += expanded
    return taken


@inlined
def _offer_steps(tree: Tree, weights: WeightGrid, aim: Aim, here: _Place) -> None:
    # Written out, so that the processor learns each direction's branches apart. A loop, or a
    # test without branches, takes half as long again.
    _offer_step(tree, weights, aim, here, 0)
    _offer_step(tree, weights, aim, here, 2)
    _offer_step(tree, weights, aim, here, 4)
    _offer_step(tree, weights, aim, here, 6)
    if aim.diagonals:
        _offer_step(tree, weights, aim, here, 1)
        _offer_step(tree, weights, aim, here, 3)
        _offer_step(tree, weights, aim, here, 5)
        _offer_step(tree, weights, aim, here, 7)


@inlined
def _offer_step(tree: Tree, weights: WeightGrid, aim: Aim, here: _Place, direction: int) -> None:
    neighbour = here.cell + offset(weights, direction)
    g = here.g + step_cost(direction, here.weight, weight_of(weights, neighbour))
    if improves(tree, neighbour, g) and can_step(weights, here.cell, direction):
        _open(tree, weights, aim, here, direction, 1, g)


@inlined
def _offer_jumps(tree: Tree, weights: WeightGrid, aim: Aim, here: _Place) -> None:
    directions = jump_directions(weights, here.cell, arrival(tree, here.cell), here.g == 0)
    start = (aim.heuristic.row - here.row, aim.heuristic.col - here.col)
    for direction in range(8):
        if directions >> direction & 1 and can_step(weights, here.cell, direction):
            steps = jump(weights, aim.jumps, here.cell, direction, start)
            landing = here.cell + steps * offset(weights, direction)
            g = here.g + steps * step_cost(direction, here.weight, weight_of(weights, landing))
            if improves(tree, landing, g):
                _open(tree, weights, aim, here, direction, steps, g)


@inlined
def _open(
    tree: Tree, weights: WeightGrid, aim: Aim, parent: _Place, direction: int, steps: int, g: int
) -> None:
    """Open the cell that lies `steps` from `parent` in `direction`, at cost `g`."""
    cell, stamp = parent.cell + steps * offset(weights, direction), aim.order.stamp
    if closed_in_pass(tree, cell, stamp) and is_reached(tree, cell):
        if not is_open(tree, cell):
            queue.add(tree.queue, cell)  # In no bucket: it waits for the next pass.
        attach(tree, cell, g, direction, stamp | OPEN)
        return
    attach(tree, cell, g, direction, OPEN)
    if direction & 1 == 0:
        _fetch_beyond(tree, weights, aim, cell, direction)
    row = parent.row + steps * ROW_STEP[unsigned(direction)]
    col = parent.col + steps * COL_STEP[unsigned(direction)]
    key = _key(aim, cell, row, col, g)
    queue.file(tree.queue, queue.add(tree.queue, cell), key, aim.order.bucket_bits)


@inlined
def _fetch_round(tree: Tree, weights: WeightGrid, cell: int) -> None:
    """A search waits mostly for memory, so it asks early for the next cell's three rows."""
    for near in (cell - offset(weights, 2), cell, cell + offset(weights, 2)):
        prefetch(tree.words, near)
        prefetch(weights.flat, near)


@inlined
def _fetch_beyond(tree: Tree, weights: WeightGrid, aim: Aim, cell: int, direction: int) -> None:
    """Likewise for the new ground that an opened cell will look at."""
    ahead = cell + offset(weights, direction) * (1 if ROW_STEP[direction] else 4)
    prefetch(tree.words, ahead)
    prefetch(weights.flat, ahead)
    if len(aim.heuristic.landmarks):
        prefetch(aim.heuristic.landmarks, ahead * LANDMARKS + LANDMARKS // 2)


@inlined
def _key(aim: Aim, cell: int, row: int, col: int, g: int) -> int:
    return key_of(aim.order, g, estimate(aim.heuristic, cell, row, col))
