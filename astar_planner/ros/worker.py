"""The thread that owns the planner. Callbacks hand it work and return."""

import traceback
from collections import deque
from collections.abc import Callable
from concurrent.futures import Future
from math import inf
from threading import Event, Thread
from time import monotonic
from typing import Any, TypeVar

from astar_planner.core.types import NO_POSES, Pose
from astar_planner.navigation.report import NO_GOAL, SEARCHING, Report, State, Unavailable
from astar_planner.ros.inputs import Inputs
from astar_planner.ros.outlet import Goal, Outlet
from astar_planner.ros.requests import Answer, Request
from astar_planner.ros.robot_pose import RobotPose
from astar_planner.ros.transforms import Transforms
from astar_planner.ros.workbench import Workbench

Result = TypeVar("Result")

# The pose is polled, so that the rate of odometry or TF does not decide the load.
_POLL_SECONDS = 0.05
_TURN_SECONDS = 0.2
"""The longest that a search runs while other work waits. It resumes afterwards."""
_RETRY_SECONDS = 1.0
_MOST_REQUESTS_WAITING = 1000


class Worker:
    """Each round: quick errands, the active goal, the oldest request, and then idle work."""

    def __init__(
        self, inputs: Inputs, outlet: Outlet, transforms: Transforms, robot: RobotPose, logger: Any
    ) -> None:
        self._inputs, self._outlet, self._logger = inputs, outlet, logger
        self._transforms, self._robot = transforms, robot
        self._errands: deque[tuple[Callable[[Workbench], Any], Future[Any]]] = deque()
        self._requests: deque[Request] = deque()
        self._woken, self._closing = Event(), Event()
        self._interrupted = False
        self._aimed_at: tuple[Goal, str] | None = None
        self._idle_report: Report | None = None

    def start(self, map_topic: str, on_loaded: Callable[[], None]) -> None:
        self._thread = Thread(target=self._run, args=(map_topic, on_loaded), daemon=True)
        self._thread.start()

    def wake(self, *, interrupt: bool = False) -> None:
        """A new map does not interrupt: under a stream of them no search would ever finish."""
        if interrupt:
            self._interrupted = True
        self._woken.set()

    def submit(self, request: Request) -> None:
        if len(self._requests) >= _MOST_REQUESTS_WAITING:
            message = f"{_MOST_REQUESTS_WAITING:,} requests are waiting, which is the limit."
            request.settle(Answer(Report(State.BAD_REQUEST, message)))
            return
        self._requests.append(request)
        self.wake()

    def call(self, errand: Callable[[Workbench], Result], *, urgent: bool) -> "Future[Result]":
        """Run something quick on the newest map. Without one, the result is `Unavailable`."""
        result: Future[Result] = Future()
        self._errands.append((errand, result))
        self.wake(interrupt=urgent)
        return result

    def drop_requests(self, report: Report) -> None:
        for request in self._requests.copy():
            request.settle(Answer(report))

    def close(self) -> None:
        """Compiling cannot be stopped, so the thread may outlive this. It publishes no more."""
        self._closing.set()
        self.wake(interrupt=True)
        self._thread.join(_RETRY_SECONDS)

    def _run(self, map_topic: str, on_loaded: Callable[[], None]) -> None:
        bench = None
        while not self._closing.is_set():
            try:
                if bench is None:
                    bench = Workbench(self._inputs, map_topic)
                    on_loaded()
                else:
                    self._round(bench)
            except Exception as error:
                bench = None
                self._recover(error)

    def _round(self, bench: Workbench) -> None:
        self._woken.clear()
        self._interrupted = False
        self._run_errands(bench)
        goal = self._outlet.goal
        busy = self._wait_for_goal(bench) if goal is None else self._lead(bench, goal)
        busy |= self._serve_request(bench)
        if not busy:
            self._rest(bench)

    def _run_errands(self, bench: Workbench) -> None:
        for _ in range(len(self._errands)):
            errand, result = self._errands[0]
            try:
                bench.catch_up()
            except Unavailable as missing:
                result.set_exception(missing)
            else:
                try:
                    result.set_result(errand(bench))
                except (Unavailable, ValueError) as refusal:
                    result.set_exception(refusal)
            self._errands.popleft()

    def _wait_for_goal(self, bench: Workbench) -> bool:
        if self._aimed_at is not None:
            self._aimed_at = None
            bench.navigator.cancel()
        try:
            bench.catch_up()
            report = NO_GOAL
        except Unavailable as missing:
            report = missing.report
        if report != self._idle_report:
            self._idle_report = report
            self._outlet.report_between_goals(report)
        return False

    def _lead(self, bench: Workbench, goal: Goal) -> bool:
        """Take one step for the active goal. Return whether there is more searching to do."""
        navigator = bench.navigator
        try:
            robot = self._observe(bench, goal)
            if navigator.wants_search:
                if len(navigator.path):
                    self._offer(bench, goal)
                elif len(self._outlet.standing.poses):
                    self._outlet.condemn()
                others_wait = bool(len(navigator.path))
                navigator.search(robot, self._turn(lambda: others_wait or bool(self._requests)))
                self._observe(bench, goal)
        except Unavailable as missing:
            navigator.withdraw(missing.report)
            self._offer(bench, goal)
            return False
        if navigator.goal is None:
            self._outlet.finish(goal, navigator.report)
        elif navigator.report is not SEARCHING:
            self._offer(bench, goal)
        elif len(self._outlet.standing.poses):
            self._outlet.condemn()
        return navigator.wants_search

    def _observe(self, bench: Workbench, goal: Goal) -> Pose:
        """Bring the navigator up to date with the newest map, goal and pose."""
        bench.catch_up()
        self._idle_report = NO_GOAL
        if self._aimed_at != (goal, bench.frame):
            goal.place = self._transforms.into(bench.frame, goal.place)
            bench.navigator.set_goal(goal.place.pose)
            self._aimed_at = goal, bench.frame
        robot = self._robot.locate(bench.frame, bench.planner.settings)
        bench.navigator.observe(robot)
        return robot

    def _offer(self, bench: Workbench, goal: Goal) -> None:
        navigator, standing = bench.navigator, self._outlet.standing.poses
        newest = self._inputs.version
        if bench.is_overtaken(navigator.path):
            self._outlet.doubt()
            return
        # An obstacle behind the robot blocks the path that went out, if not the way ahead.
        is_trimmed = len(navigator.path) and len(standing) and navigator.path is not standing
        if is_trimmed and bench.planner.first_invalid_pose(standing) is not None:
            self._outlet.repeat()
        self._outlet.offer(
            goal, navigator.path, bench.frame, navigator.report, navigator.revision, newest
        )

    def _serve_request(self, bench: Workbench) -> bool:
        """Requests share a tree, so they go one by one. Return whether there is more to do."""
        while self._requests and self._requests[0].answer.done():
            self._requests.popleft()
        if not self._requests:
            return False
        request, has_goal = self._requests[0], self._outlet.goal is not None
        stop = self._turn(lambda: has_goal or bool(self._errands))
        try:
            answer = request.advance(bench, self._transforms, self._robot, stop, not has_goal)
        except Unavailable:
            return False
        if answer is not None:
            request.settle(answer)
            if bench.planner.grid is not None:  # Or a first map's IDLE would hide the answer.
                self._idle_report = NO_GOAL
            self._outlet.report_between_goals(answer.report)
        return True

    def _turn(self, others_wait: Callable[[], bool]) -> Callable[[], bool]:
        """Return the stop condition for a search that starts now."""
        ends = monotonic() + _TURN_SECONDS
        return lambda: self._interrupted or (monotonic() > ends and others_wait())

    def _rest(self, bench: Workbench) -> None:
        is_polling = self._outlet.goal or self._requests or self._idle_report != NO_GOAL
        until = monotonic() + _POLL_SECONDS if is_polling else inf
        bench.preparation.work(bench.planner, lambda: self._woken.is_set() or monotonic() > until)
        wait = min(until, bench.preparation.due) - monotonic()
        self._woken.wait(None if wait == inf else wait)

    def _recover(self, error: Exception) -> None:
        """Stop the robot, fail what waits, and start again with a new planner."""
        report = Report(State.INTERNAL_ERROR, f"The planner failed, and restarts: {error!r}")
        if (goal := self._outlet.goal) is not None:
            self._outlet.offer(goal, NO_POSES, self._inputs.frame, report, -1, self._inputs.version)
        self._outlet.report_between_goals(report)
        self._logger.error(traceback.format_exc())
        self.drop_requests(report)
        while self._errands:
            self._errands.popleft()[1].set_exception(error)
        self._aimed_at = self._idle_report = None
        self._inputs.deliver_again()
        self._closing.wait(_RETRY_SECONDS)
