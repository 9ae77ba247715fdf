"""Where a search may begin and end: the way out for a blocked start, a place for a blocked goal."""

from math import ceil, floor
from typing import NamedTuple

from astar_planner.collision.disc import rules_for
from astar_planner.core.deadline import Deadline
from astar_planner.core.plan import NoPlan, Status
from astar_planner.core.settings import Settings
from astar_planner.core.types import Cell, OptionalYawPose, Point
from astar_planner.maps.cost_model import MICROMETRE
from astar_planner.maps.costmap import Costmap
from astar_planner.maps.regions import Regions
from astar_planner.maps.weight_grid import BLOCKED, FORBIDDEN_UNKNOWN, OBSTACLE, around, centre
from astar_planner.spaces.grid.precomputed import Precomputed
from astar_planner.spaces.grid.start_escape import way_out


class Endpoint(NamedTuple):
    pose: OptionalYawPose
    point: Point
    cell: Cell

    def __str__(self) -> str:
        return f"({self.pose[0]:.2f}, {self.pose[1]:.2f})"


def located(pose: OptionalYawPose, costmap: Costmap, name: str, outside: Status) -> Endpoint:
    row, col = costmap.grid.to_cells(pose[0], pose[1])
    end = Endpoint(pose, (row, col), (floor(row), floor(col)))
    if not costmap.weights.holds(end.point):
        bounds = costmap.grid.describe_bounds()
        raise NoPlan(outside, f"The {name} {end} is outside the map: {bounds}.")
    return end


def lead_out(start: Endpoint, costmap: Costmap, settings: Settings) -> list[Cell]:
    """Return the cells from the start's own to a passable one: most often just its own."""
    weight = costmap.weights.weight(start.cell)
    if weight < BLOCKED:
        return [start.cell]
    rules = rules_for(costmap, settings)
    if weight != OBSTACLE and (way := way_out(rules, start.cell, settings.connectivity)):
        return way
    limit = f", with no way out within {rules.longest_way_out * costmap.grid.resolution:.2f} m"
    cause = _cause(weight, settings) + ("" if weight == OBSTACLE else limit)
    raise NoPlan(Status.START_OCCUPIED, f"The start {start} is {cause}.")


def reachable_goal(
    goal: Endpoint,
    start: Cell,
    costmap: Costmap,
    precomputed: Precomputed,
    settings: Settings,
    tolerance: float,
    deadline: Deadline,
) -> Endpoint:
    """For a blocked goal, return the nearest place within tolerance that can be reached."""
    weight = costmap.weights.weight(goal.cell)
    if weight < BLOCKED:
        return goal
    within = (tolerance + MICROMETRE) / costmap.grid.resolution
    nearby = Regions(costmap.weights, around(goal.cell, ceil(within), costmap.weights)).finished()
    cell = nearby.nearest(goal.point, within)
    problem = f"The goal {goal} is {_cause(weight, settings)}, and no place within"
    problem += f" goal_tolerance {tolerance:g} m"
    if cell is None:
        raise NoPlan(Status.GOAL_OCCUPIED, f"{problem} is free.")
    if len(nearby.largest(2)) > 1:  # Either side of a wall, say; the robot may reach only one.
        regions = precomputed.find_regions(deadline)
        cell = regions.nearest(goal.point, within, regions.label(start))
        if cell is None:
            raise NoPlan(Status.NO_PATH, f"{problem} can be reached.")
    point = centre(cell)
    return Endpoint((*costmap.grid.to_world(*point), goal.pose[2]), point, cell)


def _cause(weight: int, settings: Settings) -> str:
    if weight == OBSTACLE:
        return "in an obstacle or a keepout"
    if weight == FORBIDDEN_UNKNOWN:
        return "in unknown space while allow_unknown is off"
    if settings.map_type == "costmap":
        return "too near an obstacle for the costmap's footprint"
    return f"within robot_radius {settings.robot_radius:g} m of an obstacle"
