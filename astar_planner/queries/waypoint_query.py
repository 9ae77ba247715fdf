"""Plan one path through a list of waypoints, within a time limit and with pauses for other work."""

from collections.abc import Callable, Sequence
from dataclasses import replace
from math import dist, inf
from time import monotonic
from typing import NamedTuple

import numpy as np

from astar_planner.core.deadline import Stop, out_of_time
from astar_planner.core.limits import MAX_POSES, LimitExceeded
from astar_planner.core.plan import Plan, Status
from astar_planner.core.types import SAME_PLACE
from astar_planner.queries.waypoint_headings import Choosing, choose_legs
from astar_planner.queries.waypoint_legs import (
    Leg,
    LegPlanner,
    LegSearch,
    Place,
    Stuck,
    joined,
    joined_poses,
)

# Each new leg is checked with this many legs in all. The whole path is checked once, at the end.
_LEGS_CHECKED_TOGETHER = 4
# The planner reads a deadline of 0 as no limit.
_SHORTEST_DEADLINE = 1e-6
# A search hurries only as its own deadline nears, which one that keeps being paused never sees.
# So with this share of the time gone and no path yet, each call gets a short deadline.
_HURRY_AFTER_SHARE, _HURRIED_DEADLINE = 0.5, 0.01
# A hurried leg may have a needless loop, so a heading is judged by one only after this many calls.
_CALLS_TO_FINISH = 3


class _Waypoint(NamedTuple):
    index_given: int
    """In the caller's list."""
    place: Place


