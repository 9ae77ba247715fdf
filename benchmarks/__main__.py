"""Run the benchmarks, or only those named, and print each figure beside its target."""

import argparse
from functools import partial

from benchmarks import (
    deadlines,
    drive,
    following,
    headings,
    many_goals,
    map_changes,
    optimal,
    puzzles,
    repairs,
    scaling,
    sensors,
    weighted,
    workloads,
)
from benchmarks.chart import draw_chart


def main():
    chart = {}
    benchmarks = {
        "plans": partial(optimal.plans, chart),
        "small": optimal.small_plans,
        "weights": weighted.weights,
        "drive": drive.drives,
        "repairs": repairs.repairs,
        "intake": map_changes.intake,
        "sensors": sensors.sensors,
        "unreachable": map_changes.unreachable,
        "jps": optimal.jump_point_search,
        "hurry": deadlines.a_tenth_of_the_time,
        "overruns": deadlines.overruns,
        "headings": headings.against_smac,
        "heading-limits": headings.limits,
        "steering": following.steering,
        "tours": following.tours,
        "tables": many_goals.tables,
        "nearest": many_goals.nearest,
        "puzzles": puzzles.fifteen_puzzles,
        "sizes": scaling.sizes,
        "features": scaling.features,
    }
    parser = argparse.ArgumentParser(prog="python -m benchmarks", description=__doc__)
    parser.add_argument("names", nargs="*", metavar="NAME", help=", ".join(benchmarks))
    names = parser.parse_args().names or list(benchmarks)
    if unknown := set(names) - set(benchmarks):
        parser.error(f"no benchmark is called {', '.join(sorted(unknown))}")
    if workloads.PUBLIC is None:
        print("ASTAR_PLANNER_MAPS is not set, so the maps are generated.")

    rows = [row for name in names for row in benchmarks[name]()]
    print("", *rows, sep="\n")
    if chart:
        draw_chart(chart, "bench.png")


if __name__ == "__main__":
    main()
