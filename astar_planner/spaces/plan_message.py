"""The sentence that goes with a path."""

from math import ceil

from astar_planner.core.plan import Plan


def describe_path(plan: Plan, overhang: float, way_out: float | None, ending: str) -> str:
    """`overhang` is the metres along which only the robot's body is off the known floor.

    `way_out` is the metres that lead out of a blocked start, and `ending` says why the path does
    not end at the goal. Each is empty if there is nothing to say.
    """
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
    if way_out is not None:
        message += f"; the start is blocked, so it begins with a way out of {way_out:.2f} m"
    return f"{message}; {ending}." if ending else f"{message}."


def describe_moved_goal(is_blocked: bool, offset: float, x: float, y: float) -> str:
    state = "blocked" if is_blocked else "shut in"
    return f"the goal is {state}, so it was moved by {offset:.2f} m to ({x:.2f}, {y:.2f})"
