"""The thread that owns the planner. Callbacks hand it work and return at once."""

import gc
import traceback
from collections import deque
from collections.abc import Callable
from concurrent.futures import Future
from math import inf
from threading import Event, Thread
from time import monotonic
from typing import Any, Protocol, TypeVar

from astar_planner.core.limits import MAX_REQUESTS_WAITING
from astar_planner.navigation.status_report import NO_GOAL, NodeState, Report, Unavailable
from astar_planner.runtime.frame_transformer import FrameTransformer
from astar_planner.runtime.input_buffer import InputBuffer
from astar_planner.runtime.navigator_runner import NavigatorRunner
from astar_planner.runtime.no_path_explainer import NoPathExplainer
from astar_planner.runtime.obstacle_marker import ObstacleMarker
from astar_planner.runtime.path_state_machine import GoalPath, PathStateMachine
from astar_planner.runtime.plan_request import Answer, PlanRequest
from astar_planner.runtime.planner_updater import PlannerUpdater
from astar_planner.runtime.pose_sources import PoseSources
from astar_planner.runtime.retry_gate import RetryGate

Result = TypeVar("Result")

# The pose is polled, so that the rate of odometry or TF does not decide the load.
_POLL_SECONDS = 0.05
# While other work waits, a search runs for `deadline`, kept within these bounds, and then pauses.
_SHORTEST_SLICE_SECONDS, _LONGEST_SLICE_SECONDS = 0.02, 0.2
_RESTART_SECONDS = 1.0


class Log(Protocol):
    def log_warning(self, message: str) -> None: ...

    def log_error(self, message: str) -> None: ...


