"""Find out that the start and the goal are walled off from each other, without flooding the map."""

from astar_planner.core.types import Cell
from astar_planner.maps.regions import Regions
from astar_planner.maps.weight_grid import around
from astar_planner.spaces.grid.precomputed import Precomputed

# Each test waits until the search has cost several times as much as the test will.
_LOOK_ROUND_AFTER, _LOOK_ROUND_CELLS = 32768, 128
_CELLS_LABELLED_PER_EXPANSION = 8


class ReachabilityCheck:
    """Labels connected regions: first round each end, and then over the whole map."""

    def __init__(self, precomputed: Precomputed) -> None:
        self._weights, self._precomputed = precomputed.weights, precomputed
        self.reset(0)

    def reset(self, expansions: int) -> None:
        """Begin a new search. `expansions` is where its count stands."""
        self._began, self._looked_round = expansions, False

    def known_between(self, start: Cell, goal: Cell) -> bool:
        """Whether it is already known that no path joins the two."""
        regions = self._precomputed.regions
        return regions is not None and not regions.joins(start, goal)

    def found_between(self, start: Cell, goal: Cell, expansions: int) -> bool:
        """Look a little further, now that the count stands at `expansions` with no path found."""
        work = expansions - self._began
        if work < _LOOK_ROUND_AFTER or self._precomputed.regions is not None:
            return False
        if not self._looked_round:
            self._looked_round = True
            for end, other in ((start, goal), (goal, start)):
                nearby = Regions(self._weights, around(end, _LOOK_ROUND_CELLS, self._weights))
                if nearby.finished().separate(end, other):
                    return True
        if work * _CELLS_LABELLED_PER_EXPANSION > len(self._weights.flat):
            self._precomputed.advance_regions()
        return self.known_between(start, goal)
