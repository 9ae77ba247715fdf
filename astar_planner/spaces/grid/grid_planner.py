"""One query on the grid, from its two poses to a `Plan`."""

from math import dist

import numpy as np
from numpy.typing import NDArray

from astar_planner.core.deadline import Deadline
from astar_planner.core.plan import Plan, Status
from astar_planner.core.settings import Settings
from astar_planner.core.types import Cell, OptionalYawPose
from astar_planner.maps.costmap import Costmap
from astar_planner.maps.weight_grid import BLOCKED
from astar_planner.spaces.grid.disc_robot import DiscRobot
from astar_planner.spaces.grid.endpoints import (
    Endpoint,
    WayOut,
    endpoint_on,
    no_goal_failure,
    reachable_goal,
    way_out,
)
from astar_planner.spaces.grid.grid_path import GridPath
from astar_planner.spaces.grid.grid_search import GridSearch
from astar_planner.spaces.grid.moves import STRAIGHT
from astar_planner.spaces.grid.precomputed import Precomputed
from astar_planner.spaces.grid.start_escape import length_of
from astar_planner.spaces.plan_message import describe_moved_goal, describe_path


class GridPlanner:
    """Owns one search tree. Several may share a costmap and what is precomputed on it."""

    def __init__(self, costmap: Costmap, precomputed: Precomputed, settings: Settings) -> None:
        self._costmap, self._precomputed = costmap, precomputed
        self.search = GridSearch(costmap, precomputed, settings)
        self._shut_in: Cell | None = None
        self.configure(settings)

    def configure(self, settings: Settings) -> None:
        self._settings, self._robot = settings, DiscRobot(self._costmap, settings)
        self.search.configure(settings)

    def claim_memory(self, deadline: Deadline) -> None:
        self.search.tree.claim_memory(deadline)

    def explored(self) -> NDArray[np.bool_]:
        return self._costmap.weights.unpadded(self.search.tree.reached())

    def find_path(
        self,
        start_pose: OptionalYawPose,
        goal_pose: OptionalYawPose,
        tolerance: float,
        deadline: Deadline,
    ) -> Plan:
        """Return an `OK` plan, or raise `NoPlan`."""
        costmap, settings = self._costmap, self._settings
        start = endpoint_on(costmap, start_pose, "start", Status.START_OUTSIDE_MAP)
        asked = endpoint_on(costmap, goal_pose, "goal", Status.GOAL_OUTSIDE_MAP)
        way = way_out(start, asked, costmap, settings)
        found = self._search_near(way.cells[-1], asked, tolerance, deadline)
        if found is None:
            raise no_goal_failure(start, asked, tolerance, costmap, settings)
        goal, path, bound = found
        plan = plan_along(costmap, self._robot, way, path, bound, start, asked, goal)
        plan.unfinished = not self.search.finished
        return plan

    def _search_near(
        self, start: Cell, asked: Endpoint, tolerance: float, deadline: Deadline
    ) -> tuple[Endpoint, GridPath, float] | None:
        """Search to the goal or, if it is blocked or shut in, to the nearest place that will do."""
        costmap = self._costmap
        # A goal that was shut in most likely still is, and trying it would throw away the tree.
        tried = asked.cell != self._shut_in and costmap.weights.weight(asked.cell) < BLOCKED
        if tried and (found := self.search.run(start, asked.cell, asked.cell, deadline)):
            return asked, *found
        self._shut_in = asked.cell
        goal = reachable_goal(asked, start, tolerance, costmap, self._precomputed, deadline)
        if goal is None or (tried and goal is asked):
            return None
        found = self.search.run(start, goal.cell, asked.cell, deadline)
        if found and goal is asked:
            self._shut_in = None
        return found and (goal, *found)


def plan_along(
    costmap: Costmap,
    robot: DiscRobot,
    way: WayOut,
    path: GridPath,
    bound: float,
    start: Endpoint,
    asked: Endpoint,
    goal: Endpoint,
) -> Plan:
    """Turn a way out and the cells after it into a plan. `goal` is `asked`, unless it moved."""
    poses, length, unknown_length, overhang = robot.smooth(way, path.cells, start, goal)
    cells, cost = path.cells, path.cost / STRAIGHT
    if way.rules:
        cells, cost = np.concatenate([way.cells[:-1], cells]), cost + way.cost(costmap)
    plan = Plan(Status.OK, "", poses, cells, cost * costmap.grid.resolution, length, bound)
    plan.unknown_length = unknown_length
    ending = ""
    if goal is not asked:
        is_blocked = costmap.weights.weight(asked.cell) >= BLOCKED
        offset = dist(asked.pose[:2], goal.pose[:2])
        ending = describe_moved_goal(is_blocked, offset, *goal.pose[:2])
    out = length_of(way.cells) * costmap.grid.resolution if way.rules else None
    plan.message = describe_path(plan, overhang, out, ending)
    return plan
