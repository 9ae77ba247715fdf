"""Choose the motion model. The one with headings is imported only for those who use it."""

from astar_planner.core.settings import Settings
from astar_planner.maps.costmap import Costmap
from astar_planner.spaces.grid.grid_model import GridModel
from astar_planner.spaces.motion_model import MotionModel


def motion_model_for(costmap: Costmap, settings: Settings) -> MotionModel:
    if not settings.has_headings:
        return GridModel(costmap, settings)
    from astar_planner.spaces.lattice.lattice_model import LatticeModel

    return LatticeModel(costmap, settings)
