"""`--picture`: a search as a scene, and scenes as a file."""

from pathlib import Path

from astar_planner.cli.inputs import Request
from astar_planner.core.plan import Plan, Status
from astar_planner.drawing import Scene, side_by_side
from astar_planner.files.errors import naming_errors
from astar_planner.planner import Planner


def scene_of(request: Request, planner: Planner, plan: Plan, title: str) -> Scene:
    """Return what `planner` did for `plan`, which must be its latest."""
    outcome = f"cost {plan.cost:.2f}" if plan.status is Status.OK else plan.status.name
    return Scene(
        request.grid,
        costs=planner.cost_grid(),
        explored=planner.explored_grid(),
        path=plan.poses,
        start=request.start,
        goal=request.goal,
        title=title,
        caption=f"{outcome}, {plan.expansions:,} expansions, {plan.seconds * 1000:.2f} ms",
    )


def save(scenes: list[Scene], path: Path, size: int) -> None:
    with naming_errors(path):
        side_by_side(scenes, size).save(path)
