"""Plan one path through a list of waypoints, within a time limit and with pauses for other work."""

from collections.abc import Callable, Sequence
from dataclasses import replace
from math import dist, inf
from time import monotonic
from typing import NamedTuple

import numpy as np

from astar_planner.core.limits import MAX_POSES, LimitExceeded
from astar_planner.core.plan import NoPlan, Plan, Status
from astar_planner.core.types import SAME_PLACE, Pose
from astar_planner.planner import Planner

# Each new leg is checked with this many legs in all. The whole path is checked once, at the end.
_LEGS_CHECKED_TOGETHER = 4
# The planner reads a deadline of 0 as no limit.
_SHORTEST_DEADLINE = 1e-6
# A search hurries only as its own deadline nears, which one that keeps being paused never sees.
# So with this share of the time gone and no path yet, each call gets a short deadline.
_HURRY_AFTER_SHARE, _HURRIED_DEADLINE = 0.5, 0.01


class _Waypoint(NamedTuple):
    number: int
    """Its place in the caller's list, from 1, for messages."""
    place: tuple[float, ...]


class WaypointQuery:
    """Call `advance` until it returns a plan. The map may change between calls.

    It first finds a path for every leg. Then it spends what is left of `time_limit` on the legs
    whose search was cut short. A `time_limit` of 0 is no limit.
    """

    def __init__(
        self,
        start: Pose,
        waypoints: Sequence[Pose],
        time_limit: float,
        goal_tolerance: float | None = None,
        clock: Callable[[], float] = monotonic,
    ) -> None:
        self._start, self._count = start, len(waypoints)
        # The robot drives on through a waypoint, so only the last one's yaw matters. Of equal
        # waypoints in a row, only the last is kept.
        self._waypoints = [
            _Waypoint(number, waypoint[:2])
            for number, waypoint in enumerate(waypoints[:-1], start=1)
            if dist(waypoint[:2], waypoints[number][:2]) > SAME_PLACE
        ] + [_Waypoint(self._count, waypoints[-1])]
        self._time_limit, self._goal_tolerance = time_limit, goal_tolerance
        self._clock, self._began = clock, clock()
        self._legs: list[Plan] = []
        self._best: Plan | None = None
        self._expansions = 0

    def advance(
        self, planner: Planner, stop: Callable[[], bool], *, main_tree: bool = False
    ) -> Plan | None:
        """Plan until there is an answer. Return None if `stop()` became true before that.

        With `main_tree`, a query of one leg may take over the tree of `Planner.plan`. After an
        answer, another call plans the path again within the same time limit.
        """
        while True:
            try:
                self._search_one_leg(planner, stop, main_tree)
            except NoPlan as failure:
                return self._answer(Plan(failure.status, str(failure)))
            if self._best is not None and not self._best.unfinished:
                return self._answer(self._best)
            if self._seconds_left() <= 0:
                message = f"No path was found within max_planning_time, {self._time_limit:g} s."
                return self._answer(self._best or Plan(Status.TIMEOUT, message))
            if stop():
                return None

    def _search_one_leg(self, planner: Planner, stop: Callable[[], bool], main_tree: bool) -> None:
        if missing := len(self._waypoints) - len(self._legs):
            index = len(self._legs)
        else:
            index = next(i for i, leg in enumerate(self._legs) if leg.unfinished)
        search = planner.plan if main_tree and len(self._waypoints) == 1 else planner.plan_aside
        leg = search(
            self._legs[index - 1].poses[-1] if index else self._start,
            planner.settings.node_goal(self._waypoints[index].place),
            stop=stop,
            deadline=self._deadline(missing),
            goal_tolerance=self._goal_tolerance,
        )
        self._expansions += leg.expansions
        if leg.status is Status.OK:
            self._keep(planner, index, leg)
        elif not leg.unfinished:
            raise self._failure_at(index, leg.status, leg.message)

    def _keep(self, planner: Planner, index: int, leg: Plan) -> None:
        legs = self._legs
        parts = 2 + planner.settings.has_headings
        if (
            index < len(legs)
            and dist(*(one.poses[-1, :parts] for one in (legs[index], leg))) > SAME_PLACE
        ):
            del legs[
                index:
            ]  # It ends in another pose now, so the later legs begin in the wrong one.
        legs[index : index + 1] = [leg]
        if sum(len(each.poses) for each in legs) > MAX_POSES:
            raise LimitExceeded(f"the path has more than the limit of {MAX_POSES:,} poses")
        if len(legs) < len(self._waypoints):
            self._check_joints(planner, max(len(legs) - _LEGS_CHECKED_TOGETHER, 0))
        elif self._check_joints(planner, 0):
            self._best = _joined(legs)

    def _check_joints(self, planner: Planner, first: int) -> bool:
        """Return whether the legs from `first` on make a valid path. If not, drop the bad ones.

        Legs that are valid alone may not be valid together: a path may come too near an obstacle
        inside the cells where it begins and ends, but it may not drive on through such a place.
        """
        legs = self._legs[first:]
        if len(legs) == 1:
            return True
        poses = _joined(legs).poses
        if (bad := planner.first_invalid_pose(poses)) is None:
            return True
        index = first + int(np.searchsorted(np.cumsum([len(leg.poses) - 1 for leg in legs]), bad))
        if planner.settings.has_headings:  # Its legs are valid together if they were when planned.
            del self._legs[max(index - 1, 0) :]
        elif planner.first_invalid_pose(self._legs[index].poses) is None:
            self._ease_joint(planner, index, poses[max(bad - 1, 0) : bad + 1, :2].mean(axis=0))
        else:
            del self._legs[index:]  # The map has changed since this leg was planned.
        return False

    def _ease_joint(self, planner: Planner, index: int, too_near: Sequence[float]) -> None:
        """Leg `index` is `too_near` an obstacle by one of its ends. Lead it through cell centres.

        The steps between the centres of a grid path are always valid, so repeating this ends.
        """
        grid, leg = planner.grid, self._legs[index]
        assert grid is not None

        def centre(cell: int) -> tuple[float, float]:
            row, col = leg.cells[cell].tolist()
            return grid.to_world(row + 0.5, col + 0.5)

        end = 0 if dist(leg.poses[0, :2], too_near) < dist(leg.poses[-1, :2], too_near) else -1
        if index in (0, len(self._waypoints) - 1):  # The path's own start and goal never move.
            end = -1 if index == 0 else 0
        # On a leg of a single step, either end may be the cause.
        for side in (end, -1 - end) if len(leg.cells) <= 2 else (end,):
            joint = index - 1 - side
            is_joint = 0 <= joint < len(self._waypoints) - 1
            if is_joint and dist(leg.poses[side, :2], centre(side)) > SAME_PLACE:
                self._waypoints[joint] = self._waypoints[joint]._replace(place=centre(side))
                del self._legs[joint:]
                return
        neighbour = centre(min(1, len(leg.cells) - 1) if end == 0 else max(len(leg.cells) - 2, 0))
        if min(dist(neighbour, place) for place in leg.poses[[0, -1], :2]) <= SAME_PLACE:
            message = "It is too near an obstacle to drive through."
            raise self._failure_at(index - 1 - end, Status.NO_PATH, message)
        self._waypoints.insert(index, self._waypoints[index]._replace(place=neighbour))
        del self._legs[index:]

    def _failure_at(self, index: int, status: Status, message: str) -> NoPlan:
        where = f"Waypoint {self._waypoints[index].number} of {self._count}: "
        return NoPlan(status, where + message if self._count > 1 else message)

    def _deadline(self, legs_missing: int) -> float:
        """The legs that have no path yet share the time, so that the first cannot use it all."""
        if not self._time_limit:
            return 0.0
        seconds = left = self._seconds_left()
        if legs_missing:
            is_late = left < (1 - _HURRY_AFTER_SHARE) * self._time_limit
            seconds = min(left / legs_missing, _HURRIED_DEADLINE if is_late else inf)
        return max(seconds, _SHORTEST_DEADLINE)

    def _seconds_left(self) -> float:
        return (self._time_limit or inf) - (self._clock() - self._began)

    def _answer(self, plan: Plan) -> Plan:
        self._legs, self._best = [], None
        return replace(plan, expansions=self._expansions, seconds=self._clock() - self._began)


def _joined(legs: list[Plan]) -> Plan:
    if len(legs) == 1:
        return legs[0]
    poses = np.concatenate([legs[0].poses[:1], *(leg.poses[1:] for leg in legs)])
    poses[-1, 2] = legs[-1].poses[-1, 2]
    length, unknown = sum(leg.length for leg in legs), sum(leg.unknown_length for leg in legs)
    in_unknown = f"; {unknown:.2f} m of it lie in unknown space" if unknown else ""
    return Plan(
        Status.OK,
        f"Found a path of {length:.2f} m in {len(legs)} legs{in_unknown}.",
        poses=poses,
        cells=np.concatenate([legs[0].cells[:1], *(leg.cells[1:] for leg in legs)]),
        cost=sum(leg.cost for leg in legs),
        length=length,
        bound=max(leg.bound for leg in legs),
        unfinished=any(leg.unfinished for leg in legs),
        unknown_length=unknown,
    )
