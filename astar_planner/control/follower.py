"""Decide whether the robot may drive, and with what velocity."""

from collections.abc import Sequence
from enum import Enum
from math import dist, inf
from typing import NamedTuple

from astar_planner.control.dead_reckoning import DeadReckoning
from astar_planner.control.path_tracker import PathTracker
from astar_planner.control.progress_watch import PATIENCE_SECONDS, ProgressWatch
from astar_planner.control.surroundings import Surroundings, is_blind
from astar_planner.control.velocity import CONTROL_PERIOD, STILL, Velocity, braked, toward
from astar_planner.core.gears import moves_sideways
from astar_planner.core.readings import Reading
from astar_planner.core.settings import Settings
from astar_planner.core.types import Pose, Poses

PATH_LIFETIME = 2.0
"""Seconds. The planner repeats its path every second."""
_ZEROS_SENT = 3
_NEW_GOAL_METRES = 0.25
_BACK_OFF_METRES, _BACK_OFF_SPEED = 0.3, 0.15
# Metres. Nobody has checked the floor between the robot and a path that is farther away.
_FARTHEST_FROM_PATH = 0.75
_LONGEST_STEP = 2 * CONTROL_PERIOD


class FollowerState(Enum):
    IDLE = "IDLE"
    DRIVING = "DRIVING"
    ARRIVED = "ARRIVED"
    BLOCKED = "BLOCKED"
    BACKING_OFF = "BACKING_OFF"
    STUCK = "STUCK"
    BAD_PATH = "BAD_PATH"
    STALE_PATH = "STALE_PATH"
    WAITING_FOR_POSE = "WAITING_FOR_POSE"
    WAITING_FOR_SENSOR = "WAITING_FOR_SENSOR"
    WAITING_FOR_BASE = "WAITING_FOR_BASE"
    INTERNAL_ERROR = "INTERNAL_ERROR"


class FollowerReport(NamedTuple):
    state: FollowerState
    message: str

    def __str__(self) -> str:
        return f"{self.state.name}: {self.message}"


NO_PATH = FollowerReport(FollowerState.IDLE, "There is no path to follow.")
_OLD_PATH = FollowerReport(
    FollowerState.STALE_PATH, f"The planner has sent no path for over {PATH_LIFETIME:g} s."
)
_FAR_PATH = FollowerReport(
    FollowerState.BAD_PATH, f"The robot is over {_FARTHEST_FROM_PATH:g} m from the path."
)
_SIDEWAYS_PATH = FollowerReport(
    FollowerState.BAD_PATH,
    "The path moves sideways to its yaws. Has the planner the same footprint and radius?",
)
_BLIND = FollowerReport(FollowerState.WAITING_FOR_SENSOR, "A laser's scan has no valid range.")
_DRIVING = FollowerReport(FollowerState.DRIVING, "Following the path.")
_ARRIVED = FollowerReport(FollowerState.ARRIVED, "At the end of the path.")
_BLOCKED = FollowerReport(FollowerState.BLOCKED, "A sensor sees an obstacle in the way.")
_BACKING_OFF = FollowerReport(FollowerState.BACKING_OFF, "Backing off, as it made no progress.")
_STUCK = f"The robot is stuck: it has made no progress for {PATIENCE_SECONDS:g} s"
_WALLED_IN = FollowerReport(FollowerState.STUCK, f"{_STUCK}. It drives on when the way clears.")
_NOT_MOVING = FollowerReport(
    FollowerState.STUCK, f"{_STUCK}, though it sees no obstacle. Move it, or give it another goal."
)


