"""What the planner asks of a motion model: the search over cells, or that with headings."""

from typing import Protocol

import numpy as np
from numpy.typing import NDArray

from astar_planner.core.deadline import Deadline
from astar_planner.core.plan import Plan
from astar_planner.core.settings import Settings
from astar_planner.core.types import OptionalYawPose
from astar_planner.maps.weight_grid import Box
from astar_planner.spaces.grid.precomputed import Precomputed
from astar_planner.spaces.robot_model import RobotModel


class Search(Protocol):
    """What a planner keeps from one call to the next."""

    reused: bool
    """Whether the last call built on an earlier one."""

    @property
    def expansions(self) -> int:
        """Counts up through all calls."""

    def note(self, boxes: list[Box], tile_boxes: list[Box]) -> None:
        """Take note that weights changed in `boxes`, and the coarse map in `tile_boxes`."""


class PathPlanner(Protocol):
    """Answers one query after another. Several may share a motion model."""

    @property
    def search(self) -> Search: ...

    def configure(self, settings: Settings) -> None:
        """Take new settings, which leave the costs as they are."""

    def find_path(
        self, start: OptionalYawPose, goal: OptionalYawPose, tolerance: float, deadline: Deadline, /
    ) -> Plan:
        """Return an `OK` plan, or raise `NoPlan`."""

    def claim_memory(self, deadline: Deadline) -> None:
        """Have the system map the search's memory now, and not in the middle of a search."""

    def explored(self) -> NDArray[np.bool_]:
        """Return the cells that the search has reached."""


class MotionModel(Protocol):
    """Holds what is worked out from one costmap for all its planners."""

    precomputed: Precomputed

    def prepare(self, settings: Settings, deadline: Deadline) -> None:
        """Do the work that later searches would otherwise have to do. May raise `NoPlan`."""

    def robot(self, settings: Settings) -> RobotModel: ...

    def new_planner(self, settings: Settings) -> PathPlanner: ...
