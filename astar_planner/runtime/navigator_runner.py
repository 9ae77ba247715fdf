"""The worker's work on the active goal: run the navigator, and offer its path for publishing."""

from collections.abc import Callable
from dataclasses import replace

from astar_planner.core.types import Pose
from astar_planner.navigation.status_report import SEARCHING, Unavailable
from astar_planner.runtime.frame_transformer import FrameTransformer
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
    ) -> None:
        self._state, self._machine = state, machine
        self._transformer, self._robot, self._sensors = transformer, robot, sensors
        self._goal_and_frame: tuple[Goal, str] | None = None

    def step(self, goal: Goal, stop: Callable[[], bool]) -> bool:
        """Search at most once, until `stop()`. Return whether there is more searching to do."""
        navigator = self._state.navigator
        try:
            robot = self._observe(goal)
            if navigator.wants_search:
                if navigator.route is None:
                    self._machine.invalidate()
                else:
                    self._offer(goal)
                navigator.search(robot, stop)
                self._observe(goal)  # The map and the pose may have changed meanwhile.
        except Unavailable as missing:
            navigator.withdraw(missing.report)
            self._machine.offer(GoalPath(goal, self._state.frame), missing.report)
            return False
        if navigator.goal is None:
            self._machine.end_goal(goal, replace(navigator.report, warning=self._robot.warning))
        elif navigator.report is SEARCHING:
            self._machine.invalidate()
        else:
            self._offer(goal)
        return navigator.wants_search

    def drop_goal(self) -> None:
        if self._goal_and_frame is not None:
            self._goal_and_frame = None
            self._state.navigator.cancel()

    def _observe(self, goal: Goal) -> Pose:
        """Bring the navigator up to date with the newest map, goal and pose."""
        state = self._state
        state.catch_up()
        if self._goal_and_frame != (goal, state.frame):
            goal.pose = self._transformer.onto_map(state.frame, goal.pose, "goal")
            if self._goal_and_frame is not None and self._goal_and_frame[1] != state.frame:
                state.navigator.cancel()  # Its route is in the old frame.
            state.navigator.set_goal(goal.pose.planar)
            self._goal_and_frame = goal, state.frame
        robot = self._robot.locate(state.frame, state.planner.settings)
        self._sensors.require_sight()
        state.make_room_for("goal", robot, goal.pose.planar)
        state.navigator.observe(robot)
        return robot

    def _offer(self, goal: Goal) -> None:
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
        report = replace(navigator.report, warning=self._robot.warning)
        self._machine.offer(GoalPath(goal, state.frame, navigator.route, navigator.path), report)
