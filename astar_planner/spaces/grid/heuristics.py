"""Estimates of the cost between a cell and the robot."""

from math import sqrt
from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from astar_planner.core.jit import inlined, signed, unsigned
from astar_planner.spaces.grid.moves import DIAGONAL, STRAIGHT

LANDMARKS = 6
NO_LANDMARKS = np.zeros((0, LANDMARKS), np.uint32)
WEIGHT_BITS = 10
"""Keys are integers, so the search's weight is a fraction over 2 to this power."""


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


class Heuristic(NamedTuple):
    start: int
    """The robot's cell: the search runs from the goal toward it."""
    row: int
    col: int
    metric: Metric
    landmarks: NDArray[np.uint32]
    """For each cell, its cost to each landmark. Empty if there are none."""


@inlined
def estimate(heuristic: Heuristic, cell: int, row: int, col: int) -> int:
    rows, cols, metric = abs(row - heuristic.row), abs(col - heuristic.col), heuristic.metric
    h = metric.major * max(rows, cols) + metric.minor * min(rows, cols)
    if metric.direct:
        h += int(metric.direct * sqrt(rows * rows + cols * cols))
    if len(heuristic.landmarks):
        table, start = heuristic.landmarks, unsigned(heuristic.start)
        for i in range(LANDMARKS):  # The triangle inequality.
            h = max(h, abs(signed(table[unsigned(cell), i]) - signed(table[start, i])))
    return h
