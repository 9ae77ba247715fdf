"""Round a polyline's corners with quadratic Bezier curves, each as wide as is safe."""

from math import acos, sin

from astar_planner.core.cell_geometry import Polyline, append, between, distance, point_in
from astar_planner.core.jit import helper, inlined
from astar_planner.core.types import Point
from astar_planner.maps.line_cost import line_weights
from astar_planner.maps.weight_grid import BLOCKED
from astar_planner.spaces.grid.smoothing.min_clearance import Limits, is_safe

# Metres: how early a curve may begin, and how far it may cut into costlier cells.
_REACH, _DEPTH = 1.0, 0.05
_TURN_PER_CHORD, _MOST_CHORDS = 0.12, 12


POINTS_PER_CORNER = _MOST_CHORDS + 1


@helper
def round_corners(limits: Limits, corners: Polyline, resolution: float, line: Polyline) -> int:
    """Write the rounded line, and return the number of its points."""
    reach, depth = max(_REACH / resolution, 1.0), max(_DEPTH / resolution, 0.25)
    count = append(line, 0, point_in(corners, 0))
    for i in range(1, len(corners) - 1):
        before, corner = point_in(corners, i - 1), point_in(corners, i)
        after = point_in(corners, i + 1)
        into, out_of = distance(before, corner), distance(corner, after)
        cosine = (distance(before, after) ** 2 - into**2 - out_of**2) / (2 * into * out_of)
        turn = acos(min(max(cosine, -1.0), 1.0))
        chords = min(int(turn / _TURN_PER_CHORD + 0.5), _MOST_CHORDS)
        cut, extended = min(into / 2, out_of / 2, reach), 0
        while chords and not extended and cut > depth / 2:
            a, b = between(corner, before, cut / into), between(corner, after, cut / out_of)
            is_shallow = cut * sin(turn / 2) / 2 <= depth
            ceiling = BLOCKED - 1 if is_shallow else _heaviest_on(limits, (a, corner, b))
            extended = _append_curve(limits, (a, corner, b), chords, ceiling, line, count)
            cut *= 0.6
        count = extended or append(line, count, corner)
    return append(line, count, point_in(corners, len(corners) - 1))


@inlined
def _heaviest_on(limits: Limits, sides: tuple[Point, Point, Point]) -> int:
    weights, (first, corner, last) = limits.rules.weights, sides
    _, one = line_weights(weights, first, corner, BLOCKED)
    _, other = line_weights(weights, corner, last, BLOCKED)
    return min(max(one, other), BLOCKED - 1)


@inlined
def _append_curve(
    limits: Limits,
    control: tuple[Point, Point, Point],
    chords: int,
    ceiling: int,
    line: Polyline,
    count: int,
) -> int:
    """Return the line's new count, or 0 if the curve is not safe."""
    first, corner, last = control
    count = append(line, count, first)
    for chord in range(1, chords + 1):
        share = chord / chords
        point = between(between(first, corner, share), between(corner, last, share), share)
        if not is_safe(limits, point_in(line, count - 1), point, ceiling):
            return 0
        count = append(line, count, point)
    return count
