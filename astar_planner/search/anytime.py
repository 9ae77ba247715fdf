"""A search that keeps its tree from call to call, and has a whole path ready by the deadline.

It runs at the weight asked for. If no path is in sight as time runs out, it raises the weight;
once it has a path, it lowers the weight again and reuses its work (ARA*; Likhachev et al., 2003).
"""

from math import inf
from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from astar_planner.maps.costmap import Costmap
from astar_planner.maps.terrain import Box, Cell, around
from astar_planner.plan import NoPlan, Status
from astar_planner.search import tree as trees
from astar_planner.search.aims import aim_for, heuristic_for
from astar_planner.search.astar import OUT_OF_ROOM
from astar_planner.search.clock import Clock
from astar_planner.search.dstar_lite import TOO_LARGE, Repair
from astar_planner.search.guides import Guides
from astar_planner.search.heuristics import WEIGHT_BITS
from astar_planner.search.moves import STRAIGHT
from astar_planner.search.passes import Pass
from astar_planner.search.regions import Regions
from astar_planner.settings import Settings

# With no path yet after this share of the deadline, search at no less than this weight.
_HURRY = ((0.7, 20.0), (0.45, 5.0), (0.2, 2.0))
# Looking round the start for walls costs about a twentieth of this many expansions.
_LOOK_ROUND_AFTER, _LOOK_ROUND_CELLS = 32768, 128


class GridPath(NamedTuple):
    cells: NDArray[np.int64]
    cost: float
    """In cells."""
    bound: float


