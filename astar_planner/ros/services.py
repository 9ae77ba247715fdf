"""`~/get_plan` and `~/is_path_valid`."""

from contextlib import suppress
from dataclasses import replace
from typing import TYPE_CHECKING, Any

from nav_msgs.srv import GetPlan
from rclpy.callback_groups import ReentrantCallbackGroup

from astar_planner.core.plan import Status
from astar_planner.core.types import NO_POSES, Poses
from astar_planner.maps.nav2_scale import LETHAL
from astar_planner.navigation.path_checks import invalid_poses_ahead
from astar_planner.navigation.report import Unavailable
from astar_planner.ros.conversions import frame_name, header_for, path_message, positions_of
from astar_planner.ros.optional import nav2_services
from astar_planner.ros.replies import result_of
from astar_planner.ros.requests import Request
from astar_planner.ros.workbench import Workbench

if TYPE_CHECKING:
    from astar_planner.ros.planner_node import PlannerNode


class Services:
    def __init__(self, node: "PlannerNode") -> None:
        self._node = node
        group = ReentrantCallbackGroup()  # A call that waits must not shut out the others.
        node.create_service(GetPlan, "~/get_plan", self._get_plan, callback_group=group)
        if nav2_services is not None:
            kind = nav2_services.IsPathValid
            node.create_service(kind, "~/is_path_valid", self._is_path_valid, callback_group=group)

    async def _get_plan(self, call: Any, response: Any) -> Any:
        """The reply has no room for a reason, so that goes to the log."""
        node = self._node
        try:
            node.require_active()
            request = self._request_for(call)
        except ValueError as error:
            node.status.refuse("a get_plan call", error)
            response.plan = path_message(NO_POSES, header_for(node, node.inputs.frame))
            return response
        node.worker.submit(request)
        report, poses, frame = await result_of(node, request.answer)
        if report.state is not Status.OK:
            node.status.refuse("a get_plan call", report)
        response.plan = path_message(poses, header_for(node, frame or node.inputs.frame))
        return response

    def _request_for(self, call: Any) -> Request:
        # As in move_base, a start left blank is the robot, and a tolerance of 0 is the setting.
        position = call.start.pose.position
        is_blank = not (call.start.header.frame_id or position.x or position.y)
        tolerance = None
        if call.tolerance:
            settings = replace(self._node.inputs.settings, goal_tolerance=call.tolerance)
            tolerance = settings.goal_tolerance
        return Request(None if is_blank else call.start, [call.goal], goal_tolerance=tolerance)

    async def _is_path_valid(self, call: Any, response: Any) -> Any:
        node = self._node
        try:
            node.require_active()
            positions = positions_of(call.path)
            check = node.worker.call(lambda bench: self._check(bench, positions, call), urgent=True)
            invalid = await result_of(node, check)
        except Exception as error:  # Whatever went wrong, the caller must hear "not valid".
            node.status.refuse("an is_path_valid call", error)
            return response
        response.is_valid, response.invalid_pose_indices = not invalid, invalid
        if hasattr(response, "success"):
            response.success = True
        return response

    def _check(self, bench: Workbench, positions: Poses, call: Any) -> list[int]:
        node, robot = self._node, None
        if (frame := frame_name(call.path.header.frame_id)) not in ("", bench.frame):
            matrix = node.transforms.lookup(bench.frame, frame)
            positions = positions @ matrix[:3, :3].T + matrix[:3, 3]
        with suppress(Unavailable):  # Then the whole path counts.
            robot = node.robot.locate(bench.frame, bench.planner.settings)
        max_cost = getattr(call, "max_cost", LETHAL)
        unknown_is_obstacle = getattr(call, "consider_unknown_as_obstacle", False)
        poses = positions[:, :2]
        return invalid_poses_ahead(bench.planner, poses, robot, max_cost, unknown_is_obstacle)
