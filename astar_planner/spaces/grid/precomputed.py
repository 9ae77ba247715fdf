"""What is worked out from a map ahead of its searches: regions, landmarks and jumps."""

from collections.abc import Iterator

import numpy as np
from numpy.typing import NDArray

from astar_planner.core.deadline import Deadline
from astar_planner.core.settings import Settings
from astar_planner.maps.costmap import Costmap
from astar_planner.maps.regions import Regions
from astar_planner.maps.weight_grid import Box, whole
from astar_planner.spaces.grid.heuristics import NO_LANDMARKS
from astar_planner.spaces.grid.jps import NO_JUMPS, new_jump_table, update_jump_table
from astar_planner.spaces.grid.landmarks import Landmarks


class Precomputed:
    """Shared by all searches on one costmap. Nothing out of date is ever handed out."""

    def __init__(self, costmap: Costmap, settings: Settings) -> None:
        self.weights, self._heaviest = costmap.weights, costmap.heaviest
        self._diagonals = settings.connectivity == 8
        self.jumps = new_jump_table(self.weights) if settings.algorithm == "jps" else NO_JUMPS
        self._regions: Regions | None = None
        self._landmarks: Landmarks | None = None
        self._building: Iterator[None] = iter(())

    def note(self, boxes: list[Box]) -> None:
        """Take note that weights changed in `boxes`."""
        self._regions = None
        if self._landmarks is not None:
            self._landmarks.note(boxes)
        if len(self.jumps):
            update_jump_table(self.weights, self.jumps, boxes)

    @property
    def regions(self) -> Regions | None:
        """The whole map's regions, if they are known."""
        return self._regions if self._regions is not None and self._regions.complete else None

    @property
    def landmarks(self) -> NDArray[np.uint32]:
        """The landmarks' table: empty unless it is built and cannot overestimate."""
        marks = self._landmarks
        return marks.table if marks is not None and marks.admissible else NO_LANDMARKS

    def advance_regions(self) -> None:
        self._regions = self._regions or Regions(self.weights, whole(self.weights))
        self._regions.advance()

    def find_regions(self, deadline: Deadline) -> Regions:
        while (regions := self.regions) is None:
            deadline.next_slice()
            self.advance_regions()
        return regions

    def build_landmarks(self, deadline: Deadline) -> None:
        marks = self._landmarks
        if marks is None or marks.worn or not marks.admissible:
            regions = self.find_regions(deadline)
            self._landmarks = Landmarks(self.weights, self._heaviest, marks)
            self._building = self._landmarks.build(regions, self._diagonals)
        del marks  # Free the old table before the new one is filled.
        for _ in self._building:
            deadline.next_slice()
