"""The `astar_follower` node. It follows `plan`, and publishes `cmd_vel`."""

from threading import Event
from typing import Any

from diagnostic_msgs.msg import DiagnosticStatus
from nav_msgs.msg import Odometry, Path
from rclpy.node import Node

from astar_planner.control.follower import FollowerReport, FollowerState
from astar_planner.control.velocity import CONTROL_PERIOD, STILL
from astar_planner.core.settings import Settings
from astar_planner.core.types import NO_POSES
from astar_planner.ros.cdr import read_path
from astar_planner.ros.clock_jumps import on_jump_back
from astar_planner.ros.cmd_vel_publisher import CmdVelPublisher
from astar_planner.ros.message_conversions import stamped_pose_from_msg
from astar_planner.ros.parameters import declare_settings, watch_settings
from astar_planner.ros.qos import LATCHED, NEWEST_OF_ANY_PUBLISHER
from astar_planner.ros.sensor_subscriptions import SensorSubscriptions
from astar_planner.ros.tf_listener import TfListener
from astar_planner.runtime.follower_runtime import FollowerRuntime
from astar_planner.runtime.frame_transformer import frame_name

FOLLOWER_NAME = "astar_follower"
_SECONDS_TO_STOP_ROBOT, _SECONDS_BETWEEN_WARNINGS = 1.5, 5.0
_SHUTTING_DOWN = FollowerReport(FollowerState.IDLE, "The follower is shutting down.")
_OK_STATES = FollowerState.IDLE, FollowerState.DRIVING, FollowerState.ARRIVED
_ERROR_STATES = FollowerState.STUCK, FollowerState.INTERNAL_ERROR


class FollowerNode(Node):
    """Spin it on a single-threaded executor. `options` are those of any rclpy node."""

    def __init__(self, **options: Any) -> None:
        # Undeclared names are let through, to be refused with the nearest spelling.
        super().__init__(FOLLOWER_NAME, allow_undeclared_parameters=True, **options)
        self._settings = declare_settings(self)
        self.runtime = FollowerRuntime(self._settings, TfListener(self))
        self._cmd_vel = CmdVelPublisher(self)
        self._status = self.create_publisher(DiagnosticStatus, "~/status", LATCHED)
        self._shown: FollowerReport | None = None
        self._is_winding_down, self._is_silent = False, Event()
        self._sensors = SensorSubscriptions(self, self.runtime.sensors, on_refusal=self._refuse)
        self._sensors.update()
        watch_settings(self, self._settings, self._on_settings)
        self.create_subscription(Path, "plan", self._on_path, 1, raw=True)
        self.create_subscription(Odometry, "odom", self._on_odometry, NEWEST_OF_ANY_PUBLISHER)
        self._jump_handle = on_jump_back(self, self.runtime.clock_jumped_back)
        self.create_timer(CONTROL_PERIOD, self._step)

    def wind_down(self) -> None:
        """Brake, and leave a velocity of zero as the last word. The executor must still spin."""
        self._is_winding_down = True
        if not self._is_silent.wait(_SECONDS_TO_STOP_ROBOT):
            self.runtime.follower.forget_velocity()
            self._cmd_vel.publish(STILL)

    def destroy_node(self) -> None:
        self._jump_handle.unregister()
        super().destroy_node()

    def _step(self) -> None:
        runtime, is_winding_down = self.runtime, self._is_winding_down
        try:
            unheard = self._cmd_vel.update(self._settings)
            halt = FollowerReport(FollowerState.WAITING_FOR_BASE, unheard) if unheard else None
            velocity = runtime.step(_SHUTTING_DOWN if is_winding_down else halt)
        except Exception as error:
            velocity = runtime.step(FollowerReport(FollowerState.INTERNAL_ERROR, repr(error)))
        if velocity is not None:
            self._cmd_vel.publish(velocity)
        elif is_winding_down:
            self._is_silent.set()
        self._show(runtime.follower.report)

    def _show(self, report: FollowerReport) -> None:
        before, self._shown = self._shown, report
        # The age of a stale pose changes the message at each step.
        if report == before or _words(report) == _words(before):
            return
        level = DiagnosticStatus.OK if report.state in _OK_STATES else DiagnosticStatus.WARN
        level = DiagnosticStatus.ERROR if report.state in _ERROR_STATES else level
        name = self.get_fully_qualified_name()
        self._status.publish(DiagnosticStatus(level=level, name=name, message=str(report)))
        if level == DiagnosticStatus.OK:
            self.get_logger().info(str(report))
        else:
            self.get_logger().warning(str(report))

    def _refuse(self, what: str, cause: object) -> None:
        message = f"Refused {what}: {cause}"
        self.get_logger().warning(message, throttle_duration_sec=_SECONDS_BETWEEN_WARNINGS)

    def _on_settings(self, settings: Settings) -> None:
        self._settings = settings
        self.runtime.configure(settings)
        self._sensors.update()

    def _on_path(self, message: bytes) -> None:
        try:
            self.runtime.put_path(*read_path(message))
        except ValueError as error:
            # The planner has taken back the path before it, whatever this one was meant to be.
            self.runtime.put_path(NO_POSES, "", 0.0)
            self._refuse("a path", error)

    def _on_odometry(self, message: Any) -> None:
        try:
            pose = stamped_pose_from_msg(message.header, message.pose.pose, "the odometry's pose")
        except ValueError as error:
            self._refuse("odometry", error)
        else:
            self.runtime.put_odometry(pose, frame_name(message.child_frame_id))


def _words(report: FollowerReport | None) -> list[str]:
    return [word for word in str(report).split() if not word[0].isdigit()]
