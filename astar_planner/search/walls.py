"""Finds out that start and goal are walled off from each other, without flooding the map.

A goal in a small pocket needs no help: the search from it soon runs dry.
"""

from astar_planner.maps.terrain import Cell, around
from astar_planner.search.guides import Guides
from astar_planner.search.regions import Regions

# Each test waits until the search has cost several times as much as the test will.
_LOOK_ROUND_AFTER, _LOOK_ROUND_CELLS = 32768, 128
_CELLS_LABELLED_PER_EXPANSION = 8


class WallCheck:
    def __init__(self, guides: Guides) -> None:
        self._terrain, self._guides = guides.terrain, guides
        self.reset()

    def reset(self) -> None:
        self._work, self._looked_round = 0, False

    def known_between(self, start: Cell, goal: Cell) -> bool:
        regions = self._guides.regions
        return regions is not None and regions.separate(start, goal)

    def found_between(self, start: Cell, goal: Cell, work: int) -> bool:
        """Look a little further, now that `work` more expansions have found no path."""
        self._work += work
        if self._work < _LOOK_ROUND_AFTER or self._guides.regions is not None:
            return False
        if not self._looked_round:
            nearby = Regions(self._terrain, around(start, _LOOK_ROUND_CELLS, self._terrain))
            if nearby.finished().separate(start, goal):
                return True
            self._looked_round = True
        if self._work * _CELLS_LABELLED_PER_EXPANSION > len(self._terrain.weights):
            self._guides.advance_regions()
        return self.known_between(start, goal)
