"""A thread that waits for a few topics and services, and calls their callbacks itself.

For each message, rclpy's executor goes through every service, timer and topic of the node in
Python. That takes about 2 ms, which is longer than most plans, and a tenth of a core at 50
messages a second. So the streams (TF, odometry and sensors) get such a thread, and so do the
actions.
"""

import traceback
from collections.abc import Callable
from contextlib import ExitStack, suppress
from threading import Thread
from typing import Any

from rclpy.callback_groups import ReentrantCallbackGroup
from rclpy.exceptions import InvalidHandle
from rclpy.guard_condition import GuardCondition
from rclpy.impl.implementation_singleton import rclpy_implementation


class CallbackThread:
    """It makes and destroys subscriptions as a node does."""

    def __init__(self, node: Any, name: str) -> None:
        self._node, self._group = node, _NotForExecutor()
        self._subscriptions: list[Any] = []
        self._services: list[Any] = []
        self._changed = GuardCondition(None, None, context=node.context)
        self._closing = False
        self._thread = Thread(target=self._run, name=name, daemon=True)

    def create_subscription(self, *arguments: Any, **options: Any) -> Any:
        options["callback_group"] = self._group
        subscription = self._node.create_subscription(*arguments, **options)
        self._replace([*self._subscriptions, subscription])
        return subscription

    def destroy_subscription(self, subscription: Any) -> None:
        self._replace([each for each in self._subscriptions if each is not subscription])
        self._node.destroy_subscription(subscription)

    def create_service(
        self, kind: Any, name: str, callback: Callable[[Any, Any], None], qos: Any
    ) -> Any:
        """Call this before `start`. The callback gets a request and the header for its reply.

        Nothing replies for it, so it can call `send_response` later and from any thread.
        """
        options = {"callback_group": self._group, "qos_profile": qos}
        self._services.append(self._node.create_service(kind, name, callback, **options))
        return self._services[-1]

    def start(self) -> None:
        self._thread.start()

    def close(self) -> None:
        """Call this before the node is destroyed."""
        self._closing = True
        self._changed.trigger()
        self._thread.join()

    def _replace(self, subscriptions: list[Any]) -> None:
        self._subscriptions = subscriptions
        if not self._closing:
            self._changed.trigger()

    def _run(self) -> None:
        while not self._closing and self._node.context.ok():
            # A handle that is in use is destroyed only afterwards, and one that is gone raises.
            with suppress(InvalidHandle), ExitStack() as in_use:
                subscriptions = self._subscriptions
                # Events, such as a mismatch of QoS, come too: each message wakes their waiter.
                events = [event for each in subscriptions for event in each.event_handlers]
                owners = (self._node.context, self._changed, *subscriptions, *self._services)
                for handle in (*(owner.handle for owner in owners), *events):
                    in_use.enter_context(handle)
                self._read(subscriptions, events)

    def _read(self, subscriptions: list[Any], events: list[Any]) -> None:
        """Until the list is replaced. This waits and takes as `rclpy.wait_for_message` does."""
        counts = len(subscriptions), 1, 0, 0, len(self._services), len(events)
        wait_set = rclpy_implementation.WaitSet(*counts, self._node.context.handle)
        while subscriptions is self._subscriptions and not self._closing:
            wait_set.clear_entities()
            wait_set.add_guard_condition(self._changed.handle)
            for subscription in subscriptions:
                wait_set.add_subscription(subscription.handle)
            for service in self._services:
                wait_set.add_service(service.handle)
            for event in events:
                event.add_to_wait_set(wait_set)
            wait_set.wait(-1)
            for event in events:
                if event.is_ready(wait_set) and (data := event.take_data()):
                    event.callback(data)
            self._serve(subscriptions, wait_set.get_ready_entities("subscription"), _take_message)
            self._serve(self._services, wait_set.get_ready_entities("service"), _take_request)

    def _serve(self, entities: list[Any], ready: list[int], take: Callable[[Any], None]) -> None:
        for entity in entities:
            if entity.handle.pointer in ready:
                try:
                    take(entity)
                except Exception:
                    self._node.get_logger().error(f"A callback failed:\n{traceback.format_exc()}")


def _take_message(subscription: Any) -> None:
    if taken := subscription.handle.take_message(subscription.msg_type, subscription.raw):
        subscription.callback(taken[0])


def _take_request(service: Any) -> None:
    request, header = service.handle.service_take_request(service.srv_type.Request)
    if header is not None:
        service.callback(request, header)


class _NotForExecutor(ReentrantCallbackGroup):
    def can_execute(self, entity: Any) -> bool:
        return False
