"""The qualities of service that the node uses, and a subscription that suits any map publisher."""

from collections import deque
from collections.abc import Callable
from typing import Any

from rclpy.qos import DurabilityPolicy, QoSProfile, ReliabilityPolicy
from rclpy.subscription import SubscriptionEventCallbacks

LATCHED = QoSProfile(depth=1, durability=DurabilityPolicy.TRANSIENT_LOCAL)
NEWEST_OF_ANY_PUBLISHER = QoSProfile(depth=1, reliability=ReliabilityPolicy.BEST_EFFORT)
"""A best-effort subscription hears reliable publishers too."""


class LatchedOrVolatile:
    """Hears both kinds of reliable publisher, and passes each message on once, as bytes.

    A latched subscription does not match a volatile publisher, and a volatile one misses what was
    latched. So there is one of each, and a latched publisher's live messages reach both.
    """

    def __init__(
        self, node: Any, kind: Any, topic: str, callback: Callable[[bytes], None], depth: int
    ) -> None:
        self._node, self._callback = node, callback
        # What each subscription has passed on, and the other has not yet repeated.
        first, second = deque[bytes](maxlen=depth), deque[bytes](maxlen=depth)
        self._subscriptions = [
            node.create_subscription(
                kind,
                topic,
                lambda message: self._receive(message, first, second),
                QoSProfile(depth=depth, durability=DurabilityPolicy.TRANSIENT_LOCAL),
                raw=True,
                # It would warn that a volatile publisher cannot be heard.
                event_callbacks=SubscriptionEventCallbacks(use_default_callbacks=False),
            ),
            node.create_subscription(
                kind, topic, lambda message: self._receive(message, second, first), depth, raw=True
            ),
        ]

    def destroy(self) -> None:
        for subscription in self._subscriptions:
            self._node.destroy_subscription(subscription)

    def _receive(self, message: bytes, own: deque[bytes], others: deque[bytes]) -> None:
        if message in others:
            while others.popleft() != message:
                pass
        else:
            own.append(message)
            self._callback(message)
