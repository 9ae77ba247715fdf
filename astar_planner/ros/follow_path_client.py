"""With `follow_path` on, drive a Nav2 controller server along the active goal's path."""

from math import inf
from threading import Event
from time import monotonic
from typing import Any

from action_msgs.msg import GoalStatus
from rclpy.action import ActionClient

from astar_planner.ros.message_conversions import header_for, to_path_msg
from astar_planner.ros.optional_packages import nav2_actions, nav2_services
from astar_planner.ros.status_publisher import StatusPublisher
from astar_planner.runtime.controller_retries import GIVE_UP_SECONDS, ControllerRetries, Recovery
from astar_planner.runtime.path_state_machine import GoalPath
from astar_planner.runtime.planner_runtime import PlannerRuntime

_SECONDS_TO_ANSWER = 2.0
_CLEARING = "local_costmap/clear_entirely_local_costmap"


class FollowPathClient:
    """Keeps the controller server on the published path. It runs on the executor's thread.

    A server that is missing, silent or restarted, or that rejects or aborts the path, is tried
    again. A path that someone else has cancelled is not sent again.
    """

    def __init__(self, node: Any, runtime: PlannerRuntime, status: StatusPublisher) -> None:
        self._node, self._runtime, self._status = node, runtime, status
        self._trigger = node.create_guard_condition(self._synchronise)
        self._topic = node.resolve_topic_name("follow_path")  # Humble does not remap actions.
        self._client: Any = None
        self._retries, self._wants_retry = ControllerRetries(), False
        self._sent: GoalPath | None = None
        self._sent_to: set[bytes] = set()
        self._answer_due = inf
        self._unanswered = 0
        self._running: list[Any] = []
        self._stopped = Event()
        self._stopped.set()

    def update(self) -> None:
        """Call this, from any thread, when the path or the settings have changed."""
        if self._runtime.inputs.settings.follow_path or self._client is not None:
            self._trigger.trigger()

    def wait_until_stopped(self, seconds: float) -> None:
        self._stopped.wait(seconds)

    def destroy(self) -> None:
        if self._client is not None:
            self._client.destroy()

    def _synchronise(self) -> None:
        path = self._runtime.path_machine.published
        if self._client is None and nav2_actions is not None:
            self._client = ActionClient(self._node, nav2_actions.FollowPath, self._topic)
            self._clearing = self._node.create_client(nav2_services.ClearEntireCostmap, _CLEARING)
        if not (self._runtime.inputs.settings.follow_path and len(path.poses)):
            self._stop("")
        elif self._client is None:
            self._stop("follow_path needs nav2_msgs, which is not installed.")
        elif not self._client.server_is_ready():
            self._stop(f"There is no controller server on {self._topic}.")
        elif not self._has_been_sent(path):
            self._retries = ControllerRetries()
            self._send(path)
        elif self._wants_retry:
            self._send(path)
        elif monotonic() > self._answer_due:
            self._stop("The controller server does not answer.")

    def _has_been_sent(self, path: GoalPath) -> bool:
        """A restarted server has no path, and DDS may never show that the old one was gone."""
        is_same_route = self._sent is not None and self._sent.route is path.route
        return is_same_route and self._servers() <= self._sent_to

    def _servers(self) -> set[bytes]:
        publishers = self._node.get_publishers_info_by_topic(f"{self._topic}/_action/status")
        return {bytes(publisher.endpoint_gid) for publisher in publishers}

    def _send(self, path: GoalPath) -> None:
        """The server takes a new goal in place of the running one, without stopping."""
        goal = nav2_actions.FollowPath.Goal()
        # A controller would take a path that ends where it began as done, and cut across a loop.
        end = None if path.next_waypoint is None else path.next_waypoint + 1
        goal.path = to_path_msg(path.poses[:end], header_for(self._node, path.frame))
        for name in ("controller_id", "goal_checker_id", "progress_checker_id", "path_handler_id"):
            if hasattr(goal, name):
                setattr(goal, name, getattr(self._runtime.inputs.settings, name))
        self._sent, self._answer_due = path, monotonic() + _SECONDS_TO_ANSWER
        self._sent_to, self._wants_retry = self._servers(), False
        self._unanswered += 1
        self._stopped.clear()
        response = self._client.send_goal_async(goal)
        response.add_done_callback(lambda done: self._on_response(path, done.result()))

    def _on_response(self, path: GoalPath, handle: Any) -> None:
        self._unanswered -= 1
        if handle.accepted:
            self._running.append(handle)
            result = handle.get_result_async()
            result.add_done_callback(lambda done: self._on_result(path, handle, done.result()))
        if self._sent is None:
            self._cancel_running()  # The path was withdrawn while this goal was on its way.
        elif path is self._sent and handle.accepted:
            self._answer_due = inf
            self._status.set_controller_error("")
        elif path is self._sent:
            self._stop("The controller server rejected the path.")

    def _on_result(self, path: GoalPath, handle: Any, outcome: Any) -> None:
        self._running = [other for other in self._running if other is not handle]
        if path is not self._sent:
            return
        if outcome.status == GoalStatus.STATUS_SUCCEEDED:
            self._runtime.controller_finished(path)
            return
        error = _describe_failure(outcome)
        if outcome.status == GoalStatus.STATUS_ABORTED and not self._arrange_retry():
            error += f" It made no progress in {GIVE_UP_SECONDS:g} s, and waits for a new route."
        self._status.set_controller_error(error)
        self._cancel_running()

    def _arrange_retry(self) -> bool:
        """The path is published again each second, and that brings the retry about."""
        if not len(ahead := self._runtime.path_machine.published.poses):
            return True
        recovery = self._retries.after_abort(tuple(ahead[0]), monotonic())
        if recovery is Recovery.CLEAR_AND_RETRY and self._clearing.service_is_ready():
            self._clearing.call_async(self._clearing.srv_type.Request())
        self._wants_retry = recovery is not Recovery.GIVE_UP
        return self._wants_retry

    def _stop(self, error: str) -> None:
        self._sent = None
        self._status.set_controller_error(error)
        self._cancel_running()

    def _cancel_running(self) -> None:
        for handle in self._running:
            self._unanswered += 1
            handle.cancel_goal_async().add_done_callback(self._on_cancelled)
        self._running = []
        if not self._unanswered:
            self._stopped.set()

    def _on_cancelled(self, _: object) -> None:
        self._unanswered -= 1
        if not (self._unanswered or self._running):
            self._stopped.set()


def _describe_failure(outcome: Any) -> str:
    verb = "aborted" if outcome.status == GoalStatus.STATUS_ABORTED else "cancelled"
    code, cause = getattr(outcome.result, "error_code", 0), getattr(outcome.result, "error_msg", "")
    with_code = f" with code {code}" if code else ""
    return f"The controller {verb} the path{with_code}. {cause}".strip()
