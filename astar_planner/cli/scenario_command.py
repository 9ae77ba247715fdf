"""`astar-planner scenario`: check paths against the lengths in a Moving AI scenario."""

from argparse import Namespace

import numpy as np
from tqdm import tqdm

from astar_planner.cli.plan_request import settings_from_set
from astar_planner.core.plan import Plan, Status
from astar_planner.files.moving_ai import SCENARIO_SETTINGS, Query, load_scenario
from astar_planner.planner import Planner

_MISMATCHES_SHOWN = 10


def run(arguments: Namespace) -> bool:
    # Only the grid path's length is compared, so smoothing and dense poses would waste time.
    settings = SCENARIO_SETTINGS.updated(
        {"smooth": False, "pose_spacing": 1} | settings_from_set(arguments)
    )
    scenario = load_scenario(arguments.file)
    planner = Planner(settings)
    planner.set_map(scenario.grid)
    planner.prepare()
    mismatches, seconds, expansions = [], 0.0, 0
    for query in tqdm(scenario.queries, unit=" queries", leave=False, disable=None):
        plan = planner.plan(query.start, query.goal)
        seconds += plan.seconds
        expansions += plan.expansions
        if mismatch := _mismatch(query, plan):
            mismatches.append(f"line {query.line}: published {query.length:g}, but {mismatch}")
    for line in mismatches[:_MISMATCHES_SHOWN]:
        print(line)
    total = len(scenario.queries)
    print(f"{total - len(mismatches)} of {total} lengths match the published ones")
    print(f"mean of a query: {seconds / total * 1000:.3f} ms, {expansions / total:,.0f} expansions")
    return not mismatches


def _mismatch(query: Query, plan: Plan) -> str | None:
    if plan.status is not Status.OK:
        return f"{plan.status.name}: {plan.message}"
    length = float(np.linalg.norm(np.diff(plan.cells, axis=0), axis=1).sum())
    return None if query.matches(length) else f"found {length:g}"
