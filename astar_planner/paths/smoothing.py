"""Replace the grid's zigzags by straight lines, and round the corners that remain."""

from math import acos, sin
from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from astar_planner.jit import helper, inlined, kernel
from astar_planner.maps.terrain import BLOCKED, UNIT, Point
from astar_planner.paths.berth import Berth, berth_of, keeps_berth
from astar_planner.paths.geometry import Polyline, append, between, distance, point_in
from astar_planner.paths.line_cost import line_weights, weight_on
from astar_planner.paths.validity import Ends, Rules, is_clear

# A line is weighed at the cells that it happens to cross, so it gets a little slack.
_EXCESS_SLACK, _WEIGHT_SLACK = 1.03, 1.04
# A rounded corner starts at most this many metres early, and cuts in by at most this many.
_CORNER_REACH, _CORNER_DEPTH = 0.5, 0.05
_TURN_PER_CHORD, _MOST_CHORDS = 0.15, 8


class _Limits(NamedTuple):
    """All that a new line must respect."""

    rules: Rules
    ends: Ends
    berth: Berth


def smoothed(
    rules: Rules, ends: Ends, path: Polyline, by_distance: NDArray[np.uint16], resolution: float
) -> Polyline:
    """`path` is the start, the centre of each cell of the grid path, and the goal."""
    corners = np.empty_like(path)
    count, berth, proving_weight = _straighten(
        rules, ends, path, by_distance, np.empty(len(path)), corners
    )
    rounded = np.empty((count * (_MOST_CHORDS + 1), 2))
    reach, depth = max(_CORNER_REACH / resolution, 1.0), max(_CORNER_DEPTH / resolution, 0.25)
    limits = _Limits(rules, ends, Berth(berth, proving_weight))
    return rounded[: _round_corners(limits, corners[:count], reach, depth, rounded)]


@kernel
def _straighten(
    rules: Rules,
    ends: Ends,
    path: Polyline,
    by_distance: NDArray[np.uint16],
    excess: NDArray[np.float64],
    corners: Polyline,
) -> tuple[int, float, int]:
    limits = _Limits(rules, ends, berth_of(rules, by_distance, path))
    _sum_excess(rules, path, excess)
    anchor, count = 0, append(corners, 0, point_in(path, 0))
    while anchor < len(path) - 1:
        # Weighing a line is quick and nearly always decides; measuring it is the proof.
        far = _farthest_shortcut(limits, path, excess, anchor, False)
        if far > anchor + 1 and not _is_safe(limits, point_in(path, anchor), point_in(path, far)):
            far = _farthest_shortcut(limits, path[: far + 1], excess, anchor, True)
        anchor, count = far, append(corners, count, point_in(path, far))
    return count, limits.berth.distance, limits.berth.proving_weight


@inlined
def _sum_excess(rules: Rules, path: Polyline, excess: NDArray[np.float64]) -> None:
    """Sum up, along the path, the cost that it pays beyond its length."""
    excess[0], before = 0.0, weight_on(rules.terrain, path, 1)
    for i in range(1, len(path)):
        weight, step = (
            weight_on(rules.terrain, path, i),
            distance(point_in(path, i - 1), point_in(path, i)),
        )
        excess[i], before = excess[i - 1] + step * ((before + weight) / 2 - UNIT), weight


@helper
def _farthest_shortcut(
    limits: _Limits, path: Polyline, excess: NDArray[np.float64], anchor: int, measure: bool
) -> int:
    """Reach twice as far until a shortcut fails, then close in on the farthest that does not."""
    good, bad, reach = anchor + 1, len(path), 8
    heaviest = max(
        weight_on(limits.rules.terrain, path, anchor), weight_on(limits.rules.terrain, path, good)
    )
    while bad - good > (1 if bad == len(path) else 1 + (good - anchor) // 16):
        trial = min(anchor + reach, bad - 1) if bad == len(path) else (good + bad) // 2
        reach *= 2
        ceiling = heaviest
        for i in range(good + 1, trial + 1):
            ceiling = max(ceiling, weight_on(limits.rules.terrain, path, i))
        a, b = point_in(path, anchor), point_in(path, trial)
        allowed = int(ceiling * _WEIGHT_SLACK)
        mean, greatest = line_weights(limits.rules.terrain, a, b, allowed)
        paid = excess[trial] - excess[anchor]
        if (
            greatest <= allowed
            and (mean - UNIT) * distance(a, b) <= paid * _EXCESS_SLACK + UNIT / 2
            and (not measure or _is_safe(limits, a, b))
        ):
            good, heaviest = trial, ceiling
        else:
            bad = trial
    return good


@helper
def _is_safe(limits: _Limits, a: Point, b: Point) -> bool:
    _, heaviest = line_weights(limits.rules.terrain, a, b, BLOCKED - 1)
    return (
        heaviest < BLOCKED
        and is_clear(limits.rules, limits.ends, a, b)
        and keeps_berth(limits.rules, limits.berth, a, b, heaviest)
    )


@kernel
def _round_corners(
    limits: _Limits, corners: Polyline, reach: float, depth: float, rounded: Polyline
) -> int:
    count = append(rounded, 0, point_in(corners, 0))
    for i in range(1, len(corners) - 1):
        before, corner, after = (
            point_in(corners, i - 1),
            point_in(corners, i),
            point_in(corners, i + 1),
        )
        into, out_of = distance(before, corner), distance(corner, after)
        cosine = (distance(before, after) ** 2 - into**2 - out_of**2) / (2 * into * out_of)
        turn = acos(min(max(cosine, -1.0), 1.0))
        chords = min(int(turn / _TURN_PER_CHORD + 0.5), _MOST_CHORDS)
        cut, extended = min(into / 2, out_of / 2, reach), 0
        if chords:
            cut = min(cut, 2 * depth / sin(turn / 2))
        while chords and not extended and cut > depth / 2:
            a, b = between(corner, before, cut / into), between(corner, after, cut / out_of)
            extended = _append_curve(limits, (a, corner, b), chords, rounded, count)
            cut /= 2
        count = extended or append(rounded, count, corner)
    return append(rounded, count, point_in(corners, len(corners) - 1))


@inlined
def _append_curve(
    limits: _Limits, control: tuple[Point, Point, Point], chords: int, line: Polyline, count: int
) -> int:
    """Add a quadratic Bezier curve. Return the new count, or 0 if the curve is not safe."""
    first, corner, last = control
    count = append(line, count, first)
    for chord in range(1, chords + 1):
        share = chord / chords
        point = between(between(first, corner, share), between(corner, last, share), share)
        if not _is_safe(limits, point_in(line, count - 1), point):
            return 0
        count = append(line, count, point)
    return count
