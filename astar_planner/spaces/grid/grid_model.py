"""The motion model of a disc that turns on the spot, which is planned for on the map's cells."""

from astar_planner.core.deadline import Deadline
from astar_planner.core.settings import Settings
from astar_planner.maps.costmap import Costmap
from astar_planner.spaces.grid.disc_robot import DiscRobot
from astar_planner.spaces.grid.grid_planner import GridPlanner
from astar_planner.spaces.grid.precomputed import Precomputed


class GridModel:
    def __init__(self, costmap: Costmap, settings: Settings) -> None:
        self._costmap, self.precomputed = costmap, Precomputed(costmap, settings)

    def prepare(self, settings: Settings, deadline: Deadline) -> None:
        self.precomputed.prepare(settings, deadline)

    def robot(self, settings: Settings) -> DiscRobot:
        return DiscRobot(self._costmap, settings)

    def new_planner(self, settings: Settings) -> GridPlanner:
        return GridPlanner(self._costmap, self.precomputed, settings)
