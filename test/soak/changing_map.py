"""A yard whose crates and keepouts come and go. They stand on a lattice, so its lanes stay open.

An outline is (x0, y0, x1, y1).
"""

from itertools import product
from math import dist

import numpy as np

from astar_planner import Grid

RESOLUTION, MASK_RESOLUTION = 0.05, 0.25
PITCH = 2.0  # Metres between crates, each 1 m wide.
COLUMNS, ROWS = 12, 9
_LATTICE = {
    (PITCH * (i + 0.5), PITCH * (j + 0.5)): (i + j) % 3
    for i, j in product(range(COLUMNS), range(ROWS))
}
SPOTS = [spot for spot, kind in _LATTICE.items() if kind]
BAYS = [spot for spot, kind in _LATTICE.items() if not kind]
"""The map never shows anything in the middle of these. They are for the unmapped boxes."""


def square(spot, reach=0.5):
    return spot[0] - reach, spot[1] - reach, spot[0] + reach, spot[1] + reach


def cells_of(grid, outline):
    x0, y0, x1, y1 = np.rint((np.array(outline) - 2 * grid.origin[:2]) / grid.resolution).clip(0)
    return slice(int(y0), int(y1)), slice(int(x0), int(x1))


def in_the_way(spots, path, reach):
    return [spot for spot in spots if (np.abs(path[:, :2] - spot).max(1) < reach).any()]


class ChangingMap:
    def __init__(self, random):
        self.random = random
        self.crates = set(random.sample(SPOTS, 2 * len(SPOTS) // 3))
        self.keepouts = set()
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
        """Take one away and put one down, on `path` if it can. Return the new one's outline."""
        self.crates.remove(self.random.choice(sorted(self.crates)))
        spot = self._free_spot(robot, path)
        self.crates.add(spot)
        return square(spot)

    def close_gate(self, robot):
        self.gate = self.random.choice([x for x, _ in SPOTS if abs(x - robot[0]) > 3.0]) + 0.4

    def grid(self):
        grid = Grid(np.zeros(self.shape, np.int8), RESOLUTION, self.origin)
        for spot in self.crates:
            grid.data[cells_of(grid, square(spot))] = 100
        if self.gate is not None:
            grid.data[:, cells_of(grid, square((self.gate, 0.0), 0.1))[1]] = 100
        return grid

    def new_cost_mask(self, robot, path):
        """Return one with some slow zones and some keepouts, on `path` if it can."""
        shape = [round(count * PITCH / MASK_RESOLUTION) for count in (ROWS, COLUMNS)]
        mask = Grid(np.zeros(shape, np.int8), MASK_RESOLUTION)
        for _ in range(3):
            zone = square(self.crossing(), self.random.uniform(0.5, 3.0))
            mask.data[cells_of(mask, zone)] = self.random.randint(2, 99)
        self.keepouts = {self._free_spot(robot, path) for _ in range(3)}
        for spot in self.keepouts:
            mask.data[cells_of(mask, square(spot))] = 100
        return mask

    def _free_spot(self, robot, path):
        free = [spot for spot in SPOTS if spot not in self.crates and dist(spot, robot[:2]) > 2.0]
        return self.random.choice(in_the_way(free, path, 0.6) or free)
