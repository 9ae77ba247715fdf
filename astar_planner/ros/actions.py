"""Nav2's planning actions, for every release from Humble on."""

from time import monotonic
from typing import TYPE_CHECKING, Any

from rclpy.action import ActionServer, CancelResponse, GoalResponse
from rclpy.callback_groups import ReentrantCallbackGroup
from rclpy.duration import Duration

from astar_planner.core.plan import Status
from astar_planner.navigation.report import GOAL_CANCELLED, Report, State
from astar_planner.ros.conversions import header_for, path_message
from astar_planner.ros.replies import result_of
from astar_planner.ros.requests import Answer, Request

if TYPE_CHECKING:
    from astar_planner.ros.planner_node import PlannerNode

# A tree asks every second, and rclpy would keep each result for 15 minutes.
_KEEP_RESULTS_SECONDS = 10

# Nav2's name for a state, where it differs from ours. What it has no name for is UNKNOWN.
_CODE_NAMES: dict[State | Status, str] = {
    Status.OK: "NONE",
    Status.NO_PATH: "NO_VALID_PATH",
    State.WAITING_FOR_MAP: "TIMEOUT",
    State.WAITING_FOR_POSE: "TF_ERROR",
}
_PREEMPTED = Report(Status.CANCELLED, "A newer goal took this one's place.")


class _Refusal(ValueError):
    """A bad goal for which Nav2 has a code."""

    def __init__(self, code_name: str, message: str) -> None:
        super().__init__(message)
        self.code_name = code_name


class PlanningAction:
    """ComputePathToPose or ComputePathThroughPoses. A new goal preempts the one before it."""

    def __init__(self, node: "PlannerNode", kind: Any, name: str) -> None:
        self._node, self._kind, self._name = node, kind, name
        self._current: tuple[Any, Request] | None = None
        self._server = ActionServer(
            node,
            kind,
            f"~/{name}",
            self._execute,
            callback_group=ReentrantCallbackGroup(),
            goal_callback=lambda _: GoalResponse.ACCEPT if node.is_active else GoalResponse.REJECT,
            cancel_callback=self._cancel,
            result_timeout=_KEEP_RESULTS_SECONDS,
        )

    def destroy(self) -> None:
        self._server.destroy()

    def _cancel(self, handle: Any) -> Any:
        if self._current is not None and self._current[0] is handle:
            self._current[1].settle(Answer(GOAL_CANCELLED))
        return CancelResponse.ACCEPT

    async def _execute(self, handle: Any) -> Any:
        node, began = self._node, monotonic()
        try:
            request = self._request_for(handle.request)
        except ValueError as error:
            node.status.refuse(f"a {self._name} goal", error)
            answer = Answer(Report(State.BAD_REQUEST, str(error)))
            return self._result(handle, answer, getattr(error, "code_name", "UNKNOWN"), began)
        if self._current is not None:
            self._current[1].settle(Answer(_PREEMPTED))
        self._current = handle, request
        if handle.is_cancel_requested:
            self._cancel(handle)
        node.worker.submit(request)
        answer = await result_of(node, request.answer)
        state = answer.report.state
        return self._result(handle, answer, _CODE_NAMES.get(state, state.name), began)

    def _request_for(self, goal: Any) -> Request:
        self._node.require_active()
        own_id = self._node.inputs.settings.planner_id
        if goal.planner_id not in ("", own_id):
            message = f"planner_id {goal.planner_id!r:.80} is not this planner's, {own_id!r}"
            raise _Refusal("INVALID_PLANNER", message)
        if hasattr(goal, "goal"):
            waypoints = [*getattr(goal, "viapoints", ()), goal.goal]
        else:
            waypoints = getattr(goal.goals, "goals", goal.goals)  # nav_msgs/Goals since Kilted.
        if not waypoints:
            raise _Refusal("NO_VIAPOINTS_GIVEN", "the request has no waypoints")
        return Request(goal.start if goal.use_start else None, waypoints, may_use_main_tree=True)

    def _result(self, handle: Any, answer: Answer, code_name: str, began: float) -> Any:
        node, result = self._node, self._kind.Result()
        result.planning_time = Duration(nanoseconds=int((monotonic() - began) * 1e9)).to_msg()
        result.path.header = header_for(node, answer.frame or node.inputs.frame)
        if handle.is_cancel_requested:
            handle.canceled()
        elif answer.report.state is Status.OK:
            result.path = path_message(answer.poses, result.path.header)
            node.views.show_requested_path(answer.poses, result.path.header)
            handle.succeed()
        else:
            if hasattr(result, "error_code"):
                result.error_code = getattr(result, code_name, result.UNKNOWN)
            if hasattr(result, "error_msg"):
                result.error_msg = str(answer.report)
            handle.abort()
        return result
