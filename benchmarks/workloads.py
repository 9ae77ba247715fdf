"""The maps and queries: public ones from ASTAR_PLANNER_MAPS, or else generated ones."""

import logging
import os
from functools import cache
from pathlib import Path

import numpy as np
from oracle import Oracle
from scipy import ndimage

from astar_planner import Grid, Planner, Settings, load_map

logging.getLogger("astar_planner").setLevel(logging.ERROR)  # Some maps read their grey as free.

SETTINGS = Settings(deadline=0, allow_unknown=False)
QUERIES, GOALS_PER_START = 100, 5
PUBLIC = Path(folder) if (folder := os.environ.get("ASTAR_PLANNER_MAPS")) else None
_SMALL = (
    "aws_warehouse_005 f1tenth_columbia lino_playground mir_maze_virtual_walls "
    "nav2_tb3_sandbox neonav_demo_4bit"
)
_NAMES = "nav2_depot nav2_warehouse willow_0.05_pal mit_stata_basement nav2_smac_100by100_20"


def rooms(side, resolution=0.05, seed=0):
    """An office of 6 m rooms, with a door in most walls and some furniture."""
    rng, data = np.random.default_rng(seed), np.zeros((side, side), np.int8)
    room, door, wall, box = (round(metres / resolution) for metres in (6, 1.4, 0.15, 0.6))
    for row in range(0, side, room):
        for col in range(0, side, room):
            for view, (i, j) in ((data, (row, col)), (data.T, (col, row))):
                view[i : i + wall, j : j + room] = 100
                if i and rng.random() < 0.85:
                    opening = j + rng.integers(wall, room - door)
                    view[i : i + wall, opening : opening + door] = 0
            i, j = rng.integers(door, room - door - box, 2)
            data[row + i : row + i + box, col + j : col + j + box] = 100
    return Grid(data, resolution)


def public_map(name):
    return load_map(next((PUBLIC / "ros" / name).glob("*.yaml")))


@cache
def the_maps():
    """Set ASTAR_PLANNER_BENCH to other names under ros/ to measure those."""
    if PUBLIC is None:
        return {f"rooms {side}": rooms(side) for side in (500, 1000, 2000)}
    names = os.environ.get("ASTAR_PLANNER_BENCH", _NAMES).split()
    return {name: public_map(name) for name in names}


@cache
def small_maps():
    """Nothing was tuned on these."""
    if PUBLIC is None:
        return {f"rooms {side}": rooms(side) for side in (250, 370)}
    return {name: public_map(name) for name in _SMALL.split()}


def large_maps():
    return {name: grid for name, grid in the_maps().items() if grid.data.size >= 1_000_000}


def noisy_hall(side=2000):
    """Open floor on which every cell has a cost of its own."""
    return Grid(np.random.default_rng(0).integers(0, 40, (side, side), np.int8))


def map_of_2000():
    return public_map("nav2_smac_100by100_20") if PUBLIC else rooms(2000)


@cache
def big_office():
    return load_map(PUBLIC / "formats/big_office.yaml") if PUBLIC else rooms(4657, 0.01)


def planner_on(grid, **changes):
    planner = Planner(SETTINGS.updated(changes))
    planner.set_map(grid)
    return planner


def random_queries(grid, count=QUERIES, seed=1):
    """Return (start, goal) cells in the largest region. Each goal is new.

    A few goals share a start, so that one run of the oracle checks them all.
    """
    costs = planner_on(grid).cost_grid().data
    labels, _ = ndimage.label((costs >= 0) & (costs < 99))
    cells = np.flatnonzero(labels == np.bincount(labels.ravel())[1:].argmax() + 1)
    drawn = np.random.default_rng(seed).choice(cells, (count, 2))
    pairs = [(drawn[i - i % GOALS_PER_START, 0], drawn[i, 1]) for i in range(count)]
    return [tuple(divmod(int(cell), costs.shape[1]) for cell in pair) for pair in pairs]


def centre(grid, cell):
    return grid.to_world(int(cell[0]) + 0.5, int(cell[1]) + 0.5)


def world_queries(grid, count=QUERIES):
    return [(centre(grid, a), centre(grid, b)) for a, b in random_queries(grid, count)]


def oracle_on(grid):
    return Oracle(grid, SETTINGS)


def obstacle_at(grid, cell, metres=0.4):
    """Return (row, col, values) for `patch_map`: a square round `cell`, moved onto the map."""
    side = round(metres / grid.resolution)
    row, col = np.clip(np.array(cell) - side // 2, 0, np.array(grid.data.shape) - side)
    return int(row), int(col), np.full((side, side), 100, np.int8)
