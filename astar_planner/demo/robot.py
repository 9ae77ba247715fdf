"""A simulated differential-drive robot that follows a path exactly and avoids nothing itself."""

from collections.abc import Iterator
from math import atan2, copysign, cos, hypot, remainder, sin, tau

import numpy as np
from numpy.typing import NDArray

from astar_planner.core.polyline import project_onto_path
from astar_planner.core.types import Pose

_TURN_PER_METRE = 4.0  # Radians that it turns in the time that it takes to drive a metre.
_STRIDE = 0.02  # Metres between the places that `drive` reports.


class Robot:
    """It turns toward the next pose, then drives straight to it."""

    def __init__(self, pose: Pose, speed: float) -> None:
        self.x, self.y, self.yaw = pose
        self.odometer = 0.0
        self._speed = speed
        self._ahead: NDArray[np.float64] = np.empty((0, 3))

    @property
    def pose(self) -> Pose:
        return self.x, self.y, remainder(self.yaw, tau)

    def follow(self, poses: NDArray[np.float64]) -> None:
        """Take a new path, or stop on an empty one."""
        if len(poses) > 1:
            # The path begins where the robot was a moment ago.
            segment, share, _ = project_onto_path(poses, (self.x, self.y))
            poses = poses[min(segment + round(share) + 1, len(poses) - 1) :]
        self._ahead = poses

    def drive(self, seconds: float) -> Iterator[tuple[float, float]]:
        """Move on for `seconds`, yielding each place on the way."""
        reach = seconds * self._speed
        while reach > 0 and len(self._ahead):
            x, y, yaw = self._ahead[0].tolist()
            distance = hypot(x - self.x, y - self.y)
            if distance > 1e-9:
                reach = self._turn(atan2(y - self.y, x - self.x), reach)
                stride = min(distance, reach, _STRIDE)
                self.x += stride * cos(self.yaw)
                self.y += stride * sin(self.yaw)
                self.odometer += stride
                reach -= stride
                yield self.x, self.y
            elif len(self._ahead) > 1:
                self._ahead = self._ahead[1:]
            else:
                self._turn(yaw, reach)
                return

    def _turn(self, yaw: float, reach: float) -> float:
        """Turn toward `yaw`, and return what is left of `reach` for driving."""
        error = remainder(yaw - self.yaw, tau)
        self.yaw += copysign(min(abs(error), reach * _TURN_PER_METRE), error)
        return max(0.0, reach - abs(error) / _TURN_PER_METRE)
