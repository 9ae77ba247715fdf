"""Straighten a track, by replacing stretches of it with single curves that cost less.

Each pass offers curves that span 2, 4, 8 and more steps, and picks the cheapest chain of curves and
old steps by dynamic programming. The next pass starts its curves in other places, and so removes
the kinks where these ones meet.
"""

from math import inf, pi
from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from astar_planner.collision.body.sweep import pose_in, wrapped
from astar_planner.core.jit import helper, inlined, kernel, signed
from astar_planner.spaces.lattice.curves import (
    CURVE_ROWS,
    Curve,
    Steering,
    cheapest_curve,
    gear_of,
    yaw_on_arrival,
)
from astar_planner.spaces.lattice.meeting import copy_curve
from astar_planner.spaces.lattice.track import (
    COLUMNS,
    COST,
    GAP,
    LENGTH,
    TURN,
    YAW,
    Track,
    in_steps,
    put_motions,
    put_row,
)
from astar_planner.spaces.lattice.vehicle import Vehicle, drive_curve

_PASSES = 3
_LONGEST_SPAN = 128
# 10101 in binary, which shifts the spans of every length by about a third from pass to pass.
_PHASE_SHIFT = 21
# Each curve or old step of the chain costs this share of a step more, so that one long curve wins
# over a wiggle that saves next to nothing.
_JOINT_COST = 0.03
# Steering in a narrow place costs this many steps more, so that an aisle is driven in one line.
_NARROW_STEERING_COST = 1.0
_MOUTH_STEPS = (-2, 0, 1)
_ROUNDING_RADIUS_IN_STEPS = 1.5
_STEPS_PER_SLICE, _STEPS_WORTH_A_CURVE = 1000, 4
_ANY_GEAR = 2.0


class Chain(NamedTuple):
    """For each pose of the track, the cheapest way to it that has been found."""

    cost: NDArray[np.float64]
    gear: NDArray[np.float64]
    """That in which it arrives."""
    source: NDArray[np.int64]
    curves: NDArray[np.float64]
    """The curve from the source. The first pose has none, so its place holds the one on trial."""


class Options(NamedTuple):
    phase: int
    """Shifts the poses at which curves begin and end."""
    rounding_radius: float
    """A robot that can turn on the spot also gets curves of this radius, so it need not stop."""
    any_start_yaw: bool
    any_goal_yaw: bool


class Shortcutter:
    """Works a slice at a time. `track` is always a whole and valid path."""

    def __init__(
        self, building: Vehicle, checking: Vehicle, track: Track, any_yaw: tuple[bool, bool]
    ) -> None:
        self._building, self._checking, self._any_yaw = building, checking, any_yaw
        self.track = track
        self._pass, self._row = 0, 0
        self._passes = _PASSES + (building.steering.radius == 0)

    @property
    def finished(self) -> bool:
        return self._pass == self._passes

    def advance(self) -> None:
        rows, vehicle = len(self.track), self._building
        if self._row == 0:
            floats, curves = np.zeros((2, rows)), np.empty((rows, CURVE_ROWS, 2))
            self._chain = Chain(floats[0], floats[1], np.zeros(rows, np.int64), curves)
            self._chain.gear[0], self._row = _ANY_GEAR, 1
        radius = rounding_radius(vehicle)
        if vehicle.steering.radius == 0 and self._pass == 0:  # First pull it taut, then round it.
            vehicle, radius = (
                vehicle._replace(steering=vehicle.steering._replace(stop_cost=0.0)),
                0.0,
            )
        options = Options(_PHASE_SHIFT * self._pass, radius, *self._any_yaw)
        self._row = _extend(vehicle, self.track, options, self._chain, self._row)
        if self._row == rows:
            shorter = np.empty((CURVE_ROWS * rows, COLUMNS))
            shorter = shorter[: _read_out(self.track, options, self._chain, shorter)]
            self.track = in_steps(self._checking, shorter)
            self._pass, self._row = self._pass + 1, 0


def rounding_radius(vehicle: Vehicle) -> float:
    """The radius of the curves that the robot drives without stopping."""
    return vehicle.steering.radius or _ROUNDING_RADIUS_IN_STEPS * vehicle.step


