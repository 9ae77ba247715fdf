"""One-off requests for a path, from a service or an action, and how the worker serves them."""

from collections.abc import Callable, Sequence
from concurrent.futures import Future, InvalidStateError
from contextlib import suppress
from dataclasses import replace
from time import monotonic
from typing import Any, NamedTuple

from astar_planner.core.limits import MAX_WAYPOINTS
from astar_planner.core.plan import Plan, Status
from astar_planner.core.types import NO_POSES, Pose, Poses
from astar_planner.navigation.report import Report, State, Unavailable
from astar_planner.navigation.trip import Trip
from astar_planner.ros.conversions import Located, located
from astar_planner.ros.robot_pose import RobotPose
from astar_planner.ros.transforms import Transforms
from astar_planner.ros.workbench import Workbench

# The map or a transform may be a moment behind the request. Nav2 waits as long for its costmap.
_WAIT_FOR_INPUT_SECONDS = 1.0


class Answer(NamedTuple):
    report: Report
    poses: Poses = NO_POSES
    frame: str = ""


class Request:
    """A path from `start`, or from the robot, through `waypoints`. Both are PoseStamped messages.

    Making one raises `ValueError` if they are malformed.
    """

    def __init__(
        self,
        start: Any | None,
        waypoints: Sequence[Any],
        *,
        may_use_main_tree: bool = False,
        goal_tolerance: float | None = None,
    ) -> None:
        if len(waypoints) > MAX_WAYPOINTS:
            raise ValueError(
                f"there are {len(waypoints):,} waypoints; the limit is {MAX_WAYPOINTS:,}"
            )
        self.answer: Future[Answer] = Future()
        self._start = None if start is None else located(start.header, start.pose, "the start")
        self._waypoints = [located(point.header, point.pose, "the goal") for point in waypoints]
        self._may_use_main_tree = may_use_main_tree
        self._goal_tolerance = goal_tolerance
        self._wait_until = monotonic() + _WAIT_FOR_INPUT_SECONDS
        self._trip: Trip | None = None
        self._frame = ""

    def settle(self, answer: Answer) -> None:
        """From any thread. The first answer stands."""
        with suppress(InvalidStateError):
            self.answer.set_result(answer)

    def advance(
        self,
        bench: Workbench,
        transforms: Transforms,
        robot: RobotPose,
        stop: Callable[[], bool],
        main_tree_is_free: bool,
    ) -> Answer | None:
        """Work for a slice, and return the answer once there is one.

        Raise `Unavailable` while an input is missing that may yet come.
        """
        try:
            bench.catch_up()
            if self._trip is None or self._frame != bench.frame:
                self._trip, self._frame = self._new_trip(bench, transforms, robot), bench.frame
            try:
                plan = self._search(self._trip, bench, stop, main_tree_is_free)
            except ValueError as error:  # Past a limit, such as on the number of poses.
                return Answer(Report(State.BAD_REQUEST, str(error)))
            if plan is None:
                return None
            if plan.status is Status.OK and not self._is_still_valid(plan, bench):
                return None
            return Answer(Report.of(plan), plan.poses, self._frame)
        except Unavailable as missing:
            if monotonic() < self._wait_until:
                raise
            return Answer(missing.report)

    def _new_trip(self, bench: Workbench, transforms: Transforms, robot: RobotPose) -> Trip:
        def pose(place: Located) -> Pose:
            return transforms.into(bench.frame, place).pose

        settings = bench.planner.settings
        start = robot.locate(bench.frame, settings) if self._start is None else pose(self._start)
        return Trip(start, [pose(place) for place in self._waypoints], settings.max_planning_time)

    def _search(
        self, trip: Trip, bench: Workbench, stop: Callable[[], bool], main_tree_is_free: bool
    ) -> Plan | None:
        planner, settings = bench.planner, bench.planner.settings
        if self._goal_tolerance is not None:
            planner.configure(replace(settings, goal_tolerance=self._goal_tolerance))
        try:
            main_tree = self._may_use_main_tree and main_tree_is_free
            return trip.advance(planner, lambda: stop() or self.answer.done(), main_tree=main_tree)
        finally:
            planner.configure(settings)

    def _is_still_valid(self, plan: Plan, bench: Workbench) -> bool:
        bench.catch_up()
        return (
            bench.frame == self._frame
            and bench.planner.first_invalid_pose(plan.poses) is None
            and not bench.is_overtaken(plan.poses)
        )
