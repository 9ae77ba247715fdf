"""One of the two searches: from the start toward the goal, or from the goal toward the start."""

from astar_planner.core.limits import MAX_SEARCH_POSES
from astar_planner.core.types import Cell
from astar_planner.maps.costmap import Costmap
from astar_planner.search.anytime import Anytime, Guidance, Quality
from astar_planner.search.tree import SearchTree
from astar_planner.spaces.grid.coarse.bound import CoarseBound
from astar_planner.spaces.grid.moves import STRAIGHT
from astar_planner.spaces.grid.precomputed import Precomputed
from astar_planner.spaces.lattice.meeting import Link
from astar_planner.spaces.lattice.motions import motions_for
from astar_planner.spaces.lattice.peeling import peeled_from
from astar_planner.spaces.lattice.pose_space import COSTLIEST, PoseSpace, add_branch
from astar_planner.spaces.lattice.pose_store import (
    NO_NODE,
    PoseStore,
    branch_to,
    forget_poses,
    new_store,
)
from astar_planner.spaces.lattice.roots import Root
from astar_planner.spaces.lattice.track import Track, standing_at
from astar_planner.spaces.lattice.vehicle import Vehicle

OCTILE_EXCESS = 1.0824
"""The coarse bound is for 8 directions, so it exceeds a straight line's cost by up to this."""
# A path with headings strays much farther from the cheapest cells than one on the grid does.
_COARSE_MARGINS = 4
_BUCKET_BITS = 7


class OneWaySearch:
    def __init__(
        self, costmap: Costmap, precomputed: Precomputed, vehicle: Vehicle, backward: bool
    ) -> None:
        self._vehicle, self._backward = vehicle, backward
        self._motions = motions_for(vehicle, backward)
        self._look_ahead = max(vehicle.steering.radius, vehicle.step)
        self.tree = SearchTree(MAX_SEARCH_POSES, COSTLIEST // MAX_SEARCH_POSES + 1, is_pool=True)
        self.store = new_store(MAX_SEARCH_POSES)
        forget_poses(self.store)
        self.coarse = CoarseBound(precomputed, costmap.heaviest, 8)
        self.other: PoseStore
        self.link: Link
        self.target: Cell = (-1, -1)
        self.expansions = self.all_expansions = 0
        """Those of poses in this tree, and those ever made, of the coarse search too."""

    def aim(self, own: Cell, target: Cell, map_changed: bool) -> None:
        self.coarse.set_goal(own, map_changed or target != self.target, _COARSE_MARGINS)
        self.target = target

    def plant(self, roots: list[Root], seed: Track | None, weight: float, refinement: int) -> None:
        """`seed` is a part of an earlier path that begins at the first root."""
        self.roots, self.seed, self.refinement, self.expansions = roots, seed, refinement, 0
        self.set_weight(weight)
        self.tree.forget_states()
        forget_poses(self.store)
        for root in roots:
            add_branch(self.tree.arrays, self.store, standing_at(root.pose), root.cost, refinement)
        seeds = peeled_from(self._vehicle, roots[0].pose, self._backward) if refinement else []
        for track in seeds if seed is None else [seed, *seeds]:
            add_branch(self.tree.arrays, self.store, track, roots[0].cost, refinement)

    def set_weight(self, weight: float) -> None:
        self.anytime = Anytime(Quality(weight, weight, may_hurry=False))

    @property
    def frontier(self) -> int:
        nodes, _, _, taken = self.store.counts.item(0)
        return int(nodes - taken)

    def advance(self, budget: int) -> None:
        self.anytime.advance(self, NO_NODE, budget)

    def branch_to(self, node: int) -> tuple[Root, Track]:
        first, track = branch_to(self.store, node)
        return self.roots[first - 1 if first <= len(self.roots) else 0], track

    # What `Anytime` asks of its problem.

    def guidance(self, budget: int, hurried: bool) -> Guidance | None:
        if (found := self.coarse.heuristic(self.target, budget)) is None:
            return None
        space = PoseSpace(
            self._vehicle,
            self._motions,
            self.store,
            self.other,
            self.link,
            found[0],
            self._backward,
            self.refinement,
            self._look_ahead,
            NO_NODE,
        )
        step = int(self._vehicle.step * STRAIGHT)
        return Guidance(space, found[1], OCTILE_EXCESS, False, step, _BUCKET_BITS)

    def widen(self) -> None:
        self.coarse.widen(self.target, 0)

    def keep_searching(self, expansions: int, has_path: bool) -> bool:
        self.expansions += expansions
        self.all_expansions += expansions + self.coarse.expansions
        self.coarse.expansions = 0
        return True
