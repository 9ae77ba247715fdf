"""Small made-up floors for the tests of the node and its decisions. Cells are 0.1 m."""

from itertools import pairwise
from math import dist

import numpy as np

from astar_planner import Grid

START, GOAL = (1.05, 3.05, 0.0), (9.05, 3.05, 0.0)
"""They face each other across the middle of the room."""

PILLAR = np.s_[25:36, 48:53]
WALL = np.s_[:, 50]


def room(*obstacles, value=100, origin=(0.0, 0.0, 0.0), shape=(60, 100)):
    """A floor of 10 x 6 m; each obstacle is an index into its cells."""
    data = np.zeros(shape, np.int8)
    for obstacle in obstacles:
        data[obstacle] = value
    return Grid(data, 0.1, origin)


def room_with_door(cells):
    grid = room(WALL)
    grid.data[30 - cells // 2 : 30 - cells // 2 + cells, 50] = 0
    return grid


def serpentine(size):
    """A floor that no heuristic helps with: a wall every 2 m, open at alternate ends."""
    grid = room(shape=(size, size))
    grid.data[20::40, :-20] = grid.data[40::40, 20:] = 100
    return grid


def is_straight(poses):
    return len(poses) > 1 and np.ptp(poses[:, 1]) < 1e-6


def is_detour(poses):
    return len(poses) > 1 and np.ptp(poses[:, 1]) > 0.5


def steps(poses):
    return np.hypot(*np.diff(poses[:, :2], axis=0).T)


def through(*corners, spacing=0.05):
    """Evenly spaced poses along straight lines from corner to corner."""
    sides = [
        np.linspace((*a, 0.0), (*b, 0.0), max(round(dist(a, b) / spacing), 1), endpoint=False)
        for a, b in pairwise(corners)
    ]
    return np.vstack((*sides, (*corners[-1], 0.0)))