class Worker:
    """In each round it runs the quick jobs, the active goal, the oldest request and idle work."""

    def __init__(
        self,
        inputs: InputBuffer,
        machine: PathStateMachine,
        transformer: FrameTransformer,
        robot: PoseSources,
        sensors: ObstacleMarker,
        log: Log,
    ) -> None:
        self._inputs, self._machine, self._log = inputs, machine, log
        self._transformer, self._robot, self._sensors = transformer, robot, sensors
        self._jobs: deque[tuple[Callable[[PlannerUpdater], Any], Future[Any]]] = deque()
        self._requests: deque[PlanRequest] = deque()
        self.retry_gate = RetryGate()
        self._woken, self._closing = Event(), Event()
        self._interrupted, self._explainer = False, NoPathExplainer()
        # The last status that said what the node waits for. Until that changes, the status
        # goes on showing how the last goal or request ended.
        self._idle_report: Report | None = None

    def start(self, map_topic: str, on_kernels_loaded: Callable[[], None]) -> None:
        arguments = map_topic, on_kernels_loaded
        self._thread = Thread(target=self._run, args=arguments, name="worker", daemon=True)
        self._thread.start()

    def wake(self, *, interrupt: bool = False) -> None:
        """A new map must not interrupt, because under a stream of them no search would finish."""
        if interrupt:
            self._interrupted = True
        self._woken.set()

    def submit(self, request: PlanRequest) -> None:
        if len(self._requests) >= MAX_REQUESTS_WAITING:
            message = f"{MAX_REQUESTS_WAITING:,} requests are waiting, which is the limit."
            request.resolve(Answer(Report(NodeState.BAD_REQUEST, message)))
            return
        self._requests.append(request)
        self.wake()

    def call(self, job: Callable[[PlannerUpdater], Result], *, urgent: bool) -> "Future[Result]":
        """Run a quick job on the newest map. Without a map, the result is `Unavailable`."""
        result: Future[Result] = Future()
        self._jobs.append((job, result))
        self.wake(interrupt=urgent)
        return result

    def drop_requests(self, report: Report) -> None:
        for request in self._requests.copy():
            request.resolve(Answer(report))

    def close(self) -> None:
        """Compiling cannot be stopped, so the thread may outlive this call."""
        self._closing.set()
        self.wake(interrupt=True)
        self._thread.join(_RESTART_SECONDS)

    def _run(self, map_topic: str, on_kernels_loaded: Callable[[], None]) -> None:
        is_loaded = False
        while not self._closing.is_set():
            try:
                if not is_loaded:
                    self._inputs.kernels.load(self._inputs.settings)
                    is_loaded = True
                    on_kernels_loaded()
                self._work_until_closed(PlannerUpdater(self._inputs, map_topic))
            except Exception as error:
                self._fail(error)
            if not self._closing.wait(_RESTART_SECONDS):
                gc.collect()  # The next planner may need the memory of the one that failed.

    def _work_until_closed(self, state: PlannerUpdater) -> None:
        tracker = NavigatorRunner(
            state, self._machine, self._transformer, self._robot, self._sensors, self._explainer
        )
        while True:
            self._woken.clear()
            self._interrupted = False
            if self._closing.is_set():
                return
            self._run_jobs(state)
            if (goal := self._machine.goal) is None:
                busy = False
                tracker.drop_goal()
                self._report_idle(state)
            else:
                # While the robot follows a route, its pose must be looked at between slices.
                stop = self._time_slice(lambda: bool(state.navigator.route or self._requests))
                busy = tracker.step(goal, stop)
                self._keep_last_status(state)
            busy |= self._serve_request(state)
            if not busy:
                self._idle(state)

    def _run_jobs(self, state: PlannerUpdater) -> None:
        for _ in range(len(self._jobs)):
            job, result = self._jobs[0]  # It stays queued, so that `_fail` can answer it.
            try:
                state.catch_up()
            except Unavailable as missing:
                result.set_exception(missing)
            else:
                try:
                    result.set_result(job(state))
                except (Unavailable, ValueError) as refusal:
                    result.set_exception(refusal)
            self._jobs.popleft()

    def _report_idle(self, state: PlannerUpdater) -> None:
        try:
            state.catch_up()
            report = NO_GOAL
        except Unavailable as missing:
            report = missing.report
        if report != self._idle_report:
            self._idle_report = report
            self._explainer.forget()
            self._machine.report_without_goal(report)

    def _keep_last_status(self, state: PlannerUpdater) -> None:
        """Do not let the IDLE that follows a first map replace the status of a goal or request."""
        if state.planner.grid is not None:
            self._idle_report = NO_GOAL

    def _serve_request(self, state: PlannerUpdater) -> bool:
        """Requests share a tree, so they go one by one. Return whether there is more to do."""
        while self._requests and self._requests[0].answer.done():
            self._requests.popleft()
        if not self._requests or self.retry_gate.holds(self._requests[0].goal):
            return False
        request, has_goal = self._requests[0], self._machine.goal is not None
        stop = self._time_slice(lambda: has_goal or bool(self._jobs))
        try:
            answer = request.advance(state, self._transformer, self._robot, stop, not has_goal)
        except Unavailable:
            return False
        if answer is not None:
            self.retry_gate.note(request.goal, answer.report.state)
            request.resolve(answer)
            self._keep_last_status(state)
            if not has_goal:
                report = self._explainer.explained(answer.report, request.poses)
                self._machine.report_without_goal(report)
        return True

    def _time_slice(self, others_wait: Callable[[], bool]) -> Callable[[], bool]:
        """Return the stop condition for a search that starts now."""
        seconds = max(self._inputs.settings.deadline or inf, _SHORTEST_SLICE_SECONDS)
        ends = monotonic() + min(seconds, _LONGEST_SLICE_SECONDS)
        return lambda: self._interrupted or (monotonic() > ends and others_wait())

    def _idle(self, state: PlannerUpdater) -> None:
        is_polling = self._machine.goal or self._requests or self._idle_report != NO_GOAL
        until = monotonic() + _POLL_SECONDS if is_polling else inf
        preparation, had_memory = state.preparation, not state.preparation.ran_out_of_memory

        def stop() -> bool:
            return self._woken.is_set() or monotonic() > until

        if (explained := self._explainer.work(state.planner, stop)) and self._machine.goal is None:
            self._machine.report_without_goal(
                explained
            )  # A goal's status has it in the next round.
        preparation.work(state.planner, stop)
        if had_memory and preparation.ran_out_of_memory:
            self._log.log_warning(
                "There is not enough memory to prepare this map. Planning goes on, more slowly."
            )
        wait = min(until, preparation.due, self._explainer.due) - monotonic()
        self._woken.wait(None if wait == inf else wait)

    def _fail(self, error: Exception) -> None:
        """Stop the robot, answer all that waits, and have the inputs ready for a new planner."""
        report = Report(NodeState.INTERNAL_ERROR, f"The planner failed, and restarts: {error!r}")
        if (goal := self._machine.goal) is not None:
            self._machine.offer(GoalPath(goal, self._inputs.frame), report)
        self._machine.report_without_goal(report)
        self._log.log_error(traceback.format_exc())
        self.drop_requests(report)
        while self._jobs:
            # The error itself would keep the failed planner alive, through its traceback.
            self._jobs.popleft()[1].set_exception(Unavailable(report.state, report.message))
        self._idle_report = None
        self._explainer.forget()
        self._inputs.start_over()
