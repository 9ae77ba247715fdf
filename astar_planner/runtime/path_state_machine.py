"""The state of the published path. Every path and status of the active goal goes out from here."""

from collections.abc import Callable, Sequence
from dataclasses import dataclass
from enum import Enum, auto
from math import dist, inf
from threading import RLock
from typing import NamedTuple, Protocol

from astar_planner.core.route import Route
from astar_planner.core.settings import Settings
from astar_planner.core.types import NO_POSES, Poses
from astar_planner.navigation.status_report import SEARCHING, Report
from astar_planner.runtime.frame_transformer import StampedPose

_SECONDS_BETWEEN_REPEATS = 1.0
_SECONDS_BETWEEN_LIKE_REPORTS = 0.05
# A bad path must be gone within `deadline`, and within this time however long `deadline` is.
_LONGEST_REACTION_SECONDS = 0.1
# The worker gets this share of that time to replace the path. The rest is for checking it.
_SHARE_FOR_WORKER = 0.8


class PathState(Enum):
    LIVE = auto()
    """The path is valid on the newest inputs."""
    IN_DOUBT = auto()
    """New input has arrived, and the path has not been checked against it yet."""
    INVALID = auto()
    """The path is blocked or its goal was replaced. It goes unless a new one is ready in time."""
    WITHDRAWN = auto()
    """No path is out, so the robot stands."""


@dataclass(eq=False)
class Goal:
    """Each goal message is a goal of its own, even if it names the same place."""

    pose: StampedPose
    via: Sequence[StampedPose] = ()
    """The waypoints before it."""
    passed: int = 0
    """How many of them the robot has passed. This outlasts a restart of the planner."""
    driven: Route | None = None
    """The last route to a waypoint that a controller has finished."""


class GoalPath(NamedTuple):
    """A path from the robot to a goal. With no route it is empty, which means stop."""

    goal: Goal | None
    frame: str
    route: Route | None = None
    """It is the same object for as long as the path is only trimmed or repeated."""
    poses: Poses = NO_POSES
    next_waypoint: int | None = None
    """Its index in `poses`, unless only the goal is left."""


class NewestInputs(Protocol):
    @property
    def frame(self) -> str: ...

    @property
    def settings(self) -> Settings: ...


class PathOutputs(Protocol):
    def publish_path(self, path: GoalPath) -> None: ...

    def publish_report(self, report: Report) -> None: ...


