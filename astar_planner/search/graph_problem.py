"""What the searches of `graph_search` share: the checked graph, the deadline and the result."""

from collections.abc import Callable, Hashable, Iterable, Iterator
from dataclasses import dataclass
from math import inf
from numbers import Real
from time import monotonic
from typing import Any, Generic, TypeVar

from astar_planner.core.plan import Status

State = TypeVar("State", bound=Hashable)


@dataclass(frozen=True)
class GraphPlan(Generic[State]):
    """What `graph_search` returns."""

    status: Status
    """`OK`, `NO_PATH`, or `TIMEOUT` if the deadline passed or the beam lost the way."""
    path: list[State]
    """From the start to the goal. Empty unless `status` is `OK`."""
    cost: float
    expanded: list[State]
    """In the order of expansion, the goal included. A reopened state appears again.
    IDA* keeps no such list."""
    expansions: int = 0


class OutOfTime(Exception):
    """The deadline has passed."""


class GraphProblem(Generic[State]):
    def __init__(
        self,
        neighbours: Callable[[State], Iterable[tuple[State, float]]],
        heuristic: Callable[[State], float] | None,
        weight: float,
        deadline: float,
    ) -> None:
        if not 1 <= _checked(weight, "weight") < inf:
            raise ValueError(f"weight must be finite and at least 1, not {weight}")
        self._neighbours, self._heuristic, self.weight = neighbours, heuristic, weight
        self._give_up_at = monotonic() + (_checked(deadline, "deadline") or inf)
        self.expanded: list[State] = []
        self.expansions = 0

    def note_expansion(self, state: State) -> None:
        self.expanded.append(state)
        self.expansions += 1

    def estimate(self, state: State) -> float:
        if self._heuristic is None:
            return 0
        return _checked(self._heuristic(state), "the heuristic of {!r}", state)

    def steps_from(self, state: State) -> Iterator[tuple[State, float]]:
        """May raise `OutOfTime`, also among the neighbours of a state that has no end of them."""
        for successor, step in self._neighbours(state):
            yield successor, _checked(step, "the step cost from {!r} to {!r}", state, successor)
            if monotonic() > self._give_up_at:
                raise OutOfTime

    def success(self, path: list[State], cost: float) -> GraphPlan[State]:
        return GraphPlan(Status.OK, path, cost, self.expanded, self.expansions)

    def failure(self, status: Status) -> GraphPlan[State]:
        return GraphPlan(status, [], inf, self.expanded, self.expansions)


def walk_back(state: State, parents: dict[State, tuple[State, float]]) -> tuple[list[State], float]:
    """Return the path and its cost, which is below the goal's g if a state on it was improved."""
    path, steps = [state], []
    while state in parents:
        state, step = parents[state]
        path.append(state)
        steps.append(step)
    return path[::-1], sum(reversed(steps))


def _checked(value: Any, name: str, *states: Any) -> float:
    """Return `value` if it is a number and not negative. `states` fill the gaps in `name`."""
    # The test for `Real` is slow, and the usual types need none.
    is_number = type(value) in (int, float) or isinstance(value, Real)
    if not (is_number and value >= 0):
        raise ValueError(f"{name.format(*states)} must be a number, 0 or more, not {value!r}")
    number: float = value
    return number
