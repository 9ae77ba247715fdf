"""`astar-planner plan`: plan one path, and print the result as text or as JSON."""

import json
from argparse import Namespace
from dataclasses import fields
from math import isinf
from pathlib import Path
from typing import Any

import numpy as np

from astar_planner.cli.picture_option import save, scene_of
from astar_planner.cli.plan_request import read_request
from astar_planner.core.gears import gears_of
from astar_planner.core.plan import Plan, Status
from astar_planner.core.polyline import distances_along
from astar_planner.core.types import Poses
from astar_planner.queries.no_path import Explanation

_NOTHING_TO_EXPLAIN = Explanation("", None)


def run(arguments: Namespace) -> bool:
    request = read_request(arguments)
    planner, waypoints = request.world.planner(), [*request.via, request.goal]
    if request.via:
        plan = planner.plan_through(request.start, waypoints)
    else:
        plan = planner.plan(request.start, request.goal)
    why = _NOTHING_TO_EXPLAIN
    if plan.status is Status.NO_PATH:
        why = planner.why_no_path(request.start, waypoints[plan.goal_index or 0])
    if request.picture:
        scene = scene_of(request, planner, plan, Path(arguments.map).name, why.bottleneck)
        save([scene], request.picture, 900)
    has_headings = planner.settings.has_headings
    print(_as_json(plan, why) if arguments.json else _as_text(plan, why, has_headings))
    return plan.status is Status.OK


def statistics(plan: Plan) -> dict[str, str]:
    """Return a plan's status and numbers, formatted for printing."""
    found = plan.status is Status.OK
    return {
        "status": plan.status.name,
        "length": f"{plan.length:.3f} m" if found else "-",
        "cost": f"{plan.cost:.3f}" if found else "-",
        "bound": "-" if isinf(plan.bound) else f"{plan.bound:.3f}",
        "expansions": f"{plan.expansions:,}",
        "time": f"{plan.seconds * 1000:.2f} ms",
    }


def _as_text(plan: Plan, why: Explanation, has_headings: bool) -> str:
    rows = statistics(plan)
    if has_headings and plan.status is Status.OK:
        rows |= _manoeuvres(plan.poses)
    lines = [f"{name:<12}{value}" for name, value in rows.items()]
    lines.append(plan.message)
    if why.message:
        lines.append(why.message)
    if plan.unfinished:
        lines.append("The deadline cut the search short; --set deadline=0 lets it finish.")
    return "\n".join(lines)


def _manoeuvres(poses: Poses) -> dict[str, str]:
    gears, steps = gears_of(poses), np.diff(distances_along(poses))
    first, last = (f"{x:.3f} {y:.3f}, yaw {yaw:.3f}" for x, y, yaw in poses[[0, -1]])
    return {
        "from": first,
        "to": last,
        "in reverse": f"{steps[gears < 0].sum():.3f} m",
        "cusps": str(np.count_nonzero(np.diff(gears[gears != 0]))),
    }


def _as_json(plan: Plan, why: Explanation) -> str:
    values = {field.name: _json_value(getattr(plan, field.name)) for field in fields(plan)}
    if why.message:
        place = why.bottleneck and {k: _json_value(v) for k, v in why.bottleneck._asdict().items()}
        values |= {"explanation": why.message, "bottleneck": place}
    return json.dumps(values, allow_nan=False)


def _json_value(value: Any) -> Any:
    if isinstance(value, Status):
        return value.name
    if isinstance(value, float) and isinf(value):
        return None  # JSON has no infinity.
    return value.tolist() if isinstance(value, np.ndarray | np.generic) else value
