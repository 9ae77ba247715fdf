"""The search over cells, which keeps its tree from call to call while the map and the robot change.

It runs backward, from the goal to the robot, so a robot that moves loses none of the tree.

If a deadline cuts the search short before it has any path, the next call "presses on": it keeps
searching for the old start and goal, and puts changes of the map aside, until it has a path.
Otherwise a stream of changes could keep it from ever ending. That path is returned only if it is
still valid, and the changes are repaired afterwards.
"""

from math import dist

from astar_planner.core.deadline import Deadline
from astar_planner.core.plan import NoPlan
from astar_planner.core.settings import Settings
from astar_planner.core.types import Cell
from astar_planner.maps.costmap import Costmap
from astar_planner.maps.weight_grid import BLOCKED, Box
from astar_planner.search.anytime import Anytime, Guidance
from astar_planner.search.tree import SearchTree
from astar_planner.spaces.grid.grid_path import GridPath, path_in
from astar_planner.spaces.grid.heuristic_choice import HeuristicChoice
from astar_planner.spaces.grid.moved_endpoints import extended
from astar_planner.spaces.grid.moves import costliest_step
from astar_planner.spaces.grid.precomputed import Precomputed
from astar_planner.spaces.grid.reachability import ReachabilityCheck
from astar_planner.spaces.grid.repair import Repair

# With more changes than this waiting, a new search is cheaper than a repair.
_MOST_BOXES = 1024
# A goal that has moved by less than this since the last call is still the same goal.
_CREEP_METRES = 0.5


