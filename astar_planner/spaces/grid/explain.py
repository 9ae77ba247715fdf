"""The sentence that goes with a search's result."""

from math import ceil, dist

from astar_planner.core.settings import Settings
from astar_planner.core.types import Cell
from astar_planner.spaces.grid.endpoints import Endpoint
from astar_planner.spaces.grid.start_escape import length_of


def path_message(
    length: float, bound: float, way: list[Cell], asked: Endpoint, goal: Endpoint, resolution: float
) -> str:
    at_most = ceil(round(100 * bound, 6)) / 100
    quality = "optimal" if bound == 1 else f"at most {at_most:g} times the optimal cost"
    message = f"Found a path of {length:.2f} m, {quality}"
    if len(way) > 1:
        out = length_of(way) * resolution
        message += f"; the start is blocked, so it begins with a way out of {out:.2f} m"
    if goal is not asked:
        offset = dist(asked.point, goal.point) * resolution
        message += f"; the goal is blocked, so it was moved by {offset:.2f} m to {goal}"
    return message + "."


def no_path_message(start: Endpoint, goal: Endpoint, settings: Settings) -> str:
    costmap = settings.map_type == "costmap"
    robot = "in the costmap" if costmap else f"for a robot_radius of {settings.robot_radius:g} m"
    unknown = "" if settings.allow_unknown else " with allow_unknown off"
    return f"No way leads from {start} to {goal} {robot}{unknown}."
