"""Where the robot's own commands have taken it. That is smooth, unlike a measured pose."""

from collections import deque
from math import dist, remainder, tau

from astar_planner.control.velocity import Velocity, moved, placed, seen_from
from astar_planner.core.types import Pose

_POSES_KEPT = 200
# Each measured pose corrects this share of the estimate's error. A larger error than these metres
# and radians is a jump of the localisation, and is taken at once.
_CORRECTION, _JUMP = 0.3, (0.2, 0.3)


class DeadReckoning:
    def __init__(self) -> None:
        self.pose: Pose = (0.0, 0.0, 0.0)
        """In a frame of its own, which drifts. Only differences over a short time mean anything."""
        self._history: deque[tuple[float, Pose, Velocity]] = deque(maxlen=_POSES_KEPT)
        self._estimate: Pose | None = None

    def advance(self, velocity: Velocity, seconds: float, now: float) -> None:
        """The robot has had this velocity for the last `seconds`."""
        self._history.append((now - seconds, self.pose, velocity))
        self.pose = moved(self.pose, velocity, seconds)
        self._estimate = self._estimate and moved(self._estimate, velocity, seconds)

    def pose_at(self, stamp: float) -> Pose:
        pose, until = self.pose, stamp + 1.0
        for began, pose, velocity in reversed(self._history):
            if began <= stamp:
                return moved(pose, velocity, min(stamp, until) - began)
            until = began
        return pose

    def smoothed(self, measured: Pose, stamp: float) -> Pose:
        """Return where the robot is now, with less noise, given where it was at `stamp`."""
        then = self.pose_at(stamp)
        x, y = placed(measured, *seen_from(then, *self.pose[:2]))
        measured = x, y, measured[2] + self.pose[2] - then[2]
        x, y, yaw = self._estimate or measured
        error = remainder(measured[2] - yaw, tau)
        is_jump = dist((x, y), measured[:2]) > _JUMP[0] or abs(error) > _JUMP[1]
        share = 1.0 if is_jump else _CORRECTION
        self._estimate = (
            x + share * (measured[0] - x),
            y + share * (measured[1] - y),
            yaw + share * error,
        )
        return self._estimate

    def forget_estimate(self) -> None:
        self._estimate = None
