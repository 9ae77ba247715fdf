"""Replace the grid's zigzags by straight lines, where that costs no clearance."""

import numpy as np
from numpy.typing import NDArray

from astar_planner.collision.disc import Rules
from astar_planner.core.cell_geometry import Polyline, append, distance, point_in
from astar_planner.core.jit import helper, inlined
from astar_planner.maps.line_cost import line_weights, weight_on
from astar_planner.maps.weight_grid import BLOCKED, UNIT, packed, unpacked
from astar_planner.spaces.grid.smoothing.min_clearance import (
    Limits,
    is_safe,
)

# A line is weighed at the cells that it happens to cross, so it gets a little slack.
_EXCESS_SLACK, _WEIGHT_SLACK = 1.03, 1.04


@helper
def straighten(
    limits: Limits, path: Polyline, excess: NDArray[np.float64], corners: Polyline
) -> int:
    """Write the corners that remain of `path`, and return their number. `excess` is scratch."""
    _sum_excess(limits.rules, path, excess)
    anchor, count = 0, append(corners, 0, point_in(path, 0))
    while anchor < len(path) - 1:
        # Weighing a line is quick and nearly always decides; measuring it is the proof.
        far = _farthest_shortcut(limits, path, excess, anchor, False)
        a, b = point_in(path, anchor), point_in(path, far)
        if far > anchor + 1 and not is_safe(limits, a, b, BLOCKED - 1):
            far = _farthest_shortcut(limits, path[: far + 1], excess, anchor, True)
        anchor, count = far, append(corners, count, point_in(path, far))
    return count


@inlined
def _sum_excess(rules: Rules, path: Polyline, excess: NDArray[np.float64]) -> None:
    """Sum up, along the path, the cost that it pays beyond its length."""
    excess[0], before = 0.0, unpacked(weight_on(rules.weights, path, 1))
    for i in range(1, len(path)):
        weight = unpacked(weight_on(rules.weights, path, i))
        step = distance(point_in(path, i - 1), point_in(path, i))
        excess[i], before = excess[i - 1] + step * ((before + weight) / 2 - UNIT), weight


@helper
def _farthest_shortcut(
    limits: Limits, path: Polyline, excess: NDArray[np.float64], anchor: int, measure: bool
) -> int:
    """Reach twice as far until a shortcut fails, then close in on the farthest that does not."""
    good, bad, reach = anchor + 1, len(path), 8
    weights = limits.rules.weights
    heaviest = max(weight_on(weights, path, anchor), weight_on(weights, path, good))
    while bad - good > (1 if bad == len(path) else 1 + (good - anchor) // 16):
        trial = min(anchor + reach, bad - 1) if bad == len(path) else (good + bad) // 2
        reach *= 2
        ceiling = heaviest
        for i in range(good + 1, trial + 1):
            ceiling = max(ceiling, weight_on(weights, path, i))
        a, b = point_in(path, anchor), point_in(path, trial)
        allowed = packed(int(unpacked(ceiling) * _WEIGHT_SLACK))
        mean, greatest = line_weights(weights, a, b, allowed)
        paid = excess[trial] - excess[anchor]
        if (
            greatest <= allowed
            and (mean - UNIT) * distance(a, b) <= paid * _EXCESS_SLACK + UNIT / 2
            and (not measure or is_safe(limits, a, b, allowed))
        ):
            good, heaviest = trial, ceiling
        else:
            bad = trial
    return good
