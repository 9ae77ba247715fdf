"""Where a search begins and ends, when the robot's own cell or the goal's will not do."""

from math import ceil, floor
from typing import NamedTuple

from astar_planner.collision.escape_rules import DEEPEST_IN_KEEPOUT, EscapeRules, escape_rules
from astar_planner.core.deadline import Deadline
from astar_planner.core.plan import NoPlan, Status
from astar_planner.core.settings import Settings
from astar_planner.core.types import Cell, OptionalYawPose, Point
from astar_planner.maps.cost_model import KEEPOUT, MICROMETRE
from astar_planner.maps.costmap import Costmap
from astar_planner.maps.regions import Regions
from astar_planner.maps.weight_grid import (
    BLOCKED,
    NEAR_UNKNOWN,
    OBSTACLE,
    TOO_NEAR,
    UNIT,
    around,
    centre,
)
from astar_planner.spaces.grid.precomputed import Precomputed
from astar_planner.spaces.grid.start_escape import find_escape, length_of


class Endpoint(NamedTuple):
    pose: OptionalYawPose
    point: Point
    cell: Cell

    def __str__(self) -> str:
        return f"({self.pose[0]:.2f}, {self.pose[1]:.2f})"


class WayOut(NamedTuple):
    cells: list[Cell]
    """From the start's own cell to a passable one. Most often that is just its own."""
    rules: EscapeRules | None = None

    def cost(self, costmap: Costmap) -> float:
        """In cells of open floor."""
        return length_of(self.cells) * costmap.heaviest_known / UNIT


def endpoint_on(costmap: Costmap, pose: OptionalYawPose, name: str, outside: Status) -> Endpoint:
    row, col = costmap.grid.to_cells(pose[0], pose[1])
    end = Endpoint(pose, (row, col), (floor(row), floor(col)))
    if not costmap.weights.holds(end.point):
        bounds = costmap.grid.describe_bounds()
        raise NoPlan(outside, f"The {name} {end} is outside the map: {bounds}.")
    return end


def way_out(start: Endpoint, goal: Endpoint, costmap: Costmap, settings: Settings) -> WayOut:
    weight = costmap.weights.weight(start.cell)
    if weight < BLOCKED:
        return WayOut([start.cell])
    rules = escape_rules(costmap, settings, start.point)
    top, left = rules.corner
    if rules.weights.weight((start.cell[0] - top, start.cell[1] - left)) != OBSTACLE:
        if cells := find_escape(rules, start.cell, goal.cell, settings.connectivity):
            return WayOut(cells, rules)
        limit = f", with no way out within {rules.longest * costmap.grid.resolution:.2f} m"
    elif costmap.layers.values[start.cell] == KEEPOUT and not rules.leaves_keepout:
        limit = f", more than {DEEPEST_IN_KEEPOUT:g} m from its edge"
    else:
        limit = ""
    cause = why_blocked(start, costmap, settings)
    raise NoPlan(Status.START_OCCUPIED, f"The start {start} is {cause}{limit}.")


def reachable_goal(
    goal: Endpoint,
    start: Cell,
    tolerance: float,
    costmap: Costmap,
    precomputed: Precomputed,
    deadline: Deadline,
) -> Endpoint | None:
    """Return the goal, or else the nearest place within `tolerance`, that the robot may reach.

    Where all those places are connected, it is left to the search to show whether it can.
    """
    weights, within = costmap.weights, (tolerance + MICROMETRE) / costmap.grid.resolution
    regions = precomputed.regions
    if regions is None:
        nearby = Regions(weights, around(goal.cell, ceil(within), weights)).finished()
        cell = nearby.nearest(goal.point, within)
        if len(nearby.largest(2)) > 1:  # Either side of a wall, say; the robot may reach only one.
            regions = precomputed.insist_on_regions(deadline)
        elif weights.weight(goal.cell) < BLOCKED:
            return goal
    if regions is not None:
        if regions.joins(start, goal.cell):
            return goal
        cell = regions.nearest(goal.point, within, regions.label(start))
    if cell is None:
        return None
    point = centre(cell)
    return Endpoint((*costmap.grid.to_world(*point), goal.pose[2]), point, cell)


def no_goal_failure(
    start: Endpoint, goal: Endpoint, tolerance: float, costmap: Costmap, settings: Settings
) -> NoPlan:
    """Say why neither the goal nor any place within `tolerance` of it can be reached."""
    weights, within = costmap.weights, (tolerance + MICROMETRE) / costmap.grid.resolution
    if weights.weight(goal.cell) < BLOCKED:
        is_costmap = settings.map_type == "costmap"
        robot = "in the costmap" if is_costmap else f"for {robot_size(settings)}"
        unknown = "" if settings.allow_unknown else " with allow_unknown off"
        return NoPlan(Status.NO_PATH, f"No way leads from {start} to {goal} {robot}{unknown}.")
    problem = (
        f"The goal {goal} is {why_blocked(goal, costmap, settings)}, and no place within "
        f"goal_tolerance {tolerance:g} m"
    )
    nearby = Regions(weights, around(goal.cell, ceil(within), weights)).finished()
    if nearby.nearest(goal.point, within) is None:
        return NoPlan(Status.GOAL_OCCUPIED, f"{problem} is free.")
    return NoPlan(Status.NO_PATH, f"{problem} can be reached.")


def robot_size(settings: Settings) -> str:
    if not settings.footprint:
        return f"a robot_radius of {settings.robot_radius:g} m"
    if settings.has_headings:
        return "this footprint"
    return f"the disc of radius {settings.disc_radius:g} m round the footprint"


def why_blocked(end: Endpoint, costmap: Costmap, settings: Settings) -> str:
    weight = costmap.weights.weight(end.cell)
    if weight == OBSTACLE:
        return "in a keepout" if costmap.layers.values[end.cell] == KEEPOUT else "in an obstacle"
    if weight == TOO_NEAR and settings.map_type == "costmap":
        return "too near an obstacle for the costmap's footprint"
    name = "the footprint's radius of" if settings.footprint else "robot_radius"
    within = f"within {name} {settings.disc_radius:g} m of"
    if weight == TOO_NEAR:
        return f"{within} an obstacle"
    where = (
        f"{within} unknown space or the map's edge"
        if weight == NEAR_UNKNOWN
        else "in unknown space"
    )
    return f"{where} while allow_unknown is off"
