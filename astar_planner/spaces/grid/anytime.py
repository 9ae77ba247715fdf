"""A search that keeps its tree from call to call, and has a whole path ready by the deadline.

It runs at the weight asked for. If no path is in sight as time runs out, it raises the weight;
once it has a path, it lowers the weight again and reuses its work (ARA*; Likhachev et al., 2003).
"""

from math import inf
from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from astar_planner.core.deadline import Deadline
from astar_planner.core.plan import NoPlan
from astar_planner.core.settings import Settings
from astar_planner.core.types import Cell
from astar_planner.maps.costmap import Costmap
from astar_planner.maps.weight_grid import Box
from astar_planner.spaces.grid import tree as trees
from astar_planner.spaces.grid.aims import aim_for, promised_bound
from astar_planner.spaces.grid.dstar_lite import TOO_LARGE, Repair
from astar_planner.spaces.grid.moves import STRAIGHT
from astar_planner.spaces.grid.passes import Pass
from astar_planner.spaces.grid.precomputed import Precomputed
from astar_planner.spaces.grid.reachability import ReachabilityCheck

# With no path after this share of the deadline, dash for one. Milder weights flood more dead ends.
_HURRY_AFTER, _HURRIED_WEIGHT = 0.15, 100.0
# One pass lies between that and the last, as each may cost as much as the whole search.
_INTERIM_WEIGHT = 2.0
_WORDS_PER_PAGE, _WORDS_AT_ONCE = 512, 1 << 17


class GridPath(NamedTuple):
    cells: NDArray[np.int64]
    cost: float
    """In cells."""
    bound: float


class Search:
    def __init__(self, costmap: Costmap, precomputed: Precomputed, settings: Settings) -> None:
        self._weights, self._precomputed, self.settings = costmap.weights, precomputed, settings
        self.tree = trees.new_tree(self._weights, costmap.heaviest)
        self._repair = Repair(self._weights)
        self._reachability = ReachabilityCheck(precomputed)
        self._goal: Cell | None = None
        self._start: Cell = (0, 0)
        self._weight = settings.weight
        self._stamps = self._claimed = 0
        self._void_proofs()
        self.expansions = 0
        """Counts up through all calls."""
        self.reused = False
        """Whether the last call built on an earlier one."""

    def configure(self, settings: Settings) -> None:
        if (settings.heuristic, settings.weight) != (self.settings.heuristic, self.settings.weight):
            self.forget()
        self.settings = settings

    def forget(self) -> None:
        """Make the next call search anew."""
        self._goal = None
        self._void_proofs()

    def note(self, boxes: list[Box]) -> None:
        """Take note that weights changed in `boxes`."""
        self._void_proofs()
        repairs = self.settings.incremental and self.settings.algorithm != "jps"
        if self._goal is not None and not (repairs and self._repair.note(boxes, self._goal)):
            self.forget()

    def claim_memory(self, deadline: Deadline) -> None:
        """Write to each page of the tree now, so that no search waits for the system to map it."""
        while self._claimed < len(self.tree.words):
            deadline.next_slice()
            self.tree.words[self._claimed :][:_WORDS_AT_ONCE:_WORDS_PER_PAGE] |= 0
            self._claimed += _WORDS_AT_ONCE

    def run(self, start: Cell, goal: Cell, deadline: Deadline) -> GridPath | None:
        """Return the best path found in time, or None if none exists. May raise `NoPlan`."""
        if self._reachability.known_between(start, goal):
            return None
        self._resume(start, goal)
        try:
            while self._repair.pending:
                self._advance_repair(goal, deadline.next_slice())
            while not self.finished:
                work = self._advance_search(deadline)
                if self._cost is None and self._reachability.found_between(start, goal, work):
                    return None
        except NoPlan:
            if not self._repair.pending:
                self._cost = trees.cost_to_goal(self.tree, self._weights.flat_index(start))
            if self._cost is None:
                raise
        return None if self._cost is None else self._trace(self._cost)

    def _void_proofs(self) -> None:
        """Whatever was shown holds for one start on one map alone."""
        self._pass: Pass | None = None
        self._cost: int | None = None
        self._proven_weight = inf
        self._least_possible = float(STRAIGHT)
        self.finished = False

    def _resume(self, start: Cell, goal: Cell) -> None:
        moved, self._start = start != self._start, start
        self.reused = not (
            goal != self._goal
            or (self.finished and not self.settings.incremental)
            or (moved and self.settings.algorithm == "jps")  # Jumps pass over most cells.
            or self._stamps > trees.LAST_PASS - 8  # One call makes fewer passes than that.
        )
        if not self.reused:
            self._plant(goal)
        elif moved:
            self._void_proofs()

    def _plant(self, goal: Cell) -> None:
        self.tree = trees.planted(self.tree, self._weights.flat_index(goal))
        self._goal, self._weight, self._stamps, self.reused = goal, self.settings.weight, 0, False
        self._repair.reset()
        self._reachability.reset()
        self._void_proofs()

    def _advance_repair(self, goal: Cell, budget: int) -> None:
        outcome = self._repair.advance(self.tree, budget)
        if outcome == TOO_LARGE:
            self._plant(goal)
        elif outcome == trees.OUT_OF_ROOM:
            self.tree = trees.with_more_room(self.tree)

    def _advance_search(self, deadline: Deadline) -> int:
        """Search for one slice, and return the expansions."""
        budget = deadline.next_slice()
        if deadline.share_spent > _HURRY_AFTER and self._should_hurry():
            self._weight, self._pass = _HURRIED_WEIGHT, None
        current = self._pass = self._pass or self._new_pass()
        work = current.advance(budget)
        self.tree, self.expansions = current.tree, self.expansions + work
        self._cost = trees.cost_to_goal(self.tree, current.aim.heuristic.start)
        overestimate = current.aim.heuristic.metric.overestimate(current.aim.diagonals)
        self._least_possible = max(self._least_possible, current.least_estimate / overestimate)
        if current.finished:
            self._finish_pass(promised_bound(current.aim))
        return work

    def _should_hurry(self) -> bool:
        if self.settings.algorithm != "astar" or self._weight >= _HURRIED_WEIGHT:
            return False
        return trees.cost_to_goal(self.tree, self._weights.flat_index(self._start)) is None

    def _new_pass(self) -> Pass:
        stamp = (self._stamps + 1) << trees.PASS_SHIFT
        aim = aim_for(self.settings, self._precomputed, self._start, self._weight, stamp)
        self._stamps += aim.order.stamp != 0
        return Pass(self.tree, self._weights, aim)

    def _finish_pass(self, proven: float) -> None:
        asked, self._proven_weight = self.settings.weight, proven
        self.finished = self._weight == asked or self._cost is None
        interim = not self.finished and self._weight > _INTERIM_WEIGHT > asked
        self._weight, self._pass = _INTERIM_WEIGHT if interim else asked, None
        self._reachability.reset()

    def _trace(self, at_most: int) -> GridPath:
        cells = np.empty((min(at_most // STRAIGHT + 1, len(self.tree.words)), 2), np.int64)
        start = self._weights.flat_index(self._start)
        count, cost = trees.trace(self.tree, self._weights, start, cells)
        bound = min(self._proven_weight, max(cost / self._least_possible, 1.0))
        return GridPath(cells[:count], cost / STRAIGHT, bound)
