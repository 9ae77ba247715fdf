"""A simulated laser, which measures to the obstacle cells of a grid."""

from math import tau

import numpy as np

from astar_planner.core.readings import Scan
from astar_planner.core.settings import Settings
from astar_planner.core.types import Pose
from astar_planner.maps.grid import Grid

_RANGE_MIN = 0.05


def laser_scan(floor: Grid, pose: Pose, beams: int, range_max: float, field: float = tau) -> Scan:
    """A beam is followed from one grid line to the next, so its range is exact."""
    step = field / beams
    angles = pose[2] - floor.origin[2] - field / 2 + step * np.arange(beams)
    here, way = floor.to_cells(*pose[:2]), (np.sin(angles)[:, None], np.cos(angles)[:, None])
    lines, nearest = np.arange(int(range_max / floor.resolution) + 1), np.full(beams, np.inf)
    for axis, cells in enumerate((floor.data, floor.data.T)):
        slope = np.where(abs(way[axis]) < 1e-9, 1e-9, way[axis])
        entered = int(np.floor(here[axis])) + np.sign(slope).astype(int) * (lines + 1)
        travelled = (entered + (slope < 0) - here[axis]) / slope
        across = np.floor(here[1 - axis] + travelled * way[1 - axis]).astype(int)
        is_hit = (entered >= 0) & (entered < len(cells)) & (across >= 0) & (across < cells.shape[1])
        is_hit[is_hit] = cells[entered[is_hit], across[is_hit]] >= Settings.occupied_threshold
        nearest = np.minimum(nearest, np.where(is_hit, travelled, np.inf).min(axis=1))
    ranges = nearest * floor.resolution
    return Scan(
        np.where(ranges < range_max, ranges, np.inf), -field / 2, step, _RANGE_MIN, range_max
    )
