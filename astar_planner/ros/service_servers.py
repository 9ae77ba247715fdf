"""The services `~/get_plan`, `~/is_path_valid`, `~/clear_obstacles` and `~/cancel`."""

from typing import Any

from nav_msgs.srv import GetPlan
from rclpy.callback_groups import ReentrantCallbackGroup
from std_srvs.srv import Trigger

from astar_planner.core.plan import Status
from astar_planner.core.types import NO_POSES
from astar_planner.maps.nav2_scale import LETHAL
from astar_planner.navigation.status_report import GOAL_CANCELLED
from astar_planner.ros.futures import result_of
from astar_planner.ros.message_conversions import (
    header_for,
    poses_3d_from_msg,
    stamped_pose_from_msg,
)
from astar_planner.ros.optional_packages import nav2_services
from astar_planner.ros.path_reply import reply_with_poses
from astar_planner.ros.qos import EVERY_CALL
from astar_planner.ros.status_publisher import StatusPublisher
from astar_planner.runtime.frame_transformer import frame_name
from astar_planner.runtime.plan_request import PlanRequest
from astar_planner.runtime.planner_runtime import PlannerRuntime


class ServiceServers:
    def __init__(self, node: Any, runtime: PlannerRuntime, status: StatusPublisher) -> None:
        self._node, self._runtime, self._status = node, runtime, status
        # The group is reentrant, so that a call that waits does not shut out the others.
        options = {"callback_group": ReentrantCallbackGroup(), "qos_profile": EVERY_CALL}
        node.create_service(Trigger, "~/cancel", self._cancel, **options)
        node.create_service(Trigger, "~/clear_obstacles", self._clear_obstacles, **options)
        node.create_service(GetPlan, "~/get_plan", self._get_plan, **options)
        if nav2_services is not None:
            kind = nav2_services.IsPathValid
            node.create_service(kind, "~/is_path_valid", self._is_path_valid, **options)

    def _cancel(self, _: Any, response: Any) -> Any:
        had_goal = self._runtime.cancel_goal()
        response.success = True
        response.message = GOAL_CANCELLED.message if had_goal else "There was no goal to cancel."
        return response

    def _clear_obstacles(self, _: Any, response: Any) -> Any:
        response.success = True
        response.message = f"Marks cleared: {self._runtime.sensors.clear():,}."
        return response

    async def _get_plan(self, call: Any, response: Any) -> Any:
        """The reply has no field for the reason of a failure, so that goes to the log."""
        poses, frame = NO_POSES, ""
        try:
            request = self._request_for(call)
            self._runtime.submit(request)
        except ValueError as error:
            self._status.refuse("a get_plan call", error)
        else:
            report, poses, frame = await result_of(self._node, request.answer)
            if report.state is not Status.OK:
                self._status.refuse("a get_plan call", report)
        response.plan.header = header_for(self._node, frame or self._runtime.inputs.frame)
        return reply_with_poses(response, response.plan, poses)

    def _request_for(self, call: Any) -> PlanRequest:
        # As in move_base, a start left blank is the robot, and a tolerance of 0 is the setting.
        start, goal, tolerance = call.start, call.goal, None
        is_blank = not (start.header.frame_id or start.pose.position.x or start.pose.position.y)
        if call.tolerance:
            tolerance = self._runtime.inputs.settings.overridden("goal_tolerance", call.tolerance)
        return PlanRequest(
            None if is_blank else stamped_pose_from_msg(start.header, start.pose, "the start"),
            [stamped_pose_from_msg(goal.header, goal.pose, "the goal")],
            goal_tolerance=tolerance,
        )

    async def _is_path_valid(self, call: Any, response: Any) -> Any:
        try:
            for name in ("footprint", "layer_name"):  # Since Lyrical.
                if getattr(call, name, ""):
                    raise ValueError(f"its {name} is set; only the node's robot and map are known")
            check = self._runtime.check_path(
                poses_3d_from_msg(call.path),
                frame_name(call.path.header.frame_id),
                getattr(call, "max_cost", LETHAL),
                getattr(call, "consider_unknown_as_obstacle", False),
                getattr(call, "max_lookahead_distance", -1.0),
            )
            invalid = await result_of(self._node, check)
        except Exception as error:  # Whatever went wrong, the caller must hear "not valid".
            self._status.refuse("an is_path_valid call", error)
            return response
        if getattr(call, "stop_at_first_collision", False):
            invalid = invalid[:1]
        response.is_valid, response.invalid_pose_indices = not invalid, invalid
        if hasattr(response, "success"):
            response.success = True
        return response
