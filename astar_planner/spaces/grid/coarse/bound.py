"""Runs the coarse search, and knows for how long its result stays a lower bound."""

import numpy as np

from astar_planner.core.jit import kernel
from astar_planner.core.types import Cell
from astar_planner.maps.line_cost import line_weights
from astar_planner.maps.weight_grid import (
    LAST_RESORT,
    UNIT,
    Box,
    WeightGrid,
    centre_of,
    index_of,
    unpack_all,
    weight_of,
)
from astar_planner.search.bucket_queue import INFINITE
from astar_planner.search.priority import ONE, Priority
from astar_planner.search.single_pass import Pass
from astar_planner.search.tree import SearchTree, Tree, add_root
from astar_planner.spaces.grid.coarse.corner_space import CornerSpace
from astar_planner.spaces.grid.coarse.potential import (
    LAST_STAMP,
    CoarseHeuristic,
    Potential,
    half_cell_costs,
    potential_at_target,
)
from astar_planner.spaces.grid.heuristics import (
    NO_LANDMARKS,
    TIGHTEST,
    DistanceHeuristic,
    Metric,
    grid_distance,
)
from astar_planner.spaces.grid.moves import STRAIGHT, costliest_step
from astar_planner.spaces.grid.precomputed import Precomputed

# The coarse search goes on past the goal by this share of its cost, and by two tiles. Then it has
# settled the corners round every path that the search over cells will have to look at.
_MARGIN = 0.012
_BUCKET_BITS = 6
_SHORT_WAY_CELLS = 24
_CELLS_WORTH_A_CORNER, _WORK_BEFORE_RENEWAL = 2, 4
# A goal that moves by up to this many tiles carries on with the coarse search that it had.
_NEAR_GOAL_TILES = 8


