"""The cost model and the rules for a valid path, written plainly in floats with SciPy.

It shares no code with the package.
"""

from functools import cached_property

import numpy as np
from scipy import ndimage, sparse
from scipy.sparse.csgraph import dijkstra
from scipy.spatial import cKDTree

EDGE = 1e-6
ROUNDING = 0.005


class Oracle:
    """`keepout` is a boolean array of the map's own shape."""

    def __init__(self, grid, settings, keepout=None):
        self.grid, self.settings = grid, settings
        self.raw = settings.map_type != "costmap"
        data = np.asarray(grid.data).astype(int)
        keepout = np.zeros(data.shape, bool) if keepout is None else keepout
        self.obstacles = keepout | (data >= (settings.occupied_threshold if self.raw else 100))

        d = self.clearance if self.raw else clearance(keepout) * grid.resolution
        beyond = np.minimum(d - settings.robot_radius, 1e9)
        band = 252 * np.exp(-settings.cost_scaling_factor * np.maximum(beyond, 0))
        band[d > inflation_radius(settings) + EDGE] = 0
        own = data * 2.52 if self.raw else np.where(data > 0, 1 + (data - 1) * 251 / 97, 0)
        cost = np.maximum(band, np.where(data < 0, settings.unknown_cost, own))
        self.blocked = self.obstacles | (beyond <= EDGE)
        self.blocked |= (data < 0) & (not settings.allow_unknown) | (data == 99) & (not self.raw)
        self.weights = np.where(
            self.blocked, np.inf, 1 + settings.cost_travel_multiplier * cost / 252
        )

    @cached_property
    def clearance(self):
        """d for each cell, in metres."""
        return clearance(self.obstacles) * self.grid.resolution

    @cached_property
    def graph(self):
        w = np.pad(self.weights, 1, constant_values=np.inf)
        rows, cols = self.weights.shape
        index = np.arange(rows * cols).reshape(rows, cols)

        def shifted(i, j):
            return w[1 + i : 1 + i + rows, 1 + j : 1 + j + cols]

        tails, heads, costs = [], [], []
        for i, j in [(0, 1), (1, 0), (1, 1), (1, -1)][: self.settings.connectivity // 2]:
            cost = np.hypot(i, j) * self.grid.resolution * (self.weights + shifted(i, j)) / 2
            legal = np.isfinite(cost + shifted(i, 0) + shifted(0, j))
            tails.append(index[legal])
            heads.append(index[legal] + i * cols + j)
            costs.append(cost[legal])
        edges = np.concatenate(tails).astype(np.int32), np.concatenate(heads).astype(np.int32)
        return sparse.csr_matrix((np.concatenate(costs), edges), shape=(index.size, index.size))

    def costs_from(self, cell):
        """The optimal cost from `cell` to every cell, in metres; infinite with no path."""
        source = cell[0] * self.weights.shape[1] + cell[1]
        return dijkstra(self.graph, directed=False, indices=source).reshape(self.weights.shape)

    def cost(self, start, goal):
        return self.costs_from(start)[tuple(goal)]

    def centre(self, cell):
        """The world's (x, y) of a cell's centre."""
        x, y, yaw = self.grid.origin
        z = complex(x, y) + complex(cell[1] + 0.5, cell[0] + 0.5) * self.grid.resolution * np.exp(
            1j * yaw
        )
        return float(z.real), float(z.imag)

    def points(self, poses):
        """(row, col) in fractions of a cell."""
        x, y, yaw = self.grid.origin
        poses = np.atleast_2d(poses)
        z = (poses[:, 0] - x + 1j * (poses[:, 1] - y)) * np.exp(-1j * yaw)
        return np.column_stack([z.imag, z.real]) / self.grid.resolution

    def cell(self, pose):
        return tuple(int(i) for i in np.floor(self.points(pose)[0]))

    def cells_cost(self, cells):
        """Check that `cells` are legal steps over passable cells, and return their cost."""
        a, b = cells[:-1], cells[1:]
        steps = np.abs(b - a)
        assert (cells >= 0).all()
        assert (steps.max(axis=1) == 1).all(), "a step is not to a neighbour"
        assert self.settings.connectivity == 8 or (steps.sum(axis=1) == 1).all()
        assert not self.blocked[tuple(cells.T)].any(), "a cell is blocked"
        assert not (self.blocked[a[:, 0], b[:, 1]] | self.blocked[b[:, 0], a[:, 1]]).any()
        mean = (self.weights[tuple(a.T)] + self.weights[tuple(b.T)]) / 2
        return float((np.hypot(*steps.T) * mean).sum() * self.grid.resolution)

    def point_clearance(self, points):
        """From each (row, col) point to the nearest obstacle square, in metres."""
        if not self.obstacles.any():
            return np.full(len(points), np.inf)
        _, nearest = self._outline.query(points, k=list(range(1, min(12, self._outline.n) + 1)))
        gaps = np.maximum(np.abs(self._outline.data[nearest] - points[:, None]) - 0.5, 0)
        return np.linalg.norm(gaps, axis=2).min(axis=1) * self.grid.resolution

    @cached_property
    def _outline(self):
        return cKDTree(np.argwhere(self.obstacles & ~ndimage.binary_erosion(self.obstacles)) + 0.5)

    def samples(self, poses, per_cell=8):
        """Points along the path, off any round fraction so that none lands on a cell's edge."""
        points = self.points(poses)
        if len(points) == 1:
            return points
        along = np.concatenate([[0], np.cumsum(np.linalg.norm(np.diff(points, axis=0), axis=1))])
        at = np.arange(0.013 * min(along[-1], 1), along[-1], 1 / (per_cell + 0.0137))
        at = np.concatenate([[0], at, along[-1:]])
        return np.column_stack([np.interp(at, along, points[:, axis]) for axis in (0, 1)])

    def assert_valid_path(self, poses):
        points = self.samples(poses)
        cells = np.floor(points).astype(int)
        assert ((cells >= 0) & (cells < self.blocked.shape)).all(), "the path leaves the map"
        blocked = self.blocked[tuple(cells.T)]
        assert not blocked[-1], "the path ends in a blocked cell"
        out = int(np.argmin(blocked))
        assert not blocked[out:].any(), "the path enters a blocked cell"
        if out:
            self._assert_way_out(
                cells[:out], np.linalg.norm(np.diff(points[:out], axis=0), axis=1).sum()
            )
        if self.raw:
            own = (cells == cells[out]).all(axis=1) | (cells == cells[-1]).all(axis=1)
            bound = points[out:][~own[out:]]
            least = self.point_clearance(bound).min(initial=np.inf)
            assert least > self.settings.robot_radius - 1e-9, "the disc overlaps an obstacle"

    def _assert_way_out(self, cells, length):
        assert not self.obstacles[tuple(cells.T)].any(), "the way out enters an obstacle"
        radius, resolution = self.settings.robot_radius, self.grid.resolution
        d = np.minimum(self.clearance[tuple(cells.T)], 4 * radius + 2 * resolution)
        assert (np.diff(d) > -1e-9).all(), "clearance falls along the way out"
        assert length * resolution <= 2 * radius + 1.25 * resolution, "the way out is too long"

    def assert_plan(self, plan, optimal=None):
        """Check an OK plan's path, its cost and its bound."""
        assert plan.status.name == "OK", plan.message
        self.assert_valid_path(plan.poses)
        out = int(np.argmin(self.blocked[tuple(plan.cells.T)]))
        way, rest = plan.cells[: out + 1], plan.cells[out:]
        way_length = np.linalg.norm(np.diff(way, axis=0), axis=1).sum() * self.grid.resolution
        way_cost = way_length * (1 + self.settings.cost_travel_multiplier)
        cost = self.cells_cost(rest)
        assert abs(plan.cost - cost - way_cost) <= ROUNDING * plan.cost
        optimal = self.cost(rest[0], rest[-1]) if optimal is None else optimal
        assert optimal - 1e-6 <= cost <= plan.bound * optimal * (1 + ROUNDING) + 1e-9
        steps = np.linalg.norm(np.diff(plan.poses[:, :2], axis=0), axis=1)
        assert abs(plan.length - steps.sum()) < 1e-5
        assert (steps > 0).all()
        assert (steps <= self.settings.pose_spacing * 1.001).all()


def inflation_radius(settings):
    given = settings.inflation_radius
    return given if given >= 0 else max(0.7, settings.robot_radius + 0.48)


def clearance(obstacles):
    """d in cells. The nearest point of a square to a centre lies on the half-cell lattice."""
    if not obstacles.any():
        return np.full(obstacles.shape, np.inf)
    lattice = np.zeros((2 * obstacles.shape[0] + 1, 2 * obstacles.shape[1] + 1), bool)
    lattice[1::2, 1::2] = obstacles
    lattice = ndimage.binary_dilation(lattice, np.ones((3, 3), bool))
    return ndimage.distance_transform_edt(~lattice)[1::2, 1::2] / 2
