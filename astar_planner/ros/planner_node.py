"""The `astar_planner` node. It connects topics, servers and the lifecycle to the runtime."""

from collections.abc import Callable
from contextlib import suppress
from typing import Any

from geometry_msgs.msg import PoseArray, PoseStamped, PoseWithCovarianceStamped
from nav_msgs.msg import OccupancyGrid, Odometry, Path
from rclpy.clock import Clock, ClockType
from rclpy.duration import Duration
from rclpy.lifecycle import LifecycleNode, TransitionCallbackReturn

from astar_planner.core.settings import Settings
from astar_planner.files.parameter_file import NODE_NAME
from astar_planner.maps.keepout_layer import COST_MASK
from astar_planner.navigation.status_report import Report
from astar_planner.ros.callback_thread import CallbackThread
from astar_planner.ros.cdr import path_bytes, read_grid, read_patch
from astar_planner.ros.clock_jumps import on_jump_back
from astar_planner.ros.debug_topics import DebugTopics
from astar_planner.ros.follow_path_client import FollowPathClient
from astar_planner.ros.heartbeat import Heartbeat
from astar_planner.ros.map_subscription import MapSubscription
from astar_planner.ros.message_conversions import header_for, stamped_pose_from_msg
from astar_planner.ros.nav2_costmap import Nav2Costmap
from astar_planner.ros.optional_packages import (
    bond_msgs,
    describe_missing,
    map_msgs,
    nav2_actions,
    nav2_services,
)
from astar_planner.ros.parameters import declare_settings, watch_settings
from astar_planner.ros.planning_actions import ACTIONS, PlanningAction
from astar_planner.ros.qos import NEWEST_OF_ANY_PUBLISHER
from astar_planner.ros.sensor_subscriptions import SensorSubscriptions
from astar_planner.ros.service_servers import ServiceServers
from astar_planner.ros.status_publisher import StatusPublisher
from astar_planner.ros.tf_listener import TfListener
from astar_planner.runtime.frame_transformer import frame_name
from astar_planner.runtime.path_state_machine import GoalPath
from astar_planner.runtime.plan_request import check_waypoint_count
from astar_planner.runtime.planner_runtime import PlannerRuntime

_QUEUED_PATCHES = 1000
# A mask is seldom sent again, so a malformed one must not push a good one out of the queue.
_QUEUED_MASKS = 10
_SECONDS_TO_STOP_ROBOT = 1.0


