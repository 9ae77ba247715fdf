"""The cheapest curve between two poses on open floor: Dubins (1957), Reeds and Shepp (1990).

Every such curve leaves the start on one of its two turning circles, and reaches the goal on one of
its two. The distance between those circles' centres fixes the middle of the curve. Turning that
middle to point from one centre to the other fixes the first arc, and the goal's yaw the last one.
"""

from math import acos, asin, atan2, cos, inf, pi, sin, sqrt
from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from astar_planner.collision.body.sweep import wrapped
from astar_planner.core.jit import helper, inlined
from astar_planner.core.types import Pose

Curve = NDArray[np.float64]
"""Rows of a length, negative in reverse, and the change of yaw along it. Unused rows are 0."""
# One row is kept free at either end, for a turn on the spot.
CURVE_ROWS = 7

_LEFT, _RIGHT = 1.0, -1.0
_FORWARD_WORDS, _WORDS = 3, 10
_ROUNDING = 1e-7


class Steering(NamedTuple):
    radius: float
    """Of the tightest turn. With 0, the robot turns on the spot."""
    reverse_factor: float
    """On a distance that is driven backward; infinite if the robot does not reverse."""
    turn_cost: float
    """The length that a radian of turning is worth."""
    stop_cost: float
    """The length that a stop is worth, which keeps a path from having needless cusps."""


@inlined
def effort(steering: Steering, length: float, turn: float) -> float:
    """What a motion costs on open floor."""
    distance = length if length >= 0 else -length * steering.reverse_factor
    return distance + steering.turn_cost * abs(turn)


@inlined
def gear_of(length: float) -> float:
    """1 forward, -1 in reverse, and 0 on the spot."""
    return 1.0 if length > 0 else -1.0 if length < 0 else 0.0


@helper
def cheapest_curve(steering: Steering, a: Pose, b: Pose, curve: Curve) -> float:
    """Write the curve from `a` to `b`, and return its cost on open floor."""
    curve[:] = 0.0
    c, s, dx, dy = cos(a[2]), sin(a[2]), b[0] - a[0], b[1] - a[1]
    x, y, yaw = c * dx + s * dy, c * dy - s * dx, wrapped(b[2] - a[2])
    if steering.radius == 0:
        return _turn_drive_turn(steering, x, y, yaw, curve)
    x, y, c, s, best = x / steering.radius, y / steering.radius, cos(yaw), sin(yaw), inf
    reverses = steering.reverse_factor != inf
    for mirror in (_LEFT, _RIGHT):  # The words all begin on the left circle.
        to_left = _polar(x - mirror * s, mirror * y + c - 1)
        to_right = _polar(x + mirror * s, mirror * y - c - 1)
        for word in range(_WORDS if reverses else _FORWARD_WORDS):
            for sign in (1.0, -1.0):
                middle = _middle(word, sign, to_left[0], to_right[0])
                second, straight, fourth, side, last, span_x, span_y = middle
                least = effort(steering, straight, 0.0) + abs(second) + abs(fourth)
                if not least * steering.radius < best:  # Also if there is no such curve.
                    continue
                apart, toward = to_left if last == _LEFT else to_right
                first = toward - atan2(span_y, span_x) if apart > _ROUNDING else 0.0
                rest = mirror * yaw - first - second - fourth
                segments = (
                    _arc(steering, mirror * first, mirror),
                    _arc(steering, mirror * second, -mirror),
                    (straight * steering.radius * (abs(straight) > _ROUNDING), 0.0),
                    _arc(steering, mirror * fourth, mirror * side),
                    _arc(steering, mirror * rest, mirror * last),
                )
                cost, gear = 0.0, 0.0
                for length, turn in segments:
                    cost += effort(steering, length, turn)
                    cost += steering.stop_cost * (length * gear < 0)
                    gear = length or gear
                if cost < best:
                    best = cost
                    for i in range(len(segments)):
                        curve[i + 1, 0], curve[i + 1, 1] = segments[i]
    return best


