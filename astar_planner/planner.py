"""The planner: a map, the settings, and the searches that run on them."""

from dataclasses import fields
from typing import Any, TypeVar

import numpy as np
from numpy.typing import ArrayLike, NDArray

from astar_planner.core.deadline import Deadline, Stop
from astar_planner.core.kernel_cache import load_once
from astar_planner.core.plan import NoPlan, Plan, Status
from astar_planner.core.settings import CostSettings, Settings
from astar_planner.core.types import Cell, OptionalYawPose
from astar_planner.maps import nav2_scale
from astar_planner.maps.costmap import Costmap
from astar_planner.maps.grid import (
    OCCUPIED,
    Grid,
    checked_pose,
    checked_poses,
    refuse_zeros_and_ones,
)
from astar_planner.maps.line_cost import polyline_cost
from astar_planner.maps.weight_grid import UNIT, Box
from astar_planner.spaces.grid.aims import uses_landmarks
from astar_planner.spaces.grid.anytime import GridPath, Search
from astar_planner.spaces.grid.disc_robot import DiscRobot
from astar_planner.spaces.grid.endpoints import lead_out, located, reachable_goal
from astar_planner.spaces.grid.explain import no_path_message, path_message
from astar_planner.spaces.grid.precomputed import Precomputed
from astar_planner.spaces.grid.smoothing.cells_to_poses import poses_along
from astar_planner.spaces.grid.start_escape import length_of
from astar_planner.spaces.grid.tree import reached_cells
from astar_planner.spaces.robot_model import RobotModel

Kind = TypeVar("Kind")

_ACTIVE, _ASIDE = "active", "aside"
# Of the deadline, where the settings insist on landmarks. Until they are ready, it is octile.
_SHARE_FOR_LANDMARKS = 0.125


