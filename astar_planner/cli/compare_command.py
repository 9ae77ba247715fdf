"""`astar-planner compare`: run every search algorithm on one query, and print a table."""

from argparse import Namespace

from astar_planner.cli.picture_option import save, scene_of
from astar_planner.cli.plan_command import statistics
from astar_planner.cli.plan_request import read_request
from astar_planner.core.plan import Status
from astar_planner.core.settings import Settings
from astar_planner.search.anytime import USEFUL_EPSILON

_DEFAULT_WEIGHT = 2.0


def run(arguments: Namespace) -> bool:
    # To meet a deadline a slow search raises its weight, which would falsify the comparison.
    request = read_request(arguments, deadline=0)
    given, rows, scenes, found = request.world.settings, [], [], False
    searches = _lattice_searches if given.has_headings else _grid_searches
    for name, settings in searches(given).items():
        planner = request.world.planner(settings)  # A new one, so that no search reuses work.
        if settings.heuristic == "landmarks":
            planner.prepare()
        plan = planner.plan(request.start, request.goal)
        found |= plan.status is Status.OK
        rows.append({"search": name, **statistics(plan)})
        if request.picture:
            scenes.append(scene_of(request, planner, plan, name))
    if request.picture:
        save(scenes, request.picture, 400)
    print(_table(rows))
    if given.has_headings:
        print("With headings there is one search, so its weights are compared.")
    if not found:
        print(plan.message)
    return found


def _lattice_searches(given: Settings) -> dict[str, Settings]:
    """The search with headings ignores `algorithm`, `heuristic` and `connectivity`."""
    weights = {1, Settings.lattice_weight, _DEFAULT_WEIGHT, max(given.weight, given.lattice_weight)}
    plain = given.updated({"algorithm": "astar", "heuristic": "auto", "weight": 1})
    return {f"Lattice ({w:g})": plain.updated({"lattice_weight": w}) for w in sorted(weights)}


def _grid_searches(given: Settings) -> dict[str, Settings]:
    heuristic = given.heuristic
    if heuristic in ("auto", "hierarchical", "landmarks"):  # Those have rows of their own.
        heuristic = "octile" if given.connectivity == 8 else "manhattan"
    astar = given.updated({"algorithm": "astar", "heuristic": heuristic, "weight": 1})
    weight = given.weight if given.weight > 1 else _DEFAULT_WEIGHT
    searches = {
        "Dijkstra": astar.updated({"algorithm": "dijkstra"}),
        "A*": astar,
        f"Weighted A* ({weight:g})": astar.updated({"weight": weight}),
        "Greedy": astar.updated({"algorithm": "greedy"}),
        "A* with landmarks": astar.updated({"heuristic": "landmarks"}),
    }
    if given.connectivity == 8:
        searches["JPS"] = astar.updated({"algorithm": "jps"})
    hierarchical = searches["Hierarchical A*"] = astar.updated({"heuristic": "hierarchical"})
    searches[f"Hierarchical A* ({USEFUL_EPSILON:g})"] = hierarchical.updated(
        {"weight": USEFUL_EPSILON}
    )
    return searches


def _table(rows: list[dict[str, str]]) -> str:
    """Return a table with a header. The first column is aligned left, and the others right."""
    lines = [list(rows[0]), *(list(row.values()) for row in rows)]
    first, *widths = (max(map(len, column)) for column in zip(*lines, strict=True))
    return "\n".join(
        "  ".join([name.ljust(first), *map(str.rjust, cells, widths)]) for name, *cells in lines
    )
