"""The space of the tiles' corners. Costs are in the same units as those of steps between cells."""

from typing import NamedTuple

from astar_planner.core.jit import inlined, method, unsigned
from astar_planner.maps.weight_grid import BLOCKED, UNIT, WeightGrid, cell_of, weight_of
from astar_planner.search.priority import Priority
from astar_planner.search.tree import Tree, improves, last_move, open_state
from astar_planner.spaces.grid.heuristics import DistanceHeuristic
from astar_planner.spaces.grid.moves import COL_STEP, ROW_STEP, offset, step_cost, turned
from astar_planner.spaces.grid.step_space import Expanded, expanded_at, moved_on, prefetch_round
from astar_planner.spaces.grid.uniform_cost_runs import is_level_round, run_straight

_LONGEST_RUN = 8


@inlined
def least_step_cost(direction: int, weight: int) -> int:
    """What a step costs at least, among cells that weigh at least `weight`.

    A diagonal step's cost is rounded, so two halves of it in different tiles need some slack.
    """
    return step_cost(direction, weight, weight) - (2 if direction & 1 and weight != UNIT else 0)


class CornerSpace(NamedTuple):
    tiles: WeightGrid
    bits: int
    diagonals: bool
    target: int
    heuristic: DistanceHeuristic

    @method
    def estimate(self, state: int) -> int:
        row, col = cell_of(self.tiles, state)
        return self.heuristic.estimate_at(state, row, col)

    @method
    def prefetch(self, tree: Tree, state: int) -> None:
        prefetch_round(tree, self.tiles, state)

    @method
    def expand(
        self, tree: Tree, priority: Priority, state: int, may_prune: bool
    ) -> tuple[int, int]:
        """A diagonal crosses one tile, and a side runs along the lighter of two."""
        tiles = self.tiles
        here = expanded_at(tree, tiles, state)
        # The four tiles round the corner, by the diagonal direction in which each lies.
        tile1, tile3 = here.weight, weight_of(tiles, state + offset(tiles, 4))
        tile5 = weight_of(tiles, state + offset(tiles, 5))
        tile7 = weight_of(tiles, state + offset(tiles, 6))
        if may_prune and self.diagonals and (tile1 ^ tile3 | tile3 ^ tile5 | tile5 ^ tile7) == 0:
            move, closed = last_move(tree, state), 0
            if move & 1 == 0 and is_level_round(tiles, state, tile1):
                step = least_step_cost(0, tile1) << self.bits
                closed = run_straight(tree, tiles, state, move, here.g, step, _LONGEST_RUN)
                here = moved_on(here, tiles, move, closed, step)
            for turn in range(-(move & 1), (move & 1) + 1):
                _offer_edge(self, tree, priority, here, turned(move, turn), tile1)
            return 1 + closed, 1
        _offer_edge(self, tree, priority, here, 0, min(tile7, tile1))
        _offer_edge(self, tree, priority, here, 2, min(tile1, tile3))
        _offer_edge(self, tree, priority, here, 4, min(tile3, tile5))
        _offer_edge(self, tree, priority, here, 6, min(tile5, tile7))
        if self.diagonals:
            _offer_edge(self, tree, priority, here, 1, tile1)
            _offer_edge(self, tree, priority, here, 3, tile3)
            _offer_edge(self, tree, priority, here, 5, tile5)
            _offer_edge(self, tree, priority, here, 7, tile7)
        return 1, 1


@inlined
def _offer_edge(
    space: CornerSpace,
    tree: Tree,
    priority: Priority,
    here: Expanded,
    direction: int,
    weight: int,
) -> None:
    state, row, col, g, _ = here
    corner = state + offset(space.tiles, direction)
    g += least_step_cost(direction, weight) << space.bits
    if improves(tree, corner, g) and weight < BLOCKED:
        h = space.heuristic.estimate_at(
            corner, row + ROW_STEP[unsigned(direction)], col + COL_STEP[unsigned(direction)]
        )
        open_state(tree, priority, corner, direction, g, h)
