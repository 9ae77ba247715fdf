"""`Scene`: the map, path and robot that a picture shows."""

from collections.abc import Sequence
from dataclasses import dataclass

from numpy.typing import ArrayLike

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
