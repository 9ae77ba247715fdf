"""Velocities, the limits on them, and where they lead."""

from math import copysign, cos, sin, sqrt
from typing import Any, NamedTuple

import numpy as np

from astar_planner.core.settings import Settings
from astar_planner.core.types import Pose

CONTROL_PERIOD = 0.05
REACTION_SECONDS = 0.2
"""The most that may pass between a measurement and the wheels' answer to it."""
# Planned stops use this share of the robot's braking, and keep the rest for errors.
_SHARE_OF_BRAKING = 0.7
_APPROACH_SECONDS = 0.33


class Velocity(NamedTuple):
    linear: float = 0.0
    angular: float = 0.0

    def scaled(self, factor: float) -> "Velocity":
        return Velocity(self.linear * factor, self.angular * factor)


STILL = Velocity()


def seconds_to_stop(velocity: Velocity, settings: Settings) -> float:
    return max(
        abs(velocity.linear) / settings.max_linear_accel,
        abs(velocity.angular) / settings.max_angular_accel,
    )


def braked(velocity: Velocity, settings: Settings, seconds: float) -> Velocity:
    """Brake as hard as the limits allow, along the same curve."""
    needed = seconds_to_stop(velocity, settings)
    return velocity.scaled(1 - seconds / needed) if needed > seconds else STILL


def toward(wanted: Velocity, current: Velocity, settings: Settings, seconds: float) -> Velocity:
    """Return the velocity nearest to `wanted` that the robot can have after `seconds`."""
    top, change = settings.max_linear_vel, settings.max_linear_accel * seconds
    linear = clamp(clamp(wanted.linear, top), change, current.linear)
    top, change = settings.max_angular_vel, settings.max_angular_accel * seconds
    if radius := settings.minimum_turning_radius:
        # A car cannot slow down faster than it can stop turning.
        if abs(linear) < (least := (abs(current.angular) - change) * radius):
            linear = copysign(min(least, abs(current.linear)), current.linear)
        top = min(top, abs(linear) / radius)
    return Velocity(linear, clamp(clamp(wanted.angular, top), change, current.angular))


def clamp(value: float, reach: float, middle: float = 0.0) -> float:
    return min(max(value, middle - reach), middle + reach)


def approach_speed(distance: Any, final_speed: Any, acceleration: float) -> Any:
    """The speed from which the robot slows to `final_speed` within `distance`, for all its delay.

    It takes numbers or arrays, in metres or in radians.
    """
    braking = _SHARE_OF_BRAKING * acceleration
    lag = braking * REACTION_SECONDS
    slowed = np.sqrt(lag**2 + final_speed**2 + 2 * braking * np.maximum(distance, 0.0)) - lag
    return np.maximum(slowed, final_speed)


def stopping_speed(distance: float, acceleration: float) -> float:
    """Likewise for a stop. The last stretch is taken gently, so that no delay overshoots it."""
    braking = _SHARE_OF_BRAKING * acceleration
    lag = braking * _APPROACH_SECONDS
    return sqrt(lag**2 + 2 * braking * max(distance, 0.0)) - lag


def moved(pose: Pose, velocity: Velocity, seconds: Any) -> tuple[Any, Any, Any]:
    """Return the pose after `seconds`, which may be an array."""
    turn = velocity.angular * seconds
    chord, along = velocity.linear * seconds * np.sinc(turn / (2 * np.pi)), pose[2] + turn / 2
    return pose[0] + chord * np.cos(along), pose[1] + chord * np.sin(along), pose[2] + turn


def seen_from(pose: Pose, x: Any, y: Any) -> tuple[Any, Any]:
    """Return how far points lie ahead of a pose, and to its left."""
    dx, dy, c, s = x - pose[0], y - pose[1], cos(pose[2]), sin(pose[2])
    return c * dx + s * dy, c * dy - s * dx


def placed(pose: Pose, ahead: Any, left: Any) -> tuple[Any, Any]:
    """Undo `seen_from`."""
    c, s = cos(pose[2]), sin(pose[2])
    return pose[0] + c * ahead - s * left, pose[1] + s * ahead + c * left