class CoarseBound:
    """The coarse search for one goal, whose costs are the fine search's heuristic.

    They stay a lower bound wherever the robot goes, for as long as no tile gets cheaper.

    It runs on its own copy of the tiles, so that changes of the map never keep it from ending.
    """

    def __init__(self, precomputed: Precomputed, heaviest: int, connectivity: int) -> None:
        assert precomputed.tiles is not None
        self._precomputed, self._newest = precomputed, precomputed.tiles.least
        self._bits, self._diagonals = precomputed.tiles.bits, connectivity == 8
        self._minor = TIGHTEST[connectivity].minor
        self._metric = Metric(STRAIGHT << self._bits, self._minor << self._bits, 0)
        self._tiles = self._newest._replace(flat=self._newest.flat.copy())
        self.tree = SearchTree(len(self._tiles.flat), costliest_step(heaviest) << self._bits)
        self._root: Cell | None = None
        self._goal: Cell = (0, 0)
        self._landmarks = NO_LANDMARKS
        self._pass: Pass | None = None
        self._widenings, self._stamp = 1, 0
        self._potential: Potential
        self._is_behind = self._was_renewed = self._saw_lighter = False
        self.is_admissible = True
        self.expansions = 0
        """Those that its owner has not counted yet."""

    def note(self, boxes: list[Box]) -> None:
        """Take note that the tiles changed in `boxes`."""
        self._is_behind = True
        for box in boxes:
            self.is_admissible &= not _has_lighter(self._newest, self._tiles, box)
        if len(self._landmarks) and self._landmarks is not self._precomputed.corner_landmarks:
            self.is_admissible = False

    def set_goal(self, goal: Cell, forget: bool, margins: int = 1) -> None:
        """The search will go on past the goal by `margins` times its usual margin."""
        before, self._goal, self._pass, self._widenings = self._goal, goal, None, margins
        if (
            forget
            or max(abs(goal[0] - before[0]), abs(goal[1] - before[1])) >> self._bits
            > _NEAR_GOAL_TILES
        ):
            self._root, self._saw_lighter = None, False

    def make_admissible(self, start: Cell) -> None:
        """Search again if a tile got cheaper, since the old costs may now be too high.

        Each tile keeps the least weight that it has had, so that an obstacle that comes and goes
        forces only one new search.
        """
        self._was_renewed = False
        if not self.is_admissible and self._root is not None:
            np.minimum(self._tiles.flat, self._newest.flat, out=self._tiles.flat)
            self._saw_lighter = True
            self._plant(start)

    def note_detour(self, cells: int) -> None:
        """Decide whether to search again, now that an obstacle has blocked the robot's path.

        `cells` is the size of the fine tree. With a bound that does not know the obstacle, that
        whole tree must grow wider to prove the detour optimal, so a new coarse search is cheaper.
        Where obstacles come and go, the wider tree is kept, because it serves the next one too.
        """
        size = self.tree.arrays.progress[0]["size"]
        if self._is_behind and not self._saw_lighter and cells > _CELLS_WORTH_A_CORNER * size:
            self._root, self._pass, self._was_renewed = None, None, True

    def widen(self, start: Cell, work: int) -> None:
        """Search farther past the goal, now that `work` expansions of cells have not been enough.

        If the map or the robot has moved on, and that has cost more than a new coarse search
        would, begin again instead.
        """
        is_outdated = self._is_behind or start != self._root
        size = self.tree.arrays.progress[0]["size"]
        if is_outdated and work > _WORK_BEFORE_RENEWAL * size and not self._was_renewed:
            self._root, self._was_renewed, self._widenings = None, True, 2
        else:
            self._widenings = 2 * self._widenings
        self._pass = None

    def heuristic(self, start: Cell, budget: int) -> tuple[CoarseHeuristic, int] | None:
        """Search for a slice. Once done, return the heuristic toward `start` and the key up to
        which it is of use.
        """
        if self._root is None:
            if self._is_behind:
                self._tiles.flat[:], self._is_behind = self._newest.flat, False
            self._plant(start)
        current = self._pass = self._pass or self._new_pass()
        if not current.done:
            self.expansions += current.advance(budget)
            if not current.done:
                return None
            self._potential = self._new_potential(current.floor)
        heuristic = self.toward(start)
        has_run_dry = current.floor > self._potential.floor
        limit = current.floor - (heuristic.at_target >> self._bits + 1)
        return heuristic, INFINITE if has_run_dry else limit

    def toward(self, cell: Cell) -> CoarseHeuristic:
        """Return the heuristic toward any cell, from the last coarse search that was done."""
        at_target = potential_at_target(self._potential, *cell, self._diagonals)
        return CoarseHeuristic(self._potential, at_target, *cell, self._minor)

    def plain_limit(self, start: Cell) -> int:
        """Return the key up to which to try the plain distance first, or 0 to do without it.

        It is exact across open floor, and good enough for a short way.
        """
        if self._root is not None or self._widenings > 1 or self._was_renewed:
            return 0
        if max(abs(start[0] - self._goal[0]), abs(start[1] - self._goal[1])) <= _SHORT_WAY_CELLS:
            return 2 * _SHORT_WAY_CELLS * STRAIGHT
        return _open_floor_cost(self._precomputed.weights, *start, *self._goal)

    def proves_no_path(self, start: Cell, goal: Cell) -> bool:
        """Where not even the coarse map has a way, there is none."""
        has_run_dry = self._pass is not None and self._pass.done and self._pass.floor == INFINITE
        return has_run_dry and self.is_admissible and (start, goal) == (self._root, self._goal)

    def _plant(self, start: Cell) -> None:
        self._root, self._pass, self.is_admissible = start, None, True
        self._landmarks = self._precomputed.corner_landmarks
        self.tree.forget_states()
        _add_roots(self.tree.arrays, self._tiles, self._bits, *start, self._diagonals)

    def _new_potential(self, floor: int) -> Potential:
        self._stamp = self._stamp % LAST_STAMP + 1
        if self._stamp == 1:
            self._known = np.zeros(len(self._tiles.flat), np.int64)
        words, _, zero, unreached, _ = self.tree.arrays
        floor = min(floor, unreached)
        return Potential(
            self._tiles, self._bits, words, zero, floor, self._to_goal, self._known, self._stamp
        )

    def _new_pass(self) -> Pass:
        tiles, bits, (row, col) = self._tiles, self._bits, self._goal
        half = 1 << bits - 1
        corner = (row + half) >> bits, (col + half) >> bits
        target = tiles.flat_index(corner)
        self._to_goal = DistanceHeuristic(target, *corner, self._metric, self._landmarks)
        weight = self._precomputed.weights.weight(self._goal)
        two_tiles = 4 * (weight if weight < LAST_RESORT else int(unpack_all(weight))) << bits
        stop_factor = ONE + int(min(ONE * _MARGIN * self._widenings, 1 << 16))
        stop_margin = min(two_tiles * self._widenings, INFINITE >> 2)
        priority = Priority(1, ONE, _BUCKET_BITS + bits, 0, stop_factor, stop_margin, INFINITE)
        return Pass(
            self.tree, CornerSpace(tiles, bits, self._diagonals, target, self._to_goal), priority
        )


@kernel
def _has_lighter(now: WeightGrid, before: WeightGrid, box: Box) -> bool:
    is_lighter = False
    for row in range(box.top, box.bottom):
        for tile in range(index_of(now, row, box.left), index_of(now, row, box.right)):
            is_lighter |= weight_of(now, tile) < weight_of(before, tile)
    return is_lighter


@kernel
def _open_floor_cost(weights: WeightGrid, row: int, col: int, to_row: int, to_col: int) -> int:
    """Return a little more than the way costs if it is open floor, and else 0."""
    _, heaviest = line_weights(weights, centre_of((row, col)), centre_of((to_row, to_col)), UNIT)
    return STRAIGHT * (abs(row - to_row) + abs(col - to_col) + 2) if heaviest == UNIT else 0


@kernel
def _add_roots(
    tree: Tree, tiles: WeightGrid, bits: int, row: int, col: int, diagonals: bool
) -> None:
    """Open the four corners of the robot's tile, each at the cost of the way there."""
    top, left = row >> bits, col >> bits
    major, minor = half_cell_costs(tiles, (top, left), diagonals)
    for i in range(top, top + 2):
        for j in range(left, left + 2):
            down, across = (i << bits + 1) - 2 * row - 1, (j << bits + 1) - 2 * col - 1
            cost = grid_distance(major, minor, down, across) >> 1
            add_root(tree, index_of(tiles, i, j), cost, i == top and j == left)
