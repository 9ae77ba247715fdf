"""A* on any graph, in plain Python: for states that no array can index."""

from collections.abc import Callable, Hashable, Iterable
from dataclasses import dataclass
from heapq import heappop, heappush
from itertools import count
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
    """`OK`, `NO_PATH` or `TIMEOUT`."""
    path: list[State]
    """From the start to the goal. Empty unless `status` is `OK`."""
    cost: float
    expanded: list[State]
    """In the order of expansion, the goal included. A reopened state appears again."""


def graph_search(
    start: State,
    goal: State,
    neighbours: Callable[[State], Iterable[tuple[State, float]]],
    heuristic: Callable[[State], float] | None = None,
    *,
    weight: float = 1.0,
    deadline: float = 0.0,
) -> GraphPlan[State]:
    """Find a path whose cost is at most `weight` times the least.

    `neighbours(state)` yields (next state, step cost) pairs. `heuristic(state)` must never
    overestimate the cost to the goal, but need not be consistent; without one this is Dijkstra's
    search. `deadline` is in seconds, and 0 is no limit.
    """
    if not 1 <= _checked(weight, "weight") < inf:
        raise ValueError(f"weight must be finite and at least 1, not {weight}")
    give_up_at = monotonic() + (_checked(deadline, "deadline") or inf)

    best: dict[State, float] = {}
    parents: dict[State, tuple[State, float]] = {}
    queue: list[tuple[float, float, _Tie, float, State]] = []
    expanded: list[State] = []
    arrivals = count()

    def reach(state: State, g: float) -> None:
        h = _checked(heuristic(state), "the heuristic of {!r}", state) if heuristic else 0
        best[state] = g
        heappush(queue, (g + weight * h, h, _Tie(state, next(arrivals)), g, state))

    reach(start, 0)
    while queue:
        *_, g, state = heappop(queue)
        if g > best[state]:
            continue  # A cheaper way here was queued since.
        expanded.append(state)
        if state == goal:
            return GraphPlan(Status.OK, *_walk_back(state, parents), expanded)
        for successor, step in neighbours(state):
            _checked(step, "the step cost from {!r} to {!r}", state, successor)
            if g + step < best.get(successor, inf):
                parents[successor] = state, step
                reach(successor, g + step)
            if monotonic() > give_up_at:
                return GraphPlan(Status.TIMEOUT, [], inf, expanded)
    return GraphPlan(Status.NO_PATH, [], inf, expanded)


def _walk_back(
    state: State, parents: dict[State, tuple[State, float]]
) -> tuple[list[State], float]:
    """Return the path and its cost, which is below the goal's g if a state on it was improved."""
    path, steps = [state], []
    while state in parents:
        state, step = parents[state]
        path.append(state)
        steps.append(step)
    return path[::-1], sum(reversed(steps))


@dataclass(eq=False, slots=True)
class _Tie:
    """Puts the smaller state first or, where neither is smaller, the one queued first."""

    state: Any
    arrival: int

    def __lt__(self, other: "_Tie") -> bool:
        try:
            if self.state < other.state or other.state < self.state:
                return bool(self.state < other.state)
        except TypeError:
            pass
        return self.arrival < other.arrival


def _checked(value: Any, name: str, *states: Any) -> Any:
    """Return `value` if it is a number and not negative. `states` fill the gaps in `name`."""
    if not (isinstance(value, Real) and float(value) >= 0):
        raise ValueError(f"{name.format(*states)} must be a number, 0 or more, not {value!r}")
    return value
