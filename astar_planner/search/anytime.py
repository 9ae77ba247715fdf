"""The passes that find a path early, and then prove it as good as was asked for.

The first pass inflates the heuristic by epsilon and reopens no state (ARA*; Likhachev et al.,
2003). If its path is not yet proven good enough, plain A* carries on with the same tree until it
is. A search for the optimum leaves out the first pass, unless its deadline draws near.
"""

from math import inf
from typing import NamedTuple, Protocol

from astar_planner.core.deadline import Deadline
from astar_planner.search.priority import inflated, proving
from astar_planner.search.single_pass import Pass
from astar_planner.search.space import Space
from astar_planner.search.tree import SearchTree

USEFUL_EPSILON = 1.1
"""With a heuristic that knows the walls, more than this gains no speed and only costs clearance."""
# With no path after this share of the deadline, a search for the optimum makes a first pass too.
_HURRY_AFTER = 0.15
_LEAST_SLACK = 32


class Quality(NamedTuple):
    epsilon: float
    """Of the first pass. With 0 there is none, and with infinity it is a greedy search."""
    promise: float
    """The search is finished once its path is proven within this factor of the optimum."""
    may_hurry: bool


class Guidance(NamedTuple):
    """A space with its heuristic, and what the passes need to know about the two."""

    space: Space
    limit: int
    """The heuristic is of no use for keys beyond this, until the problem widens it."""
    overestimate: float
    """The factor by which the heuristic can exceed the true cost."""
    is_consistent: bool
    """A first pass proves its epsilon only if the heuristic is consistent and no move is pruned."""
    cheapest_step: int
    bucket_bits: int


class Problem(Protocol):
    tree: SearchTree

    def guidance(self, budget: int, hurried: bool) -> Guidance | None:
        """Work on the heuristic, the best one at hand if `hurried`. None asks for another slice."""

    def widen(self) -> None:
        """Make the next `guidance` reach farther."""

    def keep_searching(self, expansions: int, has_path: bool) -> bool:
        """Count a slice's work. Return False if it has become known that there is no path."""


class Anytime:
    """What has been proven about one target on one map. Any change needs a new one."""

    __slots__ = (
        "_guidance",
        "_hurried",
        "_least_possible",
        "_next_epsilon",
        "_pass",
        "_proven",
        "_quality",
        "finished",
        "gave_up",
    )

    def __init__(self, quality: Quality) -> None:
        self._quality, self._next_epsilon = quality, quality.epsilon
        self._pass: Pass | None = None
        self._proven, self._least_possible = inf, 1.0
        self._hurried = self.finished = self.gave_up = False

    def bound(self, cost: int) -> float:
        """The proven factor between `cost`, which is a path's in the tree, and the optimum."""
        return min(self._proven, max(cost / self._least_possible, 1.0))

    def improve(self, problem: Problem, target: int, deadline: Deadline, first_path: bool) -> None:
        """Search until finished, or with `first_path` until there is a path. May raise `NoPlan`."""
        tree, may_hurry = problem.tree, self._quality.may_hurry
        while not self.finished:
            is_late = may_hurry and not self._hurried and deadline.share_spent > _HURRY_AFTER
            if is_late and tree.cost_to(target) is None:
                self._hurried, self._pass = True, None
                self._next_epsilon = USEFUL_EPSILON
            if self.advance(problem, target, deadline.next_slice()) and first_path:
                return

    def advance(self, problem: Problem, target: int, budget: int) -> bool:
        """Work for one slice. Return whether that ends with a path to the target."""
        if self._pass is None:
            guidance = problem.guidance(budget, self._hurried and self._next_epsilon > 0)
            if guidance is not None:
                self._guidance, self._pass = guidance, self._new_pass(problem.tree, guidance)
        expansions, cost = (
            self._advance_pass(self._pass, problem, target, budget) if self._pass else (0, None)
        )
        if not problem.keep_searching(expansions, cost is not None):
            self.finished = self.gave_up = True
        return cost is not None

    def _advance_pass(
        self, current: Pass, problem: Problem, target: int, budget: int
    ) -> tuple[int, int | None]:
        """Return the expansions, and the target's cost if it has one."""
        expansions = current.advance(budget)
        cost = problem.tree.cost_to(target)
        least = current.least / self._guidance.overestimate
        floor = 0 if current.priority.stamp else current.floor
        # Once the target is reached, all open states may be costlier than it is.
        self._least_possible = max(self._least_possible, min(max(least, floor), cost or inf))
        if current.at_limit:
            self._pass = None
            problem.widen()
        elif current.done:
            self._finish_pass(cost)
        return expansions, cost

    def _new_pass(self, tree: SearchTree, guidance: Guidance) -> Pass:
        space, limit, overestimate, _, step, bucket_bits = guidance
        inflation = min(self._next_epsilon * overestimate, 1e6)
        slack = int((inflation - 1) * step - 2 * inflation)
        if slack >= _LEAST_SLACK:
            return Pass(tree, space, inflated(self._next_epsilon, slack, tree.new_stamp(), limit))
        return Pass(tree, space, proving(self._quality.promise, overestimate, bucket_bits, limit))

    def _finish_pass(self, cost: int | None) -> None:
        assert self._pass is not None
        guidance, promise = self._guidance, self._quality.promise
        if not self._pass.priority.stamp:
            self._proven = min(self._proven, promise)
        elif guidance.is_consistent and cost is not None:
            self._proven = min(self._proven, self._next_epsilon * guidance.overestimate)
        # States that wait for the next pass may still lead to the target.
        self.finished = (
            self.bound(cost) <= promise if cost is not None else not self._pass.priority.stamp
        )
        self._next_epsilon, self._pass = 0.0, None
