"""`astar-planner costs`: print the cost from each of a file's places to each other, as CSV."""

import csv
import sys
from argparse import Namespace
from io import TextIOWrapper
from math import isqrt

import numpy as np
from tqdm import tqdm

from astar_planner.cli.plan_request import read_world
from astar_planner.core.limits import MAX_TABLE_ENTRIES
from astar_planner.files.places_file import read_places
from astar_planner.queries.cost_table import check_table

# A spreadsheet would run a cell that begins with one of these as a formula.
_FORMULA_STARTS = ("=", "+", "-", "@")


def run(arguments: Namespace) -> bool:
    """A table with an `inf` in it is still a result, so this always succeeds."""
    places = read_places(arguments.places, isqrt(MAX_TABLE_ENTRIES))
    world = read_world(arguments)
    check_table(len(places), len(places), world.settings)
    planner, points = world.planner(), [(place.x, place.y) for place in places]
    with tqdm(total=len(places), unit=" places", leave=False, disable=None) as bar:
        table = planner.costs(points, points, progress=lambda _done, _all: bar.update())

    names = [_as_text(place.name) for place in places]
    if isinstance(sys.stdout, TextIOWrapper):  # The table is a file, whatever the locale.
        sys.stdout.reconfigure(encoding="utf-8")
    writer = csv.writer(sys.stdout, lineterminator="\n")
    writer.writerow(["from", *names])
    for name, costs in zip(names, table, strict=True):
        writer.writerow([name, *(f"{cost:.3f}" for cost in costs.tolist())])
    for index in np.flatnonzero(np.isinf(table.diagonal())):  # Not even it can reach itself.
        cause = planner.plan(points[index], points[index]).message
        print(f"{places[index].name!r}: {cause}", file=sys.stderr)
    return True


def _as_text(name: str) -> str:
    return f"'{name}" if name.startswith(_FORMULA_STARTS) else name
