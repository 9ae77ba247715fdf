"""How far a sensor saw in each direction, and whether it saw through the place of a mark.

Casting each ray through the cells would leave marks between diverging rays, and would wear away a
wall that the rays graze. So each mark looks up the rays that pass it instead, on both of its sides.
"""

from math import atan2, ceil, floor, inf, nan, pi, sqrt, tau
from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from astar_planner.core.jit import helper, inlined, kernel, unsigned
from astar_planner.core.readings import Points, Reading, Scan, is_measured
from astar_planner.core.settings import Settings

# A cloud's rays are gathered into this many directions all round, and as many from down to up.
_BINS = 512
# One ray must pass within this many metres of a mark to clear it, or the gap is too wide to judge.
_SCAN_GAP, _CLOUD_GAP = 0.15, 0.05
# Metres above and below the heights of a mark within which a cloud's ray passes through it.
_HEIGHT_SLACK = 0.02

UNSEEN, SEEN_THROUGH, STOPPED_BEFORE, STOPPED_THERE = range(4)


class DepthImage(NamedTuple):
    depths: NDArray[np.float32]
    """Metres along the floor, by bearing and elevation; NaN if unknown. A scan is one column."""
    origin: tuple[float, float, float]
    first_bearing: float
    bearing_step: float
    nearest: float
    farthest: float
    """The sensor clears nothing outside these two distances."""


def depth_image(reading: Reading, is_own: NDArray[np.bool_], settings: Settings) -> DepthImage:
    """`is_own` says which rays ended in the robot's own body."""
    scan, farthest = reading.data, settings.raytrace_max_range
    if not (isinstance(scan, Scan) and reading.is_level_scan):
        depths = np.full((_BINS, _BINS), nan, np.float32)
        _gather_rays(reading.ray_ends, reading.origin, settings.min_obstacle_height, depths)
        return DepthImage(depths, reading.origin, -pi, tau / _BINS, 0.0, farthest)
    ranges = np.where(scan.ranges < min(scan.range_max, 1e30), scan.ranges, inf)
    depths = np.where(is_measured(scan) & ~is_own, ranges, nan).astype(np.float32).reshape(-1, 1)
    (xx, xy), (yx, yy) = reading.sensor[:2, :2].tolist()
    turn = 1.0 if xx * yy > xy * yx else -1.0  # A laser that is upside down turns the other way.
    first, step = atan2(yx, xx) + turn * scan.angle_min, turn * scan.angle_increment
    if len(depths) <= 1:  # A lone beam covers a degree, whatever its increment.
        step = tau / 360
    farthest = min(farthest, scan.range_max)
    return DepthImage(depths, reading.origin, first, step, scan.range_min, farthest)


@helper
def look_at(
    image: DepthImage, x: float, y: float, low: float, high: float, tolerance: float
) -> int:
    """Say what became of the rays that pass within `tolerance` of an upright line at (x, y)."""
    dx, dy, (count, elevations) = x - image.origin[0], y - image.origin[1], image.depths.shape
    distance, step = sqrt(dx * dx + dy * dy), abs(image.bearing_step)
    if not image.nearest < distance <= image.farthest:
        return UNSEEN
    bottom = top = 0
    gap = min(_SCAN_GAP / distance / step, 0.501)
    if elevations > 1:
        bottom = _elevation_bin(low - _HEIGHT_SLACK - image.origin[2], distance)
        top = _elevation_bin(high + _HEIGHT_SLACK - image.origin[2], distance)
        gap = max(_CLOUD_GAP / distance / step, 1.0)
    all_round = tau / step
    at = (atan2(dy, dx) - image.first_bearing) / image.bearing_step
    at -= all_round * floor(at / all_round)
    spread, outcome, has_witness = min(tolerance / distance, 1.0) / step, SEEN_THROUGH, False
    for turns in range(-1, 2):  # The rays beside the last one may be the first ones.
        middle = at + turns * all_round
        for i in range(max(floor(middle - spread), 0), min(ceil(middle + spread) + 1, count)):
            for j in range(bottom, top + 1):
                beyond = image.depths[i, j] - distance
                if abs(beyond) <= tolerance:
                    return STOPPED_THERE
                if beyond < 0:
                    outcome = STOPPED_BEFORE
                has_witness |= beyond > 0 and abs(i - middle) <= gap
    return outcome if has_witness else UNSEEN


@kernel
def _gather_rays(
    ends: Points, origin: tuple[float, float, float], floor_top: float, depths: NDArray[np.float32]
) -> None:
    """Keep the shortest ray of each direction."""
    for i in range(ends.shape[1]):
        dx, dy, dz = ends[0, i] - origin[0], ends[1, i] - origin[1], ends[2, i] - origin[2]
        depth = sqrt(dx * dx + dy * dy)
        if not (depth > 0 and depth + abs(dz) < inf):
            continue
        bearing = unsigned(int((_bearing(dx, dy) + pi) * (_BINS / tau) + 0.5) & _BINS - 1)
        elevation = unsigned(_elevation_bin(dz, depth))
        if dz < 0 and ends[2, i] < floor_top:  # It met no obstacle on its way down to the floor.
            depth = inf
        if not depths[bearing, elevation] <= depth:
            depths[bearing, elevation] = depth


@inlined
def _elevation_bin(rise: float, distance: float) -> int:
    return int((rise / (distance + abs(rise)) + 1.0) * (_BINS / 2 - 0.5))


@inlined
def _bearing(dx: float, dy: float) -> float:
    """As atan2 to within 0.1 degrees, in a tenth of the time."""
    slope = min(abs(dx), abs(dy)) / max(abs(dx), abs(dy))
    angle = slope * (pi / 4 + (1.0 - slope) * (0.2447 + 0.0663 * slope))
    angle = pi / 2 - angle if abs(dy) > abs(dx) else angle
    angle = pi - angle if dx < 0 else angle
    return -angle if dy < 0 else angle
