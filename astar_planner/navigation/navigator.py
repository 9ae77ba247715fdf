"""The active goal: when to search, and whether to keep, replace or withdraw the path."""

from collections.abc import Callable, Sequence
from math import dist, floor, remainder, tau

import numpy as np

from astar_planner.core.limits import LimitExceeded
from astar_planner.core.plan import Plan, Status
from astar_planner.core.polyline import distances_along
from astar_planner.core.route import Route
from astar_planner.core.settings import Settings
from astar_planner.core.types import NO_POSES, SAME_PLACE, Pose, Poses
from astar_planner.maps.grid import Grid
from astar_planner.navigation.itinerary import Itinerary, is_at_end_of
from astar_planner.navigation.status_report import (
    GOAL_CANCELLED,
    NO_GOAL,
    SEARCHING,
    NodeState,
    Report,
)
from astar_planner.navigation.switch_margin import is_clearly_cheaper
from astar_planner.planner import Planner

# A robot farther from its route than both of these has left it, and gets a new one.
_STRAY_METRES, _STRAY_CELLS = 0.5, 3
_HEADING_RADIANS = 0.1
# However exact the goal must be, a robot that drives on cannot hit a waypoint more nearly.
_LEAST_PASSING_METRES = 0.05
# From this near, a robot that is beside its route does not swerve for the waypoint.
_AT_WAYPOINT_METRES = 0.4