class PlannerNode(LifecycleNode):
    """Spin it with a single-threaded executor. `options` are those of any rclpy node."""

    def __init__(
        self, on_kernels_loaded: Callable[[], None] = lambda: None, **options: Any
    ) -> None:
        # Undeclared names are let through, to be refused with the nearest spelling.
        super().__init__(NODE_NAME, allow_undeclared_parameters=True, **options)
        settings = declare_settings(self)
        self._map_topic = self.resolve_topic_name("map")
        self._map_subscriptions: list[MapSubscription] = []
        self._costmap: Nav2Costmap | None = None
        # A lifecycle manager can manage only a node that does not start by itself.
        self._heartbeat = Heartbeat(self) if bond_msgs and not settings.autostart else None
        self._plan = self.create_publisher(Path, "plan", 10)
        self._status = StatusPublisher(self)

        self._streams = CallbackThread(self, "streams")
        self.runtime = PlannerRuntime(
            settings, TfListener(self, self._streams), self, self._map_topic
        )
        self._follow_path = FollowPathClient(self, self.runtime, self._status)
        self._debug_topics = DebugTopics(self, self.runtime, self._status)
        sensors = self.runtime.sensors
        self._sensors = SensorSubscriptions(
            self._streams, sensors.buffer, sensors.wake, self._status.refuse
        )
        self.runtime.start(on_kernels_loaded)

        watch_settings(self, settings, self._on_settings)
        self._subscribe_to_poses(settings)
        ServiceServers(self, self.runtime, self._status)
        self._actions = actions = CallbackThread(self, "actions")
        for name in ACTIONS if nav2_actions else ():
            PlanningAction(self, actions, name, self.runtime, self._status, self._debug_topics)
        self._refuse_forbidden_transitions()
        self._watch_clock()
        self._streams.start()
        self._actions.start()
        self._follow_path.update()
        if missing := describe_missing():
            self.get_logger().info(missing)
        if settings.autostart:
            self.trigger_configure()
            self.trigger_activate()
        else:
            self._status.set_active(False)

    def wind_down(self) -> None:
        """Stop the robot. The executor must still be spinning."""
        self._deactivate()
        self._follow_path.wait_until_stopped(_SECONDS_TO_STOP_ROBOT)
        self._plan.wait_for_all_acked(Duration(seconds=_SECONDS_TO_STOP_ROBOT))

    def destroy_node(self) -> None:
        self._streams.close()
        self._actions.close()
        self.runtime.close()
        self._jump_handle.unregister()
        self._follow_path.destroy()
        super().destroy_node()

    # The runtime's outputs.

    def publish_path(self, path: GoalPath) -> None:
        self._plan.publish(path_bytes(path.poses, header_for(self, path.frame)))
        self._follow_path.update()
        self._debug_topics.footprints.update()

    def publish_report(self, report: Report) -> None:
        self._status.show(report)
        self._debug_topics.bottleneck.show(report.bottleneck, self.runtime.inputs.frame)

    def publish_sensor_warning(self, warning: str) -> None:
        self._status.set_sensor_warning(warning)

    def log_warning(self, message: str) -> None:
        self.get_logger().warning(message)

    def log_error(self, message: str) -> None:
        self.get_logger().error(message)

    # The lifecycle. A configured node takes in maps, and an active one also takes goals.

    def on_configure(self, _: Any) -> Any:
        def subscribe(kind: Any, topic: str, what: str, take: Any, depth: int = 1) -> None:
            callback = self._status.refusing_bad(what, take)
            self._map_subscriptions.append(MapSubscription(self, kind, topic, callback, depth))

        if self.runtime.has_costmap_topic and hasattr(nav2_services, "GetCostmap"):
            self._costmap = Nav2Costmap(self, self._map_topic, self.runtime, self._status)
        subscribe(OccupancyGrid, "keepout_mask", "a keepout mask", self._on_mask, _QUEUED_MASKS)
        subscribe(
            OccupancyGrid, "keepout_filter_mask", "a cost mask", self._on_cost_mask, _QUEUED_MASKS
        )
        subscribe(OccupancyGrid, "map", "a map", self._on_map)
        if map_msgs is not None:
            kind, topic = map_msgs.OccupancyGridUpdate, f"{self._map_topic}_updates"
            subscribe(kind, topic, "a map patch", self._on_patch, _QUEUED_PATCHES)
        self._sensors.update()
        return TransitionCallbackReturn.SUCCESS

    def on_activate(self, _: Any) -> Any:
        self.runtime.activate()
        self._status.set_active(True)
        if self._heartbeat is not None:
            self._heartbeat.start()
        return TransitionCallbackReturn.SUCCESS

    def on_deactivate(self, _: Any) -> Any:
        self._deactivate()
        return TransitionCallbackReturn.SUCCESS

    def on_cleanup(self, _: Any) -> Any:
        while self._map_subscriptions:
            self._map_subscriptions.pop().destroy()
        if self._costmap is not None:
            self._costmap.destroy()
            self._costmap = None
        self._sensors.close()
        self.runtime.inputs.clear()
        self.runtime.sensors.reset()
        return TransitionCallbackReturn.SUCCESS

    def on_shutdown(self, state: Any) -> Any:
        self._deactivate()
        return self.on_cleanup(state)

    def _deactivate(self) -> None:
        self.runtime.deactivate()
        self._status.set_active(False)
        if self._heartbeat is not None:
            self._heartbeat.stop()

    # Setting up.

    def _subscribe_to_poses(self, settings: Settings) -> None:
        def subscribe(kind: Any, topic: str, what: str, take: Any) -> None:
            self.create_subscription(kind, topic, self._status.refusing_bad(what, take), 10)

        on_odometry = self._status.refusing_bad("odometry", self._on_odometry)
        self._streams.create_subscription(Odometry, "odom", on_odometry, NEWEST_OF_ANY_PUBLISHER)
        subscribe(PoseWithCovarianceStamped, "initialpose", "an initial pose", self._on_initialpose)
        subscribe(PoseArray, "waypoints", "waypoints", self._on_waypoints)
        if settings.use_goal_pose:
            subscribe(PoseStamped, "goal_pose", "a goal", self._on_goal)

    def _refuse_forbidden_transitions(self) -> None:
        """rclpy raises, and never replies, when asked for a transition that the state forbids."""
        change_state = self._service_change_state.callback

        def change_state_or_refuse(call: Any, response: Any) -> Any:
            with suppress(RuntimeError):
                return change_state(call, response)
            return response

        self._service_change_state.callback = change_state_or_refuse

    def _watch_clock(self) -> None:
        # The timer has a steady clock, which runs on while simulated time is paused.
        self.create_timer(1.0, self._each_second, clock=Clock(clock_type=ClockType.STEADY_TIME))
        self._jump_handle = on_jump_back(self, self.runtime.clock_jumped_back)

    # Callbacks.

    def _on_map(self, message: bytes) -> None:
        (self._costmap or self.runtime.inputs).put_map(read_grid(message, "the map"))

    def _on_mask(self, message: bytes) -> None:
        self.runtime.inputs.put_mask(read_grid(message, "the mask"))

    def _on_cost_mask(self, message: bytes) -> None:
        self.runtime.inputs.put_mask(read_grid(message, "the mask"), COST_MASK)

    def _on_patch(self, message: bytes) -> None:
        (self._costmap or self.runtime.inputs).put_patch(read_patch(message))

    def _on_settings(self, settings: Settings) -> None:
        self.runtime.configure(settings)
        if self._map_subscriptions:  # That is, the node is configured.
            self._sensors.update()
        self._follow_path.update()

    def _on_odometry(self, message: Any) -> None:
        pose = stamped_pose_from_msg(message.header, message.pose.pose, "the odometry's pose")
        self.runtime.put_odometry(pose, frame_name(message.child_frame_id))

    def _on_initialpose(self, message: Any) -> None:
        pose = stamped_pose_from_msg(message.header, message.pose.pose, "the initial pose")
        self.runtime.put_initial_pose(pose)

    def _on_goal(self, message: Any) -> None:
        self.runtime.set_goal(stamped_pose_from_msg(message.header, message.pose, "the goal"))

    def _on_waypoints(self, message: Any) -> None:
        check_waypoint_count(len(message.poses))  # Before the work of converting them.
        self.runtime.set_waypoints(
            [
                stamped_pose_from_msg(message.header, pose, f"waypoint {number}")
                for number, pose in enumerate(message.poses, start=1)
            ]
        )

    def _each_second(self) -> None:
        self._status.publish_diagnostics()
        self._debug_topics.refresh()
