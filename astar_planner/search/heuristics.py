"""Estimates of the cost between a cell and the robot, and the key that orders the open list."""

from math import sqrt
from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from astar_planner.jit import inlined, signed, unsigned
from astar_planner.search.moves import DIAGONAL, STRAIGHT

LANDMARKS = 8
NO_LANDMARKS = np.zeros((0, LANDMARKS), np.uint16)
WEIGHT_BITS = 10
"""Keys are integers, so the search's weight is a fraction over 2 to this power."""


class Metric(NamedTuple):
    """major x the longer offset + minor x the shorter + direct x the straight distance."""

    major: int
    minor: int
    direct: int

    def overestimate(self, connectivity: int) -> float:
        """By what factor this can exceed the true cost."""
        return max(1.0, (self.major + self.minor) / DIAGONAL) if connectivity == 8 else 1.0


NO_METRIC = Metric(0, 0, 0)
METRICS = {
    "octile": Metric(STRAIGHT, DIAGONAL - STRAIGHT, 0),
    "euclidean": Metric(0, 0, STRAIGHT),
    "manhattan": Metric(STRAIGHT, STRAIGHT, 0),
    "chebyshev": Metric(STRAIGHT, 0, 0),
}
TIGHTEST = {4: METRICS["manhattan"], 8: METRICS["octile"]}


class Heuristic(NamedTuple):
    start: int
    """The robot's cell: the search runs from the goal toward it."""
    row: int
    col: int
    metric: Metric
    landmarks: NDArray[np.uint16]
    """For each cell, its costs to the landmarks in units of `quantum`. May be empty."""
    quantum: int


@inlined
def estimate(heuristic: Heuristic, cell: int, row: int, col: int) -> int:
    rows, cols, metric = abs(row - heuristic.row), abs(col - heuristic.col), heuristic.metric
    h = metric.major * max(rows, cols) + metric.minor * min(rows, cols)
    if metric.direct:
        h += int(metric.direct * sqrt(rows * rows + cols * cols))
    if len(heuristic.landmarks):
        # The triangle inequality, less one quantum for the rounding of the stored costs.
        table, widest = heuristic.landmarks, 0
        for landmark in range(LANDMARKS):
            here, there = (
                table[unsigned(cell), landmark],
                table[unsigned(heuristic.start), landmark],
            )
            widest = max(widest, abs(signed(here) - signed(there)))
        h = max(h, (widest - 1) * heuristic.quantum)
    return h
