"""Repairs beside our own new search and the textbook's D* Lite."""

import numpy as np
from oracle import Oracle

from astar_planner import Grid, Status
from benchmarks import workloads
from benchmarks.report import print_table, ratio_row, timed
from benchmarks.textbook_dstar_lite import TextbookDStarLite
from benchmarks.workloads import SETTINGS, centre, obstacle_at, planner_on

_OBSTACLES_PER_QUERY = 3


def repairs():
    lines = []
    for name, grid in workloads.the_maps().items():
        ahead, anywhere = _race(grid, anywhere=False), _race(grid, anywhere=True)
        lines.append([name, *ahead[:2], ahead[1] / ahead[0], *anywhere])
    heads = ["mean ms", "2 m ahead", "new search", "ratio", "anywhere", "new search", "textbook"]
    print_table("Repairs", heads, lines)
    yield ratio_row("Repair 2 m ahead, against a new search", [line[3] for line in lines], 1, 1)
    yield ratio_row(
        "Repair anywhere, against textbook D* Lite", [line[6] / line[4] for line in lines], 5
    )
    yield ratio_row(
        "Repair anywhere, against a new search", [line[5] / line[4] for line in lines], 1, 1
    )


def _race(grid, anywhere):
    """The robot drives 2 m, an obstacle lands on its path, and each planner plans again."""
    rng, two_metres = np.random.default_rng(2), round(2 / grid.resolution)
    repairing, searching = planner_on(grid), planner_on(grid, incremental=False)
    weights, times = workloads.oracle_on(grid).weights, []
    for start, goal in workloads.random_queries(grid)[:: 2 if anywhere else 1]:
        for planner in (repairing, searching):
            planner.set_map(grid)
        plan = repairing.plan(centre(grid, start), centre(grid, goal))
        textbook = TextbookDStarLite(weights, goal) if anywhere else None
        if textbook:
            textbook.cost_from(start)
        for _ in range(_OBSTACLES_PER_QUERY):
            if len(plan.cells) < 3 * two_metres:
                break
            robot = tuple(plan.cells[two_metres].tolist())
            last = len(plan.cells) - two_metres // 2
            hit = plan.cells[
                rng.integers(3 * two_metres // 2, last) if anywhere else 2 * two_metres
            ]
            for planner in (repairing, searching):
                planner.patch_map(*obstacle_at(grid, hit))
            ends = centre(grid, robot), centre(grid, goal)
            # Whichever goes second finds the caches warm, so they take turns.
            turns = (repairing, searching)[:: 1 if len(times) % 2 else -1]
            runs = {planner: timed(planner.plan, *ends) for planner in turns}
            (repair, plan), (search, fresh) = runs[repairing], runs[searching]
            assert (plan.status, plan.cost) == (fresh.status, fresh.cost)
            if plan.status is not Status.OK or "blocked" in plan.message:
                break
            assert repairing.first_invalid_pose(plan.poses) is None
            times.append([repair, search])
            if textbook:
                textbook.change(*_weights_round(repairing.grid, hit))
                seconds, cost = timed(textbook.cost_from, robot)
                assert np.isclose(cost * grid.resolution, plan.cost, rtol=0.005)
                times[-1].append(seconds)
    return [float(ms) for ms in np.mean(times, axis=0) * 1e3]


def _weights_round(grid, cell):
    """Return the oracle's weights near a new obstacle, and their top row and left column."""
    reach = round(1.2 / grid.resolution)
    (top, left), (inner_top, inner_left) = (np.maximum(cell - k * reach, 0) for k in (2, 1))
    window = grid.data[top : cell[0] + 2 * reach, left : cell[1] + 2 * reach]
    weights = Oracle(Grid(window, grid.resolution), SETTINGS).weights
    inner = weights[
        inner_top - top : cell[0] + reach - top, inner_left - left : cell[1] + reach - left
    ]
    return inner, inner_top, inner_left
