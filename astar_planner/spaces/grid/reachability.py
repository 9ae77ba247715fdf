"""Finds out that start and goal are walled off from each other, without flooding the map.

A goal in a small pocket needs no help: the search from it soon runs dry.
"""

from astar_planner.core.types import Cell
from astar_planner.maps.regions import Regions
from astar_planner.maps.weight_grid import around
from astar_planner.spaces.grid.precomputed import Precomputed

# Each test waits until the search has cost several times as much as the test will.
_LOOK_ROUND_AFTER, _LOOK_ROUND_CELLS = 32768, 128
_CELLS_LABELLED_PER_EXPANSION = 8


class ReachabilityCheck:
    def __init__(self, precomputed: Precomputed) -> None:
        self._weights, self._precomputed = precomputed.weights, precomputed
        self.reset()

    def reset(self) -> None:
        self._work, self._looked_round = 0, False

    def known_between(self, start: Cell, goal: Cell) -> bool:
        regions = self._precomputed.regions
        return regions is not None and regions.separate(start, goal)

    def found_between(self, start: Cell, goal: Cell, work: int) -> bool:
        """Look a little further, now that `work` more expansions have found no path."""
        self._work += work
        if self._work < _LOOK_ROUND_AFTER or self._precomputed.regions is not None:
            return False
        if not self._looked_round:
            nearby = Regions(self._weights, around(start, _LOOK_ROUND_CELLS, self._weights))
            if nearby.finished().separate(start, goal):
                return True
            self._looked_round = True
        if self._work * _CELLS_LABELLED_PER_EXPANSION > len(self._weights.flat):
            self._precomputed.advance_regions()
        return self.known_between(start, goal)
