"""What is worked out from a map ahead of its searches: regions, landmarks and jumps."""

from collections.abc import Iterator

from astar_planner.maps.costmap import Costmap
from astar_planner.maps.terrain import Box, whole
from astar_planner.search.clock import Clock
from astar_planner.search.jps import NO_JUMPS, new_jump_table, update_jump_table
from astar_planner.search.landmarks import Landmarks
from astar_planner.search.moves import DIRECTIONS
from astar_planner.search.regions import Regions
from astar_planner.settings import Settings


class Guides:
    """Shared by all searches on one costmap. Nothing out of date is ever handed out."""

    def __init__(self, costmap: Costmap, settings: Settings) -> None:
        self._costmap, self._terrain = costmap, costmap.terrain
        self._directions = DIRECTIONS[settings.connectivity]
        self.jumps = new_jump_table(self._terrain) if settings.algorithm == "jps" else NO_JUMPS
        self._regions: Regions | None = None
        self._landmarks: Landmarks | None = None
        self._building: Iterator[None] = iter(())

    def note(self, boxes: list[Box]) -> None:
        """Take note that weights changed in `boxes`."""
        self._regions = None
        if self._landmarks is not None:
            self._landmarks.note(boxes)
        if len(self.jumps):
            update_jump_table(self._terrain, self.jumps, boxes)

    @property
    def regions(self) -> Regions | None:
        """The whole map's regions, if they are known."""
        return self._regions if self._regions is not None and self._regions.complete else None

    @property
    def landmarks(self) -> Landmarks | None:
        """The landmarks, if they are built and cannot overestimate."""
        marks = self._landmarks
        return marks if marks is not None and marks.admissible and len(marks.table) else None

    def advance_regions(self) -> None:
        self._regions = self._regions or Regions(self._terrain, whole(self._terrain))
        self._regions.advance()

    def find_regions(self, clock: Clock) -> Regions:
        while (regions := self.regions) is None:
            clock.next_slice()
            self.advance_regions()
        return regions

    def build_landmarks(self, clock: Clock) -> None:
        marks = self._landmarks
        if marks is None or marks.worn or not marks.admissible:
            regions = self.find_regions(clock)
            self._landmarks = Landmarks(self._terrain, self._costmap.heaviest, marks)
            self._building = self._landmarks.build(regions, self._directions)
        del marks  # Free the old table before the new one is filled.
        for _ in self._building:
            clock.next_slice()
