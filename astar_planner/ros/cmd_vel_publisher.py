"""Publishes on `cmd_vel`, with the type of message that the robot listens for."""

from typing import Any

from geometry_msgs.msg import Twist, TwistStamped, Vector3

from astar_planner.control.velocity import Velocity
from astar_planner.core.settings import Settings
from astar_planner.ros.message_conversions import header_for

_TOPIC = "cmd_vel"
_BY_SETTING = {"twist": Twist, "twist_stamped": TwistStamped}
_BY_NAME = {f"geometry_msgs/msg/{kind.__name__}": kind for kind in _BY_SETTING.values()}


class CmdVelPublisher:
    """One process cannot publish two types on a topic, so `auto` waits for a subscriber."""

    def __init__(self, node: Any) -> None:
        self._node, self._topic = node, node.resolve_topic_name(_TOPIC)
        self._publisher: Any = None

    def update(self, settings: Settings) -> str:
        """Choose the type. Return why the robot cannot be driven, if it cannot."""
        self._frame = settings.robot_base_frame
        kind = _BY_SETTING.get(settings.cmd_vel_type)
        if kind is None:
            if self._publisher is not None and self._publisher.get_subscription_count():
                return ""
            listeners = self._node.get_subscriptions_info_by_topic(self._topic)
            kinds = {_BY_NAME[each.topic_type] for each in listeners if each.topic_type in _BY_NAME}
            if len(kinds) != 1:
                both = "Both Twist and TwistStamped are wanted on {}; set cmd_vel_type."
                return (both if kinds else "Nothing subscribes to {}.").format(self._topic)
            (kind,) = kinds
        if self._publisher is None or self._publisher.msg_type is not kind:
            if self._publisher is not None:
                self._node.destroy_publisher(self._publisher)
            self._publisher = self._node.create_publisher(kind, _TOPIC, 1)
        return ""

    def publish(self, velocity: Velocity) -> None:
        if self._publisher is None:
            return
        twist = Twist(linear=Vector3(x=velocity.linear), angular=Vector3(z=velocity.angular))
        if self._publisher.msg_type is TwistStamped:
            twist = TwistStamped(header=header_for(self._node, self._frame), twist=twist)
        self._publisher.publish(twist)
