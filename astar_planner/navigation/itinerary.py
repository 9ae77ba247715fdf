"""The active goal's waypoints: which are passed, and the path through the others."""

from collections.abc import Sequence
from math import dist

import numpy as np

from astar_planner.core.deadline import Stop
from astar_planner.core.plan import Plan
from astar_planner.core.polyline import distances_along, project_onto_path
from astar_planner.core.route import Route
from astar_planner.core.types import NO_POSES, Pose, Poses
from astar_planner.planner import Planner
from astar_planner.queries.waypoint_query import WaypointQuery

# A search that takes several calls begins again once the robot is this far from where it began.
_STALE_START_METRES = 0.5


class Itinerary:
    """The robot's `Route` reaches only to the next waypoint, and `beyond` holds the rest.

    So however the path crosses itself, the robot is never found on a later part of it.
    """

    def __init__(self, via: Sequence[Pose] = (), passed: int = 0) -> None:
        self.via, self.passed = via, passed
        self.beyond: Poses = NO_POSES
        self.is_outdated = False
        """Whether the map has changed since the last search began."""
        self._stops: list[int] = []
        """For each waypoint after the next, and for the goal, its index in `beyond`."""
        self._query: WaypointQuery | None = None
        self._unfinished_from: Pose | None = None

    @property
    def left(self) -> int:
        return len(self.via) - self.passed

    def forget_legs(self) -> None:
        self._query = self._unfinished_from = None

    def search(self, planner: Planner, robot: Pose, goal: Pose, stop: Stop | None) -> Plan:
        """Repair the leg from the robot, and search again for any later leg that is blocked."""
        settings, began = planner.settings, self._unfinished_from
        if not self.left:
            self.is_outdated = False
            return planner.plan(robot, settings.node_goal(goal), stop=stop)
        if self._query is None or began is None or dist(began[:2], robot[:2]) > _STALE_START_METRES:
            places = settings.node_waypoints([*self.via, goal])
            self._query = WaypointQuery(robot, places, passed=self.passed, earlier=self._query)
            began, self.is_outdated = robot, False
        self._unfinished_from = None
        # The other tree belongs to requests, whose search a leg would keep undoing.
        plan = self._query.resume(planner, stop, settings.deadline, main_tree=True)
        self._unfinished_from = began if plan.unfinished else None
        return plan

    def first_leg(self, plan: Plan, has_headings: bool) -> Route:
        end, *stops = plan.waypoint_indices or (len(plan.poses) - 1,)
        self.beyond, self._stops = plan.poses[end + 1 :], [stop - end - 1 for stop in stops]
        return Route(plan.poses[: end + 1], has_headings)

    def next_leg(self, route: Route, has_headings: bool) -> Route:
        """Count the waypoint at the end of `route` as passed, and return the route to the next."""
        first = len(route.poses) - 1
        if has_headings:  # Such a robot cannot cut the corner, so it drives the rest of this leg.
            behind = int(np.searchsorted(distances_along(route.poses), route.progress)) - 1
            first = max(behind, route.leg[0])
        count = self._stops.pop(0) + 1
        poses = np.concatenate((route.poses[first:], self.beyond[:count]))
        self.beyond, self._stops = self.beyond[count:], [stop - count for stop in self._stops]
        self.passed, self._unfinished_from = self.passed + 1, None
        return Route(poses, has_headings)


def is_at_end_of(route: Route, before: Pose, robot: Pose, within: float, stray: float) -> bool:
    """Whether a robot that has come from `before` has driven all but `within` metres of `route`.

    It may be up to `stray` metres beside the route, or have gone through the end between two poses.
    """
    if distances_along(route.poses)[-1] - route.progress > within:
        return False
    passing = project_onto_path(np.array([before, robot]), route.end)
    return route.offset <= stray or passing.offset <= within
