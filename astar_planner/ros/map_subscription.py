"""A subscription for maps that hears latched, volatile and best-effort publishers alike."""

from collections import deque
from collections.abc import Callable
from functools import partial
from typing import Any

from rclpy.qos import DurabilityPolicy, QoSPolicyKind, QoSProfile, ReliabilityPolicy
from rclpy.subscription import SubscriptionEventCallbacks

_LARGE_BYTES = 1_000_000


class MapSubscription:
    """Passes each message on once, as bytes.

    A latched subscription does not match a volatile publisher, and a volatile subscription misses
    what was latched. So there is one of each, and a latched publisher's live messages reach both.
    That doubles the time that a large message takes, so after a large message the volatile
    subscription is closed until a publisher needs it. It is reliable unless a publisher is best
    effort, because a large message seldom arrives as best effort.
    """

    def __init__(
        self, node: Any, kind: Any, topic: str, callback: Callable[[bytes], None], depth: int
    ) -> None:
        self._node, self._callback, self._depth = node, callback, depth
        self._subscribe = partial(node.create_subscription, kind, topic, raw=True)
        # What each subscription has passed on, and the other has not yet repeated.
        self._latched_only = deque[object](maxlen=depth)
        self._volatile_only = deque[object](maxlen=depth)
        self._volatile: Any = None
        self._latched = self._subscribe(
            lambda message: self._receive(message, self._latched_only, self._volatile_only),
            QoSProfile(depth=depth, durability=DurabilityPolicy.TRANSIENT_LOCAL),
            event_callbacks=SubscriptionEventCallbacks(incompatible_qos=self._on_mismatch),
        )
        self._open(ReliabilityPolicy.RELIABLE)

    def destroy(self) -> None:
        self._close()
        self._node.destroy_subscription(self._latched)
        self._latched_only.clear()  # This object is in a cycle, and would keep whole maps.
        self._volatile_only.clear()

    def _on_mismatch(self, event: Any) -> None:
        if event.last_policy_kind == QoSPolicyKind.RELIABILITY:
            self._open(ReliabilityPolicy.BEST_EFFORT)
        else:
            self._open(ReliabilityPolicy.RELIABLE)

    def _open(self, reliability: Any) -> None:
        if self._volatile is not None and self._volatile.qos_profile.reliability != reliability:
            self._close()
        if self._volatile is None:
            self._latched_only.clear()
            self._volatile = self._subscribe(
                lambda message: self._receive(message, self._volatile_only, self._latched_only),
                QoSProfile(depth=self._depth, reliability=reliability),
            )

    def _close(self) -> None:
        if self._volatile is not None:
            self._node.destroy_subscription(self._volatile)
            self._volatile = None

    def _receive(self, message: bytes, own: deque[object], others: deque[object]) -> None:
        # Comparing is quicker than hashing, but a deep queue of messages would hoard memory.
        identity = message if self._depth == 1 else hash(message)
        if identity in others:
            while others.popleft() != identity:
                pass
        else:
            # If the other's messages come this way after all, they are newer than this one.
            others.clear()
            own.append(identity)
            self._callback(message)
        if len(message) > _LARGE_BYTES and self._volatile is not None and self._all_are_latched():
            self._close()

    def _all_are_latched(self) -> bool:
        publishers = self._node.get_publishers_info_by_topic(self._latched.topic_name)
        kinds = {(each.qos_profile.durability, each.qos_profile.reliability) for each in publishers}
        return kinds == {(DurabilityPolicy.TRANSIENT_LOCAL, ReliabilityPolicy.RELIABLE)}
