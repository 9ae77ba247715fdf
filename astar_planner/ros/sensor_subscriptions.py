"""The subscriptions to scans and clouds, for any node that has a `SensorBuffer`."""

from collections.abc import Callable
from functools import partial
from typing import Any

from sensor_msgs.msg import LaserScan, PointCloud2

from astar_planner.ros.qos import NEWEST_OF_ANY_PUBLISHER
from astar_planner.ros.sensor_messages import read_cloud, read_scan
from astar_planner.runtime.sensor_buffer import SensorBuffer

_READERS = {LaserScan: read_scan, PointCloud2: read_cloud}


class SensorSubscriptions:
    """`node` may be a `CallbackThread`. Call the methods from one thread at a time."""

    def __init__(
        self,
        node: Any,
        buffer: SensorBuffer,
        on_message: Callable[[], None] = lambda: None,
        on_refusal: Callable[[str, object], None] = lambda what, cause: None,
    ) -> None:
        self._node, self._buffer = node, buffer
        self._on_message, self._on_refusal = on_message, on_refusal
        self._subscriptions: dict[tuple[str, Any], Any] = {}

    def update(self) -> None:
        """Subscribe to the topics of the buffer's settings, and to no others."""
        settings = self._buffer.settings
        scans = [(topic, LaserScan) for topic in settings.scan_topics]
        self._keep(scans + [(topic, PointCloud2) for topic in settings.cloud_topics])

    def close(self) -> None:
        self._keep([])

    def _keep(self, wanted: list[tuple[str, Any]]) -> None:
        for key in self._subscriptions.keys() - wanted:
            self._node.destroy_subscription(self._subscriptions.pop(key))
        for topic, kind in wanted - self._subscriptions.keys():
            take = partial(self._take, topic, kind)
            try:
                self._subscriptions[topic, kind] = self._node.create_subscription(
                    kind, topic, take, NEWEST_OF_ANY_PUBLISHER, raw=True
                )
            except RuntimeError:
                self._refuse(topic, "the node uses that topic for another type of message")
                self._on_message()

    def _take(self, topic: str, kind: Any, message: bytes) -> None:
        try:
            self._buffer.put(topic, _READERS[kind](message))
        except ValueError as error:
            self._refuse(topic, error)
        self._on_message()

    def _refuse(self, topic: str, cause: object) -> None:
        self._buffer.refuse(topic, cause)
        self._on_refusal(f"the sensor on {topic!r}", cause)
