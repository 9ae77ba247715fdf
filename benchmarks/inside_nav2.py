"""Play the scenarios of the tests among Nav2's own servers, with this planner and with NavFn."""

import argparse

import nav2_scenarios as scenarios

from astar_planner import load_map
from benchmarks import workloads

BESIDE_NAVFN = (
    scenarios.restart_after_a_wall_was_marked,
    scenarios.seconds_to_the_detour,
    scenarios.goal_on_a_wall,
    scenarios.goal_under_a_passing_box,
    scenarios.goal_under_stale_marks,
    scenarios.eight_boxes_on_a_long_drive,
    scenarios.someone_crosses,
)


def main():
    by_name = {each.__name__: each for each in (scenarios.seconds_behind_navfn, *BESIDE_NAVFN)}
    parser = argparse.ArgumentParser(prog="python -m benchmarks.inside_nav2", description=__doc__)
    parser.add_argument("names", nargs="*", metavar="NAME", help=", ".join(by_name))
    parser.add_argument("--runs", type=int, default=5, help="of each (default: %(default)s)")
    options = parser.parse_args()
    if unknown := set(options.names) - set(by_name):
        parser.error(f"no scenario is called {', '.join(sorted(unknown))}")
    if workloads.PUBLIC is None:
        parser.error("set ASTAR_PLANNER_MAPS to the folder of public maps")
    depot = load_map(workloads.PUBLIC / "ros/nav2_depot/depot.yaml")
    for name in options.names or by_name:
        if (scenario := by_name[name]) not in BESIDE_NAVFN:
            show(name, scenario(depot, options.runs))
            continue
        for planner, is_ours in (("ours", True), ("NavFn", False)):
            show(f"{name}, {planner}", [scenario(depot, is_ours) for _ in range(options.runs)])


def show(what, outcomes):
    words = [f"{each:.2f} s" if isinstance(each, float) else str(each) for each in outcomes]
    print(f"{what}: {', '.join(words)}", flush=True)


if __name__ == "__main__":
    main()
