"""One pass of the search loop over a tree, run a slice at a time."""

from astar_planner.search.loop import AT_LIMIT, DONE, OUT_OF_ROOM, grow
from astar_planner.search.priority import Priority
from astar_planner.search.space import Space
from astar_planner.search.tree import SearchTree


class Pass:
    """Sorts the open list for one space and priority, then expands until the target is settled."""

    __slots__ = ("_is_new", "_tree", "at_limit", "done", "floor", "least", "priority", "space")

    def __init__(self, tree: SearchTree, space: Space, priority: Priority) -> None:
        self._tree, self.space, self.priority = tree, space, priority
        self._is_new, self.done, self.at_limit = True, False, False
        self.least = 0
        """The least g + h of any open state at the last sort."""
        self.floor = 0
        """No open state that this pass may expand has a lower key."""

    def advance(self, budget: int) -> int:
        """Return the expansions made."""
        outcome, expansions, self.least, self.floor = grow(
            self._tree.arrays, self.space, self.priority, budget, self._is_new
        )
        self._is_new, self.done, self.at_limit = False, outcome == DONE, outcome == AT_LIMIT
        if outcome == OUT_OF_ROOM:
            self._tree.enlarge()
        return expansions