class GridSearch:
    def __init__(self, costmap: Costmap, precomputed: Precomputed, settings: Settings) -> None:
        self._weights, self._settings = costmap.weights, settings
        self._has_jumps = settings.algorithm == "jps"
        self._creep = max(_CREEP_METRES / costmap.grid.resolution, 1.5)
        self.tree = SearchTree(len(self._weights.flat), costliest_step(costmap.heaviest))
        self._choice = HeuristicChoice(costmap, precomputed, settings)
        self._coarse = self._choice.coarse
        self._repair, self._reachability = Repair(self._weights), ReachabilityCheck(precomputed)
        self._anytime = Anytime(self._choice.quality)
        self._start = self._goal = self._asked = (0, 0)
        """Those of the newest call."""
        self._root: Cell | None = None
        self._target = (0, 0)
        """The goal and the start that the tree is grown for. They lag while it presses on."""
        self._changes: list[Box] = []
        self._presses_on = self._is_walled_off = False
        self._work = 0
        """The expansions of cells since the search was last aimed."""
        self.expansions = 0
        """Counts up through all calls, those of the coarse search too."""
        self.reused = self.finished = False
        """Whether the last call built on an earlier one, and whether it kept its promise."""

    def configure(self, settings: Settings) -> None:
        old = self._settings
        if (settings.heuristic, settings.weight) != (old.heuristic, old.weight):
            self._root, self._presses_on = None, False  # The next call starts a new tree.
        self._settings = settings
        self._choice.configure(settings)

    def note(self, boxes: list[Box], tile_boxes: list[Box]) -> None:
        """Take note that weights changed in `boxes`, and the coarse map in `tile_boxes`."""
        if self._coarse and tile_boxes:
            self._coarse.note(tile_boxes)
        if self._root is not None and len(self._changes) <= _MOST_BOXES:
            self._changes += boxes

    def run(
        self, start: Cell, goal: Cell, asked: Cell, deadline: Deadline
    ) -> tuple[GridPath, float] | None:
        """Return the best path found in time and its bound, or None if there is no path.

        `asked` is the caller's own goal, for which `goal` may be the nearest free cell.
        Raise `NoPlan` if the time is up before that is known.
        """
        if self._reachability.known_between(start, goal):
            return None
        presses_on = self._presses_on and dist(asked, self._asked) <= self._creep
        self._asked = asked
        self._start, self._goal, self.reused = start, goal, presses_on or goal == self._root
        self._presses_on = self._is_walled_off = self.finished = False
        early = None
        try:
            if presses_on and not self._is_up_to_date():
                early = self._press_on(deadline)
            if not self._is_walled_off:
                self._catch_up(deadline)
                self._search(deadline, first_path=False)
        except NoPlan:
            has_own = self._is_up_to_date() and not self._repair.pending
            if has_own and (path := path_in(self.tree, self._weights, start, self._has_jumps)):
                return path, min(self._anytime.bound(path.cost), path.bound_by_distance())
            if early:
                return early, early.bound_by_distance()
            self._presses_on = True
            raise
        self.finished = True
        path = (
            None
            if self._is_walled_off
            else path_in(self.tree, self._weights, start, self._has_jumps)
        )
        return path and (path, self._anytime.bound(path.cost))

    # What `Anytime` asks of its problem.

    def guidance(self, budget: int, hurried: bool) -> Guidance | None:
        return self._choice.toward(self._target, budget, hurried)

    def widen(self) -> None:
        assert self._coarse
        self._coarse.widen(self._target, self._work)

    def keep_searching(self, expansions: int, has_path: bool) -> bool:
        self.expansions, self._work = self.expansions + expansions, self._work + expansions
        if self._coarse:
            self.expansions, self._coarse.expansions = self.expansions + self._coarse.expansions, 0
        if not has_path:
            ends = self._start, self._goal
            self._is_walled_off = bool(self._coarse and self._coarse.proves_no_path(*ends))
            self._is_walled_off |= self._reachability.found_between(*ends, self.expansions)
        return not self._is_walled_off

    def _is_up_to_date(self) -> bool:
        return not self._changes and self._start == self._target and self._goal == self._root

    def _press_on(self, deadline: Deadline) -> GridPath | None:
        """Finish on what the search began with. Return its path if the robot can still use it."""
        self._finish_repair(deadline)
        if self._weights.weight(self._target) >= BLOCKED:  # It would flood the map in vain.
            self._aim()
        self._search(deadline, first_path=True)
        for first in (self._start, self._target):
            if self._weights.weight(first) < BLOCKED and (
                path := path_in(self.tree, self._weights, first, self._has_jumps)
            ):
                return extended(
                    path, self._weights, self._start, self._goal, self._settings.connectivity
                )
        return None

    def _catch_up(self, deadline: Deadline) -> None:
        """Take in the goal, the robot's place and the changes of the map."""
        changes, self._changes, moved = self._changes, [], self._start != self._target
        if (
            self._goal != self._root
            or (self._has_jumps and (changes or moved))  # Jumps pass over most cells.
            or (not self._settings.incremental and (changes or self._anytime.finished))
            or len(changes) > _MOST_BOXES
            or (changes and not self._repair.begin(changes, self._goal))
        ):
            self._plant()
        elif changes or moved or self._anytime.gave_up:
            self._aim()
        self._finish_repair(deadline)

    def _finish_repair(self, deadline: Deadline) -> None:
        while self._repair.pending:
            size = self.tree.arrays.progress[0]["size"]
            if not self._repair.advance(self.tree, deadline.next_slice()):
                self._plant()
            is_cut_off = self.tree.cost_to(self._weights.flat_index(self._target)) is None
            if self._coarse and is_cut_off and not self._repair.pending:
                self._coarse.note_detour(size)

    def _plant(self) -> None:
        if self._coarse and (self._goal != self._root or not self._settings.incremental):
            self._coarse.set_goal(self._goal, forget=not self._settings.incremental)
        self.tree.plant(self._weights.flat_index(self._goal))
        self._root, self._changes, self.reused = self._goal, [], False
        self._repair.reset()
        self._aim()

    def _aim(self) -> None:
        """Turn the search to the newest start. The bound proven for the last one is dropped."""
        self._target, self._anytime = self._start, Anytime(self._choice.quality)
        if self._coarse:
            self._coarse.make_admissible(self._start)
        self._work = 0
        self._reachability.reset(self.expansions)

    def _search(self, deadline: Deadline, first_path: bool) -> None:
        self._anytime.improve(self, self._weights.flat_index(self._target), deadline, first_path)