@inlined
def _middle(
    word: int, sign: float, to_left: float, to_right: float
) -> tuple[float, float, float, float, float, float, float]:
    """Return the middle of a curve of radius 1, given the distances to the goal's two circles.

    That is the turn along a right circle, a straight length, the turn along another circle, that
    circle's side, the last circle's side, and the x and y from the first centre to the last.
    The straight length is infinite if there is no such curve.
    """
    quarter = sign * pi / 2
    if word == 0:  # Left, straight, left.
        return 0.0, sign * to_left, 0.0, _LEFT, _LEFT, sign, 0.0
    if word == 1:  # Left, straight, right.
        straight = sign * _tangent(to_right)
        return 0.0, straight, 0.0, _LEFT, _RIGHT, straight, -2.0
    if word == 2 and to_left <= 4:  # Left, right, left.
        turn = sign * 2 * asin(to_left / 4)
        return turn, 0.0, 0.0, _LEFT, _LEFT, -sin(turn), cos(turn) - 1
    if word == 3 and to_right <= 2:  # Four arcs, with a cusp between the equal middle ones.
        turn = sign * acos((2 + to_right) / 4)
        return turn, 0.0, turn, _LEFT, _RIGHT, sin(turn), -cos(turn)
    if word == 4 and 2 <= to_right <= 6:  # Four arcs, with a cusp on either side of those.
        turn = sign * acos((20 - to_right**2) / 16)
        return turn, 0.0, -turn, _LEFT, _RIGHT, -sin(turn), cos(turn) - 2
    if word == 5:  # A quarter circle before the straight, and on to the right circle.
        return quarter, sign * (2 - to_right), 0.0, _LEFT, _RIGHT, 0.0, -1.0
    if word == 6:  # The same, to the left circle.
        tangent = _tangent(to_left)
        return quarter, sign * (2 - tangent), 0.0, _LEFT, _LEFT, -2 * sign, -tangent
    if word == 7:  # A quarter circle after the straight, and on to the right circle.
        return 0.0, sign * (to_right - 2), quarter, _LEFT, _RIGHT, sign, 0.0
    if word == 8:  # The same, to the left circle.
        tangent = _tangent(to_left)
        return 0.0, sign * (2 - tangent), quarter, _RIGHT, _LEFT, -sign * tangent, -2.0
    if word == 9:  # A quarter circle on either side of the straight.
        tangent = _tangent(to_right)
        return quarter, sign * (4 - tangent), -quarter, _LEFT, _RIGHT, -2 * sign, -tangent
    return 0.0, inf, 0.0, _LEFT, _LEFT, 0.0, 0.0


@inlined
def _tangent(apart: float) -> float:
    """The length of the line that crosses between two circles of radius 1 and touches both."""
    if apart < 2 + _ROUNDING / 100:
        return 0.0 if apart > 2 - _ROUNDING / 100 else inf
    return sqrt(apart * apart - 4)


@inlined
def _polar(x: float, y: float) -> tuple[float, float]:
    return sqrt(x * x + y * y), atan2(y, x)


@inlined
def _arc(steering: Steering, turn: float, side: float) -> tuple[float, float]:
    """Return the length and the turn of the cheaper way round a circle to the same yaw."""
    ahead = wrapped(side * turn)
    if abs(ahead) < _ROUNDING:
        return 0.0, 0.0
    ahead += 2 * pi * (ahead < 0)
    back, radius = ahead - 2 * pi, steering.radius
    if effort(steering, back * radius, back) < effort(steering, ahead * radius, ahead):
        return back * radius, side * back
    return ahead * radius, side * ahead


@inlined
def _turn_drive_turn(steering: Steering, x: float, y: float, yaw: float, curve: Curve) -> float:
    distance, toward = _polar(x, y)
    if distance < _ROUNDING:
        distance = toward = 0.0
    best = inf
    for length, facing in ((distance, toward), (-distance, wrapped(toward + pi))):
        first = facing * (abs(facing) > _ROUNDING)
        last = wrapped(yaw - facing) * (abs(wrapped(yaw - facing)) > _ROUNDING)
        cost = effort(steering, length, abs(first) + abs(last))
        if cost < best and (length or not facing):
            best, curve[1, 1], curve[2, 0], curve[3, 1] = cost, first, length, last
    return best


@helper
def yaw_on_arrival(radius: float, a: Pose, x: float, y: float) -> float:
    """The yaw at (x, y) of a robot that turns toward it from `a`, then drives straight."""
    c, s = cos(a[2]), sin(a[2])
    side = _LEFT if c * (y - a[1]) >= s * (x - a[0]) else _RIGHT
    apart, toward = _polar(x - a[0] + side * radius * s, y - a[1] - side * radius * c)
    if apart < radius - _ROUNDING:  # It is inside that circle, so the robot must take the other.
        side = -side
        apart, toward = _polar(x - a[0] + side * radius * s, y - a[1] - side * radius * c)
    return toward + side * asin(min(radius / apart, 1.0)) if apart > _ROUNDING else a[2]
