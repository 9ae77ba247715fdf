"""Whether one path suits one body, by the oracles in test/support."""

import numpy as np
from body_oracle import BodyOracle, assert_drivable, between, bodies_at, shapely
from oracle import Oracle

from astar_planner import Grid

# Metres. Nothing that is farther from a path can touch one of the soak's bodies.
_NEAR = 0.6
# Metres. A mark is the first hit in its cell, so a later hit may lie a cell's diagonal from it.
_MARK_SLACK = 0.075


def objection_on_map(poses, body, grid, mask):
    """Say what is wrong with the path on this map under this cost mask; nothing if all is well."""
    cells = (poses[:, :2] - grid.origin[:2]) / grid.resolution
    if ((cells < 0) | (cells >= grid.data.shape[::-1])).any():
        return "the path leaves the map"
    grid = _round(poses, grid)
    keepout = _keepouts(mask, grid)
    if not body.has_headings:
        try:
            Oracle(grid, body, keepout).assert_valid_path(poses)
        except AssertionError as objection:
            return str(objection)
        return ""
    try:
        assert_drivable(poses, body)
    except AssertionError:
        return "the body cannot drive it"
    touches = BodyOracle(grid, body, keepout | (grid.data == 100)).touches(between(poses))
    return "the body touches an obstacle" * bool(touches.any())


def runs_over(poses, body, points):
    """Whether the body would run over one of the points that a sensor has hit."""
    bodies, padding = bodies_at(poses_near(poses, points), body)
    cores = shapely.buffer(bodies, padding - _MARK_SLACK)
    return bool(shapely.intersects(cores, shapely.multipoints(points)).any())


def poses_near(poses, points):
    return poses[(np.abs(poses[:, None, :2] - points).max(axis=2) < _NEAR).any(axis=1)]


def _round(poses, grid):
    """The part of the map round the path. On all of it the oracles could not keep up."""
    low, high = (
        np.maximum((corner - grid.origin[:2]) // grid.resolution, 0).astype(int)
        for corner in (poses[:, :2].min(axis=0) - _NEAR, poses[:, :2].max(axis=0) + _NEAR)
    )
    data = grid.data[low[1] : high[1] + 1, low[0] : high[0] + 1]
    return Grid(data, grid.resolution, (*(grid.origin[:2] + low * grid.resolution), 0.0))


def _keepouts(mask, grid):
    """Which cells of the map have their centres on a 100 of the mask."""
    ringed, indices = np.pad(mask.data == 100, 1), []
    for axis, count, most in zip((1, 0), grid.data.shape, ringed.shape, strict=True):
        centres = grid.origin[axis] + (np.arange(count) + 0.5) * grid.resolution
        index = (centres - mask.origin[axis]) // mask.resolution + 1
        indices.append(index.clip(0, most - 1).astype(int))
    return ringed[np.ix_(*indices)]
