"""IDA* and beam search, for graphs whose open list would not fit into memory."""

from collections.abc import Iterator
from heapq import nsmallest
from math import inf

from astar_planner.core.plan import Status
from astar_planner.search.graph_problem import GraphPlan, GraphProblem, State, walk_back

# IDA* remembers its best way to this many states. Without them, it would try every one of the
# countless ways round even a small graph's cycles.
_STATES_REMEMBERED = 2048


def ida_star(problem: GraphProblem[State], start: State, goal: State) -> GraphPlan[State]:
    """Search depth first up to a limit on g + h, and raise the limit until the goal lies within."""
    limit, best = problem.weight * problem.estimate(start), {start: 0.0}
    while limit < inf:
        # The way from the start, with the cost of each state and the steps that it has yet to try.
        way: dict[State, float] = {start: 0}
        stack: list[tuple[float, Iterator[tuple[State, float]]]] = [(0, problem.steps_from(start))]
        seen, next_limit = {start}, inf
        problem.expansions += 1
        while stack and goal not in way:
            before, steps = stack[-1]
            for state, step in steps:
                g, known = before + step, best.get(state, inf)
                if state in way or g > known or (g == known and state in seen):
                    continue
                if (f := g + problem.weight * problem.estimate(state)) > limit:
                    next_limit = min(next_limit, f)
                    continue
                if known < inf or len(best) < _STATES_REMEMBERED:
                    best[state] = g
                    seen.add(state)
                way[state] = g
                stack.append((g, problem.steps_from(state)))
                problem.expansions += 1
                break
            else:
                stack.pop()
                way.popitem()
        if goal in way:
            return problem.success(list(way), way[goal])
        limit = next_limit
    return problem.failure(Status.NO_PATH)


def beam_search(
    problem: GraphProblem[State], start: State, goal: State, width: int
) -> GraphPlan[State]:
    """Go on one step at a time from only the `width` most promising states.

    It ends when none of them can beat the best path found. If it has none and has dropped a state,
    there may still be a path, so the status is not `NO_PATH`.
    """
    best: dict[State, float] = {start: 0}
    parents: dict[State, tuple[State, float]] = {}
    beam, has_dropped = [] if start == goal else [start], False
    while beam:
        offers: dict[State, tuple[float, float, float, State, float]] = {}
        for state in beam:
            problem.note_expansion(state)
            for successor, step in problem.steps_from(state):
                g = best[state] + step
                if g >= (offers[successor][2] if successor in offers else best.get(successor, inf)):
                    continue
                h = problem.estimate(successor)
                offers[successor] = g + problem.weight * h, h, g, state, step
        if goal in offers:
            _, _, best[goal], parent, step = offers.pop(goal)
            parents[goal] = parent, step
        promising = [state for state, (f, *_) in offers.items() if f < best.get(goal, inf)]
        beam = nsmallest(width, promising, key=lambda state: offers[state][:2])
        has_dropped |= len(promising) > width
        for state in beam:
            _, _, best[state], parent, step = offers[state]
            parents[state] = parent, step
    if goal not in best:
        return problem.failure(Status.TIMEOUT if has_dropped else Status.NO_PATH)
    problem.note_expansion(goal)
    return problem.success(*walk_back(goal, parents))
