"""What the search asks of a space. It knows nothing else about maps or robots."""

from typing import Protocol

from astar_planner.search.priority import Priority
from astar_planner.search.tree import Tree


class Space(Protocol):
    """A NamedTuple whose methods are marked with `jit.method`. Its states are array indices."""

    @property
    def target(self) -> int:
        """The state that the search runs toward."""

    def estimate(self, state: int) -> int:
        """The heuristic: what it costs at least from `state` to the target."""

    def expand(
        self, tree: Tree, priority: Priority, state: int, may_prune: bool
    ) -> tuple[int, int]:
        """Call `open_state` for each neighbour to which `state` offers a cheaper way.

        With `may_prune`, it may skip those that the state's parent reaches as cheaply without it.
        Return how many states it expanded, and the work done, where a usual expansion is 1.
        """

    def prefetch(self, tree: Tree, state: int) -> None:
        """Start loading what expanding `state` will read. `state` may be any number."""
