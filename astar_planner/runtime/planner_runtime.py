"""The one object that the planner node wraps. It takes plain values and knows nothing of ROS."""

from collections.abc import Callable, Sequence
from concurrent.futures import Future
from contextlib import suppress
from copy import copy
from dataclasses import replace
from time import monotonic
from typing import Protocol

from astar_planner.core.plan import Status
from astar_planner.core.rigid_transforms import IDENTITY, Poses3D, matrix_from, planar_poses
from astar_planner.core.settings import AUTOMATIC, Settings
from astar_planner.maps.nav2_scale import LETHAL
from astar_planner.navigation.is_path_valid import invalid_poses_ahead
from astar_planner.navigation.status_report import GOAL_CANCELLED, NodeState, Report, Unavailable
from astar_planner.runtime.costmap_footprint import CostmapFootprint
from astar_planner.runtime.frame_transformer import FrameTransformer, StampedPose, TransformTree
from astar_planner.runtime.input_buffer import InputBuffer
from astar_planner.runtime.map_buffer import StampedGrid
from astar_planner.runtime.obstacle_marker import ObstacleMarker
from astar_planner.runtime.path_state_machine import Goal, GoalPath, PathOutputs, PathStateMachine
from astar_planner.runtime.path_watchdog import PathWatchdog
from astar_planner.runtime.plan_request import PlanRequest, check_waypoint_count
from astar_planner.runtime.planner_updater import PlannerUpdater
from astar_planner.runtime.pose_sources import PoseSources
from astar_planner.runtime.worker import Log, Worker

_ARRIVED = Report(NodeState.GOAL_REACHED, "The controller reports that the robot has arrived.")
_DEACTIVATED = Report(Status.CANCELLED, "The goal was dropped when the node was deactivated.")
# Costs that reach less far than this beyond the robot's body fall between the cells of most maps.
_LEAST_MARGIN_METRES = 0.049


class Outputs(PathOutputs, Log, Protocol):
    """Where the runtime's results go. Each method is called from several threads."""

    def publish_sensor_warning(self, warning: str) -> None:
        """Say why a sensor cannot be used, whatever the state. An empty text takes that back."""


