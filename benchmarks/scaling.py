"""Time and memory per cell as maps grow, and the time of every other feature."""

import tracemalloc

import numpy as np

from astar_planner import Grid, Planner
from benchmarks import workloads
from benchmarks.report import Row, print_table, timed
from benchmarks.workloads import SETTINGS, centre, obstacle_at, planner_on

_VARIANTS = (
    {},
    {"algorithm": "dijkstra"},
    {"algorithm": "greedy"},
    {"algorithm": "jps"},
    {"weight": 2},
    {"heuristic": "octile"},
    {"heuristic": "euclidean"},
    {"heuristic": "manhattan"},
    {"heuristic": "chebyshev"},
    {"connectivity": 4},
)


def sizes():
    grids = {f"rooms {side}": workloads.rooms(side) for side in (500, 1000, 2000, 4000)}
    lines = [
        [name, *_per_cell(grid)]
        for name, grid in {**grids, "big_office": workloads.big_office()}.items()
    ]
    heads = ["", "set_map ns", "prepare ns", "expansion ns", "20 cells us", "bytes", "prepared"]
    print_table("Per cell", heads, lines)
    plain, prepared = (max(line[i] for line in lines) for i in (5, 6))
    figure = f"{plain:.1f}, {prepared:.1f} with landmarks"
    yield Row("Bytes per cell, worst map", figure, "<= 16, <= 20", plain <= 16 and prepared <= 20)


def _per_cell(grid):
    cells, queries = grid.data.size, workloads.world_queries(grid, 20)
    planner = Planner(SETTINGS)
    taking, _ = timed(planner.set_map, grid)
    plans = [planner.plan(*query) for query in queries]
    expansion = sum(plan.seconds for plan in plans) / sum(plan.expansions for plan in plans)
    hops = [
        (centre(grid, p.cells[-21]), centre(grid, p.cells[-1])) for p in plans if len(p.cells) > 20
    ]
    short = np.median([planner.plan(*hop).seconds for hop in hops])
    preparing, _ = timed(planner.prepare)

    tracemalloc.start()
    planner = planner_on(grid)
    for query in queries:
        planner.plan(*query)
    plain = tracemalloc.get_traced_memory()[0]
    planner.prepare()
    prepared = tracemalloc.get_traced_memory()[0]
    tracemalloc.stop()
    nanoseconds = 1e9 * taking / cells, 1e9 * preparing / cells, 1e9 * expansion
    return *nanoseconds, float(1e6 * short), plain / cells, prepared / cells


def features():
    small, large = (_features_on(grid) for grid in (workloads.rooms(500), workloads.big_office()))
    lines = [[name, small[name] * 1e3, large[name] * 1e3] for name in small]
    print_table("Other features", ["mean ms", "rooms 500", "big_office"], lines)
    return ()


def _features_on(grid):
    queries, seconds = workloads.world_queries(grid, 10), {}
    for changes in _VARIANTS:
        planner = planner_on(grid, **changes)
        name = " ".join(f"{key} {value}" for key, value in changes.items()) or "default"
        seconds[name] = float(np.mean([planner.plan(*query).seconds for query in queries]))
    seconds["set_map for jps"], _ = timed(planner_on, grid, algorithm="jps")
    seconds["set_map"], planner = timed(planner_on, grid)
    plan = max((planner.plan(*query) for query in queries), key=lambda plan: plan.length)
    middle, near = (
        plan.cells[len(plan.cells) // 2],
        plan.cells[len(plan.cells) // 2 - round(1 / grid.resolution)],
    )
    mask = Grid(np.full((20, 20), 100, np.int8), 0.05, (*queries[0][1], 0.3))
    beside = centre(grid, middle + round(0.3 / grid.resolution))
    calls = {
        "first_invalid_pose": (planner.first_invalid_pose, plan.poses),
        "patch_map": (planner.patch_map, *obstacle_at(grid, middle)),
        "way out": (planner.plan, beside, centre(grid, near)),
        "goal tolerance": (planner.plan, centre(grid, near), beside),
        "set_keepout": (planner.set_keepout, mask),
        "cost_grid": (planner.cost_grid,),
        "explored_grid": (planner.explored_grid,),
    }
    return seconds | {name: timed(*call)[0] for name, call in calls.items()}
