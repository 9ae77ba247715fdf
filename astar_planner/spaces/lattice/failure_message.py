"""Say why a query with headings has no path."""

from astar_planner.core.limits import MAX_SEARCH_POSES
from astar_planner.core.plan import NoPlan, Status
from astar_planner.maps.weight_grid import BLOCKED, TOO_NEAR
from astar_planner.spaces.grid.endpoints import Endpoint, robot_size, why_blocked
from astar_planner.spaces.lattice.body_robot import BodyRobot
from astar_planner.spaces.lattice.lattice_query import LatticeQuery
from astar_planner.spaces.lattice.two_way_search import Failure


def failure_of(query: LatticeQuery, robot: BodyRobot, start: Endpoint, goal: Endpoint) -> NoPlan:
    settings, within = robot.settings, f"no place within goal_tolerance {query.tolerance:g} m"
    if not query.starts:
        message = f"{_blocked('start', start, robot)}, and {_describe(robot)} has no way out."
        return NoPlan(Status.START_OCCUPIED, message)
    if not query.goals:
        return NoPlan(
            Status.GOAL_OCCUPIED, f"{_blocked('goal', goal, robot)}, and {within} is free."
        )
    if query.failure is Failure.OUT_OF_MEMORY:
        message = (
            f"The search gave up at its memory limit of {MAX_SEARCH_POSES:,} poses from one end. "
            f"There may be no way from {start} to {goal} for {_describe(robot)}."
        )
        return NoPlan(Status.TIMEOUT, message, is_final=True)
    if query.failure is Failure.START_SHUT_IN:
        message = f"No way leads on from the start {_posed(start)} for {_describe(robot)}."
    elif query.goal_is_blocked:
        message = f"{_blocked('goal', goal, robot)}, and {within} can be reached."
    elif query.failure is Failure.GOAL_SHUT_IN:
        message = f"No way leads into the goal {_posed(goal)} for {_describe(robot)}."
    else:
        unknown = "" if settings.allow_unknown else " with allow_unknown off"
        message = f"No way leads from {start} to {goal} for {robot_size(settings)}{unknown}."
    return NoPlan(Status.NO_PATH, message)


def _posed(end: Endpoint) -> str:
    yaw = end.pose[2]
    return f"{end} at any heading" if yaw is None else f"{end} at a heading of {yaw:.2f} rad"


def _blocked(name: str, end: Endpoint, robot: BodyRobot) -> str:
    costmap, settings = robot.costmap, robot.settings
    weight = costmap.weights.weight(end.cell)
    if weight > TOO_NEAR or (weight >= BLOCKED and settings.map_type == "costmap"):
        return f"The {name} {end} is {why_blocked(end, costmap, settings)}"
    unknown = "" if settings.allow_unknown else ", unknown space or the map's edge"
    return f"At the {name} {_posed(end)} the body is too near an obstacle{unknown}"


def _describe(robot: BodyRobot) -> str:
    radius, reverses = robot.settings.minimum_turning_radius, robot.settings.allow_reversing
    turning = f"a minimum_turning_radius of {radius:g} m and " if radius else ""
    return f"a robot of this size with {turning}allow_reversing {'on' if reverses else 'off'}"
