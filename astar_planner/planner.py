"""The planner: a map with its layers, the settings, and the searches that run on them."""

from collections.abc import Callable
from contextlib import suppress
from copy import deepcopy
from dataclasses import fields
from math import inf
from typing import TYPE_CHECKING, Any, TypeVar

import numpy as np
from numpy.typing import ArrayLike, NDArray

from astar_planner.core.deadline import Deadline, Stop
from astar_planner.core.limits import MAX_PLACES, MAX_WAYPOINTS
from astar_planner.core.plan import Bottleneck, NoPlan, Plan
from astar_planner.core.readings import Reading, checked_scan
from astar_planner.core.settings import CostSettings, Settings
from astar_planner.maps import nav2_scale
from astar_planner.maps.costmap import Costmap
from astar_planner.maps.grid import (
    OCCUPIED,
    Grid,
    checked_pose,
    checked_poses,
    refuse_zeros_and_ones,
)
from astar_planner.maps.keepout_layer import COST_MASK, KEEPOUT_MASK, MASK_LAYERS
from astar_planner.maps.layers import Layer
from astar_planner.maps.marks import Marks
from astar_planner.maps.obstacle_layer import OBSTACLES, ObstacleLayer
from astar_planner.maps.planar_readings import cloud_reading, scan_reading
from astar_planner.maps.weight_grid import Box
from astar_planner.queries.bottleneck import Work, find_bottleneck, finished
from astar_planner.queries.cost_table import CostTable, Progress, check_table
from astar_planner.queries.nearest_goal import NearestGoal
from astar_planner.queries.no_path import Explanation, NoPathInquiry
from astar_planner.queries.places import checked_places, without_missing_yaw
from astar_planner.queries.waypoint_query import WaypointQuery
from astar_planner.spaces.model_choice import motion_model_for
from astar_planner.spaces.motion_model import MotionModel, PathPlanner, Search
from astar_planner.spaces.robot_model import RobotModel
from astar_planner.warm_up import load_kernels

if TYPE_CHECKING:
    from PIL.Image import Image

Kind = TypeVar("Kind")

_ACTIVE, _ASIDE = "active", "aside"
_NO_MAP = "the planner has no map yet: call set_map first"
# Of the deadline, where the settings insist on landmarks. Until they are ready, it is octile.
_SHARE_FOR_LANDMARKS = 0.125


