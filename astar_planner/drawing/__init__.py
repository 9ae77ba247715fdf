"""Pictures of maps, searches and robots, for the command line and the demo."""

from astar_planner.drawing.figure import draw, side_by_side
from astar_planner.drawing.scene import Scene

__all__ = ["Scene", "draw", "side_by_side"]
