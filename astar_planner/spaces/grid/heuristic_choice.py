"""Choose the space, the heuristic and the quality that the settings ask for on one map."""

from math import inf

from astar_planner.core.settings import Settings
from astar_planner.core.types import Cell
from astar_planner.maps.costmap import Costmap
from astar_planner.search.anytime import USEFUL_EPSILON, Guidance, Quality
from astar_planner.search.bucket_queue import INFINITE
from astar_planner.search.space import Space
from astar_planner.spaces.grid.coarse.bound import CoarseBound
from astar_planner.spaces.grid.heuristics import (
    METRICS,
    NO_LANDMARKS,
    NO_METRIC,
    TIGHTEST,
    DistanceHeuristic,
)
from astar_planner.spaces.grid.jump_space import JumpSpace
from astar_planner.spaces.grid.moves import STRAIGHT
from astar_planner.spaces.grid.precomputed import Precomputed
from astar_planner.spaces.grid.step_space import StepSpace

# A bucket of the open list holds 2**bits keys, where one straight step costs 408. Wider buckets
# make the search reopen more cells, and narrower ones are mostly empty.
_BUCKET_BITS = 4
# A good heuristic brings many more keys close together.
_NARROW_BUCKET_BITS = 3


class HeuristicChoice:
    """`coarse` is None where the algorithm cannot use it."""

    def __init__(self, costmap: Costmap, precomputed: Precomputed, settings: Settings) -> None:
        self._weights, self._precomputed = costmap.weights, precomputed
        self._diagonals = settings.connectivity == 8
        self.coarse: CoarseBound | None = None
        if precomputed.tiles is not None:
            self.coarse = CoarseBound(precomputed, costmap.heaviest, settings.connectivity)
        self.configure(settings)

    def configure(self, settings: Settings) -> None:
        self._heuristic = self._precomputed.heuristic_for(settings.heuristic)
        self._best_heuristic = self._precomputed.heuristic_for("auto")
        self._tightest = TIGHTEST[settings.connectivity]
        self._metric = METRICS.get(self._heuristic, self._tightest)
        if settings.algorithm == "dijkstra":
            self._heuristic, self._metric = "none", NO_METRIC
        # The other searches expand the cells that a textbook's would.
        is_textbook = settings.algorithm != "astar" or settings.heuristic not in (
            "auto",
            "hierarchical",
        )
        self._prunes = self._diagonals and not is_textbook
        self.quality = _quality(settings, self._metric.overestimate(self._diagonals))

    def toward(self, start: Cell, budget: int, hurried: bool) -> Guidance | None:
        """In a hurry the search takes the best heuristic, whichever one the settings name."""
        weights, diagonals, target = self._weights, self._diagonals, self._weights.flat_index(start)
        name = self._heuristic
        if hurried and name != "hierarchical":
            name = self._best_heuristic
        coarse = self.coarse if name == "hierarchical" else None
        limit = coarse.plain_limit(start) if coarse else INFINITE
        if coarse and not limit:
            if (found := coarse.heuristic(start, budget)) is None:
                return None
            space: Space = StepSpace(weights, diagonals, self._prunes, target, found[0])
            return Guidance(space, found[1], 1.0, False, STRAIGHT, _BUCKET_BITS)
        metric = self._tightest if hurried else self._metric
        landmarks = self._precomputed.landmarks if name == "landmarks" else NO_LANDMARKS
        heuristic = DistanceHeuristic(target, *start, metric, landmarks)
        if len(self._precomputed.jumps):
            space = JumpSpace(weights, self._precomputed.jumps, target, heuristic)
        else:
            space = StepSpace(weights, diagonals, self._prunes, target, heuristic)
        bits = _NARROW_BUCKET_BITS if len(landmarks) else _BUCKET_BITS
        return Guidance(
            space, limit, metric.overestimate(diagonals), not self._prunes, STRAIGHT, bits
        )


def _quality(settings: Settings, overestimate: float) -> Quality:
    weight = settings.weight
    if settings.algorithm == "greedy":
        return Quality(inf, inf, may_hurry=False)
    if settings.algorithm != "astar":
        return Quality(0.0, 1.0, may_hurry=False)
    if settings.heuristic == "auto":
        return Quality(USEFUL_EPSILON if weight > 1 else 0.0, weight, may_hurry=weight == 1)
    return Quality(weight, weight * overestimate, may_hurry=True)
