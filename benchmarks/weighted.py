"""What a weight buys in speed, and what it costs in path cost and clearance."""

import numpy as np

from benchmarks import peers, workloads
from benchmarks.report import Row, print_table, ratio_row, timed
from benchmarks.workloads import centre, planner_on


def weights():
    lines, lost = [], []
    for name, grid in workloads.the_maps().items():
        ms, excess, clearance_lost = _race(grid)
        lines.append([name, *ms, ms[0] / ms[1], ms[0] / ms[2], *excess])
        lost += clearance_lost
    heads = ["mean ms", "pyastar2d", "ours", "prepared", "ratio", "prepared", "% at 1.1", "% at 3"]
    print_table("Weight 1.1, and the excess cost", heads, lines)
    yield ratio_row(
        "Weight 1.1 before prepare(), against pyastar2d", [line[4] for line in lines], 20
    )
    yield ratio_row(
        "Weight 1.1 after prepare(), against pyastar2d", [line[5] for line in lines], 25
    )
    for column, weight, most in ((6, 1.1, 1), (7, 3, 2)):
        mean = np.mean([line[column] for line in lines])
        yield Row(
            f"Mean excess cost at weight {weight}", f"{mean:.2f}%", f"<= {most}%", mean <= most
        )
    cm = 100 * np.percentile(lost, 90)
    yield Row(
        "Least clearance lost at weight 3, 90th percentile", f"{cm:.1f} cm", "<= 5 cm", cm <= 5
    )


def _race(grid):
    oracle = workloads.oracle_on(grid)
    pyastar2d, exact, heavy = (
        peers.pyastar2d_on(oracle.weights),
        planner_on(grid),
        planner_on(grid, weight=3),
    )
    light = [planner_on(grid, weight=1.1) for _ in range(2)]
    light[1].prepare()
    queries, seconds, plans = workloads.random_queries(grid), np.zeros(3), []
    for start, goal in queries:
        for i, planner in enumerate(light, start=1):  # Each follows the peer, on cold caches.
            theirs, _ = timed(pyastar2d, start, goal)
            ours, plan = timed(planner.plan, centre(grid, start), centre(grid, goal))
            seconds[[0, i]] += theirs / len(light), ours
        plans.append(plan)

    excess, lost = [], []
    for (start, goal), plan in zip(queries, plans, strict=True):
        best, loose = (
            each.plan(centre(grid, start), centre(grid, goal)) for each in (exact, heavy)
        )
        for weighted, weight in ((plan, 1.1), (loose, 3)):
            oracle.assert_plan(weighted, oracle.cells_cost(best.cells))
            assert weighted.bound <= weight
        excess.append([100 * (each.cost / best.cost - 1) for each in (plan, loose)])
        kept = [oracle.point_clearance(oracle.points(each.poses)).min() for each in (best, loose)]
        lost.append(kept[0] - kept[1])
    ms = [float(s) for s in seconds / len(queries) * 1e3]
    return ms, np.mean(excess, axis=0).tolist(), lost
