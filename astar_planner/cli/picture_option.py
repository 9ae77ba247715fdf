"""`--picture`: draw the result of a search and save it."""

from dataclasses import replace
from pathlib import Path

from astar_planner.cli.plan_request import PlanRequest
from astar_planner.core.plan import Bottleneck, Plan, Status
from astar_planner.drawing import Scene, scene_of_plan, side_by_side
from astar_planner.files.errors import naming_errors
from astar_planner.planner import Planner


def scene_of(
    request: PlanRequest,
    planner: Planner,
    plan: Plan,
    title: str,
    bottleneck: Bottleneck | None = None,
) -> Scene:
    """Return a scene of `plan` and the explored cells. It must be the planner's latest plan."""
    outcome = f"cost {plan.cost:.2f}" if plan.status is Status.OK else plan.status.name
    settings, start, goal = planner.settings, request.start, request.goal
    if settings.has_headings and plan.status is Status.OK:  # Show the yaws that the planner chose.
        start, goal = [*start, plan.poses[0, 2]][:3], [*goal, plan.poses[-1, 2]][:3]
    return replace(
        scene_of_plan(request.world.grid, planner.cost_grid(), settings, plan, bottleneck),
        explored=None if request.via else planner.explored_grid(),  # Each leg has its own search.
        start=start,
        waypoints=[waypoint[:2] for waypoint in request.via] or None,
        goal=goal,
        title=title,
        caption=f"{outcome}, {plan.expansions:,} expansions, {plan.seconds * 1000:.2f} ms",
    )


def save(scenes: list[Scene], path: Path, size: int) -> None:
    with naming_errors(path):
        side_by_side(scenes, size).save(path)
