"""Judges the follower's cmd_vel. Times are arguments, in seconds."""

from collections import Counter
from math import inf, isfinite

from soak.history import History

_ROUNDING = 1e-9


class CommandChecker:
    CASES = ("commands that move", "stops for an empty path")

    def __init__(self, lateness):
        self.lateness = lateness
        self.settings = History()
        self.faults, self.checked = [], Counter()
        self._empty_since, self._is_moving, self._has_moved = 0.0, False, False

    def take_path(self, now, poses):
        self._empty_since = inf if len(poses) else min(self._empty_since, now)

    def take_command(self, now, linear, angular):
        """Both are (x, y, z)."""
        self._is_moving = any((*linear, *angular))
        self._has_moved |= self._is_moving
        self.checked["commands that move"] += self._is_moving
        # After a change of the settings it may still have to brake.
        in_force = self.settings.in_force(now - 2 * self.lateness, now)
        objections = [_objection(linear, angular, settings) for settings in in_force]
        if all(objections):
            self.faults.append(f"{now:.1f} s: the command {linear}, {angular} {objections[0]}")
        self.look(now)

    def look(self, now):
        """A base may keep its last command, so silence is no stop."""
        if self._empty_since > now - 2 * self.lateness:  # One to hear of it, and one to brake.
            return
        if self._is_moving:
            self.faults.append(f"{now:.1f} s: the robot is told to move, but the path is empty")
        self.checked["stops for an empty path"] += self._has_moved
        self._is_moving = self._has_moved = False


def _objection(linear, angular, settings):
    speed, turning = abs(linear[0]) - _ROUNDING, abs(angular[2]) - _ROUNDING
    if not all(map(isfinite, (*linear, *angular))):
        return "is not finite"
    if any((*linear[1:], *angular[:2])):
        return "is not one for a wheeled base"
    if speed > settings.max_linear_vel or turning > settings.max_angular_vel:
        return "is too fast"
    if turning * settings.minimum_turning_radius > abs(linear[0]):
        return "turns too tightly"
    return ""
