"""Optimal plans beside pyastar2d and w9-pathfinding, and JPS on the Moving AI maps."""

from functools import lru_cache
from statistics import geometric_mean

import numpy as np

from astar_planner import Planner
from astar_planner.files.moving_ai import SCENARIO_SETTINGS, load_scenario
from benchmarks import peers, workloads
from benchmarks.report import Row, print_table, ratio_row, timed
from benchmarks.workloads import PUBLIC, QUERIES, centre, planner_on

PLANNERS = ("pyastar2d", "w9", "ours", "ours prepared")


def plans(chart):
    """`chart` receives {map: {planner: mean ms}}."""
    lines = []
    for name, grid in workloads.the_maps().items():
        ms, excess = _race(grid)
        chart[name] = dict(zip(PLANNERS, ms, strict=True))
        lines.append([name, *ms, ms[0] / ms[2], ms[0] / ms[3], *(f"{e:+.1%}" for e in excess[:3])])
    heads = [
        "mean ms",
        *PLANNERS[:3],
        "prepared",
        "ratio",
        "prepared",
        "pyastar cost",
        "w9 cost",
        "our cost",
    ]
    print_table("Optimal plans", heads, lines)
    yield ratio_row(
        "Optimal plan before prepare(), against pyastar2d", [line[5] for line in lines], 12, 8
    )
    yield ratio_row(
        "Optimal plan after prepare(), against pyastar2d", [line[6] for line in lines], 16
    )


def small_plans():
    lines = []
    for name, grid in workloads.small_maps().items():
        ms, _ = _race(grid)
        lines.append([name, ms[0], ms[2], ms[3], ms[0] / ms[2], ms[0] / ms[3]])
    heads = ["mean ms", "pyastar2d", "ours", "prepared", "ratio", "prepared"]
    print_table("Optimal plans on small maps", heads, lines)
    yield ratio_row(
        "Small maps before prepare(), against pyastar2d", [line[4] for line in lines], 6, 3
    )
    yield ratio_row(
        "Small maps after prepare(), against pyastar2d", [line[5] for line in lines], 6, 3
    )


def _race(grid):
    oracle = workloads.oracle_on(grid)
    costs_from = lru_cache(1)(oracle.costs_from)
    pyastar2d, w9 = peers.pyastar2d_on(oracle.weights), peers.w9_on(oracle.weights)
    fresh, prepared = planner_on(grid), planner_on(grid)
    prepared.prepare()
    seconds, results = np.zeros(len(PLANNERS)), []
    for start, goal in workloads.random_queries(grid):
        ends = centre(grid, start), centre(grid, goal)
        # Each of ours follows a peer, and so finds the processor's caches cold.
        first, ours = timed(pyastar2d, start, goal), timed(fresh.plan, *ends)
        runs = [first, timed(w9, start, goal), ours, timed(prepared.plan, *ends)]
        seconds += [run[0] for run in runs]
        results.append((start, goal, *(run[1] for run in runs)))

    costs, best = np.zeros(3), 0.0
    for start, goal, cells, columns_first, *ours in results:
        optimal = costs_from(start)[goal]
        for plan in ours:
            oracle.assert_plan(plan, optimal)
            assert plan.bound == 1
        paths = cells, np.array(columns_first)[:, ::-1], ours[0].cells
        costs += [peers.cost_of(path, oracle.weights) * grid.resolution for path in paths]
        best += optimal
    return [float(ms) for ms in seconds / QUERIES * 1e3], costs / best - 1


def jump_point_search():
    lines = [[name, *_race_on_plain_grid(*problem)] for name, problem in _scenarios()]
    print_table(
        "JPS, smoothing off, one pose a cell",
        ["mean ms", "w9", "ours", "prepared", "ratio", "prepared"],
        lines,
    )
    yield Row(
        "JPS before prepare(), against w9's A*", f"{geometric_mean(line[4] for line in lines):.1f}x"
    )
    yield ratio_row("JPS after prepare(), against w9's A*", [line[5] for line in lines], 40)


def _scenarios():
    if PUBLIC is None:
        grid = workloads.rooms(512)
        grid = type(grid)(grid.data, 1.0)
        yield "rooms 512", (grid, workloads.world_queries(grid))
        return
    for path in sorted(PUBLIC.glob("movingai/*.scen")):
        scenario = load_scenario(path)
        spread = np.linspace(0, len(scenario.queries) - 1, QUERIES).astype(int)
        queries = [(scenario.queries[i].start, scenario.queries[i].goal) for i in spread]
        yield path.name.split(".")[0], (scenario.grid, queries)


def _race_on_plain_grid(grid, queries):
    weights = np.where(grid.data > 0, np.inf, 1.0)
    w9, planners = peers.w9_on(weights), []
    for _ in range(2):
        planners.append(
            Planner(
                SCENARIO_SETTINGS.updated({"algorithm": "jps", "smooth": False, "pose_spacing": 1})
            )
        )
        planners[-1].set_map(grid)
    planners[1].prepare()
    seconds = np.zeros(3)
    for start, goal in queries:
        for i, planner in enumerate(planners, start=1):
            theirs, path = timed(w9, *((int(y), int(x)) for x, y in (start, goal)))
            ours, plan = timed(planner.plan, start, goal)
            seconds[[0, i]] += theirs / len(planners), ours
            length = peers.cost_of(np.array(path)[:, ::-1], weights)
            assert np.isclose(peers.cost_of(plan.cells, weights), length, rtol=1e-5)
    ms = [float(s) for s in seconds / len(queries) * 1e3]
    return *ms, ms[0] / ms[1], ms[0] / ms[2]
