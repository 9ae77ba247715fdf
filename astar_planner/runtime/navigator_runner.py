"""The worker's work on the active goal: run the navigator, and offer its path for publishing."""

from collections.abc import Callable
from dataclasses import replace
from time import monotonic

from astar_planner.core.plan import Status
from astar_planner.core.types import Pose
from astar_planner.navigation.status_report import SEARCHING, Unavailable
from astar_planner.runtime.frame_transformer import FrameTransformer
from astar_planner.runtime.no_path_explainer import NoPathExplainer
from astar_planner.runtime.obstacle_marker import ObstacleMarker
from astar_planner.runtime.path_state_machine import Goal, GoalPath, PathStateMachine
from astar_planner.runtime.planner_updater import PlannerUpdater
from astar_planner.runtime.pose_sources import PoseSources


class NavigatorRunner:
    """Only the worker's thread may use it."""

    def __init__(
        self,
        state: PlannerUpdater,
        machine: PathStateMachine,
        transformer: FrameTransformer,
        robot: PoseSources,
        sensors: ObstacleMarker,
        explainer: NoPathExplainer,
    ) -> None:
        self._state, self._machine = state, machine
        self._transformer, self._robot, self._sensors = transformer, robot, sensors
        self._goal_and_frame: tuple[Goal, str] | None = None
        self._places: list[Pose] = []
        """The goal's waypoints and the goal itself, on the map."""
        self._explainer, self._report = explainer, SEARCHING
        self._had_path: tuple[Goal, float] | None = None
        """When a goal last had a path, or else when it arrived."""

    def step(self, goal: Goal, stop: Callable[[], bool]) -> bool:
        """Search at most once, until `stop()`. Return whether there is more searching to do."""
        if self._had_path is None or self._had_path[0] is not goal:
            self._had_path, self._report = (goal, monotonic()), SEARCHING
        is_busy = self._search(goal, lambda: stop() or self._has_timed_out())
        if self._state.navigator.route is not None:
            self._had_path = goal, monotonic()
        elif self._has_timed_out():
            last, seconds = self._report, self._state.newest_settings.goal_timeout
            message = (
                f"The goal was dropped after goal_timeout, {seconds:g} s without a path. "
                f"The last state was {last.state.name}: {last.message}"
            )
            self._machine.end_goal(goal, replace(last, state=Status.TIMEOUT, message=message))
        return is_busy

    def drop_goal(self) -> None:
        if self._goal_and_frame is not None:
            self._goal_and_frame = None
            self._state.navigator.cancel()
            self._explainer.forget()

    def _has_timed_out(self) -> bool:
        seconds = self._state.newest_settings.goal_timeout
        if not seconds or self._had_path is None or self._state.navigator.route is not None:
            return False
        return monotonic() - self._had_path[1] > seconds

    def _search(self, goal: Goal, stop: Callable[[], bool]) -> bool:
        navigator = self._state.navigator
        try:
            robot = self._observe(goal)
            if navigator.wants_search:
                if navigator.route is None:
                    self._machine.invalidate()
                else:
                    self._offer(goal, robot)
                navigator.search(robot, stop)
                robot = self._observe(goal)  # The map and the pose may have changed meanwhile.
        except Unavailable as missing:
            navigator.withdraw(missing.report)
            self._report = missing.report
            self._explainer.forget()
            self._machine.offer(GoalPath(goal, self._state.frame), missing.report)
            return False
        if navigator.goal is None:
            self._machine.end_goal(goal, replace(navigator.report, warning=self._robot.warning))
        elif navigator.report is SEARCHING:
            self._machine.invalidate()
        else:
            self._offer(goal, robot)
        return navigator.wants_search

    def _observe(self, goal: Goal) -> Pose:
        """Bring the navigator up to date with the newest map, goal and pose."""
        state = self._state
        state.catch_up()
        if self._goal_and_frame != (goal, state.frame):
            goal.pose = self._transformer.onto_map(state.frame, goal.pose, "goal")
            goal.via = [self._transformer.onto_map(state.frame, pose, "goal") for pose in goal.via]
            self._places = [pose.planar for pose in (*goal.via, goal.pose)]
            if self._goal_and_frame is not None and self._goal_and_frame[1] != state.frame:
                state.navigator.cancel()  # Its route is in the old frame.
            state.navigator.set_goal(self._places[-1], self._places[:-1], goal.passed)
            self._goal_and_frame = goal, state.frame
        robot = self._robot.locate(state.frame, state.planner.settings)
        self._sensors.require_sight()
        state.make_room_for("goal", robot, *self._places[goal.passed :])
        if goal.driven is not None and goal.driven is state.navigator.route:
            state.navigator.pass_waypoint()
        state.navigator.observe(robot)
        goal.passed = state.navigator.itinerary.passed
        return robot

    def _offer(self, goal: Goal, robot: Pose) -> None:
        state, navigator, published = self._state, self._state.navigator, self._machine.published
        self._machine.begin_offer()
        if state.newer_input_blocks(navigator.path):
            self._machine.input_changed()
            return
        # An obstacle behind the robot leaves the way ahead valid, but not the published path.
        is_same_route = navigator.route is not None and navigator.route is published.route
        is_trimmed = is_same_route and navigator.path is not published.poses
        if is_trimmed and state.planner.first_invalid_pose(published.poses) is not None:
            self._machine.publish_next_offer()
        report, next_waypoint = replace(navigator.report, warning=self._robot.warning), None
        report = self._explainer.explained(report, [robot, *self._places])
        if navigator.route is not None and goal.via:
            progress = f"{goal.passed} of {len(self._places)} waypoints are passed."
            report = replace(report, message=f"{report.message} {progress}")
            if navigator.itinerary.left:
                next_waypoint = max(len(navigator.path) - len(navigator.itinerary.beyond) - 1, 0)
        self._report = report
        path = GoalPath(goal, state.frame, navigator.route, navigator.path, next_waypoint)
        self._machine.offer(path, report)
