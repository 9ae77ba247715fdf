"""Estimates of the cost between a cell and the search's target, by distance and by landmarks."""

from math import sqrt
from typing import NamedTuple, Protocol

import numpy as np
from numpy.typing import NDArray

from astar_planner.core.jit import inlined, method, signed, unsigned
from astar_planner.core.prefetch import prefetch
from astar_planner.spaces.grid.moves import DIAGONAL, STRAIGHT

LANDMARKS = 6
NO_LANDMARKS = np.zeros((0, LANDMARKS), np.uint32)


class Heuristic(Protocol):
    def estimate_at(self, cell: int, row: int, col: int) -> int:
        """`cell` is the flat index of `row` and `col`."""

    def prefetch_at(self, cell: int) -> None:
        """Start loading what the estimate for `cell` will read."""


class Metric(NamedTuple):
    """major x the longer offset + minor x the shorter + direct x the straight distance."""

    major: int
    minor: int
    direct: int

    def overestimate(self, diagonals: bool) -> float:
        """By what factor this can exceed the true cost."""
        return max(1.0, (self.major + self.minor) / DIAGONAL) if diagonals else 1.0


NO_METRIC, OCTILE = Metric(0, 0, 0), Metric(STRAIGHT, DIAGONAL - STRAIGHT, 0)
METRICS = {
    "octile": OCTILE,
    "euclidean": Metric(0, 0, STRAIGHT),
    "manhattan": Metric(STRAIGHT, STRAIGHT, 0),
    "chebyshev": Metric(STRAIGHT, 0, 0),
}
TIGHTEST = {4: METRICS["manhattan"], 8: OCTILE}
"""By connectivity: the metric that is exact on open floor."""


@inlined
def grid_distance(major: int, minor: int, down: int, across: int) -> int:
    return major * max(abs(down), abs(across)) + minor * min(abs(down), abs(across))


class DistanceHeuristic(NamedTuple):
    """The distance by a metric, or what the landmarks prove if that is more."""

    target: int
    row: int
    col: int
    metric: Metric
    landmarks: NDArray[np.uint32]
    """For each cell, its cost to each landmark. Empty if there are none."""

    @method
    def estimate_at(self, cell: int, row: int, col: int) -> int:
        down, across, metric = row - self.row, col - self.col, self.metric
        h = grid_distance(metric.major, metric.minor, down, across)
        if metric.direct:
            h += int(metric.direct * sqrt(down * down + across * across))
        if len(self.landmarks):
            table, target = self.landmarks, unsigned(self.target)
            for i in range(LANDMARKS):  # The triangle inequality.
                h = max(h, abs(signed(table[unsigned(cell), i]) - signed(table[target, i])))
        return h

    @method
    def prefetch_at(self, cell: int) -> None:
        if len(self.landmarks):
            prefetch(self.landmarks, cell * LANDMARKS + LANDMARKS // 2)


NO_HEURISTIC = DistanceHeuristic(0, 0, 0, NO_METRIC, NO_LANDMARKS)
"""For a search that floods the whole map: its target is a border cell, which is never reached."""
