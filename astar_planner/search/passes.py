"""One pass of the search loop over a tree, run a slice at a time."""

from astar_planner.maps.terrain import Terrain
from astar_planner.search.astar import expand
from astar_planner.search.order import Aim
from astar_planner.search.queue import INFINITE
from astar_planner.search.sorting import sort
from astar_planner.search.tree import DONE, OUT_OF_ROOM, OUT_OF_WINDOW, Tree, with_more_room


class Pass:
    """Sorts the open list for one aim, then expands until the start is settled."""

    def __init__(self, tree: Tree, terrain: Terrain, aim: Aim) -> None:
        self.tree, self.aim, self._terrain = tree, aim, terrain
        self.least_estimate = 0
        """The least g + h of any open cell at the last sort."""
        self.finished = self._sorting = False
        tree.queue.state["outside"] = INFINITE
        self._begin_sort()

    def advance(self, budget: int) -> int:
        """Return the expansions made."""
        state = self.tree.state
        if self._sorting:
            if sort(self.tree, self._terrain, self.aim, 2 * budget) != DONE:
                return 0
            self._sorting, self.least_estimate = False, int(state["least"])
        before = state["expansions"]
        outcome = expand(self.tree, self._terrain, self.aim, budget)
        if outcome == OUT_OF_ROOM:
            self.tree = with_more_room(self.tree)
        elif outcome == OUT_OF_WINDOW:
            self._begin_sort()
        self.finished = outcome == DONE
        return int(state["expansions"] - before)

    def _begin_sort(self) -> None:
        self._sorting, self.tree.state["sorted"] = True, 0
