"""`Scene`: the map, path and robot that a picture shows."""

from collections.abc import Sequence
from dataclasses import dataclass, replace

from numpy.typing import ArrayLike

from astar_planner.core.plan import Plan, Status
from astar_planner.core.settings import RobotSettings, Settings
from astar_planner.maps.grid import Grid


@dataclass(frozen=True, eq=False)
class Scene:
    """A map and whatever lies on it, in metres. Parts left at None are not drawn."""

    grid: Grid
    costs: Grid | None = None
    """`Planner.cost_grid()`."""
    explored: Grid | None = None
    """`Planner.explored_grid()`."""
    hidden: Grid | None = None
    """The true world. Obstacles that `grid` lacks are drawn pale."""
    path: ArrayLike | None = None
    old_path: ArrayLike | None = None
    trail: ArrayLike | None = None
    start: Sequence[float] | None = None
    goal: Sequence[float] | None = None
    robot: Sequence[float] | None = None
    robot_radius: float = Settings.robot_radius
    title: str | None = None
    caption: str | None = None
    body: RobotSettings | None = None
    """The planner's settings, to show the robot's outline along `path`, and where it reverses."""
    waypoints: ArrayLike | None = None
    bottleneck: Sequence[float] | None = None
    """x, y and radius, as from `Planner.bottleneck`."""
    person: Sequence[float] | None = None


def scene_of_plan(
    grid: Grid,
    costs: Grid,
    settings: Settings,
    plan: Plan | None,
    bottleneck: Sequence[float] | None = None,
) -> Scene:
    """Return a scene of all that a plan holds."""
    scene = Scene(grid, costs=costs, bottleneck=bottleneck)
    if plan is None:
        return scene
    if plan.status is not Status.OK:
        return replace(scene, title=plan.status.name, caption=plan.message)
    start, goal = plan.poses[[0, -1], : 2 + settings.has_headings].tolist()
    between = plan.poses[list(plan.waypoint_indices[:-1])]
    return replace(
        scene,
        path=plan.poses,
        start=start,
        goal=goal,
        waypoints=between if len(between) else None,
        body=settings if settings.has_headings or settings.footprint else None,
        caption=plan.message,
    )
