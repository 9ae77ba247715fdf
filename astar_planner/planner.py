"""The planner's public calls. Those that only keep the map are in `planner_map.py`."""

from collections.abc import Callable
from contextlib import suppress
from copy import deepcopy
from dataclasses import fields
from typing import TYPE_CHECKING, Any

import numpy as np
from numpy.typing import ArrayLike, NDArray

from astar_planner.core.deadline import Deadline, Stop, check_function
from astar_planner.core.limits import MAX_PLACES, MAX_WAYPOINTS
from astar_planner.core.plan import Bottleneck, NoPlan, Plan
from astar_planner.core.settings import CostSettings, Settings
from astar_planner.maps.costmap import Costmap
from astar_planner.maps.grid import (
    OCCUPIED,
    Grid,
    checked_pose,
    checked_poses,
)
from astar_planner.maps.layers import Layer
from astar_planner.maps.marks import Marks
from astar_planner.maps.weight_grid import Box
from astar_planner.planner_map import NO_MAP, PlannerMap, checked_type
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

_ACTIVE, _ASIDE = "active", "aside"
# Of the deadline, where the settings insist on landmarks. Until they are ready, it is octile.
_SHARE_FOR_LANDMARKS = 0.125


class Planner(PlannerMap):
    """Plans on one map at a time. Use it from one thread at a time.

    A malformed argument raises `ValueError` and leaves the planner as it was.
    """

    def __init__(self, settings: Settings | None = None) -> None:
        super().__init__(checked_type(Settings() if settings is None else settings, Settings))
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
    def robot_model(self) -> RobotModel:
        """The robot on today's map. It checks paths, and leads the robot back onto them."""
        return self._model.robot(self._settings)

    def configure(self, settings: Settings) -> None:
        """Change the settings. Whatever they do not touch is kept."""
        load_kernels(checked_type(settings, Settings), Planner)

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
            self._drop_queries()
        self._settings = settings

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
        check_function(stop, "stop")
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
        check_function(progress, "progress")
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

        plan = plan if plan is None else checked_type(plan, Plan)
        bottleneck = bottleneck if bottleneck is None else checked_type(bottleneck, Bottleneck)
        scene = scene_of_plan(self._map.grid, self.cost_grid(), self._settings, plan, bottleneck)
        return draw(scene, size)

    def first_invalid_pose(self, poses: ArrayLike) -> int | None:
        """Return the first pose that cannot be reached safely on today's map, or None."""
        return self.robot_model.first_invalid_pose(checked_poses(poses))

    def path_cost(self, poses: ArrayLike) -> float:
        """Return what driving along `poses` costs on today's map, in metres."""
        return self.robot_model.path_cost(checked_poses(poses))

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
    def _model(self) -> MotionModel:
        if self._costmap is None:
            raise ValueError(NO_MAP)
        return self._motion_model

    def _planner(self, which: str) -> PathPlanner:
        if which not in self._planners:
            self._planners[which] = self._model.new_planner(self._settings)
        return self._planners[which]

    def _use(self, costmap: Costmap, settings: Settings) -> None:
        self._motion_model = motion_model_for(costmap, settings)
        self._costmap, self._planners = costmap, {}
        self._drop_queries()

    def _drop_queries(self) -> None:
        if self._nearest is not None:
            self._nearest.close()
        self._nearest = self._through = None

    def _note(self, boxes: list[Box]) -> bool:
        if boxes:
            tile_boxes = self._model.precomputed.note(boxes)
            for planner in self._planners.values():
                planner.search.note(boxes, tile_boxes)
            if self._nearest is not None:
                self._nearest.note(boxes, tile_boxes)
        return bool(boxes)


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
