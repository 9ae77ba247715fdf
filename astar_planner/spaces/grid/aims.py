"""Turn the settings into an `Aim` for the search loop."""

from math import inf

from astar_planner.core.settings import Settings
from astar_planner.core.types import Cell
from astar_planner.spaces.grid.heuristics import (
    METRICS,
    NO_LANDMARKS,
    NO_METRIC,
    TIGHTEST,
    WEIGHT_BITS,
    Heuristic,
)
from astar_planner.spaces.grid.moves import STRAIGHT
from astar_planner.spaces.grid.order import OPTIMAL, OPTIMAL_WITH_LANDMARKS, Aim, Order
from astar_planner.spaces.grid.precomputed import Precomputed

_WHOLE = 1 << WEIGHT_BITS


def uses_landmarks(settings: Settings) -> bool:
    return settings.algorithm != "dijkstra" and settings.heuristic not in METRICS


def aim_for(
    settings: Settings, precomputed: Precomputed, start: Cell, weight: float, stamp: int
) -> Aim:
    """Aim at `weight`. The aim takes `stamp` only if closed cells may wait for the next pass."""
    diagonals = settings.connectivity == 8
    metric = METRICS.get(settings.heuristic) or TIGHTEST[settings.connectivity]
    if settings.algorithm == "dijkstra":
        metric = NO_METRIC
    landmarks = precomputed.landmarks if uses_landmarks(settings) else NO_LANDMARKS
    heuristic = Heuristic(precomputed.weights.flat_index(start), *start, metric, landmarks)
    plain = OPTIMAL_WITH_LANDMARKS if len(landmarks) else OPTIMAL
    order = _order(plain, settings.algorithm, weight, metric.overestimate(diagonals), stamp)
    return Aim(heuristic, order, diagonals, precomputed.jumps)


def _order(plain: Order, algorithm: str, weight: float, overestimate: float, stamp: int) -> Order:
    if algorithm == "greedy":
        return plain._replace(g_factor=0, stamp=stamp)
    # Cells leave the queue out of order by up to a bucket's width, plus the rounding of h.
    # ARA*'s bound survives that only if the weight's slack over one step absorbs it.
    inflation = weight * overestimate
    slack = int((inflation - 1) * STRAIGHT - 2 * inflation)
    if algorithm == "astar" and slack >= 2 << plain.bucket_bits:
        return Order(1, int(weight * _WHOLE), slack.bit_length() - 2, stamp)
    # Inflating h while reopening cells is slower than an optimal search, which meets any bound.
    return plain if overestimate == 1 else plain._replace(h_factor=int(_WHOLE / overestimate))


def promised_bound(aim: Aim) -> float:
    """What a finished pass proves."""
    inflation = aim.order.h_factor / _WHOLE * aim.heuristic.metric.overestimate(aim.diagonals)
    return max(inflation, 1.0) if aim.order.g_factor else inf
