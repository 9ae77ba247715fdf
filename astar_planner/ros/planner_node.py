"""The `astar_planner` node: it wires topics and the lifecycle to the parts that do the work."""

from collections.abc import Callable
from contextlib import suppress
from dataclasses import replace
from typing import Any

from geometry_msgs.msg import PoseStamped, PoseWithCovarianceStamped
from nav_msgs.msg import OccupancyGrid, Odometry, Path
from rclpy.clock import Clock, ClockType, JumpThreshold
from rclpy.duration import Duration
from rclpy.lifecycle import LifecycleNode, TransitionCallbackReturn
from std_srvs.srv import Trigger

from astar_planner.core.plan import Status
from astar_planner.core.settings import Settings
from astar_planner.files.parameter_file import NODE_NAME
from astar_planner.navigation.report import GOAL_CANCELLED, Report, Unavailable
from astar_planner.ros import optional
from astar_planner.ros.actions import PlanningAction
from astar_planner.ros.controller import Controller
from astar_planner.ros.conversions import header_for, located
from astar_planner.ros.inputs import Inputs
from astar_planner.ros.outlet import Goal, Issue, Outlet
from astar_planner.ros.parameters import declare_settings, watch_settings
from astar_planner.ros.qos import NEWEST_OF_ANY_PUBLISHER, MapSubscription
from astar_planner.ros.robot_pose import RobotPose
from astar_planner.ros.services import Services
from astar_planner.ros.status import StatusBoard
from astar_planner.ros.transforms import Transforms
from astar_planner.ros.views import Views
from astar_planner.ros.wire import path_bytes, read_grid, read_patch
from astar_planner.ros.worker import Worker

_DEACTIVATED = Report(Status.CANCELLED, "The goal was dropped when the node was deactivated.")
_QUEUED_PATCHES = 1000
_SECONDS_TO_STOP_CONTROLLER = 1.0