class Planner:
    """Plans on one map at a time. Use it from one thread at a time.

    A malformed argument raises `ValueError` and leaves the planner as it was.
    """

    def __init__(self, settings: Settings | None = None) -> None:
        self._settings = _checked(Settings() if settings is None else settings, Settings)
        self._costmap: Costmap | None = None
        self._mask: Grid | None = None
        self._searches: dict[str, Search] = {}
        self.unfinished = False
        """Whether the last `plan` was cut short, so that calling it again would improve on it."""
        load_once(_warm_up)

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
        return DiscRobot(self._map, self._settings)

    def configure(self, settings: Settings) -> None:
        """Change the settings. Whatever they do not touch is kept."""
        _checked(settings, Settings)

        def changes(*names: str) -> bool:
            return any(getattr(settings, name) != getattr(self._settings, name) for name in names)

        if self._costmap is not None and changes(*(cost.name for cost in fields(CostSettings))):
            self._use(Costmap(self._costmap.grid, settings, self._mask), settings)
        elif self._costmap is not None and changes("connectivity", "algorithm"):
            self._use(self._costmap, settings)
        for search in self._searches.values():
            search.settings = settings
            if changes("heuristic", "weight"):
                search.forget()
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
        self._use(Costmap(grid, self._settings, self._mask), self._settings)
        return True

    def patch_map(self, row: int, col: int, values: ArrayLike) -> bool:
        """Write a rectangle of values from (row, col) on. Return whether any cost changed."""
        return self._note(self._map.patch(row, col, values, "the patch"))

    def set_keepout(self, mask: Grid | None) -> bool:
        """Keep the robot out of the mask's obstacles. Return whether any cost changed."""
        if mask is not None:
            refuse_zeros_and_ones(_checked(mask, Grid).data, "the mask")
        self._mask = mask and mask.copy()
        return self._costmap is not None and self._note(self._costmap.set_keepout(self._mask))

    def prepare(self, stop: Stop | None = None) -> bool:
        """Find the map's regions and landmarks, until `stop()`. Return whether all is done."""
        if self._costmap is None:
            return True
        deadline = Deadline(0.0, stop)
        try:
            self._precomputed.find_regions(deadline)
            if uses_landmarks(self._settings):
                self._precomputed.build_landmarks(deadline)
            self._search(_ACTIVE).claim_memory(deadline)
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

    def first_invalid_pose(self, poses: ArrayLike) -> int | None:
        """Return the first pose that cannot be reached safely on today's map, or None."""
        return self.robot_model.first_invalid_pose(checked_poses(poses))

    def path_cost(self, poses: ArrayLike) -> float:
        """Return what driving along `poses` costs on today's map, in metres."""
        costmap, points = self._map, self._points(poses)
        return polyline_cost(costmap.weights, points, costmap.heaviest) * costmap.grid.resolution

    def cell_costs(self, poses: ArrayLike) -> NDArray[np.uint8]:
        """Return Nav2's cost under each pose: 0..252, 253 too near, 254 obstacle, 255 unknown."""
        return nav2_scale.raw_costs(self._map, self._settings, self._points(poses))

    def cost_grid(self) -> Grid:
        """Return the costs as Nav2 publishes a costmap: 0, 1..98, 99, 100 and -1."""
        return nav2_scale.published_grid(self._map, self._settings)

    def explored_grid(self) -> Grid:
        """Return a grid that is 100 where the tree of `plan` has reached, and 0 elsewhere."""
        grid, weights = self._map.grid, self._map.weights
        reached = weights.unpadded(reached_cells(self._search(_ACTIVE).tree))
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
        search = self._search(which)
        expansions, search.reused = search.expansions, False
        try:
            plan = self._find_path(search, start, goal, tolerance, deadline)
            plan.unfinished = not search.finished
        except NoPlan as failure:
            plan = Plan(failure.status, str(failure))
            plan.unfinished = plan.status in (Status.TIMEOUT, Status.CANCELLED)
        plan.expansions, plan.repaired = search.expansions - expansions, search.reused
        plan.seconds = deadline.elapsed()
        return plan

    def _find_path(
        self,
        search: Search,
        start_pose: OptionalYawPose,
        goal_pose: OptionalYawPose,
        tolerance: float,
        deadline: Deadline,
    ) -> Plan:
        costmap, precomputed, settings = self._map, self._precomputed, self._settings
        start = located(start_pose, costmap, "start", Status.START_OUTSIDE_MAP)
        asked = located(goal_pose, costmap, "goal", Status.GOAL_OUTSIDE_MAP)
        way = lead_out(start, costmap, settings)
        goal = reachable_goal(asked, way[-1], costmap, precomputed, settings, tolerance, deadline)
        if settings.heuristic == "landmarks":
            self.prepare(deadline.stop_at(_SHARE_FOR_LANDMARKS))

        path = search.run(way[-1], goal.cell, deadline)
        if path is None:
            raise NoPlan(Status.NO_PATH, no_path_message(start, asked, settings))

        poses, length = poses_along(way, path.cells, start, goal, costmap, settings)
        cells, cost = _with_way_out(way, path, costmap)
        message = path_message(length, path.bound, way, asked, goal, costmap.grid.resolution)
        return Plan(Status.OK, message, poses, cells, cost, length, path.bound)

    @property
    def _map(self) -> Costmap:
        if self._costmap is None:
            raise ValueError("the planner has no map yet: call set_map first")
        return self._costmap

    def _search(self, which: str) -> Search:
        if which not in self._searches:
            self._searches[which] = Search(self._map, self._precomputed, self._settings)
        return self._searches[which]

    def _use(self, costmap: Costmap, settings: Settings) -> None:
        self._costmap, self._precomputed, self._searches = (
            costmap,
            Precomputed(costmap, settings),
            {},
        )

    def _note(self, boxes: list[Box]) -> bool:
        if boxes:
            self._precomputed.note(boxes)
            for search in self._searches.values():
                search.note(boxes)
        return bool(boxes)

    def _points(self, poses: ArrayLike) -> NDArray[np.float64]:
        return self._map.grid.points_of(checked_poses(poses))


def _with_way_out(
    way: list[Cell], path: GridPath, costmap: Costmap
) -> tuple[NDArray[np.int64], float]:
    cells = np.concatenate([way[:-1], path.cells]) if len(way) > 1 else path.cells
    cost = path.cost + length_of(way) * costmap.heaviest / UNIT
    return cells, cost * costmap.grid.resolution


def _checked(value: Any, kind: type[Kind]) -> Kind:
    if not isinstance(value, kind):
        raise ValueError(f"expected a {kind.__name__}, not {type(value).__name__}")
    return value


def _warm_up() -> None:
    """Run every kernel once on a tiny map, so that compiling never eats a deadline."""
    data = np.zeros((12, 12), np.int8)
    data[5:, 6] = OCCUPIED
    planner = Planner(Settings(robot_radius=0.6, deadline=0.0, goal_tolerance=3.0))
    planner.set_map(Grid(data, 1.0))
    planner.set_keepout(Grid(data, 1.0))
    planner.prepare()
    for changes in ({}, {"smooth": False}, {"algorithm": "jps"}):
        planner.configure(planner.settings.updated(changes))
        poses = planner.plan((5.5, 10.5), (9.5, 10.5)).poses
        planner.patch_map(0, 0, [[1 + len(changes)]])
    planner.path_cost(poses)
