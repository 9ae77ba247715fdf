"""The one gate through which the active goal's path and state go out."""

from collections.abc import Callable
from dataclasses import dataclass
from math import inf
from threading import Condition, Thread
from time import monotonic
from typing import NamedTuple

from astar_planner.core.types import NO_POSES, Poses
from astar_planner.navigation.report import SEARCHING, Report, State
from astar_planner.ros.conversions import Located
from astar_planner.ros.inputs import Inputs

_HEARTBEAT_SECONDS = 1.0
_SECONDS_BETWEEN_LIKE_REPORTS = 0.05
# However long a search may take, a path that is in doubt is not left standing for longer.
_LONGEST_PATIENCE = 0.1
_SHARE_SPENT_WAITING = 0.8


@dataclass(eq=False)
class Goal:
    """Each goal message is a goal of its own, even if it names the same place."""

    place: Located


class Issue(NamedTuple):
    """A path as it goes out."""

    goal: Goal | None
    poses: Poses
    frame: str
    edition: int
    """Rises with each change, but not with the repeats once a second."""


class Outlet:
    """Lets only the newest goal's path out, and withdraws a bad one if the worker is too busy to.

    The worker can be held up by a long search or a huge map, so a watchdog thread does that.
    """

    def __init__(
        self, inputs: Inputs, send: Callable[[Issue], None], show: Callable[[Report], None]
    ) -> None:
        self.goal: Goal | None = None
        self.standing = Issue(None, NO_POSES, "", 0)
        """The last path that went out."""
        self._inputs, self._send, self._show = inputs, send, show
        self._lock = Condition()
        self._ahead = NO_POSES
        self._revision: int | None = None
        self._report: Report | None = None
        self._sent_at = self._shown_at = -inf
        self._check_at = inf
        self._condemned = self._closed = False
        self._watchdog = Thread(target=self._watch, name="watchdog", daemon=True)
        self._watchdog.start()

    def start(self, goal: Goal) -> None:
        with self._lock:
            self.goal, self._revision, self._report = goal, None, None
            self.condemn()

    def finish(self, goal: Goal | None, report: Report) -> bool:
        """End `goal` with an empty path, and return True, if it is still the active one."""
        with self._lock:
            if goal is None or goal is not self.goal:
                return False
            self.goal = None
            self._withdraw(report)
            return True

    def report_between_goals(self, report: Report) -> None:
        with self._lock:
            if self.goal is None and not self._closed:
                self._show(report)

    def condemn(self) -> None:
        """The standing path is known to be bad: it goes, unless a new one comes in time."""
        with self._lock:
            self._condemned = True
            self._wind_watchdog()

    def doubt(self) -> None:
        """New input may have blocked the standing path."""
        with self._lock:
            if len(self._ahead):
                self._wind_watchdog()

    def offer(
        self, goal: Goal, poses: Poses, frame: str, report: Report, revision: int, version: int
    ) -> None:
        """Publish `poses` if they are news, or due again. They are valid for inputs `version`."""
        with self._lock:
            if goal is not self.goal:
                return
            now = monotonic()
            changed = revision != self._revision or bool(len(poses)) != bool(len(self._ahead))
            if changed or now - self._sent_at >= _HEARTBEAT_SECONDS:
                self._issue(poses, frame, changed)
            self._revision, self._ahead = revision, poses
            self._condemned, self._check_at = False, inf
            if version != self._inputs.version:
                self.doubt()
            # A very short deadline makes thousands of reports a second.
            is_like_last = self._report is not None and self._report.state is report.state
            is_soon = now - self._shown_at < _SECONDS_BETWEEN_LIKE_REPORTS
            if report != self._report and (changed or not (is_like_last and is_soon)):
                self._report, self._shown_at = report, now
                self._show(report)

    def repeat(self) -> None:
        """Make the next offer go out at once."""
        self._sent_at = -inf

    def close(self) -> None:
        with self._lock:
            self.goal, self._closed = None, True
            self._lock.notify()
        self._watchdog.join()

    def _issue(self, poses: Poses, frame: str, changed: bool) -> None:
        self.standing = Issue(self.goal, poses, frame, self.standing.edition + changed)
        self._ahead, self._sent_at = poses, monotonic()
        if frame:  # Before any map there is no frame to name, and no path to take back.
            self._send(self.standing)

    def _withdraw(self, report: Report) -> None:
        self._issue(NO_POSES, self._inputs.frame or self.standing.frame, changed=True)
        self._condemned, self._check_at, self._report = False, inf, report
        self._show(report)

    def _wind_watchdog(self) -> None:
        if self._check_at == inf:
            patience = min(self._inputs.settings.deadline or inf, _LONGEST_PATIENCE)
            self._check_at = monotonic() + _SHARE_SPENT_WAITING * patience
            self._lock.notify()

    def _watch(self) -> None:
        while self._wait_until_due():
            ahead, issue = self._ahead, self.standing
            try:
                if not (len(ahead) and self._inputs.blocks(ahead, issue.frame)):
                    continue
                report = SEARCHING
            except Exception as error:  # A path that cannot be checked must not stand.
                report = Report(State.INTERNAL_ERROR, f"The path could not be checked: {error!r}")
            with self._lock:
                if ahead is self._ahead:
                    self._withdraw(report)

    def _wait_until_due(self) -> bool:
        """Withdraw condemned paths; return when one that is only in doubt needs checking."""
        with self._lock:
            while not self._closed:
                wait = self._check_at - monotonic()
                if wait > 0:
                    self._lock.wait(None if wait == inf else wait)
                    continue
                condemned, self._condemned, self._check_at = self._condemned, False, inf
                if not condemned:
                    return True
                if len(self._ahead):
                    self._withdraw(SEARCHING)
                elif self.goal is not None and self._report is None and self._inputs.frame:
                    self._show(SEARCHING)
            return False