class WaypointQuery:
    """Call `advance` until it returns a plan, or `resume` as one calls `Planner.plan`.

    The map may change between calls. It first finds a path for every leg. Then it spends what is
    left of `time_limit` on the legs whose search was cut short. A `time_limit` of 0 is no limit.
    """

    def __init__(
        self,
        start: Place,
        waypoints: Sequence[Place],
        time_limit: float = 0.0,
        goal_tolerance: float | None = None,
        clock: Callable[[], float] = monotonic,
        *,
        passed: int = 0,
        earlier: "WaypointQuery | None" = None,
    ) -> None:
        """It leaves out the first `passed` waypoints, and reuses an `earlier` query's legs."""
        self._start, self._given, self._passed = start, waypoints, passed
        self._waypoints: list[_Waypoint] = []
        self._time_limit, self._clock, self._began = time_limit, clock, clock()
        self._search: LegSearch = LegSearch(goal_tolerance, earlier._search if earlier else None)
        self._legs: list[Plan] = []
        self._best: Plan | None = None
        self._choosing: tuple[Choosing, int, Leg] | None = None
        self._calls = 0

    def advance(self, planner: LegPlanner, stop: Stop, *, main_tree: bool = False) -> Plan | None:
        """Plan until there is an answer. Return None if `stop()` became true before that.

        With `main_tree`, it takes over the tree of `Planner.plan`. After an answer,
        another call plans the path again within the same time limit.
        """
        self._waypoints = self._waypoints or self._distinct(planner.settings.has_headings)
        self._search.use(planner, stop, main_tree)
        if self._best is not None and planner.first_invalid_pose(self._best.poses) is not None:
            self._best = None  # The check of the next leg drops those that are blocked.
        while True:
            try:
                self._step(planner)
            except Stuck as stuck:
                return self._answer(self._failure(stuck))
            if self._best is not None and not self._best.unfinished:
                return self._answer(self._best)
            if self._seconds_left() <= 0:
                message = f"No path was found within max_planning_time, {self._time_limit:g} s."
                return self._answer(self._best or Plan(Status.TIMEOUT, message, unfinished=True))
            if stop():
                return None

    def resume(
        self, planner: LegPlanner, stop: Stop | None, seconds: float, *, main_tree: bool = False
    ) -> Plan:
        """Work for `seconds` more. If the plan is `unfinished`, another call carries on."""
        self._time_limit, self._began, self._search.expansions = seconds, self._clock(), 0
        plan = self.advance(planner, stop or bool, main_tree=main_tree)
        if plan is None:
            message = f"Cancelled after {(self._clock() - self._began) * 1e3:.1f} ms."
            return self._answer(self._best or Plan(Status.CANCELLED, message, unfinished=True))
        if plan.status is Status.TIMEOUT and plan.unfinished:
            plan.message = out_of_time(seconds)
        return plan

    def _distinct(self, has_headings: bool) -> list[_Waypoint]:
        """Drop a waypoint that the next one repeats. A disc drives on through, at any yaw."""
        given, parts = self._given, 2 + has_headings
        places = [*(place[:parts] for place in given[:-1]), given[-1]]
        return [
            _Waypoint(index, place)
            for index, (place, after) in enumerate(zip(places, [*places[1:], ()], strict=True))
            if index >= self._passed
            and (len(after) < len(place) or dist(place, after[: len(place)]) > SAME_PLACE)
        ]

    def _step(self, planner: LegPlanner) -> None:
        """Make one planning call."""
        legs, missing = self._legs, len(self._waypoints) - len(self._legs)
        is_chosen = planner.settings.has_headings and len(self._waypoints) > 1
        if is_chosen and missing:
            self._choose(planner)
            return
        index = len(legs) if missing else next(i for i, leg in enumerate(legs) if leg.unfinished)
        start = tuple(legs[index - 1].poses[-1].tolist()) if index else self._start
        leg = Leg(start, self._waypoints[index].place, None)
        if is_pinned := is_chosen and index < len(legs) - 1:  # The next leg begins at its end.
            leg = Leg(start, tuple(legs[index].poses[-1].tolist()), 0.0)
        plan = self._plan_leg(index, leg, missing)
        if is_pinned and not (len(plan.poses) and dist(plan.poses[-1], leg.goal) <= SAME_PLACE):
            plan = replace(legs[index], unfinished=plan.unfinished)
        if plan.status is Status.OK:
            if not missing and dist(legs[index].poses[-1, :2], plan.poses[-1, :2]) > SAME_PLACE:
                # It ends elsewhere now, so the later legs begin in the wrong place.
                del legs[index:]
            legs[index : index + 1] = [plan]
            self._take_in_legs(planner)
        elif not plan.unfinished:
            raise Stuck(index, plan)

    def _choose(self, planner: LegPlanner) -> None:
        """With headings, the legs are chosen together."""
        if self._choosing is None:
            places = [waypoint.place for waypoint in self._waypoints]
            choosing = choose_legs(self._start, places, planner.settings)
            self._choosing = choosing, *next(choosing)
        choosing, index, leg = self._choosing
        plan = self._plan_leg(index, leg, 1)
        self._calls += plan.status is Status.OK
        if plan.unfinished and (plan.status is not Status.OK or self._calls < _CALLS_TO_FINISH):
            return
        self._choosing, self._calls = None, 0
        try:
            self._choosing = choosing, *choosing.send(plan)
        except StopIteration as end:
            self._legs = end.value
            self._take_in_legs(planner)

    def _plan_leg(self, index: int, leg: Leg, legs_missing: int) -> Plan:
        is_last = index == len(self._waypoints) - 1
        return self._search.run(index, leg, self._deadline(legs_missing), is_last=is_last)

    def _take_in_legs(self, planner: LegPlanner) -> None:
        legs = self._legs
        if sum(len(each.poses) for each in legs) > MAX_POSES:
            raise LimitExceeded(f"the path has more than the limit of {MAX_POSES:,} poses")
        if len(legs) < len(self._waypoints):
            self._check_joints(planner, max(len(legs) - _LEGS_CHECKED_TOGETHER, 0))
        elif self._check_joints(planner, 0):
            indices = [waypoint.index_given - self._passed for waypoint in self._waypoints]
            assert planner.grid is not None
            self._search.note_whole_path()
            self._best = joined(legs, indices, self._given[self._passed :], planner.grid.resolution)

    def _check_joints(self, planner: LegPlanner, first: int) -> bool:
        """Return whether the legs from `first` on make a valid path. If not, drop the bad ones.

        Legs that are valid alone may not be valid together: a path may come too near an obstacle
        inside the cells where it begins and ends, but it may not drive on through such a place.
        """
        legs = self._legs[first:]
        if len(legs) == 1:  # It has only just been planned.
            return True
        poses = joined_poses(legs)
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

    def _ease_joint(self, planner: LegPlanner, index: int, too_near: Sequence[float]) -> None:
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
            raise Stuck(index - 1 - end, Plan(Status.NO_PATH, message))
        self._waypoints.insert(index, self._waypoints[index]._replace(place=neighbour))
        del self._legs[index:]

    def _failure(self, stuck: Stuck) -> Plan:
        index, count = self._waypoints[stuck.index].index_given, len(self._given)
        where = f"Waypoint {index + 1} of {count}: " if count > 1 else ""
        return Plan(stuck.failure.status, where + stuck.failure.message, goal_index=index)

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
        if not plan.unfinished:
            self._legs, self._best, self._choosing = [], None, None
        seconds = self._clock() - self._began
        return replace(plan, expansions=self._search.expansions, seconds=seconds)
