"""The servers of Nav2's two planning actions, for every release from Humble on."""

from functools import partial
from time import monotonic
from typing import Any

from action_msgs.msg import GoalStatus

from astar_planner.core.plan import Status
from astar_planner.core.types import NO_POSES
from astar_planner.navigation.status_report import GOAL_CANCELLED, NodeState, Report
from astar_planner.ros.action_server import ActionGoal, ActionServer
from astar_planner.ros.callback_thread import CallbackThread
from astar_planner.ros.debug_topics import DebugTopics
from astar_planner.ros.message_conversions import header_for, stamped_pose_from_msg
from astar_planner.ros.optional_packages import nav2_actions
from astar_planner.ros.path_reply import reply_with_poses
from astar_planner.ros.status_publisher import StatusPublisher
from astar_planner.runtime.plan_request import Answer, PlanRequest, check_waypoint_count
from astar_planner.runtime.planner_runtime import PlannerRuntime

ACTIONS = {
    "compute_path_to_pose": "ComputePathToPose",
    "compute_path_through_poses": "ComputePathThroughPoses",
}

# Nav2's name for a state, where it differs from ours. What it has no name for is UNKNOWN.
_CODE_NAMES: dict[NodeState | Status, str] = {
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
        thread: CallbackThread,
        name: str,
        runtime: PlannerRuntime,
        status: StatusPublisher,
        debug_topics: DebugTopics,
    ) -> None:
        self._node, self._kind, self._name = node, getattr(nav2_actions, ACTIONS[name]), name
        self._runtime, self._status, self._debug_topics = runtime, status, debug_topics
        self._current: PlanRequest | None = None
        self._server = ActionServer(
            node, thread, self._kind, f"~/{name}", lambda: runtime.is_active, self._execute
        )

    def _execute(self, goal: ActionGoal) -> None:
        began = monotonic()
        try:
            request = self._request_for(goal.request)
            if self._current is not None:
                self._current.resolve(Answer(_PREEMPTED))
            self._runtime.submit(request)
        except ValueError as error:
            self._status.refuse(f"a {self._name} goal", error)
            answer = Answer(Report(NodeState.BAD_REQUEST, str(error)))
            self._finish(goal, answer, began, getattr(error, "code_name", "UNKNOWN"))
            return
        self._current, goal.on_cancel = request, partial(request.resolve, Answer(GOAL_CANCELLED))
        request.answer.add_done_callback(lambda done: self._finish(goal, done.result(), began))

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
        check_waypoint_count(len(waypoints))  # Converting too many would hold up other goals.
        start = None
        if goal.use_start:
            start = stamped_pose_from_msg(goal.start.header, goal.start.pose, "the start")
        poses = [stamped_pose_from_msg(each.header, each.pose, "the goal") for each in waypoints]
        return PlanRequest(start, poses, may_use_main_tree=True)

    def _finish(self, goal: ActionGoal, answer: Answer, began: float, code_name: str = "") -> None:
        """This runs on the thread that gives the answer, which is most often the worker."""
        reply = self._kind.Impl.GetResultService.Response()
        result, poses = reply.result, NO_POSES
        seconds, nanoseconds = divmod(int((monotonic() - began) * 1e9), 10**9)
        result.planning_time.sec, result.planning_time.nanosec = seconds, nanoseconds
        result.path.header = header_for(self._node, answer.frame or self._runtime.inputs.frame)
        if goal.status == GoalStatus.STATUS_CANCELING:
            reply.status = GoalStatus.STATUS_CANCELED
        elif answer.report.state is Status.OK:
            reply.status, poses = GoalStatus.STATUS_SUCCEEDED, answer.poses
        else:
            reply.status = GoalStatus.STATUS_ABORTED
            if hasattr(result, "error_code"):
                code_name = code_name or self._code_name(answer.report.state)
                result.error_code = getattr(result, code_name, result.UNKNOWN)
            if hasattr(result, "error_msg"):
                result.error_msg = str(answer.report)
        self._server.finish(goal, reply.status, reply_with_poses(reply, result.path, poses))
        if len(poses):
            self._debug_topics.show_requested_path(poses, result.path.header)

    def _code_name(self, state: NodeState | Status) -> str:
        """Nav2's trees give up on an occupied end, though on a costmap a recovery may free it.

        So, as NavFn does, it has a code of its own there only if `goal_tolerance` is 0.
        """
        settings = self._runtime.inputs.settings
        is_occupied = state in (Status.START_OCCUPIED, Status.GOAL_OCCUPIED)
        if is_occupied and settings.map_type == "costmap" and settings.goal_tolerance:
            state = Status.NO_PATH
        return _CODE_NAMES.get(state, state.name)
