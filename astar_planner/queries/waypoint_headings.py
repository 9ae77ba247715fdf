"""Choose the heading at each waypoint that has none, so that the next leg needs no loop.

Each leg is first planned with any heading at its free ends. That shows from where the robot comes
and where it goes on to, and about the least that the leg can cost. Then Dijkstra's search runs over
a few headings for each waypoint, with what a leg costs far above its least as the step's cost.
A leg is planned only when its turn comes, so most often only the first heading is tried.
"""

from collections.abc import Generator
from dataclasses import dataclass
from heapq import heappop, heappush
from itertools import count
from math import atan2, dist, pi, remainder, tau
from typing import NamedTuple

import numpy as np

from astar_planner.core.gears import gears_of
from astar_planner.core.plan import Plan, Status
from astar_planner.core.polyline import distances_along, positions_at
from astar_planner.core.settings import Settings
from astar_planner.core.types import SAME_PLACE, Poses
from astar_planner.queries.waypoint_legs import Leg, Place, Stuck

# Another heading is tried at no more than this many waypoints before the farthest one reached.
_MOST_LEGS_BACK = 2
# Eighths of a turn from the bisector. They are tried only if the likely ones fail or need a loop.
_OTHER_TURNS = (4, 2, -2, 1, -1, 3, -3)
_SAME_HEADING = 0.1
# After this many searches for one leg, another is made only if there is no other way on.
_ENOUGH_TRIES, _LAST_RESORT = 28, 1e12

Choosing = Generator[tuple[int, Leg], Plan, list[Plan]]
"""It yields a waypoint's index with a leg to it, is sent its plan, and returns the chosen legs."""


class _Chain(NamedTuple):
    """Legs from the start to one waypoint."""

    length: int
    end: Place
    excess: float
    last: Plan | None = None
    before: "_Chain | None" = None

    def legs(self) -> list[Plan]:
        legs, chain = [], self
        while chain.last and chain.before:
            legs.append(chain.last)
            chain = chain.before
        return legs[::-1]


@dataclass
class _Target:
    """A pose to aim at for one waypoint."""

    goal: Place
    tolerance: float | None
    doubt: float = 0.0
    """It waits until all other choices have this much more excess. Each bad leg to it adds more."""


def choose_legs(start: Place, waypoints: list[Place], settings: Settings) -> Choosing:
    """Raise `Stuck` if there are none."""
    free: list[Plan] = []
    for index, goal in enumerate(waypoints):
        begin = tuple(free[-1].poses[-1, : len(waypoints[index - 1])].tolist()) if index else start
        free.append((yield index, Leg(begin, goal, None)))
        if free[-1].status is not Status.OK:
            raise Stuck(index, free[-1])
    return (yield from _Choice(waypoints, free, settings).search(start))


