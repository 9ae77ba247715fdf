"""The sentence that goes with a path."""

from math import ceil, dist

from astar_planner.core.plan import Plan
from astar_planner.maps.costmap import Costmap
from astar_planner.maps.weight_grid import BLOCKED
from astar_planner.spaces.grid.endpoints import Endpoint, WayOut
from astar_planner.spaces.grid.start_escape import length_of


def describe_path(
    plan: Plan, way: WayOut, asked: Endpoint, goal: Endpoint, overhang: float, costmap: Costmap
) -> str:
    """`overhang` is the metres along which only the robot's body is off the known floor."""
    resolution = costmap.grid.resolution
    at_most = ceil(round(100 * plan.bound, 6)) / 100 if plan.bound < float("inf") else None
    if at_most is None:
        quality = "not yet shown to be near the optimal cost"
    else:
        quality = "optimal" if plan.bound == 1 else f"at most {at_most:g} times the optimal cost"
    message = f"Found a path of {plan.length:.2f} m, {quality}"
    if plan.unknown_length:
        message += f"; {plan.unknown_length:.2f} m of it lie in unknown space"
    if overhang:
        message += f"; for {overhang:.2f} m the robot overhangs unknown space or the map's edge"
    if way.rules:
        out = length_of(way.cells) * resolution
        message += f"; the start is blocked, so it begins with a way out of {out:.2f} m"
    if goal is not asked:
        offset = dist(asked.point, goal.point) * resolution
        state = "blocked" if costmap.weights.weight(asked.cell) >= BLOCKED else "shut in"
        message += f"; the goal is {state}, so it was moved by {offset:.2f} m to {goal}"
    return message + "."
