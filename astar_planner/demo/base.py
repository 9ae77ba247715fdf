"""A simulated wheeled base. It takes velocities, and avoids nothing itself."""

from math import cos, remainder, sin, tau

from astar_planner.core.settings import Settings
from astar_planner.core.types import Pose

_COMMAND_LIFETIME = 0.5  # Seconds, as in ros2_control's differential drive.


class Base:
    """It has the settings' limits on acceleration and on the turning radius."""

    def __init__(self, pose: Pose, settings: Settings) -> None:
        self.pose, self._settings = pose, settings
        self.linear = self.angular = self.odometer = 0.0
        self._command, self._command_age = (0.0, 0.0), 0.0

    def command(self, linear: float, angular: float) -> None:
        self._command, self._command_age = (linear, angular), 0.0

    def step(self, seconds: float) -> None:
        settings, self._command_age = self._settings, self._command_age + seconds
        linear, angular = self._command if self._command_age <= _COMMAND_LIFETIME else (0.0, 0.0)
        self.linear += _limited(linear - self.linear, settings.max_linear_accel * seconds)
        self.angular += _limited(angular - self.angular, settings.max_angular_accel * seconds)
        if radius := settings.minimum_turning_radius:
            self.angular = _limited(self.angular, abs(self.linear) / radius)
        (x, y, yaw), length, turn = self.pose, self.linear * seconds, self.angular * seconds
        x, y = x + length * cos(yaw + turn / 2), y + length * sin(yaw + turn / 2)
        self.pose, self.odometer = (x, y, remainder(yaw + turn, tau)), self.odometer + abs(length)


def _limited(value: float, most: float) -> float:
    return min(max(value, -most), most)
