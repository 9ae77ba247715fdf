"""Jump Point Search (Harabor and Grastien, 2011) without corner cutting, on any costs.

A jump crosses cells of equal cost, and stops where an obstacle forces a turn or the cost changes.
"""

from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from astar_planner.core.jit import inlined, method, unsigned
from astar_planner.core.types import Cell
from astar_planner.maps.weight_grid import BLOCKED, WeightGrid, cell_of, weight_of
from astar_planner.search.priority import Priority
from astar_planner.search.tree import Tree, improves, last_move, open_state
from astar_planner.spaces.grid.heuristics import DistanceHeuristic
from astar_planner.spaces.grid.jump_table import costs_differ_round, forced_turns, jump_straight
from astar_planner.spaces.grid.moves import COL_STEP, ROW_STEP, can_step, offset, step_cost, turned
from astar_planner.spaces.grid.step_space import expanded_at, prefetch_round

# A diagonal jump looks along a row and a column at each step, so it pauses after this many.
_LONGEST_DIAGONAL = 256


class JumpSpace(NamedTuple):
    weights: WeightGrid
    table: NDArray[np.int8]
    target: int
    heuristic: DistanceHeuristic

    @method
    def estimate(self, state: int) -> int:
        row, col = cell_of(self.weights, state)
        return self.heuristic.estimate_at(state, row, col)

    @method
    def prefetch(self, tree: Tree, state: int) -> None:
        prefetch_round(tree, self.weights, state)

    @method
    def expand(
        self, tree: Tree, priority: Priority, state: int, may_prune: bool
    ) -> tuple[int, int]:
        weights, here, work = self.weights, expanded_at(tree, self.weights, state), 1
        directions = _directions(weights, state, last_move(tree, state), here.g == 0)
        target = (self.heuristic.row - here.row, self.heuristic.col - here.col)
        for direction in range(8):
            if directions >> direction & 1 and can_step(weights, state, direction):
                steps, looks = _jump(weights, self.table, state, direction, target)
                cell, work = state + steps * offset(weights, direction), work + looks
                g = here.g + steps * step_cost(direction, here.weight, weight_of(weights, cell))
                if improves(tree, cell, g):
                    row = here.row + steps * ROW_STEP[unsigned(direction)]
                    col = here.col + steps * COL_STEP[unsigned(direction)]
                    h = self.heuristic.estimate_at(cell, row, col)
                    open_state(tree, priority, cell, direction, g, h)
        return 1, work


@inlined
def _directions(weights: WeightGrid, cell: int, arrival: int, is_root: bool) -> int:
    """As bits, the directions in which a best path may leave a cell entered by `arrival`."""
    if is_root or costs_differ_round(weights, cell):
        return 0b11111111
    if arrival & 1:
        return 1 << arrival | 1 << turned(arrival, -1) | 1 << turned(arrival, 1)
    return 1 << arrival | forced_turns(weights, cell, arrival)


@inlined
def _jump(
    weights: WeightGrid, table: NDArray[np.int8], cell: int, direction: int, target: Cell
) -> tuple[int, int]:
    """Return the steps to the next jump point, or 0, and how many cells it had to look at.

    `target` is the offset from `cell` to the search's target.
    """
    down, across = ROW_STEP[unsigned(direction)], COL_STEP[unsigned(direction)]
    if direction & 1 == 0:
        in_line = target[0] * across == target[1] * down
        to_target = target[0] * down + target[1] * across if in_line else 0
        return jump_straight(weights, table, cell, direction, to_target), 0
    level_with_target = min(target[0] * down, target[1] * across)
    left, right, steps = turned(direction, -1), turned(direction, 1), 0
    while True:
        cell, steps = cell + offset(weights, direction), steps + 1
        if (
            steps in (level_with_target, _LONGEST_DIAGONAL)
            or jump_straight(weights, table, cell, left, 0)
            or jump_straight(weights, table, cell, right, 0)
            or costs_differ_round(weights, cell)
        ):
            return steps, steps
        walled = table[unsigned(cell), left // 2] == 0 or table[unsigned(cell), right // 2] == 0
        if walled or weight_of(weights, cell + offset(weights, direction)) >= BLOCKED:
            return 0, steps