class PlannerRuntime:
    """Give it maps, poses, goals and requests. Paths and reports come back through `outputs`.

    Each method returns at once. Input that cannot be used raises `ValueError` and changes nothing.
    Maps, patches and masks go straight to `inputs`, and scans and clouds to `sensors`.
    """

    def __init__(
        self, settings: Settings, tree: TransformTree, outputs: Outputs, map_topic: str = "map"
    ) -> None:
        self.is_active = False
        self._outputs, self._map_topic = outputs, map_topic
        self.has_costmap_topic = map_topic.endswith("/costmap")
        self._transformer = FrameTransformer(tree, settings.transform_tolerance)
        self._robot = PoseSources(self._transformer)
        self.inputs = InputBuffer(self._with_map_type(settings), self._transformer, self._on_input)
        self.path_machine = PathStateMachine(self.inputs, outputs, monotonic, self._on_due)
        self._watchdog = PathWatchdog(self.inputs, self.path_machine, monotonic)
        self.sensors = ObstacleMarker(
            self.inputs, self._transformer, self._robot, outputs.publish_sensor_warning
        )
        self.worker = Worker(
            self.inputs, self.path_machine, self._transformer, self._robot, self.sensors, outputs
        )
        self._given_settings, self._footprint = self.inputs.settings, CostmapFootprint(tree)
        self._margin_warning = ""

    # The lifecycle.

    def start(self, on_kernels_loaded: Callable[[], None] = lambda: None) -> None:
        """Start the worker and the watchdog. `on_kernels_loaded` is called once, by the worker."""
        self._warn_of_no_margin()
        self._watchdog.start()
        self.worker.start(self._map_topic, on_kernels_loaded)

    def activate(self) -> None:
        self.is_active = True

    def deactivate(self) -> None:
        """Drop the goal and all requests, and refuse new ones."""
        self.is_active = False
        self.end_goal(self.path_machine.goal, _DEACTIVATED)
        self.worker.drop_requests(_DEACTIVATED)

    def require_active(self) -> None:
        if not self.is_active:
            raise ValueError("the node is not active")

    def close(self) -> None:
        self.sensors.close()
        self.worker.close()
        self.path_machine.close()
        self._watchdog.close()

    # Settings, poses and the clock.

    def configure(self, settings: Settings) -> None:
        settings, footprint = self._with_map_type(settings), self._footprint
        self.inputs.put_settings(footprint.added_to(settings), footprint.why_waiting(settings))
        self._given_settings = settings
        self._transformer.tolerance = settings.transform_tolerance
        self.sensors.configure(self.inputs.settings)
        self.worker.wake(interrupt=True)
        self._warn_of_no_margin()

    def put_odometry(self, pose: StampedPose, child_frame: str = "") -> None:
        self._robot.put_odometry(pose)
        self.sensors.buffer.placement.put_odometry(pose, child_frame)

    def put_initial_pose(self, pose: StampedPose) -> None:
        self._robot.put_initial_pose(pose)
        self.path_machine.publish_next_offer()
        self.worker.wake()

    def clock_jumped_back(self) -> None:
        """Forget all that was stamped before the jump, as when a simulation restarts."""
        self._transformer.tree.clear()
        self._robot.forget_odometry()
        self.inputs.forget_stamps()
        self.sensors.buffer.clock_jumped_back()
        self.sensors.clear()

    # A Nav2 costmap.

    def put_costmap(self, costmap: StampedGrid, has_footprint: bool) -> None:
        """Take the grid after one of its updates, and whether it publishes a footprint."""
        self._footprint.is_published |= has_footprint
        self._follow_footprint()
        self.inputs.put_map(costmap)
        self.worker.retry_gate.costmap_updated()
        self.worker.wake()

    def put_costmap_footprint(
        self, corners: Sequence[Sequence[float]], frame: str, stamp: float
    ) -> None:
        before = copy(self._footprint)
        try:
            self._footprint.put(corners, frame, stamp, self._given_settings)
            self._follow_footprint()
        except ValueError:  # It may be too large for this map's cells.
            self._footprint = before
            raise

    # The active goal.

    def set_goal(self, pose: StampedPose) -> None:
        self.set_waypoints([pose])

    def set_waypoints(self, poses: Sequence[StampedPose]) -> None:
        """Make the last pose the goal, to be reached by way of the others."""
        self.require_active()
        check_waypoint_count(len(poses))
        if not poses:
            raise ValueError("there are no waypoints; ~/cancel drops the goal")
        if frame := self.inputs.frame:
            with suppress(Unavailable):  # Then the worker reports the cause, and keeps trying.
                poses = [self._transformer.onto_map(frame, pose, "goal") for pose in poses]
        self.path_machine.start_goal(Goal(poses[-1], poses[:-1]))
        self.worker.wake(interrupt=True)

    def controller_finished(self, path: GoalPath) -> None:
        """A controller has driven `path` to its next waypoint or, with none left, to the goal."""
        if path.goal is not None and path.next_waypoint is not None:
            path.goal.driven = path.route
            self.worker.wake()
        else:
            self.end_goal(path.goal, _ARRIVED)

    def cancel_goal(self) -> bool:
        """Return whether there was a goal."""
        return self.end_goal(self.path_machine.goal, GOAL_CANCELLED)

    def end_goal(self, goal: Goal | None, report: Report) -> bool:
        """End `goal` and return True, if it is still the active one."""
        ended = self.path_machine.end_goal(goal, report)
        self.worker.wake(interrupt=ended)
        return ended

    # Requests, which leave the active goal alone.

    def submit(self, request: PlanRequest) -> None:
        self.require_active()
        self.worker.submit(request)

    def check_path(
        self,
        poses: Poses3D,
        frame: str,
        max_cost: int = LETHAL,
        unknown_is_obstacle: bool = False,
        lookahead: float = -1.0,
    ) -> "Future[list[int]]":
        """Find the indices of the invalid poses in the part of a path that is still ahead."""
        self.require_active()

        def check(state: PlannerUpdater) -> list[int]:
            transform, robot = IDENTITY, None
            if frame not in ("", state.frame) and len(poses):
                first = poses[0].tolist()
                start = StampedPose(matrix_from(first[:3], first[3:]), frame)
                self._transformer.onto_map(state.frame, start, "start")  # Refuses another floor.
                transform = self._transformer.lookup(state.frame, frame)
            with suppress(Unavailable):  # With no pose for the robot, the whole path counts.
                robot = self._robot.locate(state.frame, state.planner.settings)
            path = planar_poses(poses, transform)
            return invalid_poses_ahead(
                state.planner, path, robot, max_cost, unknown_is_obstacle, lookahead
            )

        return self.worker.call(check, urgent=True)

    def _follow_footprint(self) -> None:
        given, footprint = self._given_settings, self._footprint
        wanted = footprint.added_to(given), footprint.why_waiting(given)
        if wanted != (self.inputs.settings, self.inputs.why_waiting):
            self.configure(given)

    def _on_input(self) -> None:
        self.path_machine.input_changed()
        self.worker.wake()
        if self.inputs.mask_needs_tf:
            self._watchdog.wake()  # It now has to poll the mask's transform.

    def _on_due(self) -> None:
        self._watchdog.wake()

    def _with_map_type(self, settings: Settings) -> Settings:
        if settings.map_type == "auto" and self.has_costmap_topic:
            return replace(settings, map_type="costmap")
        return settings

    def _warn_of_no_margin(self) -> None:
        settings, warning = self.inputs.settings, ""
        radius, is_raw = settings.inflation_radius, settings.map_type != "costmap"
        if is_raw and AUTOMATIC < radius < settings.disc_radius + _LEAST_MARGIN_METRES:
            size = "robot_radius"
            if settings.footprint:
                kind = "inscribed" if settings.has_headings else "circumscribed"
                size = f"the footprint's {kind} radius of"
            warning = (
                f"inflation_radius {radius:g} m leaves no margin round {size} "
                f"{settings.disc_radius:g} m, so paths will pass obstacles by millimetres. "
                "Raise it, or set it to -1 to suit the robot's size."
            )
        if warning and warning != self._margin_warning:
            self._outputs.log_warning(warning)
        self._margin_warning = warning
