"""Publishes on `cmd_vel`, with the type of message that the robot listens for."""

from typing import Any

from geometry_msgs.msg import Twist, TwistStamped, Vector3
from rclpy.duration import Duration

from astar_planner.control.velocity import STILL, Velocity
from astar_planner.core.settings import Settings
from astar_planner.ros.message_conversions import header_for

_TOPIC = "cmd_vel"
_BY_SETTING = {"twist": Twist, "twist_stamped": TwistStamped}
_BY_NAME = {f"geometry_msgs/msg/{kind.__name__}": kind for kind in _BY_SETTING.values()}
_TIME_TO_DELIVER = Duration(seconds=0.2)


class CmdVelPublisher:
    """One process cannot publish two types on a topic, so `auto` waits for a subscriber."""

    def __init__(self, node: Any) -> None:
        self._node, self._topic = node, node.resolve_topic_name(_TOPIC)
        self._publisher: Any = None
        self._frame, self._last = "", STILL

    def choose_type(self, settings: Settings) -> str:
        """Look at the subscribers. Return why the robot cannot be driven, if it cannot."""
        self._frame = settings.robot_base_frame
        subscribers = self._node.get_subscriptions_info_by_topic(self._topic)
        wanted = {_BY_NAME[each.topic_type] for each in subscribers if each.topic_type in _BY_NAME}
        if kind := _BY_SETTING.get(settings.cmd_vel_type):
            self._use(kind)
            if wanted and kind not in wanted:
                other = wanted.pop().__name__
                return f"cmd_vel_type is {settings.cmd_vel_type}, but {self._topic} takes {other}."
        elif not wanted:
            return f"Nothing subscribes to {self._topic} for Twist or TwistStamped."
        elif len(wanted) > 1:
            return f"Both Twist and TwistStamped are wanted on {self._topic}; set cmd_vel_type."
        else:
            self._use(wanted.pop())
        return ""

    def publish(self, velocity: Velocity) -> None:
        if self._publisher is None:
            return
        twist = Twist(linear=Vector3(x=velocity.linear), angular=Vector3(z=velocity.angular))
        if self._publisher.msg_type is TwistStamped:
            twist = TwistStamped(header=header_for(self._node, self._frame), twist=twist)
        self._publisher.publish(twist)
        self._last = velocity

    def close(self) -> None:
        """Many bases keep their last velocity for ever, so that must be zero."""
        if self._publisher is not None:
            if self._last != STILL:
                self.publish(STILL)
            self._publisher.wait_for_all_acked(_TIME_TO_DELIVER)
            self._node.destroy_publisher(self._publisher)
            self._publisher = None

    def _use(self, kind: Any) -> None:
        if self._publisher is None or self._publisher.msg_type is not kind:
            self.close()
            self._publisher = self._node.create_publisher(kind, _TOPIC, 1)
