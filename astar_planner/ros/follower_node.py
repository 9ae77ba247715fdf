"""The `astar_follower` node. It follows `plan`, and publishes `cmd_vel`."""

from threading import Event
from typing import Any

from nav_msgs.msg import Odometry, Path
from rclpy.node import Node

from astar_planner.control.follower import FollowerReport, FollowerState
from astar_planner.control.velocity import CONTROL_PERIOD
from astar_planner.core.limits import MAX_FOLLOWED_POSES
from astar_planner.core.settings import Settings
from astar_planner.files.parameter_file import FOLLOWER_NAME
from astar_planner.ros.callback_thread import CallbackThread
from astar_planner.ros.cdr import read_path
from astar_planner.ros.clock_jumps import on_jump_back
from astar_planner.ros.cmd_vel_publisher import CmdVelPublisher
from astar_planner.ros.follower_status import FollowerStatus
from astar_planner.ros.message_conversions import stamped_pose_from_msg
from astar_planner.ros.parameters import declare_settings, watch_settings
from astar_planner.ros.qos import NEWEST_OF_ANY_PUBLISHER
from astar_planner.ros.sensor_subscriptions import SensorSubscriptions
from astar_planner.ros.tf_listener import TfListener
from astar_planner.runtime.follower_runtime import FollowerRuntime
from astar_planner.runtime.frame_transformer import frame_name

_SECONDS_TO_BRAKE = 1.5
_STEPS_BETWEEN_LOOKS_AT_THE_BASE = 5
_SHUTTING_DOWN = FollowerReport(FollowerState.IDLE, "The follower is shutting down.")


class FollowerNode(Node):
    """Spin it on a single-threaded executor. `options` are those of any rclpy node.

    The executor takes paths and settings, and steps. The stream reader only stores what it hears.
    """

    def __init__(self, **options: Any) -> None:
        # Undeclared names are let through, to be refused with the nearest spelling.
        super().__init__(FOLLOWER_NAME, allow_undeclared_parameters=True, **options)
        self._settings = declare_settings(self)
        self._streams = streams = CallbackThread(self, "streams")
        self.runtime = FollowerRuntime(self._settings, TfListener(self, streams))
        self._cmd_vel, self._status = CmdVelPublisher(self), FollowerStatus(self)
        self._steps = 0
        self._no_base: FollowerReport | None = None
        self._is_winding_down, self._has_stopped = False, Event()

        self._sensors = SensorSubscriptions(
            streams, self.runtime.sensors, on_refusal=self._status.refuse
        )
        streams.create_subscription(Odometry, "odom", self._on_odometry, NEWEST_OF_ANY_PUBLISHER)
        self.create_subscription(Path, "plan", self._on_path, 1, raw=True)
        self._sensors.update()
        watch_settings(self, self._settings, self._on_settings)
        self._jump_handle = on_jump_back(self, self.runtime.clock_jumped_back)
        self.create_timer(CONTROL_PERIOD, self._step)
        self._status.show(self.runtime.follower.report)
        streams.start()

    def wind_down(self) -> None:
        """Brake. The executor must still be spinning."""
        self._is_winding_down = True
        self._has_stopped.wait(_SECONDS_TO_BRAKE)

    def destroy_node(self) -> None:
        self._cmd_vel.close()
        self._streams.close()
        self._jump_handle.unregister()
        super().destroy_node()

    def _step(self) -> None:
        runtime, is_winding_down = self.runtime, self._is_winding_down
        try:
            self._look_at_the_base()
            velocity = runtime.step(_SHUTTING_DOWN if is_winding_down else self._no_base)
        except Exception as error:
            velocity = runtime.step(FollowerReport(FollowerState.INTERNAL_ERROR, repr(error)))
        if velocity is not None:
            self._cmd_vel.publish(velocity)
        elif is_winding_down:
            self._has_stopped.set()
        self._status.show(runtime.follower.report)

    def _look_at_the_base(self) -> None:
        if self._steps % _STEPS_BETWEEN_LOOKS_AT_THE_BASE == 0:
            cause = self._cmd_vel.choose_type(self._settings)
            self._no_base = FollowerReport(FollowerState.WAITING_FOR_BASE, cause) if cause else None
        self._steps += 1

    def _on_settings(self, settings: Settings) -> None:
        self._settings = settings
        self.runtime.configure(settings)
        self._sensors.update()

    def _on_path(self, message: bytes) -> None:
        try:
            # The robot keeps its last command while a path is decoded, so it must not be long.
            self.runtime.put_path(*read_path(message, MAX_FOLLOWED_POSES))
        except Exception as error:
            # The path before it is taken back, whatever this one was meant to be.
            self.runtime.drop_path()
            self._status.refuse("a path", error)

    def _on_odometry(self, message: Any) -> None:
        try:
            pose = stamped_pose_from_msg(message.header, message.pose.pose, "the odometry's pose")
        except ValueError as error:
            self._status.refuse("odometry", error)
        else:
            self.runtime.put_odometry(pose, frame_name(message.child_frame_id))
