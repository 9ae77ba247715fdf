"""Pictures of maps, searches and robots, for notebooks, the command line and the demo."""

from astar_planner.drawing.figure import draw, side_by_side
from astar_planner.drawing.scene import Scene, scene_of_plan

__all__ = ["Scene", "draw", "scene_of_plan", "side_by_side"]
