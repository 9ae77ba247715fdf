"""`--picture`: draw the result of a search and save it."""

from pathlib import Path

from astar_planner.cli.plan_request import PlanRequest
from astar_planner.core.plan import Plan, Status
from astar_planner.drawing import Scene, side_by_side
from astar_planner.files.errors import naming_errors
from astar_planner.planner import Planner


def scene_of(request: PlanRequest, planner: Planner, plan: Plan, title: str) -> Scene:
    """Return a scene of `plan` and the explored cells. It must be the planner's latest plan."""
    outcome = f"cost {plan.cost:.2f}" if plan.status is Status.OK else plan.status.name
    settings, start, goal = planner.settings, request.start, request.goal
    if settings.has_headings and plan.status is Status.OK:  # Show the yaws that the planner chose.
        start, goal = [*start, plan.poses[0, 2]][:3], [*goal, plan.poses[-1, 2]][:3]
    return Scene(
        request.grid,
        costs=planner.cost_grid(),
        explored=planner.explored_grid(),
        path=plan.poses,
        start=start,
        goal=goal,
        body=settings if settings.has_headings or settings.footprint else None,
        title=title,
        caption=f"{outcome}, {plan.expansions:,} expansions, {plan.seconds * 1000:.2f} ms",
    )


def save(scenes: list[Scene], path: Path, size: int) -> None:
    with naming_errors(path):
        side_by_side(scenes, size).save(path)
