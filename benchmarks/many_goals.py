"""A table of costs and the nearest goal, against the loops that a user would otherwise write."""

import numpy as np
from oracle import ROUNDING
from scipy.sparse.csgraph import dijkstra

from benchmarks import workloads
from benchmarks.report import print_table, ratio_row, timed

STARTS, GOALS, REPEATS = 10, 50, 3
_NAMES = ("nav2_warehouse", "willow_0.05_pal")


def _maps():
    if workloads.PUBLIC is None:
        return {"rooms 1000": workloads.rooms(1000)}
    return {name: workloads.public_map(name) for name in _NAMES}


def _places(grid):
    cells = [goal for _, goal in workloads.random_queries(grid, STARTS + GOALS)]
    places = [workloads.centre(grid, cell) for cell in cells]
    return cells, places[:STARTS], places[STARTS:]


def _best_of(call, *arguments):
    return min((timed(call, *arguments) for _ in range(REPEATS)), key=lambda run: run[0])


def _by_plans(planner, outer, inner):
    """Each of `outer` is the goal for all of `inner` in turn, so that its tree is reused."""
    return [[planner.plan(start, goal).cost for start in inner] for goal in outer]


def tables():
    """The loop is the best of both orders and of three searches, each prepared beforehand."""
    lines = []
    for name, grid in _maps().items():
        cells, starts, goals = _places(grid)
        ours, table = _best_of(workloads.planner_on(grid).costs, starts, goals)
        graph, flat = (
            workloads.oracle_on(grid).graph,
            np.ravel_multi_index(np.transpose(cells), grid.data.shape),
        )
        graph = (graph + graph.T).tocsr()  # SciPy is quicker on a directed graph.
        scipy, exact = _best_of(dijkstra, graph, True, flat[:STARTS])
        np.testing.assert_allclose(table, exact[:, flat[STARTS:]], rtol=ROUNDING)
        loops = []
        for search in ({}, {"heuristic": "landmarks"}, {"algorithm": "dijkstra"}):
            planner = workloads.planner_on(grid, smooth=False, **search)
            planner.prepare()
            loops.append(_best_of(_by_plans, planner, starts, goals)[0])
            loops.append(timed(_by_plans, planner, goals, starts)[0])
        lines.append([name, *(1e3 * seconds for seconds in (ours, min(loops), scipy))])
    print_table(f"A {STARTS} x {GOALS} table", ["ms", "costs", "best loop", "SciPy"], lines)
    for rival, column, least in (("the best loop over plan", 2, 1), ("SciPy's Dijkstra", 3, 5)):
        ratios = [line[column] / line[1] for line in lines]
        yield ratio_row(f"A {STARTS} x {GOALS} table against {rival}", ratios, least, least)


def nearest():
    lines = []
    for name, grid in _maps().items():
        _, starts, goals = _places(grid)
        planner, ours, each = workloads.planner_on(grid), 0.0, 0.0
        planner.prepare()
        for start in starts:
            seconds, plan = timed(planner.plan_to_nearest, start, goals)
            looped, costs = timed(_by_plans, planner, goals, [start])
            assert abs(plan.cost - np.min(costs)) < 1e-9
            ours, each = ours + seconds, each + looped
        lines.append([name, 1e3 * ours / STARTS, 1e3 * each / STARTS])
    print_table(f"The nearest of {GOALS} goals", ["mean ms", "one search", "plan to each"], lines)
    ratios = [each / ours for _, ours, each in lines]
    yield ratio_row(f"The nearest of {GOALS} goals against planning to each", ratios, 10, 10)
