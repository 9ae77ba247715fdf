"""A* and its kin on any graph, in plain Python: for states that no array can index."""

from collections.abc import Callable, Iterable
from dataclasses import dataclass
from heapq import heappop, heappush
from itertools import count
from math import inf
from numbers import Integral
from typing import Any

from astar_planner.core.plan import Status
from astar_planner.core.spelling import suggestion
from astar_planner.search.bounded_memory import beam_search, ida_star
from astar_planner.search.graph_problem import GraphPlan, GraphProblem, OutOfTime, State, walk_back

__all__ = ["GraphPlan", "graph_search"]

_METHODS = ("astar", "ida", "beam")


def graph_search(
    start: State,
    goal: State,
    neighbours: Callable[[State], Iterable[tuple[State, float]]],
    heuristic: Callable[[State], float] | None = None,
    *,
    weight: float = 1.0,
    deadline: float = 0.0,
    method: str = "astar",
    beam_width: int = 100,
) -> GraphPlan[State]:
    """Find a path whose cost is at most `weight` times the least.

    `neighbours(state)` yields (next state, step cost) pairs. `heuristic(state)` must never
    overestimate the cost to the goal, but need not be consistent; without one this is Dijkstra's
    search. `deadline` is in seconds, and 0 is no limit.

    The `method` "ida" makes the same promise in almost no memory. "beam" keeps `beam_width` states
    at each depth, and promises neither the cost nor that it finds a path.
    """
    if method not in _METHODS:
        hint = suggestion(method, _METHODS)
        raise ValueError(f"method must be one of {', '.join(_METHODS)}, not {method!r}{hint}")
    if isinstance(beam_width, bool) or not isinstance(beam_width, Integral) or beam_width < 1:
        raise ValueError(f"beam_width must be a whole number, 1 or more, not {beam_width!r}")
    problem = GraphProblem(neighbours, heuristic, weight, deadline)
    try:
        if method == "beam":
            return beam_search(problem, start, goal, beam_width)
        return (ida_star if method == "ida" else _a_star)(problem, start, goal)
    except OutOfTime:
        return problem.failure(Status.TIMEOUT)


def _a_star(problem: GraphProblem[State], start: State, goal: State) -> GraphPlan[State]:
    best: dict[State, float] = {}
    parents: dict[State, tuple[State, float]] = {}
    queue: list[tuple[float, float, _Tie, float, State]] = []
    arrivals = count()

    def reach(state: State, g: float) -> None:
        h, best[state] = problem.estimate(state), g
        heappush(queue, (g + problem.weight * h, h, _Tie(state, next(arrivals)), g, state))

    reach(start, 0)
    while queue:
        *_, g, state = heappop(queue)
        if g > best[state]:
            continue  # A cheaper way here was queued since.
        problem.note_expansion(state)
        if state == goal:
            return problem.success(*walk_back(state, parents))
        for successor, step in problem.steps_from(state):
            if g + step < best.get(successor, inf):
                parents[successor] = state, step
                reach(successor, g + step)
    return problem.failure(Status.NO_PATH)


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
