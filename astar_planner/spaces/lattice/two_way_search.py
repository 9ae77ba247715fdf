"""Search from both ends until the two trees meet, or until one of them has nowhere left to go.

The heuristic knows the walls but not the headings. A search gets out of an awkward pose cheaply,
but floods the floor to find the way into one. So each end is left to the search that begins there.
"""

from enum import Enum, auto
from math import inf

from astar_planner.core.jit import kernel
from astar_planner.maps.costmap import Costmap
from astar_planner.maps.weight_grid import Box
from astar_planner.spaces.grid.coarse.potential import CoarseHeuristic
from astar_planner.spaces.grid.moves import STRAIGHT
from astar_planner.spaces.grid.precomputed import Precomputed
from astar_planner.spaces.grid.reachability import ReachabilityCheck
from astar_planner.spaces.lattice.meeting import no_link
from astar_planner.spaces.lattice.one_way_search import OneWaySearch
from astar_planner.spaces.lattice.pose_store import forget_poses, has_room
from astar_planner.spaces.lattice.roots import Root
from astar_planner.spaces.lattice.track import Track, joined, pose_of, rewound, track_from
from astar_planner.spaces.lattice.vehicle import Vehicle

# The searches take turns of a fixed amount of work, so that the path does not depend on the clock.
_TURN, _COARSE_TURN = 3000, 8000
# A tree that dies out is grown again with finer motions. After the first time, only a tree of up
# to this many expansions is, as a large pocket would then take very long.
_MOST_REFINEMENTS, _SMALL_TREE = 2, 20_000
# After the first path, the search goes on for this share of its work so far, over weight - 1.
_PATIENCE = 0.1
# The heuristic does not know how hard a narrow place is, so a search floods the floor before it.
# With no path after this many turns, and each time they have doubled, weight - 1 is doubled.
_FIRST_HURRY, _GREEDIEST = 16, 3.0
_CELLS_WORTH_A_POSE = 16


class Failure(Enum):
    WALLED_OFF = auto()
    START_SHUT_IN = auto()
    GOAL_SHUT_IN = auto()
    OUT_OF_MEMORY = auto()


class TwoWaySearch:
    def __init__(self, costmap: Costmap, precomputed: Precomputed, vehicle: Vehicle) -> None:
        self.forward, self.backward = self.both = tuple(
            OneWaySearch(costmap, precomputed, vehicle, backward) for backward in (False, True)
        )
        self._link = self.forward.link = self.backward.link = no_link()
        self.forward.other, self.backward.other = self.backward.store, self.forward.store
        self._reachability = ReachabilityCheck(precomputed)
        self._tiles_changed = self.has_bound = False
        self.finished = True
        self.failure: Failure | None = None

    @property
    def cost(self) -> float:
        """Of the best path so far; infinite if there is none."""
        return float(self._link.cost[0])

    @property
    def expansions(self) -> int:
        return self.forward.all_expansions + self.backward.all_expansions

    def note(self, tile_boxes: list[Box]) -> None:
        if tile_boxes:
            self._tiles_changed = True
            for search in self.both:
                search.coarse.note(tile_boxes)

    def clear(self) -> None:
        self._link.cost[0], self.has_bound, self.finished, self.failure = inf, False, True, None
        for search in self.both:
            forget_poses(search.store)

    def begin(
        self,
        starts: list[Root],
        goals: list[Root],
        seeds: tuple[Track | None, Track | None],
        weight: float,
        may_refine: bool,
    ) -> None:
        self.clear()
        self._ends = start, goal = starts[0].cell, goals[0].cell
        self.forward.aim(start, goal, self._tiles_changed)
        self.backward.aim(goal, start, self._tiles_changed)
        for search, roots, seed in zip(self.both, (starts, goals), seeds, strict=True):
            search.plant(roots, seed, weight, 0)
        self._weight, self._turns, self._last_turn = weight, 0, inf
        self._hurry_at, self._refinements = _FIRST_HURRY, _MOST_REFINEMENTS * may_refine
        self._tiles_changed = self.finished = False
        self._reachability.reset(0)
        if self._reachability.known_between(start, goal):
            self._fail(Failure.WALLED_OFF)

    def take_turn(self) -> None:
        """The tree with the smaller frontier grows, as it is the likelier to be stuck or cheap."""
        if not self.has_bound:
            self.has_bound = self.forward.guidance(_COARSE_TURN, False) is not None
            self.forward.keep_searching(0, False)
            return None
        search = min(self.both, key=lambda search: search.frontier)
        if not has_room(search.store, _TURN):
            return self._fail(Failure.OUT_OF_MEMORY)
        before = search.expansions
        search.advance(_TURN)
        self._turns += search.expansions > before
        if self.cost < inf:
            if self._last_turn == inf and self._weight > 1:
                self._last_turn = self._turns + max(self._turns * _PATIENCE / (self._weight - 1), 1)
            self.finished = search.anytime.finished or self._turns >= self._last_turn
        elif self._is_walled_off():
            self._fail(Failure.WALLED_OFF)
        elif search.anytime.finished:
            is_worth_it = search.refinement == 0 or search.expansions < _SMALL_TREE
            if search.refinement < self._refinements and is_worth_it:
                search.plant(search.roots, search.seed, self._weight, search.refinement + 1)
            else:
                self._fail(
                    Failure.GOAL_SHUT_IN if search is self.backward else Failure.START_SHUT_IN
                )
        elif self._turns >= self._hurry_at and 1 < self._weight < _GREEDIEST:
            self._weight, self._hurry_at = min(2 * self._weight - 1, _GREEDIEST), 2 * self._hurry_at
            for search in self.both:
                search.set_weight(self._weight)
        return None

    def coarse_cost(self, start: Root, goal: Root) -> float:
        """The coarse bound between the centres of two cells. It needs `has_bound`."""
        return _estimate(self.forward.coarse.toward(goal.cell), *start.cell) / STRAIGHT

    def best_path(self) -> tuple[Root, Track, Root]:
        (start, first), (goal, last) = (
            search.branch_to(node)
            for search, node in zip(self.both, self._link.nodes.tolist(), strict=True)
        )
        return (
            start,
            joined(first, track_from(pose_of(first, -1), self._link.curve), rewound(last)),
            goal,
        )

    def _is_walled_off(self) -> bool:
        start, goal = self._ends
        work = _CELLS_WORTH_A_POSE * (self.forward.expansions + self.backward.expansions)
        return (
            self.forward.coarse.proves_no_path(goal, start)
            or self.backward.coarse.proves_no_path(start, goal)
            or self._reachability.found_between(start, goal, work)
        )

    def _fail(self, failure: Failure) -> None:
        self.finished, self.failure = True, failure if self.cost == inf else None


@kernel
def _estimate(heuristic: CoarseHeuristic, row: int, col: int) -> int:
    return heuristic.estimate_at(0, row, col)
