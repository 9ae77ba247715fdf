"""The space of a grid's cells, in which each move is a step to a neighbour."""

from typing import NamedTuple

from astar_planner.core.jit import inlined, method, unsigned
from astar_planner.core.prefetch import prefetch
from astar_planner.maps.weight_grid import BLOCKED, WeightGrid, cell_of, weight_of
from astar_planner.search.priority import Priority
from astar_planner.search.tree import Tree, cost_of, improves, last_move, open_state
from astar_planner.spaces.grid.heuristics import Heuristic
from astar_planner.spaces.grid.moves import COL_STEP, ROW_STEP, can_step, offset, step_cost, turned
from astar_planner.spaces.grid.uniform_cost_runs import is_level_round, run_straight

# A run does not look at its keys, so it may overshoot by this many cells.
_LONGEST_RUN = 16
# So many cells of a run take about as long as one whole expansion.
_RUN_CELLS_PER_EXPANSION = 4


class Expanded(NamedTuple):
    """The cell that is being expanded."""

    cell: int
    row: int
    col: int
    g: int
    weight: int


@inlined
def expanded_at(tree: Tree, weights: WeightGrid, cell: int) -> Expanded:
    row, col = cell_of(weights, cell)
    return Expanded(cell, row, col, cost_of(tree, cell), weight_of(weights, cell))


@inlined
def moved_on(
    here: Expanded, weights: WeightGrid, move: int, steps: int, step_cost: int
) -> Expanded:
    return Expanded(
        here.cell + steps * offset(weights, move),
        here.row + steps * ROW_STEP[unsigned(move)],
        here.col + steps * COL_STEP[unsigned(move)],
        here.g + steps * step_cost,
        here.weight,
    )


@inlined
def prefetch_round(tree: Tree, weights: WeightGrid, cell: int) -> None:
    """A search waits mostly for memory, so it asks early for the next cell's three rows."""
    for near in (cell - offset(weights, 2), cell, cell + offset(weights, 2)):
        prefetch(tree.words, near)
        prefetch(weights.flat, near)


class StepSpace(NamedTuple):
    weights: WeightGrid
    diagonals: bool
    prunes: bool
    """Whether level ground is expanded the cheap way, which needs diagonals."""
    target: int
    heuristic: Heuristic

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
        here = expanded_at(tree, self.weights, state)
        # A cell can be open and blocked, if the map changed and the repair is still to come.
        may_prune = may_prune and self.prunes and here.weight < BLOCKED
        if may_prune and is_level_round(self.weights, state, here.weight):
            move, closed = last_move(tree, state), 0
            if move & 1 == 0 and not priority.stamp:  # A run would ignore the stamps.
                step = step_cost(0, here.weight, here.weight)
                closed = run_straight(tree, self.weights, state, move, here.g, step, _LONGEST_RUN)
                here = moved_on(here, self.weights, move, closed, step)
            for turn in range(-(move & 1), (move & 1) + 1):
                direction = turned(move, turn)
                g = here.g + step_cost(direction, here.weight, here.weight)
                if improves(tree, here.cell + offset(self.weights, direction), g):
                    _open(self, tree, priority, here, direction, g)
            return 1 + closed, 1 + closed // _RUN_CELLS_PER_EXPANSION
        # Written out, so that the processor learns each direction's branches apart. A loop, or a
        # test without branches, takes half as long again.
        _offer_step(self, tree, priority, here, 0)
        _offer_step(self, tree, priority, here, 2)
        _offer_step(self, tree, priority, here, 4)
        _offer_step(self, tree, priority, here, 6)
        if self.diagonals:
            _offer_step(self, tree, priority, here, 1)
            _offer_step(self, tree, priority, here, 3)
            _offer_step(self, tree, priority, here, 5)
            _offer_step(self, tree, priority, here, 7)
        return 1, 1


@inlined
def _offer_step(
    space: StepSpace, tree: Tree, priority: Priority, here: Expanded, direction: int
) -> None:
    weights = space.weights
    cell = here.cell + offset(weights, direction)
    g = here.g + step_cost(direction, here.weight, weight_of(weights, cell))
    if improves(tree, cell, g) and can_step(weights, here.cell, direction):
        _open(space, tree, priority, here, direction, g)


@inlined
def _open(
    space: StepSpace, tree: Tree, priority: Priority, here: Expanded, direction: int, g: int
) -> None:
    weights, down, across = (
        space.weights,
        ROW_STEP[unsigned(direction)],
        COL_STEP[unsigned(direction)],
    )
    cell = here.cell + offset(weights, direction)
    if direction & 1 == 0:  # Ask early for the new ground that the opened cell will look at.
        ahead = cell + offset(weights, direction) * (2 if down else 4)
        prefetch(tree.words, ahead)
        prefetch(weights.flat, ahead)
        space.heuristic.prefetch_at(ahead)
    h = space.heuristic.estimate_at(cell, here.row + down, here.col + across)
    open_state(tree, priority, cell, direction, g, h)
