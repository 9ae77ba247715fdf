"""One pass of the search loop over a tree, run a slice at a time."""

from astar_planner.maps.weight_grid import WeightGrid
from astar_planner.search.bucket_queue import INFINITE
from astar_planner.spaces.grid.astar import expand
from astar_planner.spaces.grid.order import Aim
from astar_planner.spaces.grid.sorting import sort
from astar_planner.spaces.grid.tree import DONE, OUT_OF_ROOM, OUT_OF_WINDOW, Tree, with_more_room


class Pass:
    """Sorts the open list for one aim, then expands until the start is settled."""

    def __init__(self, tree: Tree, weights: WeightGrid, aim: Aim) -> None:
        self.tree, self.aim, self._weights = tree, aim, weights
        self.least_estimate = 0
        """The least g + h of any open cell at the last sort."""
        self.finished = self._sorting = False
        tree.queue.state["outside"] = INFINITE
        self._begin_sort()

    def advance(self, budget: int) -> int:
        """Return the expansions made."""
        state = self.tree.state
        if self._sorting:
            if sort(self.tree, self._weights, self.aim, 2 * budget) != DONE:
                return 0
            self._sorting, self.least_estimate = False, int(state["least"])
        before = state["expansions"]
        outcome = expand(self.tree, self._weights, self.aim, budget)
        if outcome == OUT_OF_ROOM:
            self.tree = with_more_room(self.tree)
        elif outcome == OUT_OF_WINDOW:
            self._begin_sort()
        self.finished = outcome == DONE
        return int(state["expansions"] - before)

    def _begin_sort(self) -> None:
        self._sorting, self.tree.state["sorted"] = True, 0
