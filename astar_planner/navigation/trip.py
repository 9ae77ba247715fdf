"""A one-off request: a path through waypoints, planned a slice at a time."""

from collections.abc import Callable, Sequence
from dataclasses import replace
from math import dist
from time import monotonic

import numpy as np

from astar_planner.core.limits import MAX_POSES
from astar_planner.core.plan import Plan, Status
from astar_planner.core.types import SAME_PLACE, Pose
from astar_planner.planner import Planner


class Trip:
    """Call `advance` until it returns a plan. The map may change between calls."""

    def __init__(self, start: Pose, waypoints: Sequence[Pose], time_limit: float) -> None:
        self._start = start
        self._count = len(waypoints)
        # Of equal waypoints in a row only the last counts. Each keeps its number, for messages.
        self._stops = [
            (number, waypoint)
            for number, waypoint in enumerate(waypoints, start=1)
            if number == self._count or dist(waypoint[:2], waypoints[number][:2]) > SAME_PLACE
        ]
        self._time_limit = time_limit
        self._began = monotonic()
        self._legs: list[Plan] = []
        self._expansions = 0

    def advance(
        self, planner: Planner, stop: Callable[[], bool], *, main_tree: bool = False
    ) -> Plan | None:
        """Plan until a deadline passes or `stop()` holds; None asks for another call.

        With `main_tree`, a trip of one leg may take over the planner's active tree.
        """
        search = planner.plan if main_tree and len(self._stops) == 1 else planner.plan_aside
        while not self._is_late():
            number, waypoint = self._stops[len(self._legs)]
            start = self._legs[-1].poses[-1] if self._legs else self._start
            # The robot drives on through a waypoint, so only the last one's yaw matters.
            goal = waypoint if number == self._count else waypoint[:2]
            leg = search(start, goal, stop=lambda: stop() or self._is_late())
            self._expansions += leg.expansions
            if leg.status in (Status.TIMEOUT, Status.CANCELLED):
                if self._is_late():
                    break
                return None
            if leg.status is not Status.OK:
                where = f"Waypoint {number} of {self._count}: " if self._count > 1 else ""
                return self._totalled(replace(leg, message=where + leg.message))
            self._legs.append(leg)
            if self._centre_tight_waypoint(planner):
                continue
            if sum(len(leg.poses) for leg in self._legs) > MAX_POSES:
                raise ValueError(f"the path has more than the limit of {MAX_POSES:,} poses")
            if number == self._count:
                legs, self._legs = self._legs, []
                return self._totalled(leg if len(legs) == 1 else _joined(legs))
            if stop():
                return None
        message = f"No path was found within max_planning_time, {self._time_limit:g} s."
        return self._totalled(Plan(Status.TIMEOUT, message))

    def _centre_tight_waypoint(self, planner: Planner) -> bool:
        """A path may end too near a wall within its last cell, but not drive on through there.

        If the last two legs do, drop them, move their waypoint to its cell's centre, and say so.
        """
        if len(self._legs) < 2:
            return False
        assert planner.grid is not None
        index = len(self._legs) - 2
        number, waypoint = self._stops[index]
        row, col = self._legs[index].cells[-1].tolist()
        centre = (*planner.grid.to_world(row + 0.5, col + 0.5), waypoint[2])
        both = _joined(self._legs[index:])
        if waypoint == centre or planner.first_invalid_pose(both.poses) is None:
            return False
        self._stops[index] = number, centre
        del self._legs[index:]
        return True

    def _is_late(self) -> bool:
        return 0 < self._time_limit < monotonic() - self._began

    def _totalled(self, plan: Plan) -> Plan:
        return replace(plan, expansions=self._expansions, seconds=monotonic() - self._began)


def _joined(legs: list[Plan]) -> Plan:
    poses = np.concatenate([legs[0].poses[:1], *(leg.poses[1:] for leg in legs)])
    poses[-1, 2] = legs[-1].poses[-1, 2]
    length = sum(leg.length for leg in legs)
    return Plan(
        Status.OK,
        f"Found a path of {length:.2f} m in {len(legs)} legs.",
        poses=poses,
        cells=np.concatenate([legs[0].cells[:1], *(leg.cells[1:] for leg in legs)]),
        cost=sum(leg.cost for leg in legs),
        length=length,
        bound=max(leg.bound for leg in legs),
    )
