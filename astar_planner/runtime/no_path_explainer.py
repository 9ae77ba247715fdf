"""Work out in idle time why there is no path, so that `NO_PATH` itself goes out at once."""

from collections.abc import Callable
from dataclasses import replace
from math import dist, inf
from time import monotonic

from astar_planner.core.plan import Status
from astar_planner.core.types import Pose
from astar_planner.navigation.status_report import Report
from astar_planner.planner import Planner
from astar_planner.queries.bottleneck import Work
from astar_planner.queries.no_path import Explanation

# While the map keeps changing, the explanation is renewed only after a rest.
_LEAST_REST_SECONDS, _REST_PER_SECOND_OF_WORK = 1.0, 10.0
_SAME_START_METRES = 0.5


class NoPathExplainer:
    """Only the worker's thread may use it."""

    def __init__(self, clock: Callable[[], float] = monotonic) -> None:
        self._clock = clock
        self.forget()

    def forget(self) -> None:
        self.due = inf
        """The time from which there is work to do."""
        self._report: Report | None = None
        self._ends: tuple[Pose, Pose] | None = None
        self._explanation: Explanation | None = None
        self._work: Work[Explanation] | None = None
        self._worked, self._rest_until, self._has_newer_report = 0.0, -inf, False

    def explained(self, report: Report, poses: list[Pose]) -> Report:
        """Return `report` with all that is known of its cause, and note if there is more to learn.

        `poses` are the start and the waypoints of the search behind it.
        """
        if report.state is not Status.NO_PATH or report.plan is None:
            self.forget()
            return report
        index = report.plan.goal_index
        start, goal = poses[0], poses[-1 if index is None else 1 + index]
        before = self._ends
        if (
            before is None
            or goal != before[1]
            or dist(start[:2], before[0][:2]) > _SAME_START_METRES
        ):
            self.forget()
        if self._report is None or report.plan is not self._report.plan:
            self._has_newer_report, self.due = True, min(self.due, self._rest_until)
        self._report, self._ends = report, (start, goal)
        return self._with_explanation(report)

    def work(self, planner: Planner, stop: Callable[[], bool]) -> Report | None:
        """Return the last report with its explanation, if that has just been finished."""
        began = self._clock()
        if planner.grid is None:  # The node has been cleaned up meanwhile.
            self.forget()
        if began < self.due or self._ends is None or self._report is None:
            return None
        try:
            if self._work is None:
                start, goal = self._ends[0], planner.settings.node_goal(self._ends[1])
                self._work, self._has_newer_report = planner.no_path_inquiry(start, goal), False
            while not stop():
                next(self._work)
        except StopIteration as end:
            self._explanation = end.value
        except MemoryError:  # The report is right without an explanation.
            self._explanation = None
        else:
            self._worked += self._clock() - began
            return None
        now = self._clock()
        rest = _REST_PER_SECOND_OF_WORK * (self._worked + now - began)
        self._work, self._worked, self._rest_until = None, 0.0, now + max(rest, _LEAST_REST_SECONDS)
        self.due = self._rest_until if self._has_newer_report else inf
        return self._with_explanation(self._report)

    def _with_explanation(self, report: Report) -> Report:
        if self._explanation is None:
            return report
        message, bottleneck = self._explanation
        return replace(report, message=f"{report.message} {message}", bottleneck=bottleneck)
