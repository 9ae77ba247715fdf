"""The servers of Nav2's two planning actions, for every release from Humble on."""

from time import monotonic
from typing import Any

from rclpy.action import ActionServer, CancelResponse, GoalResponse
from rclpy.callback_groups import ReentrantCallbackGroup
from rclpy.duration import Duration

from astar_planner.core.plan import Status
from astar_planner.navigation.status_report import GOAL_CANCELLED, NodeState, Report
from astar_planner.ros.debug_topics import DebugTopics
from astar_planner.ros.futures import result_of
from astar_planner.ros.message_conversions import header_for, stamped_pose_from_msg, to_path_msg
from astar_planner.ros.optional_packages import nav2_actions
from astar_planner.ros.qos import EVERY_CALL
from astar_planner.ros.status_publisher import StatusPublisher
from astar_planner.runtime.plan_request import Answer, PlanRequest, check_waypoint_count
from astar_planner.runtime.planner_runtime import PlannerRuntime

# A behaviour tree asks every second, and rclpy would keep each result for 15 minutes.
_KEEP_RESULTS_SECONDS = 10

# Nav2's name for a state, where it differs from ours. What it has no name for is UNKNOWN.
_CODE_NAMES: dict[NodeState | Status, str] = {
    Status.OK: "NONE",
    Status.NO_PATH: "NO_VALID_PATH",
    NodeState.WAITING_FOR_MAP: "TIMEOUT",
    NodeState.WAITING_FOR_POSE: "TF_ERROR",
}
_PREEMPTED = Report(Status.CANCELLED, "A newer goal took this one's place.")


class _Refusal(ValueError):
    """A bad goal for which Nav2 has a code."""

    def __init__(self, code_name: str, message: str) -> None:
        super().__init__(message)
        self.code_name = code_name


class PlanningAction:
    """ComputePathToPose or ComputePathThroughPoses. A new goal preempts the one before it."""

    def __init__(
        self,
        node: Any,
        kind: Any,
        name: str,
        runtime: PlannerRuntime,
        status: StatusPublisher,
        debug_topics: DebugTopics,
    ) -> None:
        self._node, self._kind, self._name = node, kind, name
        self._runtime, self._status, self._debug_topics = runtime, status, debug_topics
        self._current: tuple[Any, PlanRequest] | None = None
        self._server = ActionServer(
            node,
            kind,
            f"~/{name}",
            self._execute,
            callback_group=ReentrantCallbackGroup(),
            goal_callback=self._accept,
            cancel_callback=self._cancel,
            goal_service_qos_profile=EVERY_CALL,
            result_service_qos_profile=EVERY_CALL,
            cancel_service_qos_profile=EVERY_CALL,
            result_timeout=_KEEP_RESULTS_SECONDS,
        )

    def destroy(self) -> None:
        self._server.destroy()

    def _accept(self, _: Any) -> Any:
        return GoalResponse.ACCEPT if self._runtime.is_active else GoalResponse.REJECT

    def _cancel(self, handle: Any) -> Any:
        if self._current is not None and self._current[0] is handle:
            self._current[1].resolve(Answer(GOAL_CANCELLED))
        return CancelResponse.ACCEPT

    async def _execute(self, handle: Any) -> Any:
        began = monotonic()
        try:
            request = self._request_for(handle.request)
        except ValueError as error:
            self._status.refuse(f"a {self._name} goal", error)
            answer = Answer(Report(NodeState.BAD_REQUEST, str(error)))
            return self._result(handle, answer, getattr(error, "code_name", "UNKNOWN"), began)
        if self._current is not None:
            self._current[1].resolve(Answer(_PREEMPTED))
        self._current = handle, request
        if handle.is_cancel_requested:
            self._cancel(handle)
        self._runtime.submit(request)
        answer = await result_of(self._node, request.answer)
        state = answer.report.state
        return self._result(handle, answer, _CODE_NAMES.get(state, state.name), began)

    def _request_for(self, goal: Any) -> PlanRequest:
        self._runtime.require_active()
        own_id = self._runtime.inputs.settings.planner_id
        if goal.planner_id not in ("", own_id):
            message = f"planner_id {goal.planner_id!r:.80} is not this planner's, {own_id!r}"
            raise _Refusal("INVALID_PLANNER", message)
        if hasattr(goal, "goal"):
            waypoints = [*getattr(goal, "viapoints", ()), goal.goal]
        else:
            waypoints = getattr(goal.goals, "goals", goal.goals)  # nav_msgs/Goals since Kilted.
        if not waypoints:
            raise _Refusal("NO_VIAPOINTS_GIVEN", "the request has no waypoints")
        check_waypoint_count(len(waypoints))  # Converting too many would hold up the executor.
        start = None
        if goal.use_start:
            start = stamped_pose_from_msg(goal.start.header, goal.start.pose, "the start")
        poses = [stamped_pose_from_msg(each.header, each.pose, "the goal") for each in waypoints]
        return PlanRequest(start, poses, may_use_main_tree=True)

    def _result(self, handle: Any, answer: Answer, code_name: str, began: float) -> Any:
        result = self._kind.Result()
        result.planning_time = Duration(nanoseconds=int((monotonic() - began) * 1e9)).to_msg()
        result.path.header = header_for(self._node, answer.frame or self._runtime.inputs.frame)
        if handle.is_cancel_requested:
            handle.canceled()
        elif answer.report.state is Status.OK:
            result.path = to_path_msg(answer.poses, result.path.header)
            self._debug_topics.show_requested_path(answer.poses, result.path.header)
            handle.succeed()
        else:
            if hasattr(result, "error_code"):
                result.error_code = getattr(result, code_name, result.UNKNOWN)
            if hasattr(result, "error_msg"):
                result.error_msg = str(answer.report)
            handle.abort()
        return result


def planning_actions(
    node: Any, runtime: PlannerRuntime, status: StatusPublisher, debug_topics: DebugTopics
) -> list[PlanningAction]:
    """Start both servers, or none where nav2_msgs is not installed."""
    if nav2_actions is None:
        return []
    kinds = {
        "compute_path_to_pose": nav2_actions.ComputePathToPose,
        "compute_path_through_poses": nav2_actions.ComputePathThroughPoses,
    }
    return [
        PlanningAction(node, kind, name, runtime, status, debug_topics)
        for name, kind in kinds.items()
    ]
