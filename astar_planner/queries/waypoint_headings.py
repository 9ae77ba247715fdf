"""Choose the heading at each waypoint that has none, so that the next leg needs no loop.

Each leg is first planned with any heading at its free ends. That shows from where the robot comes
and where it goes on to, and about the least that the leg can cost. Then Dijkstra's search runs over
a few headings for each waypoint, with what a leg costs far above its least as the step's cost.
A leg is planned only when its turn comes, so most often only the first heading is tried.
"""

from collections.abc import Generator
from heapq import heappop, heappush
from itertools import count
from math import atan2, dist, pi, remainder, tau
from typing import NamedTuple

import numpy as np

from astar_planner.core.legs import gears_of
from astar_planner.core.plan import Plan, Status
from astar_planner.core.polyline import distances_along, positions_at
from astar_planner.core.settings import Settings
from astar_planner.core.types import SAME_PLACE, Poses
from astar_planner.queries.waypoint_legs import Leg, Place, Stuck

# Another heading is tried at no more than this many waypoints before the farthest one reached.
_MOST_LEGS_BACK = 2
# Turns from the bisector that are tried only where the likely headings fail or need a loop.
_UNLIKELY_TURNS = (pi / 2, -pi / 2, pi / 4, -pi / 4, 3 * pi / 4, -3 * pi / 4)


Choosing = Generator[tuple[int, Leg], Plan, list[Plan]]
"""It yields a waypoint's index with a leg to it, is sent its plan, and returns the chosen legs."""


def choose_legs(start: Place, waypoints: list[Place], settings: Settings) -> Choosing:
    """Raise `Stuck` if there are none."""
    free: list[Plan] = []
    for index, goal in enumerate(waypoints):
        begin = start
        if index:
            begin = tuple(free[-1].poses[-1, : len(waypoints[index - 1])].tolist())
        free.append((yield index, Leg(begin, goal, None)))
        if free[-1].status is not Status.OK:
            raise Stuck(index, free[-1])

    # An entry is a chain of legs. One more waits to be planned if `target` is not None.
    order, done, farthest = count(), set[tuple[int, int]](), 0
    queue: list[tuple[float, int, int, _Chain, _Target | None]] = []
    stuck: Stuck | None = None

    def extend(chain: _Chain, excess: float) -> None:
        for target in _targets(chain.length, waypoints, free, settings):
            heappush(queue, (excess + target.doubt, -chain.length, next(order), chain, target))

    extend(_Chain(0, start, 0.0, 0, None, None), 0.0)
    while queue:
        *_, chain, target = heappop(queue)
        index = chain.length
        if index < farthest - _MOST_LEGS_BACK:
            continue
        if target is None:
            if index == len(waypoints):
                return chain.legs()
            if (index, chain.rank) not in done:
                done.add((index, chain.rank))
                farthest = max(farthest, index)
                extend(chain, chain.excess)
        elif (index + 1, target.rank) not in done:
            plan = yield index, Leg(chain.end, target.goal, target.tolerance)
            if plan.status is Status.OK:
                excess = chain.excess + _excess(plan, free[index], settings)
                end = tuple(plan.poses[-1].tolist())
                longer = _Chain(index + 1, end, excess, target.rank, plan, chain)
                heappush(queue, (excess, -longer.length, next(order), longer, None))
            elif stuck is None or (index, target.is_as_given) > (stuck.index, False):
                stuck = Stuck(index, plan)
    assert stuck is not None
    raise stuck


class _Target(NamedTuple):
    rank: int
    goal: Place
    tolerance: float | None
    doubt: float
    """It is tried only once all other choices have this much more excess."""
    is_as_given: bool


class _Chain(NamedTuple):
    length: int
    end: Place
    excess: float
    rank: int
    """Of the target at its end."""
    last: Plan | None
    before: "_Chain | None"

    def legs(self) -> list[Plan]:
        legs, chain = [], self
        while chain.last and chain.before:
            legs.append(chain.last)
            chain = chain.before
        return legs[::-1]


def _targets(
    index: int, waypoints: list[Place], free: list[Plan], settings: Settings
) -> list[_Target]:
    """Return the poses to aim at for one waypoint, the most promising first."""
    given = waypoints[index]
    if len(given) == 3 or index == len(waypoints) - 1:
        return [_Target(0, given, None, 0.0, True)]
    arriving, leaving = free[index].poses, free[index + 1].poses
    reach = 4 * (settings.minimum_turning_radius + settings.circumscribed_radius)
    way_in, way_on = _facing(arriving[::-1], reach), _facing(leaving, reach)
    bisector = way_in + remainder(way_on - way_in, tau) / 2
    # No heading is worth missing the waypoint by more than it has to be missed.
    miss = dist(arriving[-1, :2], given)
    tolerance = miss + SAME_PLACE if miss > SAME_PLACE else 0.0
    likely = [bisector, float(leaving[0, 2]), float(arriving[-1, 2])]
    yaws = [*likely, bisector + pi, *(bisector + turn for turn in _UNLIKELY_TURNS)]
    doubt = pi * settings.minimum_turning_radius + settings.circumscribed_radius
    targets = [
        _Target(
            rank, (*given, remainder(yaw, tau)), tolerance, doubt * (rank >= len(likely)), False
        )
        for rank, yaw in enumerate(yaws)
    ]
    targets.insert(1, _Target(len(yaws), given, None, 0.0, True))
    return targets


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
