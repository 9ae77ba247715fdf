"""A yard whose crates come and go. They stand on a lattice, so its lanes always stay open."""

from itertools import product
from math import dist

import numpy as np

from astar_planner import Grid

RESOLUTION = 0.05
PITCH = 2.0  # Metres between crates, each 1 m wide.
COLUMNS, ROWS = 12, 9
SPOTS = [(PITCH * (i + 0.5), PITCH * (j + 0.5)) for i, j in product(range(COLUMNS), range(ROWS))]


class ChangingMap:
    def __init__(self, random):
        self.random = random
        self.crates = set(random.sample(SPOTS, len(SPOTS) // 2))
        self.gate = None
        """The x of a wall across the whole map."""
        self.resize()

    def resize(self):
        """Give the map a new size, and move its origin by fractions of a cell, as SLAM does."""
        left, bottom, right, top = (self.random.uniform(0.0, 2.0) for _ in range(4))
        self.origin = (-left, -bottom, 0.0)
        size = (ROWS * PITCH + bottom + top, COLUMNS * PITCH + left + right)
        self.shape = tuple(round(metres / RESOLUTION) for metres in size)

    def crossing(self):
        """Return a pose near where two lanes cross, which is always free."""
        i, j = self.random.randrange(1, COLUMNS), self.random.randrange(1, ROWS)
        dx, dy = (self.random.uniform(-0.1, 0.1) for _ in range(2))
        return PITCH * i + dx, PITCH * j + dy, self.random.uniform(-3.0, 3.0)

    def move_a_crate(self, robot, path):
        """Take one away and put one down, on `path` if it can. Return the new one's cells."""
        self.crates.remove(self.random.choice(sorted(self.crates)))
        free = [spot for spot in SPOTS if spot not in self.crates and dist(spot, robot[:2]) > 2.0]
        in_the_way = [spot for spot in free if (np.abs(path[:, :2] - spot).max(1) < 0.6).any()]
        spot = self.random.choice(in_the_way or free)
        self.crates.add(spot)
        return self._cells(*spot)

    def close_gate(self, robot):
        self.gate = self.random.choice([x for x, _ in SPOTS if abs(x - robot[0]) > 2.0])

    def grid(self):
        data = np.zeros(self.shape, np.int8)
        for spot in self.crates:
            data[self._cells(*spot)] = 100
        if self.gate is not None:
            data[:, self._cells(self.gate, 0.0)[1]] = 100
        return Grid(data, RESOLUTION, self.origin)

    def _cells(self, x, y):
        row, col = (round((at - 0.5 - self.origin[i]) / RESOLUTION) for i, at in ((1, y), (0, x)))
        side = round(1.0 / RESOLUTION)
        return slice(row, row + side), slice(col, col + side)