class PlannerNode(LifecycleNode):
    """Spin it with a single-threaded executor. `options` are those of any rclpy node."""

    def __init__(
        self, on_kernels_loaded: Callable[[], None] = lambda: None, **options: Any
    ) -> None:
        # Undeclared names are let through, to be refused with the nearest spelling.
        super().__init__(NODE_NAME, allow_undeclared_parameters=True, **options)
        settings = declare_settings(self)
        self.is_active = False
        self._map_topic = self.resolve_topic_name("map")
        self._map_subscriptions: list[MapSubscription] = []
        self._plan = self.create_publisher(Path, "plan", 10)

        self.status = StatusBoard(self)
        self.transforms = Transforms(self, settings.transform_tolerance)
        self.robot = RobotPose(self.transforms)
        self.inputs = Inputs(self._resolved(settings), self.transforms, self._on_input)
        self.outlet = Outlet(self.inputs, self._send, self.status.show)
        self.worker = Worker(
            self.inputs, self.outlet, self.transforms, self.robot, self.get_logger()
        )
        self.controller = Controller(self)
        self.views = Views(self)
        self.worker.start(self._map_topic, on_kernels_loaded)

        watch_settings(self, settings, self._on_settings)
        self._listen_for_poses(settings)
        self._offer_services()
        self._keep_time()
        self.controller.update()
        if missing := optional.describe_missing():
            self.get_logger().info(missing)
        if settings.autostart:
            self.trigger_configure()
            self.trigger_activate()
        else:
            self.status.set_active(False)

    def require_active(self) -> None:
        if not self.is_active:
            raise ValueError("the node is not active")

    def end_goal(self, goal: Goal | None, report: Report) -> bool:
        ended = self.outlet.finish(goal, report)
        self.worker.wake(interrupt=ended)
        return ended

    def wind_down(self) -> None:
        """Stop the robot. The executor must still be spinning."""
        self._deactivate()
        self.controller.wait_until_stopped(_SECONDS_TO_STOP_CONTROLLER)
        self._plan.wait_for_all_acked(Duration(seconds=_SECONDS_TO_STOP_CONTROLLER))

    def destroy_node(self) -> None:
        self.worker.close()
        self.outlet.close()
        self._jump_handle.unregister()
        self.controller.destroy()
        for action in self._actions:
            action.destroy()
        super().destroy_node()

    # The lifecycle. Configured, the node takes in maps; active, it also takes goals.

    def on_configure(self, _: Any) -> Any:
        def listen(kind: Any, topic: str, what: str, take: Any, depth: int = 1) -> None:
            callback = self.status.guarded(what, take)
            self._map_subscriptions.append(MapSubscription(self, kind, topic, callback, depth))

        listen(OccupancyGrid, "keepout_mask", "a keepout mask", self._on_mask)
        listen(OccupancyGrid, "map", "a map", self._on_map)
        if optional.map_msgs is not None:
            kind, topic = optional.map_msgs.OccupancyGridUpdate, f"{self._map_topic}_updates"
            listen(kind, topic, "a map patch", self._on_patch, _QUEUED_PATCHES)
        return TransitionCallbackReturn.SUCCESS

    def on_activate(self, _: Any) -> Any:
        self.is_active = True
        self.status.set_active(True)
        return TransitionCallbackReturn.SUCCESS

    def on_deactivate(self, _: Any) -> Any:
        self._deactivate()
        return TransitionCallbackReturn.SUCCESS

    def on_cleanup(self, _: Any) -> Any:
        while self._map_subscriptions:
            self._map_subscriptions.pop().destroy()
        self.inputs.clear()
        return TransitionCallbackReturn.SUCCESS

    def on_shutdown(self, state: Any) -> Any:
        self._deactivate()
        return self.on_cleanup(state)

    def _deactivate(self) -> None:
        self.is_active = False
        self.end_goal(self.outlet.goal, _DEACTIVATED)
        self.worker.drop_requests(_DEACTIVATED)
        self.status.set_active(False)

    # Wiring.

    def _listen_for_poses(self, settings: Settings) -> None:
        def listen(kind: Any, topic: str, what: str, take: Any, qos: Any) -> None:
            self.create_subscription(kind, topic, self.status.guarded(what, take), qos)

        listen(Odometry, "odom", "odometry", self.robot.put_odometry, NEWEST_OF_ANY_PUBLISHER)
        listen(
            PoseWithCovarianceStamped, "initialpose", "an initial pose", self._on_initial_pose, 10
        )
        if settings.use_goal_pose:
            listen(PoseStamped, "goal_pose", "a goal", self._on_goal, 10)

    def _offer_services(self) -> None:
        self.create_service(Trigger, "~/cancel", self._on_cancel)
        Services(self)
        self._actions: list[PlanningAction] = []
        if (nav2 := optional.nav2_actions) is not None:
            self._actions = [
                PlanningAction(self, nav2.ComputePathToPose, "compute_path_to_pose"),
                PlanningAction(self, nav2.ComputePathThroughPoses, "compute_path_through_poses"),
            ]
        # rclpy raises, and never replies, when asked for a transition that the state forbids.
        change_state = self._service_change_state.callback

        def change_state_or_refuse(call: Any, response: Any) -> Any:
            with suppress(RuntimeError):
                return change_state(call, response)
            return response

        self._service_change_state.callback = change_state_or_refuse

    def _keep_time(self) -> None:
        # A steady clock, which runs on while simulated time is paused.
        self.create_timer(1.0, self._each_second, clock=Clock(clock_type=ClockType.STEADY_TIME))
        back = JumpThreshold(
            min_forward=None, min_backward=Duration(nanoseconds=-1), on_clock_change=True
        )
        self._jump_handle = self.get_clock().create_jump_callback(back, post_callback=self._on_jump)

    def _resolved(self, settings: Settings) -> Settings:
        if settings.map_type == "auto" and self._map_topic.endswith("/costmap"):
            return replace(settings, map_type="costmap")
        return settings

    # Callbacks.

    def _on_map(self, message: bytes) -> None:
        self.inputs.put_map(read_grid(message, "the map"))

    def _on_mask(self, message: bytes) -> None:
        self.inputs.put_mask(read_grid(message, "the mask"))

    def _on_patch(self, message: bytes) -> None:
        self.inputs.put_patch(read_patch(message))

    def _on_input(self) -> None:
        self.outlet.doubt()
        self.worker.wake()

    def _on_settings(self, settings: Settings) -> None:
        self.inputs.put_settings(self._resolved(settings))
        self.transforms.tolerance = settings.transform_tolerance
        self.worker.wake(interrupt=True)
        self.controller.update()

    def _on_initial_pose(self, message: Any) -> None:
        self.robot.put_initial_pose(message)
        self.outlet.repeat()
        self.worker.wake()

    def _on_goal(self, message: Any) -> None:
        self.require_active()
        place = located(message.header, message.pose, "the goal")
        if frame := self.inputs.frame:
            with suppress(Unavailable):  # Then the worker says so, and keeps trying.
                place = self.transforms.into(frame, place)
        self.outlet.start(Goal(place))
        self.worker.wake(interrupt=True)

    def _on_cancel(self, _: Any, response: Any) -> Any:
        had_goal = self.end_goal(self.outlet.goal, GOAL_CANCELLED)
        response.success = True
        response.message = GOAL_CANCELLED.message if had_goal else "There was no goal to cancel."
        return response

    def _on_jump(self, _: Any) -> None:
        self.robot.clock_jumped_back()
        self.inputs.clock_jumped_back()

    def _each_second(self) -> None:
        self.status.publish_diagnostics()
        self.views.refresh()

    def _send(self, issue: Issue) -> None:
        self._plan.publish(path_bytes(issue.poses, header_for(self, issue.frame)))
        self.controller.update()
