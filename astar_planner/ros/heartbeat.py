"""This node's end of a bond: the heartbeat that Nav2's lifecycle manager expects."""

from typing import Any
from uuid import uuid4

from rclpy.clock import Clock, ClockType

from astar_planner.ros.message_conversions import header_for
from astar_planner.ros.optional_packages import bond_msgs

_PERIOD_SECONDS, _TIMEOUT_SECONDS = 0.2, 4.0


class Heartbeat:
    """It only speaks. bondpy would also read all of Nav2's heartbeats, hundreds a second."""

    def __init__(self, node: Any) -> None:
        self._node, self._instance = node, ""
        self._publisher = node.create_publisher(bond_msgs.Status, "bond", 10)
        steady = Clock(clock_type=ClockType.STEADY_TIME)
        self._timer = node.create_timer(_PERIOD_SECONDS, self._beat, clock=steady)

    def start(self) -> None:
        self._instance = str(uuid4())
        self._beat()

    def stop(self) -> None:
        instance, self._instance = self._instance, ""
        self._publish(instance, is_alive=False)

    def _beat(self) -> None:
        self._publish(self._instance, is_alive=True)

    def _publish(self, instance: str, *, is_alive: bool) -> None:
        if instance:
            status = bond_msgs.Status(
                header=header_for(self._node, ""),
                id=self._node.get_name(),
                instance_id=instance,
                active=is_alive,
                heartbeat_timeout=_TIMEOUT_SECONDS,
                heartbeat_period=_PERIOD_SECONDS,
            )
            self._publisher.publish(status)
