"""What a deadline buys, and by how much it is overrun."""

import numpy as np

from astar_planner import Status
from benchmarks import workloads
from benchmarks.report import Row, print_table, timed
from benchmarks.workloads import planner_on


def half_the_time():
    lines = []
    for name, grid in workloads.the_maps().items():
        exact, hurried = planner_on(grid), planner_on(grid)
        queries = workloads.world_queries(grid)
        optimal = [exact.plan(*query) for query in queries]
        hurried.plan(*queries[0][::-1])
        slowest = np.argsort([plan.seconds for plan in optimal])[-len(queries) // 4 :]
        excess = []
        for i in slowest:
            hurried.configure(hurried.settings.updated({"deadline": optimal[i].seconds / 2}))
            plan = hurried.plan(*queries[i])
            if plan.status is Status.OK:
                assert plan.cost <= plan.bound * optimal[i].cost * (1 + 1e-9)
                excess.append(plan.cost / optimal[i].cost)
            while hurried.unfinished:
                plan = hurried.plan(*queries[i])
            assert (plan.bound, plan.cost) == (1, optimal[i].cost)
        lines.append([name, len(excess) / len(slowest), float(np.mean(excess or np.nan))])
    print_table("The slowest quarter, in half the time", ["", "share OK", "cost ratio"], lines)
    share, worst = np.mean([line[1] for line in lines]), min(line[1] for line in lines)
    yield Row(
        "Whole paths in half the optimal search's time",
        f"{share:.0%}, worst map {worst:.0%}",
        ">= 70%",
        share >= 0.7,
    )


def overruns():
    grid = workloads.big_office()
    queries = workloads.world_queries(grid, 200)
    for ms in (5, 20, 100):
        planner = planner_on(grid, deadline=ms / 1e3)
        runs = [timed(planner.plan, *query) for query in queries]
        overrun = max(np.percentile([seconds for seconds, _ in runs], 99) * 1e3 - ms, 0)
        answered = np.mean([plan.status is Status.OK for _, plan in runs])
        figure = f"{overrun:.2f} ms ({answered:.0%} OK)"
        yield Row(
            f"Overrun of a {ms} ms deadline on big_office, 99th percentile",
            figure,
            "<= 2 ms",
            overrun <= 2,
        )