class Follower:
    """Call `step` or `stop` every CONTROL_PERIOD. Times are seconds on the sensors' clock.

    Both return the velocity to command, or None once the robot stands, so that others can drive it.
    """

    def __init__(self, settings: Settings) -> None:
        self.report = NO_PATH
        self._path_stamp, self._is_sideways = 0.0, False
        self._tracker: PathTracker | None = None
        self._reckoning, self._progress = DeadReckoning(), ProgressWatch()
        self._velocity, self._zeros_left = STILL, 0
        self._stepped_at: float | None = None
        self._backs_off_until: float | None = None
        self.configure(settings)

    def configure(self, settings: Settings) -> None:
        self._settings, self._surroundings = settings, Surroundings(self._reckoning, settings)
        if self._tracker is not None:
            self._tracker.configure(settings)

    def set_path(self, poses: Poses, stamp: float) -> None:
        """Follow these poses from the first one on. An empty path stops the robot."""
        before, self._path_stamp = self._tracker, stamp
        self._tracker = PathTracker(poses, self._settings, before) if len(poses) else None
        self._is_sideways = self._settings.has_headings and moves_sideways(poses)
        if (
            self._tracker
            and before
            and dist(self._tracker.end[:2], before.end[:2]) > _NEW_GOAL_METRES
        ):
            self._progress, self._backs_off_until = ProgressWatch(), None

    def reason_to_stand(self, now: float) -> FollowerReport | None:
        """Return what is wrong with the path, if anything."""
        if self._tracker is None:
            return NO_PATH
        if self._is_sideways:
            return _SIDEWAYS_PATH
        return _OLD_PATH if abs(now - self._path_stamp) > PATH_LIFETIME else None

    def stop(self, now: float, report: FollowerReport) -> Velocity | None:
        seconds = self._advance_to(now)
        self._progress.restart()
        self._reckoning.forget_estimate()
        self._backs_off_until, self.report = None, report
        return self._command(braked(self._velocity, self._settings, seconds))

    def step(
        self, now: float, pose: Pose, readings: Sequence[Reading] = (), pose_stamp: float = inf
    ) -> Velocity | None:
        """`pose` is in the path's frame, and `readings` holds the newest one of each sensor."""
        if report := self.reason_to_stand(now) or (any(map(is_blind, readings)) and _BLIND):
            return self.stop(now, report)
        assert self._tracker is not None
        seconds = self._advance_to(now)
        pose, tracker = self._reckoning.smoothed(pose, min(pose_stamp, now)), self._tracker
        self._surroundings.update(readings)
        wanted = tracker.velocity(pose, self._velocity, self._surroundings)
        if tracker.offset > _FARTHEST_FROM_PATH:
            self._progress.restart()
            self.report = _FAR_PATH
            return self._command(self._braked(seconds))
        if self._backs_off_until is not None and now < self._backs_off_until:
            self._progress.restart()
            self.report, wanted = _BACKING_OFF, Velocity(-self._back_off_speed)
            return self._command(self._safe(wanted, seconds) or self._braked(seconds))

        safe = self._safe(wanted, seconds)
        is_held_back = wanted != STILL and safe != toward(
            wanted, self._velocity, self._settings, seconds
        )
        is_blocked = is_held_back or tracker.is_blocked
        if tracker.has_arrived:
            self._progress.restart()
            self.report = _ARRIVED
        elif self._progress.is_stalled(pose, now, self._settings):
            safe = self._handle_stall(pose, now, safe, is_blocked)
        else:
            self.report = _BLOCKED if is_blocked and self._velocity.linear == 0 else _DRIVING
        return self._command(safe or self._braked(seconds))

    @property
    def _back_off_speed(self) -> float:
        return min(_BACK_OFF_SPEED, self._settings.max_linear_vel)

    def _handle_stall(
        self, pose: Pose, now: float, safe: Velocity | None, is_blocked: bool
    ) -> Velocity | None:
        if self.report is _WALLED_IN and not is_blocked:
            self._progress.restart()
            self.report = _DRIVING
            return safe
        if self.report.state is not FollowerState.STUCK:
            may_reverse = self._settings.allow_reversing or not self._settings.has_headings
            has_room = may_reverse and self._surroundings.sees_room_behind(1.5 * _BACK_OFF_METRES)
            if has_room and self._progress.may_back_off(pose):
                self._backs_off_until = now + _BACK_OFF_METRES / self._back_off_speed
                self.report = _BACKING_OFF
            else:
                self.report = _WALLED_IN if is_blocked else _NOT_MOVING
        return None

    def _safe(self, wanted: Velocity, seconds: float) -> Velocity | None:
        """Return the velocity nearest to `wanted` from which the robot can still stop in time."""
        current, settings = self._velocity, self._settings
        if wanted == STILL:
            return self._braked(seconds)
        slower = Velocity(self._braked(seconds).linear / 2, wanted.angular)
        # In turn: as wanted, with no more speed, while braking, and with no steering.
        for choice in (
            wanted,
            Velocity(current.linear, wanted.angular),
            slower,
            Velocity(wanted.linear / 2),
        ):
            velocity = toward(choice, current, settings, seconds)
            if velocity != STILL and self._surroundings.can_brake_from(velocity):
                return velocity
        return None

    def _braked(self, seconds: float) -> Velocity:
        return braked(self._velocity, self._settings, seconds)

    def _advance_to(self, now: float) -> float:
        """Return the seconds by which the velocity may change."""
        before, self._stepped_at = self._stepped_at, now
        seconds = CONTROL_PERIOD if before is None else max(now - before, 0.0)
        self._reckoning.advance(self._velocity, seconds, now)
        return min(seconds, _LONGEST_STEP)

    def _command(self, velocity: Velocity) -> Velocity | None:
        self._velocity = Velocity(float(velocity.linear), float(velocity.angular))
        if velocity != STILL:
            self._zeros_left = _ZEROS_SENT + 1
        elif self._zeros_left:
            self._zeros_left -= 1
        return self._velocity if self._zeros_left else None
