"""Run each kernel once on a tiny map, so that compiling never eats a deadline."""

from collections.abc import Callable
from functools import cache, partial
from typing import Any

import numpy as np

from astar_planner.core.kernel_cache import load_once
from astar_planner.core.settings import Settings
from astar_planner.maps.grid import OCCUPIED, UNKNOWN, Grid

NewPlanner = Callable[[Settings], Any]
"""The class `Planner`, which imports this module."""

# `load_once` tells warm-ups apart by their identity.
_bound = cache(partial)


def load_kernels(settings: Settings, new_planner: NewPlanner) -> None:
    """Load or compile the kernels that these settings need, unless that has been done."""
    load_once(_bound(_warm_up, new_planner))
    if settings.algorithm == "jps":
        load_once(_bound(_warm_up_jps, new_planner))
    if settings.has_headings:
        load_once(_bound(_warm_up_headings, new_planner))


def _warm_up(new_planner: NewPlanner) -> None:
    data = np.zeros((12, 40), np.int8)
    data[5:, 6] = OCCUPIED
    planner = new_planner(Settings(robot_radius=0.6, deadline=0.0, goal_tolerance=3.0))
    planner.set_map(Grid(data, 1.0))
    planner.set_keepout(Grid(data, 1.0))
    for value, heuristic in enumerate(("hierarchical", "landmarks")):
        planner.configure(planner.settings.updated({"heuristic": heuristic, "smooth": not value}))
        planner.prepare()
        planner.plan((5.5, 10.5), (39.5, 10.5))
        planner.patch_map(0, 16, np.full((4, 4), 40 + value))
        poses = planner.plan((5.5, 10.5), (39.5, 10.5)).poses
    planner.path_cost(poses)


def _warm_up_jps(new_planner: NewPlanner) -> None:
    planner = new_planner(Settings(algorithm="jps", deadline=0.0))
    planner.set_map(Grid(np.zeros((2, 2), np.int8), 1.0))
    planner.plan((0.5, 0.5), (1.5, 1.5))


def _warm_up_headings(new_planner: NewPlanner) -> None:
    data = np.zeros((30, 40), np.int8)
    data[10:, 20], data[20, 4], data[:2] = OCCUPIED, OCCUPIED, UNKNOWN
    planner = new_planner(Settings(motion_model="lattice", robot_radius=1.0, deadline=0.0))
    planner.set_map(Grid(data, 1.0))
    planner.path_cost(planner.plan((5.5, 20.5, 0.0), (30.5, 20.5)).poses)
    planner.plan((30.5, 20.5, 0.0), (30.5, 1.5))
    planner.configure(planner.settings.updated({"minimum_turning_radius": 9.0}))
    planner.plan((17.5, 20.5, 0.0), (30.5, 20.5, 0.0))  # It is shut in, and tries harder.
