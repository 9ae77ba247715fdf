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
    """`keepout` holds booleans and `cost_mask` values, each in the map's own shape."""

    def __init__(self, grid, settings, keepout=None, cost_mask=0):
        self.grid, self.settings = grid, settings
        self.raw = settings.map_type != "costmap"
        data = np.asarray(grid.data).astype(int)
        self.keepout = np.zeros(data.shape, bool) if keepout is None else keepout
        self.keepout = self.keepout | (np.asarray(cost_mask) == 100)
        self.walls = data >= (settings.occupied_threshold if self.raw else 100)
        self.obstacles = self.keepout | self.walls
        self.unknown = (data < 0) & ~self.keepout
        last_resort = settings.unknown_cost == 252

        d = self.clearance if self.raw else clearance(self.keepout) * grid.resolution
        own = data * 2.52 if self.raw else np.where(data > 0, 1 + (data - 1) * 251 / 97, 0)
        by_mask = np.floor(np.asarray(cost_mask, int) * 254 / 100 + 0.5)
        cost = np.maximum(self._band(d), np.maximum(own, by_mask))
        self.blocked = self.obstacles | self._touches(d) | (data == 99) & (not self.raw)

        self.off_known_way = self.unknown
        self.keeps_off_patches = self.raw and (last_resort or not settings.allow_unknown)
        if self.keeps_off_patches:
            # A ring of cells round the map stands for all that lies beyond its edge.
            ringed = np.pad(self.patches, 1, constant_values=True)
            d = clearance(ringed)[1:-1, 1:-1] * grid.resolution
            self.off_known_way = self.unknown | self._touches(d)
            cost = np.where(self.off_known_way, cost, np.maximum(cost, self._band(d)))
        elif not self.raw:
            cost = np.where(self.unknown, np.maximum(self._band(self.clearance), by_mask), cost)

        self.blocked |= self.off_known_way & (not settings.allow_unknown)
        factor = 100 if last_resort else self._weight(settings.unknown_cost)
        weights = self._weight(cost) * np.where(self.off_known_way, factor, 1)
        self.weights = np.where(self.blocked, np.inf, weights)

    def _weight(self, cost):
        return 1 + self.settings.cost_travel_multiplier * cost / 252

    def _touches(self, d):
        return d - self.settings.robot_radius <= EDGE

    def _band(self, d):
        beyond = np.clip(d - self.settings.robot_radius, 0, 1e9)
        band = 252 * np.exp(-self.settings.cost_scaling_factor * beyond)
        return np.where(self._touches(d) | (d <= inflation_radius(self.settings) + EDGE), band, 0)

    @cached_property
    def patches(self):
        """The unknown cells that belong to an unknown square of 2 x 2."""
        return ndimage.binary_opening(self.unknown, np.ones((2, 2), bool))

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
        return distances(points, self._outline) * self.grid.resolution

    @cached_property
    def _outline(self):
        return outline(self.obstacles)

    @cached_property
    def _unknown_outline(self):
        return outline(np.pad(self.patches, 1, constant_values=True))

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
            self._assert_way_out(points[:out])
        if self.raw:
            own = (cells == cells[out]).all(axis=1) | (cells == cells[-1]).all(axis=1)
            bound, radius = points[out:][~own[out:]], self.settings.robot_radius - 1e-9
            assert (self.point_clearance(bound) > radius).all(), "the disc overlaps an obstacle"
            if not self.settings.allow_unknown:
                to_unknown = distances(bound + 1, self._unknown_outline) * self.grid.resolution
                assert (to_unknown > radius).all(), "the disc overlaps unknown space or the edge"

    def ignored_from(self, start):
        """The obstacles that a way out from the point `start` may pass over."""
        radius = self.settings.robot_radius / self.grid.resolution
        in_keepout = self.keepout[tuple(start.astype(int))]
        ignored = self.keepout & ~self.walls & in_keepout
        far_corners = np.abs(np.indices(self.walls.shape) + 0.5 - start[:, None, None]) + 0.5
        under_body = (np.hypot(*far_corners) <= radius) & self.walls & (in_keepout | ~self.keepout)
        labels, _ = ndimage.label(self.obstacles & ~ignored, np.ones((3, 3), bool))
        return ignored | under_body & ~np.isin(labels, labels[~under_body])

    def _assert_way_out(self, points):
        cells = tuple(points.astype(int).T)
        obstacles = self.obstacles & ~self.ignored_from(points[0])
        assert not obstacles[cells].any(), "the way out enters an obstacle"
        radius, resolution = self.settings.robot_radius, self.grid.resolution
        ignores_nothing = obstacles.sum() == self.obstacles.sum()
        horizon = (
            4 * radius + 2 * resolution if ignores_nothing and not self.raw else radius + resolution
        )
        d = self.clearance if ignores_nothing else clearance(obstacles) * resolution
        assert (np.diff(np.minimum(d[cells], horizon)) > -1e-9).all(), (
            "clearance falls on the way out"
        )
        longest = 2 * radius + 1.25 * resolution + 0.55 * self.keepout[cells][0]
        length = np.linalg.norm(np.diff(points, axis=0), axis=1).sum() * resolution
        assert length <= longest, "the way out is too long"

    def unknown_length(self, poses):
        """The metres of the path that lie in unknown cells."""
        inside = self.unknown[tuple(self.samples(poses, 40).astype(int).T)]
        return inside.mean() * np.linalg.norm(np.diff(poses[:, :2], axis=0), axis=1).sum()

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
        if plan.unknown_length or self.unknown[tuple(self.samples(plan.poses).astype(int).T)].any():
            error = abs(plan.unknown_length - self.unknown_length(plan.poses))
            assert error <= 0.1 * self.grid.resolution + 0.03 * plan.length
        steps = np.linalg.norm(np.diff(plan.poses[:, :2], axis=0), axis=1)
        assert abs(plan.length - steps.sum()) < 1e-5
        assert (steps > 0).all()
        assert (steps <= self.settings.pose_spacing * 1.001).all()


def outline(cells):
    return cKDTree(np.argwhere(cells & ~ndimage.binary_erosion(cells)) + 0.5)


def distances(points, squares):
    """From each point to the nearest of the unit squares in an `outline`, in cells."""
    if not squares.n or not len(points):
        return np.full(len(points), np.inf)
    _, nearest = squares.query(points, k=list(range(1, min(12, squares.n) + 1)))
    gaps = np.maximum(np.abs(squares.data[nearest] - points[:, None]) - 0.5, 0)
    return np.linalg.norm(gaps, axis=2).min(axis=1)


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