class Search:
    def __init__(self, costmap: Costmap, guides: Guides, settings: Settings) -> None:
        self._terrain, self._guides, self.settings = costmap.terrain, guides, settings
        self.tree = trees.new_tree(self._terrain, costmap.heaviest)
        self._repair = Repair(self._terrain)
        self._goal: Cell | None = None
        self._start: Cell | None = None
        self._pass: Pass | None = None
        self._weight = settings.weight
        self._passes = 0
        self._work_without_path = 0
        self._proven = inf
        self._least_possible = 0.0
        self._finished = self._looked_round = False
        self.expansions = 0
        """Counts up through all calls."""
        self.reused = False
        """Whether the last call built on an earlier one."""

    def forget(self) -> None:
        """Make the next call search anew."""
        self._goal = self._pass = None

    def note(self, boxes: list[Box]) -> None:
        """Take note that weights changed in `boxes`."""
        self._void_proofs()
        repairs = self.settings.incremental and self.settings.algorithm != "jps"
        if self._goal is not None and not (repairs and self._repair.note(boxes, self._goal)):
            self.forget()

    def run(self, start: Cell, goal: Cell, clock: Clock) -> GridPath | None:
        """Return the best path found in time, or None if none exists. May raise `NoPlan`."""
        regions = self._guides.regions
        if regions is not None and regions.separate(start, goal):
            return None
        self._resume(start, goal)
        self._looked_round = False
        try:
            while self._repair.pending:
                self._advance_repair(goal, clock.next_slice())
            while not self._finished:
                self._advance_search(start, goal, clock)
                if not self._has_path() and self._walled_off(start, goal):
                    return None
        except NoPlan as interruption:
            if interruption.status is Status.CANCELLED or not self._has_path():
                raise
        return self._trace(start)

    @property
    def finished(self) -> bool:
        return self._finished

    def _resume(self, start: Cell, goal: Cell) -> None:
        # A jump tree serves one start alone: jumps pass over every other cell.
        jumps_moved = start != self._start and self.settings.algorithm == "jps"
        spent = self._finished and not self.settings.incremental
        self.reused = not (goal != self._goal or jumps_moved or spent or self._out_of_stamps())
        if not self.reused:
            self._plant(goal)
        if start != self._start:
            self._start = start
            self._void_proofs()

    def _out_of_stamps(self) -> bool:
        return self._passes > trees.LAST_PASS - 16  # One call makes fewer passes than that.

    def _plant(self, goal: Cell) -> None:
        self.tree = trees.planted(self.tree, self._terrain.index(goal))
        self._goal, self._weight, self.reused = goal, self.settings.weight, False
        self._passes = self._work_without_path = 0
        self._repair.reset()
        self._void_proofs()

    def _void_proofs(self) -> None:
        self._pass, self._proven, self._least_possible, self._finished = None, inf, 0.0, False

    def _advance_repair(self, goal: Cell, budget: int) -> None:
        outcome = self._repair.advance(self.tree, budget)
        if outcome == TOO_LARGE:
            self._plant(goal)
        elif outcome == OUT_OF_ROOM:
            self.tree = trees.with_more_room(self.tree)

    def _advance_search(self, start: Cell, goal: Cell, clock: Clock) -> None:
        budget = clock.next_slice()
        self._hurry(clock.share_spent())
        current = self._pass = self._pass or self._new_pass(start, goal)
        before = int(self.tree.state["expansions"])
        current.advance(budget)
        self.tree = current.tree
        work = int(self.tree.state["expansions"]) - before
        self.expansions += work
        self._work_without_path += work

        overestimate = current.aim.heuristic.metric.overestimate(self.settings.connectivity)
        self._least_possible = max(self._least_possible, current.least_estimate / overestimate)
        if current.finished:
            self._finish_pass(overestimate)

    def _hurry(self, share_spent: float) -> None:
        for share, weight in _HURRY:
            if share_spent >= share and weight > self._weight and self._can_hurry():
                self._weight, self._pass = weight, None

    def _can_hurry(self) -> bool:
        return self.settings.algorithm in ("astar", "jps") and not self._has_path()

    def _new_pass(self, start: Cell, goal: Cell) -> Pass:
        heuristic = heuristic_for(self.settings, self._guides, self._terrain, start)
        stamp = (self._passes + 1) << trees.PASS_SHIFT
        aim = aim_for(self.settings, self._guides, heuristic, self._weight, stamp)
        self._passes += bool(aim.stamp)
        distance = max(abs(start[0] - goal[0]), abs(start[1] - goal[1])) * heuristic.metric.major
        return Pass(self.tree, self._terrain, aim, distance * aim.h_factor >> WEIGHT_BITS)

    def _finish_pass(self, overestimate: float) -> None:
        asked, algorithm = self.settings.weight, self.settings.algorithm
        if algorithm != "greedy":
            self._proven = 1.0 if algorithm == "dijkstra" else self._weight * overestimate
        self._finished = self._weight == asked or not self._has_path()
        self._weight = _lowered(self._weight, asked)
        self._pass, self._work_without_path = None, 0

    def _has_path(self) -> bool:
        return not self._repair.pending and self._cost_from_start() is not None

    def _cost_from_start(self) -> int | None:
        return self._start and trees.cost_to_goal(self.tree, self._terrain.index(self._start))

    def _walled_off(self, start: Cell, goal: Cell) -> bool:
        """Test connectivity once the search has cost more than the test, so as not to flood."""
        if self._guides.regions is not None or self._work_without_path < _LOOK_ROUND_AFTER:
            return False
        if not self._looked_round:
            self._looked_round = True
            nearby = Regions(self._terrain, around(start, _LOOK_ROUND_CELLS, self._terrain))
            return nearby.finished().separate(start, goal)
        if self._work_without_path > len(self._terrain.weights) // 16:
            self._guides.advance_regions()
        regions = self._guides.regions
        return regions is not None and regions.separate(start, goal)

    def _trace(self, start: Cell) -> GridPath | None:
        at_most = self._cost_from_start()
        if at_most is None:
            return None
        cells = np.empty((min(at_most // STRAIGHT + 1, len(self.tree.words)), 2), np.int64)
        count, cost = trees.trace(self.tree, self._terrain, self._terrain.index(start), cells)
        least = max(self._least_possible, STRAIGHT)
        return GridPath(cells[:count], cost / STRAIGHT, min(self._proven, max(cost / least, 1.0)))


def _lowered(weight: float, asked: float) -> float:
    """One pass between a hurried path and the last: each may cost as much as the whole search."""
    return 1.5 if weight > 2.0 and asked < 1.25 else asked