@kernel
def _extend(vehicle: Vehicle, track: Track, options: Options, chain: Chain, first: int) -> int:
    """Work out the chain for a slice of poses from `first` on. Return the first one left."""
    last, work = len(track) - 1, 0
    for end in range(first, last + 1):
        if work > _STEPS_PER_SLICE:
            return end
        gear = gear_of(track[end - 1, LENGTH])
        joint = _JOINT_COST * vehicle.step + _stop(vehicle, chain.gear[end - 1], gear)
        joint += _steering_cost(vehicle, track, end - 1, track[end - 1, TURN])
        chain.cost[end] = chain.cost[end - 1] + track[end - 1, COST] + joint
        chain.gear[end], chain.source[end] = gear, end - 1
        chain.curves[end] = 0.0
        chain.curves[end, 1, 0], chain.curves[end, 1, 1] = (
            track[end - 1, LENGTH],
            track[end - 1, TURN],
        )
        span, begin = 2, end
        while begin > 0 and (end == last or (end + options.phase) % (span // 2) == 0):
            begin = max(end - span, 0) if span <= _LONGEST_SPAN else 0
            if span > _LONGEST_SPAN and end < last:
                break
            work, span = work + _offer_curves(vehicle, track, options, chain, begin, end), 2 * span
        for beyond in _MOUTH_STEPS:
            work += _offer_through_narrows(vehicle, track, options, chain, end + beyond, end)
    return last + 1


@inlined
def _is_narrow(vehicle: Vehicle, track: Track, step: int) -> bool:
    return bool(0 <= step < len(track) - 1 and track[step, GAP] < vehicle.near_miss)


@inlined
def _steering_cost(vehicle: Vehicle, track: Track, pose: int, turn: float) -> float:
    is_inside = _is_narrow(vehicle, track, pose - 1) and _is_narrow(vehicle, track, pose)
    return _NARROW_STEERING_COST * vehicle.step * (is_inside and turn != 0)


@inlined
def _offer_through_narrows(
    vehicle: Vehicle, track: Track, options: Options, chain: Chain, mouth: int, end: int
) -> int:
    """If a narrow place ends at `mouth`, try curves to `end` from round about where it begins."""
    first, work = mouth, 0
    if not _is_narrow(vehicle, track, mouth):
        while _is_narrow(vehicle, track, first - 1) and mouth - first < _LONGEST_SPAN:
            first -= 1
    for before in _MOUTH_STEPS:
        begin = max(first + before, 0)
        if first < mouth and begin < end - 1:
            work += _offer_curves(vehicle, track, options, chain, begin, end)
    return work


@inlined
def _stop(vehicle: Vehicle, gear: float, next_gear: float) -> float:
    """A cusp is one stop. So are the way into a turn on the spot and the way out of it together."""
    is_end = _ANY_GEAR in (gear, next_gear)
    return 0.0 if is_end else vehicle.steering.stop_cost * abs(gear - next_gear) / 2


@helper
def _offer_curves(
    vehicle: Vehicle, track: Track, options: Options, chain: Chain, begin: int, end: int
) -> int:
    """Try each kind of curve between two poses. Return the work done."""
    radius, reverse_factor, turn_cost, stop_cost = vehicle.steering
    least, most = track[begin, LENGTH], 0.0
    for i in range(begin, end):
        least, most = min(least, track[i, LENGTH]), max(most, abs(track[i, TURN]))
    if not most and least > 0:
        return _offer_straight(vehicle, track, chain, begin, end)
    if least >= 0:  # Curves with cusps take long to work out, and seldom beat a forward stretch.
        reverse_factor = inf
    trial, work, on_spot = chain.curves[0], 0, radius == 0
    at_start, at_goal = begin == 0, end == len(track) - 1
    any_start_yaw, any_goal_yaw = (
        at_start and options.any_start_yaw,
        at_goal and options.any_goal_yaw,
    )
    for kind in range(3):  # The robot's own radius, the rounding one, and that with free ends.
        a, b = pose_in(track, begin), pose_in(track, end)
        curve_radius = options.rounding_radius if kind else radius
        frees_start = kind == 2 and (any_start_yaw or (at_start and on_spot))
        frees_goal = kind == 2 and (any_goal_yaw or (at_goal and on_spot))
        if (kind == 1 and curve_radius == radius) or (
            kind == 2 and not (frees_start or frees_goal)
        ):
            continue
        if frees_start:
            behind = b[0], b[1], b[2] + pi
            a = a[0], a[1], yaw_on_arrival(curve_radius * (not frees_goal), behind, a[0], a[1]) + pi
        if frees_goal:
            b = b[0], b[1], yaw_on_arrival(curve_radius, a, b[0], b[1])
        cheapest_curve(Steering(curve_radius, reverse_factor, turn_cost, stop_cost), a, b, trial)
        if frees_start and not any_start_yaw:
            trial[0, 1], a = wrapped(a[2] - track[begin, YAW]), pose_in(track, begin)
        if frees_goal and not any_goal_yaw:
            trial[-1, 1] = wrapped(track[end, YAW] - b[2])
        stops, gear = _stops_along(vehicle, trial, chain.gear[begin])
        stops += _steering_cost(vehicle, track, begin, trial[0, 1] or trial[1, 1])
        stops += _steering_cost(vehicle, track, end, trial[-2, 1] or trial[3, 1] * on_spot)
        next_gear = _ANY_GEAR if at_goal else gear_of(track[end, LENGTH])
        before = chain.cost[begin] + stops + _JOINT_COST * vehicle.step
        to_beat = chain.cost[end] + _stop(vehicle, chain.gear[end], next_gear)
        most = to_beat - before - _stop(vehicle, gear, next_gear)
        cost, steps = drive_curve(vehicle, a, trial, most)
        work += _STEPS_WORTH_A_CURVE + steps
        if cost < inf:
            chain.cost[end], chain.gear[end], chain.source[end] = before + cost, gear, begin
            copy_curve(trial, chain.curves[end])
            if any_start_yaw:  # `_read_out` takes this as the yaw to begin with.
                chain.curves[end, 0, 1] = wrapped(a[2] - track[begin, YAW])
    return work


@inlined
def _offer_straight(vehicle: Vehicle, track: Track, chain: Chain, begin: int, end: int) -> int:
    """Steps that lie in one line already are one curve, whose cost is known."""
    cost, length = chain.cost[begin] + _JOINT_COST * vehicle.step, 0.0
    for i in range(begin, end):
        cost, length = cost + track[i, COST], length + track[i, LENGTH]
    cost += _stop(vehicle, chain.gear[begin], 1.0)
    if cost < chain.cost[end]:
        chain.cost[end], chain.gear[end], chain.source[end] = cost, 1.0, begin
        chain.curves[end] = 0.0
        chain.curves[end, 1, 0] = length
    return 1


@inlined
def _stops_along(vehicle: Vehicle, curve: Curve, gear: float) -> tuple[float, float]:
    """Return what the stops cost a robot that comes in `gear`, and the gear in which it leaves."""
    cost = 0.0
    for i in range(len(curve)):
        if curve[i, 0] or curve[i, 1]:
            cost, gear = cost + _stop(vehicle, gear, gear_of(curve[i, 0])), gear_of(curve[i, 0])
    return cost, gear


@kernel
def _read_out(track: Track, options: Options, chain: Chain, shorter: Track) -> int:
    """Write the chain that leads to the last pose. Return its rows. This uses up `chain.source`."""
    end, after = len(track) - 1, 0
    while end:  # Turn the pointers round.
        begin = signed(chain.source[end])
        chain.source[end], after, end = after, end, begin
    row, begin, end = 0, 0, after
    put_row(shorter, 0, pose_in(track, 0), 0.0, 0.0)
    while end:
        x, y, yaw = pose_in(track, begin)
        if begin == 0 and options.any_start_yaw:
            yaw, chain.curves[end, 0, 1] = yaw + chain.curves[end, 0, 1], 0.0
        row = put_motions(shorter, row, (x, y, yaw), chain.curves[end])
        begin, end = end, signed(chain.source[end])
    return row + 1
