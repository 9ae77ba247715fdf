"""The motion model of a robot whose heading matters."""

from dataclasses import replace

from astar_planner.core.deadline import Deadline
from astar_planner.core.settings import Settings
from astar_planner.maps.costmap import Costmap
from astar_planner.maps.obstacle_bits import ObstacleBits
from astar_planner.spaces.grid.precomputed import Precomputed
from astar_planner.spaces.lattice.body_robot import BodyRobot
from astar_planner.spaces.lattice.lattice_planner import LatticePlanner


class LatticeModel:
    def __init__(self, costmap: Costmap, settings: Settings) -> None:
        self._costmap, self._bits = costmap, ObstacleBits(costmap, settings)
        self._robot = BodyRobot(costmap, self._bits, settings)
        # Whatever search the settings name for the grid, this one takes the coarse bound.
        self.precomputed = Precomputed(
            costmap, replace(settings, algorithm="astar", connectivity=8)
        )

    def prepare(self, settings: Settings, deadline: Deadline) -> None:
        self.precomputed.find_regions(deadline)

    def robot(self, settings: Settings) -> BodyRobot:
        if settings is not self._robot.settings:
            self._robot = BodyRobot(self._costmap, self._bits, settings)
        return self._robot

    def new_planner(self, settings: Settings) -> LatticePlanner:
        return LatticePlanner(self.robot(settings), self.precomputed)
