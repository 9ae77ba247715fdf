"""The server side of a ROS action, made of the three services and two topics that define one.

rclpy's own server goes through the executor four times for each goal, and lists all recent goals
in three status messages. Here the thread that ends a goal sends its result at once.
"""

from collections.abc import Callable
from contextlib import suppress
from dataclasses import dataclass, field
from math import inf
from threading import RLock
from time import monotonic
from typing import Any

from action_msgs.msg import GoalInfo, GoalStatus, GoalStatusArray
from action_msgs.srv import CancelGoal
from rclpy.exceptions import InvalidHandle

from astar_planner.ros.callback_thread import CallbackThread
from astar_planner.ros.message_conversions import seconds_from_msg
from astar_planner.ros.qos import EVERY_CALL, LATCHED

_KEEP_RESULTS_SECONDS = 10.0


@dataclass(eq=False)
class ActionGoal:
    request: Any
    goal_id: Any
    stamp: Any
    status: int = GoalStatus.STATUS_EXECUTING
    on_cancel: Callable[[], None] = lambda: None
    reply: Any = None
    """The whole reply to `get_result`, once the goal has ended."""
    callers: list[Any] = field(default_factory=list)
    """The headers of the calls that wait for that reply."""
    expires: float = inf

    @property
    def info(self) -> Any:
        return GoalInfo(goal_id=self.goal_id, stamp=self.stamp)


class ActionServer:
    """`execute` gets each accepted goal. It returns at once, and has `finish` called later."""

    def __init__(
        self,
        node: Any,
        thread: CallbackThread,
        kind: Any,
        name: str,
        accepts: Callable[[], bool],
        execute: Callable[[ActionGoal], None],
    ) -> None:
        self._clock, self._types = node.get_clock(), kind.Impl
        self._accepts, self._execute = accepts, execute
        self._goals: dict[bytes, ActionGoal] = {}
        self._running: list[ActionGoal] = []
        self._lock = RLock()
        prefix = f"{node.resolve_service_name(name)}/_action"

        def serve(service_type: Any, service: str, callback: Callable[[Any, Any], None]) -> Any:
            return thread.create_service(service_type, f"{prefix}/{service}", callback, EVERY_CALL)

        self._send_goal = serve(kind.Impl.SendGoalService, "send_goal", self._on_goal)
        self._get_result = serve(kind.Impl.GetResultService, "get_result", self._on_get_result)
        self._cancel_goal = serve(CancelGoal, "cancel_goal", self._on_cancel)
        self._statuses = node.create_publisher(GoalStatusArray, f"{prefix}/status", LATCHED)
        # There is no feedback, but clients wait until it has a publisher.
        node.create_publisher(kind.Impl.FeedbackMessage, f"{prefix}/feedback", 1)

    def finish(self, goal: ActionGoal, status: int, reply: Any) -> None:
        """End `goal`, from any thread."""
        with self._lock:
            goal.status, goal.reply, goal.on_cancel = status, reply, ActionGoal.on_cancel
            goal.expires = monotonic() + _KEEP_RESULTS_SECONDS
            while goal.callers:
                _send(self._get_result, reply, goal.callers.pop())
            self._publish_statuses()
            self._running.remove(goal)

    def _on_goal(self, call: Any, header: Any) -> None:
        key, stamp = bytes(call.goal_id.uuid), self._clock.now().to_msg()
        is_accepted = self._accepts() and key not in self._goals
        reply = self._types.SendGoalService.Response(accepted=is_accepted, stamp=stamp)
        _send(self._send_goal, reply, header)
        if not is_accepted:
            return
        goal = self._goals[key] = ActionGoal(call.goal, call.goal_id, stamp)
        with self._lock:
            self._running.append(goal)
            self._publish_statuses()
        self._execute(goal)
        while self._goals[oldest := next(iter(self._goals))].expires < monotonic():
            del self._goals[oldest]

    def _on_get_result(self, call: Any, header: Any) -> None:
        with self._lock:
            if (goal := self._goals.get(bytes(call.goal_id.uuid))) is None:
                unknown = self._types.GetResultService.Response(status=GoalStatus.STATUS_UNKNOWN)
                _send(self._get_result, unknown, header)
            elif goal.reply is None:
                goal.callers.append(header)
            else:
                _send(self._get_result, goal.reply, header)

    def _on_cancel(self, call: Any, header: Any) -> None:
        """A call names one goal, or a time up to which all count, or both. Neither means all."""
        key, until = bytes(call.goal_info.goal_id.uuid), seconds_from_msg(call.goal_info.stamp)
        named, reply = self._goals.get(key), CancelGoal.Response()
        if not until:
            until = -inf if any(key) else inf
        with self._lock:
            goals = [g for g in self._running if g is named or seconds_from_msg(g.stamp) <= until]
            reply.goals_canceling = [goal.info for goal in goals]
            if not goals and any(key):
                code = reply.ERROR_GOAL_TERMINATED if named else reply.ERROR_UNKNOWN_GOAL_ID
                reply.return_code = code
            _send(self._cancel_goal, reply, header)
            for goal in goals:
                goal.status = GoalStatus.STATUS_CANCELING
        for goal in goals:
            goal.on_cancel()

    def _publish_statuses(self) -> None:
        statuses = [GoalStatus(goal_info=goal.info, status=goal.status) for goal in self._running]
        with suppress(InvalidHandle):  # The node has been destroyed.
            self._statuses.publish(GoalStatusArray(status_list=statuses))


def _send(service: Any, reply: Any, header: Any) -> None:
    with suppress(RuntimeError, InvalidHandle):  # The client has gone away, or the node has.
        service.send_response(reply, header)
