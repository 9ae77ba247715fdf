"""Turn the settings into an `Aim` for the search loop."""

from astar_planner.maps.terrain import Cell, Terrain
from astar_planner.search.astar import Aim
from astar_planner.search.guides import Guides
from astar_planner.search.heuristics import (
    METRICS,
    NO_LANDMARKS,
    NO_METRIC,
    TIGHTEST,
    WEIGHT_BITS,
    Heuristic,
)
from astar_planner.search.moves import DIRECTIONS, STRAIGHT
from astar_planner.settings import Settings

# Buckets of 1/13 of a step: wider ones reopen more cells, narrower ones are mostly empty.
_BUCKET_BITS = 5


def uses_landmarks(settings: Settings) -> bool:
    return settings.algorithm != "dijkstra" and settings.heuristic not in METRICS


def heuristic_for(settings: Settings, guides: Guides, terrain: Terrain, start: Cell) -> Heuristic:
    metric = METRICS.get(settings.heuristic) or TIGHTEST[settings.connectivity]
    if settings.algorithm == "dijkstra":
        metric = NO_METRIC
    landmarks = guides.landmarks if uses_landmarks(settings) else None
    table, quantum = (landmarks.table, landmarks.quantum) if landmarks else (NO_LANDMARKS, 0)
    return Heuristic(terrain.index(start), *start, metric, table, quantum)


def aim_for(
    settings: Settings, guides: Guides, heuristic: Heuristic, weight: float, stamp: int
) -> Aim:
    """Aim at `weight`. The aim takes `stamp` only if closed cells may wait for the next pass."""
    directions, h_factor = DIRECTIONS[settings.connectivity], int(weight * (1 << WEIGHT_BITS))
    if settings.algorithm == "greedy":
        return Aim(heuristic, 0, 1 << WEIGHT_BITS, _BUCKET_BITS, stamp, directions, guides.jumps)
    # Cells leave the queue out of order by up to a bucket's width plus the heuristic's rounding.
    # ARA*'s bound survives that only if the weight's slack over one step absorbs it.
    inflation = weight * heuristic.metric.overestimate(settings.connectivity)
    slack = int((inflation - 1) * STRAIGHT - inflation * (heuristic.quantum + 2))
    if slack < 1 << _BUCKET_BITS or settings.algorithm != "astar":
        return Aim(heuristic, 1, h_factor, _BUCKET_BITS, 0, directions, guides.jumps)
    bucket_bits = max((slack // 4).bit_length() - 1, _BUCKET_BITS)
    return Aim(heuristic, 1, h_factor, bucket_bits, stamp, directions, guides.jumps)