class _Choice:
    def __init__(self, waypoints: list[Place], free: list[Plan], settings: Settings) -> None:
        self._waypoints, self._free, self._settings = waypoints, free, settings
        self._targets = [_targets(i, waypoints, free, settings) for i in range(len(waypoints))]
        self._queue: list[tuple[float, int, int, _Chain, _Target | None]] = []
        """Chains, each with a target if its next leg is yet to be planned. Longer ones win ties."""
        self._order, self._tries = count(), [0] * len(waypoints)
        self._reached: list[list[Place]] = [[] for _ in waypoints]
        """For each leg, the poses from which it has been given its targets."""

    def search(self, start: Place) -> Choosing:
        farthest, failures = 0, dict[int, Plan]()
        self._push(_Chain(0, start, 0.0), None)
        while self._queue:
            priority, _, _, chain, target = heappop(self._queue)
            index = chain.length
            if index == len(self._waypoints):
                return chain.legs()
            if index < farthest - _MOST_LEGS_BACK:
                continue
            if target is None:
                farthest = max(farthest, index)
                self._extend(chain)
            elif priority < self._priority(chain, target):
                self._push(chain, target)
            elif not self._is_reached(index + 1, target.goal):
                plan = yield index, Leg(chain.end, target.goal, target.tolerance)
                self._take(chain, target, plan)
                # The failure to show is the one for the waypoint as it was given.
                if plan.status is not Status.OK and target.goal == self._waypoints[index]:
                    failures[index] = plan
        raise Stuck(farthest, failures[farthest])

    def _extend(self, chain: _Chain) -> None:
        if not self._is_reached(chain.length, chain.end):
            self._reached[chain.length].append(chain.end)
            for target in self._targets[chain.length]:
                self._push(chain, target)

    def _take(self, chain: _Chain, target: _Target, plan: Plan) -> None:
        self._tries[chain.length] += 1
        if plan.status is not Status.OK:
            target.doubt += 4 * _half_loop(self._settings)
            return
        excess = _excess(plan, self._free[chain.length], self._settings)
        target.doubt += excess / 2
        end = tuple(plan.poses[-1].tolist())
        self._push(_Chain(chain.length + 1, end, chain.excess + excess, plan, chain), None)

    def _is_reached(self, index: int, pose: Place) -> bool:
        others = self._reached[index] if index < len(self._reached) and len(pose) == 3 else []
        return any(abs(remainder(pose[2] - other[2], tau)) < _SAME_HEADING for other in others)

    def _priority(self, chain: _Chain, target: _Target | None) -> float:
        if target is None:
            return chain.excess
        is_last_resort = self._tries[chain.length] >= _ENOUGH_TRIES
        return chain.excess + target.doubt + _LAST_RESORT * is_last_resort

    def _push(self, chain: _Chain, target: _Target | None) -> None:
        entry = self._priority(chain, target), -chain.length, next(self._order), chain, target
        heappush(self._queue, entry)


def _targets(
    index: int, waypoints: list[Place], free: list[Plan], settings: Settings
) -> list[_Target]:
    """Return the most promising first: the bisector of the ways in and on, and then any heading."""
    given = waypoints[index]
    if len(given) == 3 or index == len(waypoints) - 1:
        return [_Target(given, None)]
    arriving, leaving = free[index].poses, free[index + 1].poses
    reach = 4 * (settings.minimum_turning_radius + settings.circumscribed_radius)
    way_in, way_on = _facing(arriving[::-1], reach), _facing(leaving, reach)
    bisector = way_in + remainder(way_on - way_in, tau) / 2
    # No heading is worth missing the waypoint by more than it has to be missed.
    miss = dist(arriving[-1, :2], given)
    tolerance = miss + SAME_PLACE if miss > SAME_PLACE else 0.0

    def target(yaw: float, doubt: float = 0.0) -> _Target:
        return _Target((*given, remainder(yaw, tau)), tolerance, doubt)

    return [
        target(bisector),
        _Target(given, None),
        target(leaving[0, 2]),
        *(target(bisector + eighths * tau / 8, _half_loop(settings)) for eighths in _OTHER_TURNS),
    ]


def _half_loop(settings: Settings) -> float:
    return pi * settings.minimum_turning_radius + settings.circumscribed_radius


def _facing(poses: Poses, reach: float) -> float:
    """Return the yaw that lies along the chord of a path's first `reach` metres."""
    along, gears = distances_along(poses), gears_of(poses)
    if not gears.any():
        return float(poses[0, 2])
    dx, dy = positions_at(np.array([reach]), along, poses)[0] - poses[0, :2]
    return atan2(dy, dx) + pi * bool(gears[gears != 0][0] < 0)


def _excess(plan: Plan, free: Plan, settings: Settings) -> float:
    """Return what a leg costs beyond the least, and beyond the bends that any heading needs."""
    radius = settings.minimum_turning_radius
    noise = min(0.05 * free.cost, 1.0 + radius)
    return max(plan.cost - free.cost - noise - 1.5 * radius - pi * settings.turn_cost, 0.0)
