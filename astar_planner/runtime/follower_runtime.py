"""What the follower node does, without ROS.

Any thread may give it odometry, and put messages into `sensors`. One thread calls the rest.
"""

from astar_planner.control.follower import (
    NO_PATH,
    PATH_LIFETIME,
    Follower,
    FollowerReport,
    FollowerState,
)
from astar_planner.control.velocity import Velocity
from astar_planner.core.settings import Settings
from astar_planner.core.types import NO_POSES, Poses
from astar_planner.navigation.status_report import Unavailable
from astar_planner.runtime.frame_transformer import (
    CLOCK_HINT,
    FrameTransformer,
    StampedPose,
    TransformTree,
)
from astar_planner.runtime.pose_sources import PoseSources
from astar_planner.runtime.sensor_buffer import SensorBuffer

_NO_TRACKING = FollowerReport(
    FollowerState.WAITING_FOR_POSE,
    "pose_source is initialpose, which does not follow the robot. Driving needs TF or odom.",
)
_NAV2_DRIVES = FollowerReport(
    FollowerState.IDLE, "follow_path is true, so a Nav2 controller drives, and this node does not."
)


class FollowerRuntime:
    def __init__(self, settings: Settings, tree: TransformTree) -> None:
        self._now, self._settings, self._frame = tree.now, settings, ""
        self._transformer = FrameTransformer(tree, settings.transform_tolerance)
        self._robot = PoseSources(self._transformer)
        self.sensors = SensorBuffer(self._transformer, settings)
        self.follower = Follower(settings)

    def configure(self, settings: Settings) -> None:
        self._settings, self._transformer.tolerance = settings, settings.transform_tolerance
        self.sensors.configure(settings)
        self.follower.configure(settings)

    def put_path(self, poses: Poses, frame: str, stamp: float) -> None:
        """A path is as old as its stamp, but never newer than its arrival."""
        now = self._now()
        if len(poses) and stamp and now - stamp > PATH_LIFETIME:
            raise ValueError(f"its stamp is {now - stamp:.1f} s old. {CLOCK_HINT}")
        self._frame = frame or self._frame
        self.follower.set_path(poses, min(stamp or now, now))

    def drop_path(self) -> None:
        self.follower.set_path(NO_POSES, 0.0)

    def put_odometry(self, pose: StampedPose, child_frame: str) -> None:
        self._robot.put_odometry(pose)
        self.sensors.placement.put_odometry(pose, child_frame)

    def clock_jumped_back(self) -> None:
        self._transformer.tree.clear()
        self._robot.forget_odometry()
        self.sensors.clock_jumped_back()
        self.drop_path()

    def step(self, halt: FollowerReport | None = None) -> Velocity | None:
        """Return the velocity to command, or None to stay silent. With `halt`, the robot stops."""
        now, follower = self._now(), self.follower
        if self._settings.follow_path:
            halt = _NAV2_DRIVES
        if report := halt or follower.reason_to_stand(now):
            self.sensors.discard_waiting()
            return follower.stop(now, self._why_idle() if report is NO_PATH else report)
        if self._settings.pose_source == "initialpose":
            return follower.stop(now, _NO_TRACKING)
        try:
            pose = self._robot.locate(self._frame, self._settings)
        except Unavailable as missing:
            message = missing.report.message.replace(", odom or initialpose", " or odom")
            return follower.stop(
                now,
                FollowerReport(
                    FollowerState.WAITING_FOR_POSE, f"The pose is missing or stale. {message}"
                ),
            )
        self.sensors.place(self._frame)
        if reason := self.sensors.reason_to_stop(needs_all=True):
            return follower.stop(now, FollowerReport(FollowerState.WAITING_FOR_SENSOR, reason))
        readings = [sensor.newest for sensor in self.sensors.sensors.values() if sensor.newest]
        stamp = self._robot.stamp_of_pose(self._frame, self._settings)
        return follower.step(now, pose, readings, stamp or now)

    def _why_idle(self) -> FollowerReport:
        """A sensor that fails also makes the planner withdraw its path. Say so."""
        too_old = self._now() - self._settings.sensor_timeout
        for topic, sensor in self.sensors.sensors.items():
            if sensor.heard_at is None or sensor.heard_at < too_old:
                message = f"There is no path, and the sensor on {topic!r} is silent."
                return FollowerReport(FollowerState.WAITING_FOR_SENSOR, message)
        return NO_PATH