class Navigator:
    """Leads one robot to one goal at a time, on a planner that already has a map.

    Call `update` with the robot's pose as often as you like, and follow `path`. After changing
    the planner's costs or settings, call `map_changed` or `settings_changed`.
    """

    def __init__(self, planner: Planner) -> None:
        self.planner = planner
        self.goal: Pose | None = None
        self.path: Poses = NO_POSES
        """From the robot to the goal, and valid at the last update. An empty path means stop."""
        self.route: Route | None = None
        """The path as it was planned, up to the next waypoint if there is one. It stays the same
        object while `path` is trimmed."""
        self.itinerary = Itinerary()
        self._last_seen_at: Pose | None = None
        self.report = NO_GOAL
        self.wants_search = False
        self._takes_next_result = self._leads_to_old_goal = False
        self._checked_at: Pose | None = None
        self._searched_from: tuple[int, ...] | None = None
        self._steering = _steering_of(planner.settings)

    def set_goal(self, goal: Pose, via: Sequence[Pose] = (), passed: int = 0) -> None:
        """Go to `goal` by way of the waypoints `via`, but for the first `passed` of them.

        With no waypoints, a route that ends within `goal_tolerance` of the new goal stays until it
        is replaced. So a robot that follows a moving goal does not stop at each step of it.
        """
        self.goal, tolerance = goal, self.planner.settings.goal_tolerance
        route = None if via or self.itinerary.left else self.route
        self.itinerary, self._last_seen_at = Itinerary(via, passed), None
        if route is not None and dist(route.end[:2], goal[:2]) <= tolerance:
            self._leads_to_old_goal = self.wants_search = True
        else:
            self.withdraw(SEARCHING)

    def cancel(self, report: Report = GOAL_CANCELLED) -> None:
        self.goal = None
        self.withdraw(report)

    def withdraw(self, report: Report) -> None:
        """Drop the route but keep the goal, as when the robot's pose is lost."""
        self._set_route(None)
        self.report = report
        self.wants_search = self.goal is not None

    def check_route_again(self) -> None:
        """As `map_changed`, but search only if the route turns out to be blocked."""
        self._checked_at = None

    def map_changed(self) -> None:
        self.check_route_again()
        self.wants_search, self.itinerary.is_outdated = self.goal is not None, True

    def settings_changed(self) -> None:
        """Take the next finished search's path whatever it costs, so that tuning shows at once."""
        self._takes_next_result = True
        self.itinerary.forget_legs()
        self.map_changed()
        before, self._steering = self._steering, _steering_of(self.planner.settings)
        if self.route is not None and self._steering != before:
            self.withdraw(SEARCHING)  # The robot may be unable to drive it now.

    def pass_waypoint(self) -> None:
        """Count the next waypoint as passed, as when a controller reports that it is there."""
        if self.route is not None and self.itinerary.left:
            self.route = self.itinerary.next_leg(self.route, self.planner.settings.has_headings)
            self._checked_at, self.wants_search = None, True

    def update(self, robot: Pose, stop: Callable[[], bool] | None = None) -> Report:
        self.observe(robot)
        if self.wants_search:
            self.search(robot, stop)
        return self.report

    def observe(self, robot: Pose) -> None:
        """Note an arrival, or trim the route and drop it if it is blocked. This never searches."""
        if self.goal is None:
            return
        self._follow_route(robot)
        if self._has_arrived(robot, self.goal):
            x, y = robot[:2]
            self.cancel(Report(NodeState.GOAL_REACHED, f"Arrived at ({x:.2f}, {y:.2f})."))
        elif self.route is None:
            self.wants_search |= self._state_of(robot) != self._searched_from
        elif robot != self._checked_at:
            self._checked_at = robot
            self.path = self._way_ahead(self.route, robot)
            if not len(self.path):
                self.withdraw(SEARCHING)

    def search(self, robot: Pose, stop: Callable[[], bool] | None = None) -> None:
        """Make one planning call, from the pose that `observe` has just seen."""
        assert self.goal is not None
        self._searched_from = self._state_of(robot)
        try:
            plan = self.itinerary.search(self.planner, robot, self.goal, stop)
        except LimitExceeded as error:
            self.withdraw(Report(NodeState.BAD_REQUEST, str(error)))
            self.wants_search = False
            return
        if plan.status is Status.CANCELLED:
            if self.route is None and self.report.plan is None:
                self.report = SEARCHING
            return
        self.wants_search = plan.unfinished or self.itinerary.is_outdated
        if plan.status is Status.OK:
            self._choose(plan, self.goal)
        elif plan.status is Status.TIMEOUT and self.route is not None:
            self.report = Report(plan.status, f"{plan.message} The path is still valid.", plan)
        else:
            self._set_route(None)
            self.report = Report.of(plan)

    def _choose(self, plan: Plan, goal: Pose) -> None:
        if self.route is None or self._should_replace(self.route, plan, goal):
            self._set_route(self.itinerary.first_leg(plan, self.planner.settings.has_headings))
            self.path = plan.poses
            self._takes_next_result = plan.unfinished
            self.report = Report.of(plan)
        else:
            message = f"The route stays, as the newest is not clearly cheaper. {plan.message}"
            self.report = Report(Status.OK, message, plan)

    def _should_replace(self, route: Route, plan: Plan, goal: Pose) -> bool:
        if self._leads_to_old_goal or (self._takes_next_result and not plan.unfinished):
            return True
        kept_miss, new_miss = (dist(path[-1, :2], goal[:2]) for path in (self.path, plan.poses))
        if new_miss < SAME_PLACE < kept_miss or new_miss < kept_miss - self._grid.resolution:
            return True  # The goal was blocked and moved, and a nearer place is free now.
        return is_clearly_cheaper(self.planner, plan.poses, self.path, route.offset)

    def _set_route(self, route: Route | None) -> None:
        self.route, self._checked_at, self._leads_to_old_goal = route, None, False
        self.path = NO_POSES

    def _follow_route(self, robot: Pose) -> None:
        """Find the robot on the route, and pass the waypoints that it has come to."""
        before, self._last_seen_at = self._last_seen_at or robot, robot
        within = max(self.planner.settings.xy_goal_tolerance, _LEAST_PASSING_METRES)
        while self.route is not None and robot != self._checked_at:
            self.route.follow(robot)
            if not (
                self.itinerary.left and is_at_end_of(self.route, before, robot, within, self._stray)
            ):
                return
            self.pass_waypoint()

    def _way_ahead(self, route: Route, robot: Pose) -> Poses:
        if route.offset > self._stray:
            return NO_POSES
        poses, progress = route.from_this_leg
        model, beyond = self.planner.robot_model, self.itinerary.beyond
        if not len(beyond):
            return model.rejoin(poses, progress, robot)
        if distances_along(poses)[-1] - progress < _AT_WAYPOINT_METRES:
            return model.rejoin(np.concatenate((poses, beyond)), progress, robot)
        # A long way back to the route would cut past the waypoint, so it must end before that.
        way = model.rejoin(poses, progress, robot)
        whole = np.concatenate((way, beyond))
        return whole if len(way) and model.first_invalid_pose(whole) is None else NO_POSES

    @property
    def _stray(self) -> float:
        """The next leg begins at its waypoint, which the robot may have passed at some distance."""
        passing = 2 * self.planner.settings.xy_goal_tolerance if self.itinerary.via else 0.0
        return max(_STRAY_METRES, _STRAY_CELLS * self._grid.resolution, passing)

    def _has_arrived(self, robot: Pose, goal: Pose) -> bool:
        settings = self.planner.settings
        end = goal if self.route is None or self._leads_to_old_goal else self.route.end
        return (
            not (settings.follow_path or self.itinerary.left)
            and dist(robot[:2], end[:2]) <= settings.xy_goal_tolerance
            and abs(remainder(robot[2] - end[2], tau)) <= settings.yaw_goal_tolerance
        )

    def _state_of(self, robot: Pose) -> tuple[int, ...]:
        """With no route, the search is tried again whenever this changes."""
        row, col = self._grid.to_cells(robot[0], robot[1])
        heading = round(robot[2] / _HEADING_RADIANS) if self.planner.settings.has_headings else 0
        return floor(row), floor(col), heading

    @property
    def _grid(self) -> Grid:
        assert self.planner.grid is not None
        return self.planner.grid


def _steering_of(settings: Settings) -> tuple[float, bool] | None:
    """The limits on the robot's motions. The grid has none."""
    limits = settings.minimum_turning_radius, settings.allow_reversing
    return limits if settings.has_headings else None