class PathStateMachine:
    """Each method is one event, and may be called from any thread.

    The machine never waits and never checks a path. Whoever owns it calls `tick` at the time
    `due`, and is told through `on_due` whenever a new time is set.
    """

    def __init__(
        self,
        inputs: NewestInputs,
        outputs: PathOutputs,
        clock: Callable[[], float],
        on_due: Callable[[], None],
    ) -> None:
        self.state = PathState.WITHDRAWN
        self.goal: Goal | None = None
        self.published = GoalPath(None, "")
        self.due = inf
        self._inputs, self._outputs, self._clock, self._on_due = inputs, outputs, clock, on_due
        self._lock = RLock()
        self._ahead = self.published  # The part of it that the robot has yet to drive.
        self._report: Report | None = None
        self._published_at = self._reported_at = -inf
        self._input_since_offer_began = self._closed = False

    # Events from the user.

    def start_goal(self, goal: Goal) -> None:
        with self._lock:
            self.goal, self._report = goal, None
            if not self._leads_near(goal):
                self.invalidate()
            self._start_timer()  # Even with no path out, a long search must show in the status.

    def end_goal(self, goal: Goal | None, report: Report) -> bool:
        """End `goal` with an empty path, and return True, if it is still the active one."""
        with self._lock:
            if goal is None or goal is not self.goal:
                return False
            self.goal = None
            self._withdraw(report)
            return True

    def input_changed(self) -> None:
        with self._lock:
            self._input_since_offer_began = True
            if self.state in (PathState.LIVE, PathState.IN_DOUBT):
                self.state = PathState.IN_DOUBT
                self._start_timer()

    def close(self) -> None:
        """Publish nothing from now on."""
        with self._lock:
            self.goal, self.state, self.due, self._closed = None, PathState.WITHDRAWN, inf, True

    # Events from the worker.

    def invalidate(self) -> None:
        """The published path is known to be bad, and there is no replacement yet."""
        with self._lock:
            if self.state is not PathState.WITHDRAWN:
                self.state = PathState.INVALID
                self._start_timer()

    def begin_offer(self) -> None:
        """Call this before the last check of a path. Later input puts the offered path in doubt."""
        with self._lock:
            self._input_since_offer_began = False

    def offer(self, path: GoalPath, report: Report) -> None:
        """Publish a checked path if it is new or due again, unless its goal has been replaced."""
        with self._lock:
            if path.goal is not self.goal:
                return
            now = self._clock()
            is_new = path.route is not self.published.route or (
                path.route is None and path.goal is not self.published.goal
            )
            if is_new or now - self._published_at >= _SECONDS_BETWEEN_REPEATS:
                self._publish(path)
            self._ahead, self.due = path, inf
            self.state = PathState.WITHDRAWN if path.route is None else PathState.LIVE
            if self._input_since_offer_began:
                self.input_changed()
            # A very short deadline makes thousands of reports a second.
            is_like_last = self._report is not None and self._report.state is report.state
            is_soon = now - self._reported_at < _SECONDS_BETWEEN_LIKE_REPORTS
            if report != self._report and (is_new or not (is_like_last and is_soon)):
                self._report, self._reported_at = report, now
                self._outputs.publish_report(report)

    def publish_next_offer(self) -> None:
        """Make the next offer go out even if its route is the same."""
        with self._lock:
            self._published_at = -inf

    def report_without_goal(self, report: Report) -> None:
        """Publish a status, unless it would hide that of an active goal."""
        with self._lock:
            if self.goal is None and not self._closed:
                self._outputs.publish_report(report)

    # Events from the watchdog.

    def tick(self) -> GoalPath | None:
        """Act if the time `due` has come. Return a path to check, and then expect `end_check`."""
        with self._lock:
            if self._clock() < self.due:
                return None
            self.due = inf
            if self.state is PathState.IN_DOUBT:
                return self._ahead
            if self.state is PathState.INVALID:
                self._withdraw(SEARCHING)
            elif self.state is PathState.WITHDRAWN and self._is_goal_unreported():
                self._outputs.publish_report(SEARCHING)
            return None

    def end_check(self, path: GoalPath, failure: Report | None) -> None:
        """Take the result of the check that `tick` asked for. `failure` is None if it passed."""
        with self._lock:
            if self.state is PathState.LIVE or path.poses is not self._ahead.poses:
                return  # The worker has checked, replaced or withdrawn the path meanwhile.
            if failure is not None:
                self._withdraw(failure)
            elif self.due == inf:  # Otherwise a new input or goal arrived during the check.
                self.state = PathState.LIVE

    def _is_goal_unreported(self) -> bool:
        return self.goal is not None and self._report is None and bool(self._inputs.frame)

    def _leads_near(self, goal: Goal) -> bool:
        """Whether the published path ends within `goal_tolerance` of `goal`, and so may stand."""
        path, tolerance = self.published, self._inputs.settings.goal_tolerance
        has_waypoints = goal.via or path.next_waypoint is not None
        if path.route is None or has_waypoints or goal.pose.frame not in ("", path.frame):
            return False
        return dist(path.route.end[:2], goal.pose.planar[:2]) <= tolerance

    def _publish(self, path: GoalPath) -> None:
        self.published, self._published_at = path, self._clock()
        if path.frame:  # Before any map there is no frame to name, and no path to take back.
            self._outputs.publish_path(path)

    def _withdraw(self, report: Report) -> None:
        self._ahead = GoalPath(self.goal, self._inputs.frame or self.published.frame)
        self.state, self.due, self._report = PathState.WITHDRAWN, inf, report
        self._publish(self._ahead)
        self._outputs.publish_report(report)

    def _start_timer(self) -> None:
        """A timer that is running is not restarted, or a stream of input would put it off."""
        if self.due == inf:
            seconds = min(self._inputs.settings.deadline or inf, _LONGEST_REACTION_SECONDS)
            self.due = self._clock() + _SHARE_FOR_WORKER * seconds
            self._on_due()
