"""What a deadline buys, and by how much it is overrun."""

import numpy as np

from astar_planner import Grid, Status
from benchmarks import peers, workloads
from benchmarks.report import Row, print_table, timed
from benchmarks.workloads import centre, planner_on


def a_tenth_of_the_time():
    lines = []
    for name, grid in workloads.large_maps().items():
        pyastar2d = peers.pyastar2d_on(workloads.oracle_on(grid).weights)
        exact, hurried = planner_on(grid), planner_on(grid)
        cells = workloads.random_queries(grid)
        queries = [(centre(grid, start), centre(grid, goal)) for start, goal in cells]
        optimal = [exact.plan(*query) for query in queries]
        hurried.plan(*queries[0][::-1])
        slowest = np.argsort([plan.seconds for plan in optimal])[-len(queries) // 4 :]
        excess = []
        for i in slowest:
            plan = hurried.plan(*queries[i], deadline=timed(pyastar2d, *cells[i])[0] / 10)
            if plan.status is Status.OK:
                assert plan.cost <= plan.bound * optimal[i].cost * (1 + 1e-9)
                excess.append(100 * (plan.cost / optimal[i].cost - 1))
            plan = hurried.plan(*queries[i])
            assert (plan.bound, plan.cost) == (1, optimal[i].cost)
        lines.append([name, 100 * len(excess) / len(slowest), float(np.mean(excess or np.nan))])
    title = "Our slowest quarter, in a tenth of pyastar2d's time"
    print_table(title, ["", "% answered", "% excess"], lines)
    answered, excess = np.mean([line[1:] for line in lines], axis=0)
    figure = f"{answered:.0f}% answered, {excess:.1f}% over"
    yield Row(title, figure, ">= 97%, <= 3%", answered >= 97 and excess <= 3)


def overruns():
    office, empty = workloads.big_office(), np.zeros((4000, 4000), np.int8)
    empty[500:3500, 2000] = 100
    for name, grid, settings, deadlines in (
        ("big_office", office, {}, (5, 20, 100)),
        ("big_office, JPS", office, {"algorithm": "jps"}, (5,)),
        ("an empty hall, JPS", Grid(empty), {"algorithm": "jps"}, (5,)),
        ("noisy costs", workloads.noisy_hall(), {}, (5, 20)),
    ):
        queries = workloads.world_queries(grid, 200)
        for ms in deadlines:
            planner = planner_on(grid, deadline=ms / 1e3, **settings)
            runs = [timed(planner.plan, *query) for query in queries]
            overrun = max(np.percentile([seconds for seconds, _ in runs], 99) * 1e3 - ms, 0)
            answered = np.mean([plan.status is Status.OK for _, plan in runs])
            figure = f"{overrun:.2f} ms ({answered:.0%} OK)"
            yield Row(
                f"Overrun of {ms} ms on {name}, 99th percentile", figure, "<= 2 ms", overrun <= 2
            )
