"""Exact grid path planning for ROS 2. The library imports without ROS."""

from importlib import import_module
from typing import TYPE_CHECKING, Any

if TYPE_CHECKING:
    from astar_planner.core.plan import Plan, Status
    from astar_planner.core.settings import Settings
    from astar_planner.files.map_server import load_map
    from astar_planner.maps.grid import Grid
    from astar_planner.planner import Planner
    from astar_planner.search.graph_search import graph_search

__version__ = "0.2.0"
__all__ = ["Grid", "Plan", "Planner", "Settings", "Status", "graph_search", "load_map"]

# Imported on first use, so that `astar-planner --help` does not wait for NumPy and Numba.
_MODULES = {
    "Grid": "maps.grid",
    "Plan": "core.plan",
    "Planner": "planner",
    "Settings": "core.settings",
    "Status": "core.plan",
    "graph_search": "search.graph_search",
    "load_map": "files.map_server",
}


def __getattr__(name: str) -> Any:
    if name not in _MODULES:
        raise AttributeError(f"module {__name__!r} has no attribute {name!r}")
    return getattr(import_module(f"{__name__}.{_MODULES[name]}"), name)
