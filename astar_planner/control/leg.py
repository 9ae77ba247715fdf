"""One leg of a path, ready to be driven: its direction, curvature and top speed at each place."""

from math import pi

import numpy as np

from astar_planner.core.gears import gears_of
from astar_planner.core.polyline import distances_along, positions_at
from astar_planner.core.settings import Settings
from astar_planner.core.types import SAME_PLACE, Poses

# Metres. Curvature is averaged over this much to either side, as no robot can change it at once.
_SMOOTHING = 0.08
_STEP, _MOST_STEPS = 0.05, 100_000
# Curves use this share of the robot's turning speed, and keep the rest for corrections.
_SHARE_OF_TURNING = 0.85


class Leg:
    def __init__(self, poses: Poses, settings: Settings) -> None:
        self.end: tuple[float, float, float] = tuple(poses[-1].tolist())
        along = distances_along(poses)
        self.length = float(along[-1])
        self.gear = float(self.length > SAME_PLACE)
        """1 forward, -1 in reverse, and 0 on the spot."""
        self.yaws = np.unwrap(poses[:, 2])
        if not self.gear:
            return
        has_moved = np.concatenate(([True], np.diff(along) > SAME_PLACE / 1000))
        self.along, self.points = along[has_moved], poses[has_moved, :2]
        if settings.has_headings:
            self.gear, self.yaws = float(gears_of(poses[:2])[0]), self.yaws[has_moved]
        else:  # The yaws at the ends of a disc's path are the robot's and the goal's.
            # With poses far apart, the direction would turn all along each step, and cut corners.
            even = np.linspace(0.0, self.length, min(int(self.length / _STEP) + 2, _MOST_STEPS))
            self.along, self.points = even, positions_at(even, along, poses)
            dx, dy = np.diff(self.points, axis=0).T
            self.yaws = np.interp(even, (even[1:] + even[:-1]) / 2, np.unwrap(np.arctan2(dy, dx)))
        self.curvature = self._slope(self.yaws)
        bend, change = np.maximum(abs(self.curvature), 1e-9), abs(self._slope(self.curvature))
        self.top_speed = np.minimum.reduce(
            [
                _SHARE_OF_TURNING * settings.max_angular_vel / bend,
                np.sqrt(settings.max_linear_accel / bend),  # Sideways, as much as when braking.
                np.sqrt(settings.max_angular_accel / np.maximum(change, 1e-9)),
            ]
        )

    def poses_at(self, along: np.ndarray) -> tuple[np.ndarray, np.ndarray, np.ndarray]:
        x, y, yaw = (np.interp(along, self.along, part) for part in (*self.points.T, self.yaws))
        return x, y, yaw

    def direction_at(self, along: float) -> float:
        """Of travel, which in reverse is opposite to the yaw."""
        return float(np.interp(along, self.along, self.yaws)) + pi * (self.gear < 0)

    def _slope(self, values: np.ndarray) -> np.ndarray:
        behind, ahead = (
            np.clip(self.along + side, 0, self.length) for side in (-_SMOOTHING, _SMOOTHING)
        )
        rise = np.interp(ahead, self.along, values) - np.interp(behind, self.along, values)
        return np.asarray(rise / (ahead - behind))