class Planner:
    """Plans on one map at a time. Use it from one thread at a time.

    A malformed argument raises `ValueError` and leaves the planner as it was.
    """

    def __init__(self, settings: Settings | None = None) -> None:
        self._settings = _checked(Settings() if settings is None else settings, Settings)
        self._costmap: Costmap | None = None
        self._layers: dict[str, Layer] = {}
        self._marks = Marks()
        self._planners: dict[str, PathPlanner] = {}
        """One for `plan` and one for `plan_aside`, each made when it is first needed."""
        self._nearest: NearestGoal | None = None
        self._through: tuple[object, WaypointQuery] | None = None
        """An unfinished `plan_through`, with its arguments."""
        self.unfinished = False
        """Whether the last `plan` was cut short, so that calling it again would improve on it."""
        load_kernels(self._settings, Planner)

    def __reduce__(self) -> tuple[Any, ...]:
        """A copy gets the settings, the map and its layers, and works out the rest for itself."""
        return Planner, (self._settings,), (self.grid, *deepcopy((self._layers, self._marks)))

    def __setstate__(self, state: tuple[Grid | None, dict[str, Layer], Marks]) -> None:
        grid, self._layers, self._marks = state
        if grid is not None:
            self.set_map(grid, allow_ones=True)

    @property
    def settings(self) -> Settings:
        return self._settings

    @property
    def grid(self) -> Grid | None:
        """The planner's own copy of the map, read-only."""
        return None if self._costmap is None else self._costmap.grid

    @property
    def robot_model(self) -> RobotModel:
        """The robot on today's map. It checks paths, and leads the robot back onto them."""
        return self._model.robot(self._settings)

    def configure(self, settings: Settings) -> None:
        """Change the settings. Whatever they do not touch is kept."""
        load_kernels(_checked(settings, Settings), Planner)

        def changes(*names: str) -> bool:
            return any(getattr(settings, name) != getattr(self._settings, name) for name in names)

        if self._costmap is not None and changes(*(cost.name for cost in fields(CostSettings))):
            self._use(Costmap(self._costmap.grid, settings, self._layers), settings)
        elif self._costmap is not None and changes("connectivity", "algorithm"):
            self._costmap.listeners.clear()  # They belong to the model that is replaced.
            self._use(self._costmap, settings)
        for planner in self._planners.values():
            planner.configure(settings)
        if settings != self._settings:
            self._nearest = self._through = None
        self._settings = settings

    def set_map(self, grid: Grid, *, allow_ones: bool = False) -> bool:
        """Take a new or changed map. Return whether any cost changed.

        A raw map whose highest value is 1 is refused as a likely mistake, unless `allow_ones`.
        """
        _checked(grid, Grid)
        if not allow_ones and self._settings.map_type != "costmap":
            refuse_zeros_and_ones(grid.data, "the map")
        if self._costmap is not None and self._costmap.lines_up_with(grid):
            return self._note(self._costmap.patch(0, 0, grid.data, "the map"))
        self._use(Costmap(grid, self._settings, self._layers), self._settings)
        return True

    def patch_map(self, row: int, col: int, values: ArrayLike) -> bool:
        """Write a rectangle of values from (row, col) on. Return whether any cost changed."""
        return self._note(self._map.patch(row, col, values, "the patch"))

    def set_keepout(self, mask: Grid | None) -> bool:
        """Keep the robot out of the mask's obstacles. Return whether any cost changed."""
        return self._set_mask(KEEPOUT_MASK, mask)

    def set_cost_mask(self, mask: Grid | None) -> bool:
        """As `set_keepout`, by Nav2's filter rule: 1 to 99 is a cost, and only 100 is a keepout."""
        return self._set_mask(COST_MASK, mask)

    def add_scan(
        self,
        pose: Any,
        ranges: ArrayLike,
        *,
        angle_min: float,
        angle_increment: float,
        range_min: float = 0.0,
        range_max: float = inf,
        robot: Any = None,
        stamp: float | None = None,
    ) -> bool:
        """Mark and clear by a laser at (x, y, yaw). Return whether any cost changed.

        `robot` is the robot's pose if that is not the laser's, and `stamp` is in seconds.
        """
        scan = checked_scan(ranges, angle_min, angle_increment, range_min, range_max)
        return self._add(scan_reading(scan, pose, robot, stamp))

    def add_points(
        self, origin: Any, points: ArrayLike, *, robot: Any = None, stamp: float | None = None
    ) -> bool:
        """As `add_scan`, for N x 3 points in the map's frame that were seen from (x, y, z)."""
        return self._add(cloud_reading(points, origin, robot, stamp))

    def clear_obstacles(self) -> bool:
        """Forget what the sensors have marked. Return whether any cost changed."""
        self._marks.clear()
        return self.show_marks(self._marks.points)

    def show_marks(self, points: NDArray[np.float64]) -> bool:
        """Lay the points of `Marks` on the map, for a caller that keeps its own, like the node."""
        layer = self._layers.get(OBSTACLES)
        if isinstance(layer, ObstacleLayer):
            return self._note(self._map.move_marks(layer, points))
        return bool(len(points)) and self._set_layer(OBSTACLES, ObstacleLayer(points))

    def prepare(self, stop: Stop | None = None) -> bool:
        """Find the map's regions and landmarks, until `stop()`. Return whether all is done."""
        if self._costmap is None:
            return True
        deadline = Deadline(0.0, stop)
        try:
            self._model.prepare(self._settings, deadline)
            self._planner(_ACTIVE).claim_memory(deadline)
        except NoPlan:
            return False
        return True

    def plan(
        self,
        start: Any,
        goal: Any,
        *,
        stop: Stop | None = None,
        deadline: float | None = None,
        goal_tolerance: float | None = None,
    ) -> Plan:
        """Plan from (x, y) or (x, y, yaw) to the same. The same goal again repairs or carries on.

        The search ends early, and keeps its work, once `stop()` is true. `deadline` and
        `goal_tolerance` replace the settings of those names for this call.
        """
        plan = self._plan(_ACTIVE, start, goal, stop, deadline, goal_tolerance)
        self.unfinished = plan.unfinished
        return plan

    def plan_aside(
        self,
        start: Any,
        goal: Any,
        *,
        stop: Stop | None = None,
        deadline: float | None = None,
        goal_tolerance: float | None = None,
    ) -> Plan:
        """Plan on a second tree, and leave the one of `plan` as it is."""
        return self._plan(_ASIDE, start, goal, stop, deadline, goal_tolerance)

    def plan_through(
        self,
        start: Any,
        waypoints: Any,
        *,
        stop: Stop | None = None,
        deadline: float | None = None,
        goal_tolerance: float | None = None,
    ) -> Plan:
        """Plan one path through the waypoints in order, to the last. The options are `plan`'s."""
        seconds = self._settings.overridden("deadline", deadline)
        tolerance = self._settings.overridden("goal_tolerance", goal_tolerance)
        poses = checked_places(waypoints, "waypoint", MAX_WAYPOINTS)
        if not poses:
            raise ValueError("there must be at least one waypoint")
        first, *places = map(without_missing_yaw, [checked_pose(start, "the start"), *poses])
        arguments = first, places, tolerance
        unfinished, self._through = self._through, None
        query = WaypointQuery(first, places, goal_tolerance=tolerance)
        if unfinished is not None and unfinished[0] == arguments:
            query = unfinished[1]
        plan = query.resume(self, stop, seconds)
        self._through = (arguments, query) if plan.unfinished else None
        return plan

    def plan_to_nearest(
        self,
        start: Any,
        goals: Any,
        *,
        stop: Stop | None = None,
        deadline: float | None = None,
        goal_tolerance: float | None = None,
    ) -> Plan:
        """Plan to the goal that costs least to reach. `Plan.goal_index` says which it is."""
        clock = Deadline(self._settings.overridden("deadline", deadline), stop)
        tolerance = self._settings.overridden("goal_tolerance", goal_tolerance)
        start, goals = checked_pose(start, "the start"), checked_places(goals, "goal", MAX_PLACES)
        nearest = self._nearest = self._nearest or NearestGoal(
            self._map, self._model, self._settings
        )
        return _measured(lambda: nearest.find_path(start, goals, tolerance, clock), nearest, clock)

    def costs(
        self, starts: Any, goals: Any, *, stop: Stop | None = None, progress: Progress | None = None
    ) -> NDArray[np.float64]:
        """Return the optimal `Plan.cost` from each start (a row) to each goal, or inf for no path.

        It ignores the deadline. What `stop()` keeps it from working out is NaN.
        """
        starts = checked_places(starts, "start", MAX_PLACES)
        goals = checked_places(goals, "goal", MAX_PLACES)
        check_table(len(starts), len(goals), self._settings)
        table = CostTable(self._map, self._model.precomputed, self._settings)
        return table.between(starts, goals, Deadline(0.0, stop), progress)

    def bottleneck(self, start: Any, goal: Any) -> Bottleneck | None:
        """Return the narrowest place of the widest way, or None if no disc gets through."""
        ends = checked_pose(start, "the start"), checked_pose(goal, "the goal")
        start, goal = (self._map.grid.to_cells(x, y) for x, y, _ in ends)
        return finished(find_bottleneck(self._map, self._settings, start, goal))

    def why_no_path(self, start: Any, goal: Any) -> Explanation:
        """Say, after `NO_PATH`, where the way is too narrow and what else closes it."""
        return finished(self.no_path_inquiry(start, goal))

    def no_path_inquiry(self, start: Any, goal: Any) -> Work[Explanation]:
        """The work of `why_no_path`, for a caller that does it a slice at a time, like the node."""
        ends = checked_pose(start, "the start"), checked_pose(goal, "the goal")
        return NoPathInquiry(self._map.grid, self._layers, self._settings, *ends).explain()

    def draw(
        self, plan: Plan | None = None, *, bottleneck: Bottleneck | None = None, size: int = 800
    ) -> "Image":
        """Return a picture of the map, its costs and the plan, which a notebook shows."""
        from astar_planner.drawing import draw, scene_of_plan  # Only now is Pillow needed.

        plan = plan if plan is None else _checked(plan, Plan)
        scene = scene_of_plan(self._map.grid, self.cost_grid(), self._settings, plan, bottleneck)
        return draw(scene, size)

    def first_invalid_pose(self, poses: ArrayLike) -> int | None:
        """Return the first pose that cannot be reached safely on today's map, or None."""
        return self.robot_model.first_invalid_pose(checked_poses(poses))

    def path_cost(self, poses: ArrayLike) -> float:
        """Return what driving along `poses` costs on today's map, in metres."""
        return self.robot_model.path_cost(checked_poses(poses))

    def cell_costs(self, poses: ArrayLike) -> NDArray[np.uint8]:
        """Return Nav2's cost under each pose: 0..252, 253 too near, 254 obstacle, 255 unknown."""
        return nav2_scale.raw_costs(self._map, self._settings, self._points(poses))

    def cost_grid(self) -> Grid:
        """Return the costs as Nav2 publishes a costmap: 0, 1..98, 99, 100 and -1."""
        return nav2_scale.published_grid(self._map, self._settings)

    def explored_grid(self) -> Grid:
        """Return a grid that is 100 where the tree of `plan` has reached, and 0 elsewhere."""
        grid, reached = self._map.grid, self._planner(_ACTIVE).explored()
        return Grid(reached.view(np.int8) * np.int8(OCCUPIED), grid.resolution, grid.origin)

    def _plan(
        self,
        which: str,
        start: Any,
        goal: Any,
        stop: Stop | None,
        seconds: float | None,
        goal_tolerance: float | None,
    ) -> Plan:
        deadline = Deadline(self._settings.overridden("deadline", seconds), stop)
        tolerance = self._settings.overridden("goal_tolerance", goal_tolerance)
        start, goal = checked_pose(start, "the start"), checked_pose(goal, "the goal")
        planner = self._planner(which)
        if self._settings.heuristic == "landmarks":
            with suppress(MemoryError):  # Then it plans without them.
                self.prepare(deadline.stop_at(_SHARE_FOR_LANDMARKS))
        return _measured(
            lambda: planner.find_path(start, goal, tolerance, deadline), planner.search, deadline
        )

    @property
    def _map(self) -> Costmap:
        if self._costmap is None:
            raise ValueError(_NO_MAP)
        return self._costmap

    @property
    def _model(self) -> MotionModel:
        if self._costmap is None:
            raise ValueError(_NO_MAP)
        return self._motion_model

    def _planner(self, which: str) -> PathPlanner:
        if which not in self._planners:
            self._planners[which] = self._model.new_planner(self._settings)
        return self._planners[which]

    def _use(self, costmap: Costmap, settings: Settings) -> None:
        self._motion_model = motion_model_for(costmap, settings)
        self._costmap, self._planners, self._nearest, self._through = costmap, {}, None, None

    def _add(self, reading: Reading) -> bool:
        if self._settings.map_type == "costmap":
            raise ValueError("map_type is costmap, and Nav2's costmap reads the sensors itself")
        changed = self._marks.add(reading, self._map.grid, self._settings)
        return changed and self.show_marks(self._marks.points)

    def _set_mask(self, name: str, mask: Grid | None) -> bool:
        if mask is None:
            return self._set_layer(name, None)
        refuse_zeros_and_ones(_checked(mask, Grid).data, "the mask")
        return self._set_layer(name, MASK_LAYERS[name](mask.copy()))

    def _set_layer(self, name: str, layer: Layer | None) -> bool:
        boxes = [] if self._costmap is None else self._costmap.set_layer(name, layer)
        if layer is None:
            self._layers.pop(name, None)
        else:
            self._layers[name] = layer
        return self._note(boxes)

    def _note(self, boxes: list[Box]) -> bool:
        if boxes:
            tile_boxes = self._model.precomputed.note(boxes)
            for planner in self._planners.values():
                planner.search.note(boxes, tile_boxes)
            if self._nearest is not None:
                self._nearest.note(boxes, tile_boxes)
        return bool(boxes)

    def _points(self, poses: ArrayLike) -> NDArray[np.float64]:
        return self._map.grid.points_of(checked_poses(poses))


def _measured(find_path: Callable[[], Plan], search: Search, deadline: Deadline) -> Plan:
    """Return the plan or the failure, with the work that it took."""
    expansions, search.reused = search.expansions, False
    try:
        plan = find_path()
    except NoPlan as failure:
        plan = Plan(failure.status, str(failure), unfinished=failure.unfinished)
    plan.expansions, plan.repaired = search.expansions - expansions, search.reused
    plan.seconds = deadline.elapsed()
    return plan


def _checked(value: Any, kind: type[Kind]) -> Kind:
    if not isinstance(value, kind):
        raise ValueError(f"expected a {kind.__name__}, not {type(value).__name__}")
    return value
