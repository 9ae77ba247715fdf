"""Where a sensor and the robot were at a message's stamp, by TF or else by odometry."""

from collections import deque
from contextlib import suppress

import numpy as np

from astar_planner.core.readings import Cloud, Reading, Scan
from astar_planner.core.rigid_transforms import IDENTITY, Matrix, matrix_from_pose, planar_pose
from astar_planner.core.settings import Settings
from astar_planner.navigation.status_report import Unavailable
from astar_planner.runtime.frame_transformer import (
    CLOCK_HINT,
    FrameTransformer,
    StampedPose,
    frame_name,
)

_ODOMETRY_KEPT = 1000
# Seconds. A float cannot hold every nanosecond of a date.
_SAME_TIME = 1e-5


class NotPlaced(Exception):
    """Says why. The words stay the same from message to message, so that a status can show them."""


class SensorPlacement:
    """`put_odometry` may be called from another thread than `place`."""

    def __init__(self, transformer: FrameTransformer) -> None:
        self._transformer = transformer
        self._odometry: deque[StampedPose] = deque(maxlen=_ODOMETRY_KEPT)
        self._odometry_child = ""

    def put_odometry(self, pose: StampedPose, child_frame: str = "") -> None:
        self._odometry.append(pose._replace(stamp=pose.stamp or self._transformer.tree.now()))
        self._odometry_child = child_frame

    def forget_odometry(self) -> None:
        self._odometry.clear()

    def place(
        self, data: Scan | Cloud, source: str, stamp: float, target: str, settings: Settings
    ) -> Reading:
        """Bring `data` from the frame `source` into `target`. A stamp of 0 means now."""
        base = frame_name(settings.robot_base_frame)
        if self._goes_by_tf(target, base, settings):
            robot = self._link(target, base, stamp)
        else:
            robot, base = self._by_odometry(target, stamp), self._own_frame(source, base)
        if source == target and isinstance(data, Cloud):
            # Such a cloud does not say where its sensor is, and the robot is the best guess.
            sensor, data = IDENTITY, data._replace(origin=tuple(robot[:3, 3].tolist()))
        else:
            sensor = robot @ self._link(base, source, stamp)
        return Reading(data, sensor, robot, stamp or self._transformer.tree.now())

    def _goes_by_tf(self, target: str, base: str, settings: Settings) -> bool:
        if settings.pose_source == "odom":
            return False
        if settings.pose_source == "tf" or not self._odometry:
            return True
        with suppress(Unavailable):
            self._transformer.lookup(target, base)
            return True
        return False

    def _own_frame(self, source: str, base: str) -> str:
        return source if source == self._odometry_child else base

    def _link(self, target: str, source: str, stamp: float) -> Matrix:
        if source in ("", target):
            return IDENTITY
        tree, link = self._transformer.tree, f"transform from {source!r} to {target!r}"
        try:
            newest, newest_stamp = tree.newest(target, source)
        except LookupError:
            raise NotPlaced(f"there is no {link}.") from None
        if not (stamp and newest_stamp) or abs(stamp - newest_stamp) < _SAME_TIME:
            return newest
        if stamp < newest_stamp and (matrix := tree.at(target, source, stamp)) is not None:
            return matrix
        raise NotPlaced(f"there is no {link} at its stamp. {CLOCK_HINT}")

    def _by_odometry(self, target: str, stamp: float) -> Matrix:
        after = None
        for pose in reversed(self._odometry.copy()):
            if not stamp or abs(pose.stamp - stamp) < _SAME_TIME:
                return self._link(target, pose.frame, stamp) @ pose.matrix
            if pose.stamp < stamp:
                if after is None or after.stamp - pose.stamp > self._transformer.tolerance:
                    break
                return self._link(target, pose.frame, stamp) @ _between(pose, after, stamp)
            after = pose
        raise NotPlaced(f"there is no odometry at its stamp. {CLOCK_HINT}")


def _between(before: StampedPose, after: StampedPose, stamp: float) -> Matrix:
    share = (stamp - before.stamp) / (after.stamp - before.stamp)
    x, y, yaw = planar_pose(np.linalg.inv(before.matrix) @ after.matrix)
    return before.matrix @ matrix_from_pose((share * x, share * y, share * yaw))
