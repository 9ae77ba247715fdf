"""What a sensor measured, and the points at which it hit something. Nothing here needs a map."""

from dataclasses import dataclass
from functools import cached_property, lru_cache
from math import cos, inf, isfinite, radians
from typing import Any, NamedTuple

import numpy as np
from numpy.typing import ArrayLike, NDArray

from astar_planner.core.limits import MAX_BEAMS, MAX_CLOUD_POINTS
from astar_planner.core.own_body import is_inside_body
from astar_planner.core.rigid_transforms import Matrix, planar_pose
from astar_planner.core.settings import Settings

Points = NDArray[np.float64]
"""Three rows, with a column for each point: x, y, and the height above the robot's frame."""

# A laser that is tilted by more than this sees the floor or the ceiling, and counts as a cloud.
_MOST_TILT = radians(5.0)
# So few points stay in the processor's cache, and BLAS starts no threads for them.
_POINTS_AT_ONCE = 1 << 13


class Scan(NamedTuple):
    """The fields of a LaserScan. Make one with `checked_scan`."""

    ranges: NDArray[np.float64]
    angle_min: float
    angle_increment: float
    range_min: float
    range_max: float


class Cloud(NamedTuple):
    """Make one with `checked_cloud`."""

    points: NDArray[Any]
    """N x 3. A point that is not finite means nothing."""
    origin: tuple[float, float, float] = (0.0, 0.0, 0.0)
    """Where the sensor is, in the same frame as the points."""


@dataclass(frozen=True, eq=False)
class Reading:
    """A scan or a cloud, placed in some frame, such as the map's."""

    data: Scan | Cloud
    sensor: Matrix
    """Takes the data into that frame."""
    robot: Matrix
    """Where the robot was in that frame."""
    stamp: float

    @cached_property
    def transform(self) -> Matrix:
        """Three rows, which take the data to x, y and the height above the robot's frame."""
        height = self.robot[:3, 2] @ self.sensor[:3]
        height[3] -= self.robot[:3, 2] @ self.robot[:3, 3]
        return np.array((self.sensor[0], self.sensor[1], height))

    @cached_property
    def origin(self) -> tuple[float, float, float]:
        """The sensor's x, y and height."""
        origin = self.data.origin if isinstance(self.data, Cloud) else (0.0, 0.0, 0.0)
        x, y, height = (self.transform @ (*origin, 1.0)).tolist()
        return x, y, height

    @property
    def is_level_scan(self) -> bool:
        return isinstance(self.data, Scan) and abs(self.transform[2, 2]) >= cos(_MOST_TILT)

    @cached_property
    def ray_ends(self) -> Points:
        """Where each beam or ray ended. It is not finite for one that met nothing, or failed."""
        points = self.data.points if isinstance(self.data, Cloud) else _beam_ends(self.data)
        rotation, shift = self.transform[:, :3], self.transform[:, 3:]
        ends = np.empty((3, len(points)))
        with np.errstate(invalid="ignore", over="ignore"):
            for first in range(0, len(points), _POINTS_AT_ONCE):
                part = slice(first, first + _POINTS_AT_ONCE)
                np.matmul(rotation, points[part].astype(np.float64).T, out=ends[:, part])
                ends[:, part] += shift
        return ends

    def hit_points(self, settings: Settings) -> Points:
        """The obstacles: ends that are in range, outside the body, and within a cloud's heights."""
        return self.ray_ends.compress(self.classify(settings)[0], axis=1)

    def classify(self, settings: Settings) -> tuple[NDArray[np.bool_], NDArray[np.bool_]]:
        """Return which of `ray_ends` are obstacles, and which would be but for the robot's body."""
        is_hit, is_own = np.zeros((2, self.ray_ends.shape[1]), np.bool_)
        robot, (x, y, _) = planar_pose(self.robot), self.origin
        lowest, highest = settings.min_obstacle_height, settings.max_obstacle_height
        if self.is_level_scan:
            lowest, highest = -inf, inf
        with np.errstate(over="ignore"):
            for first in range(0, len(is_hit), _POINTS_AT_ONCE):
                part = slice(first, first + _POINTS_AT_ONCE)
                xs, ys, heights = self.ray_ends[:, part]
                counts = (heights >= lowest) & (heights <= highest)
                if counts.any():  # Much of a cloud is floor.
                    is_own[part] = counts & is_inside_body(xs, ys, robot, settings)
                    counts &= (xs - x) ** 2 + (ys - y) ** 2 <= settings.obstacle_max_range**2
                    is_hit[part] = counts & ~is_own[part]
        return is_hit, is_own


def checked_scan(
    ranges: ArrayLike,
    angle_min: float,
    angle_increment: float,
    range_min: float = 0.0,
    range_max: float = inf,
) -> Scan:
    array = _numbers(ranges, "the scan's ranges")
    if array.ndim != 1:
        raise ValueError(f"the scan's ranges must be one row, but their shape is {array.shape}")
    if len(array) > MAX_BEAMS:
        raise ValueError(f"the scan has {len(array):,} beams; the limit is {MAX_BEAMS:,}")
    first = finite_number(angle_min, "the scan's angle_min")
    step = finite_number(angle_increment, "the scan's angle_increment")
    if max(abs(first), abs(step) * len(array)) > 100 or (len(array) > 1 and abs(step) < 1e-9):
        raise ValueError(
            f"the scan's {len(array):,} beams cannot begin at angle_min {first:g} with an "
            f"angle_increment of {step:g}; both are in radians"
        )
    least = finite_number(range_min, "the scan's range_min")
    is_endless = np.ndim(range_max) == 0 and range_max == inf
    most = inf if is_endless else finite_number(range_max, "the scan's range_max")
    if not 0 <= least < most:
        raise ValueError(
            f"the scan's range_min must be 0 or more and below its range_max, but they are "
            f"{least:g} and {most:g}"
        )
    if array.dtype == np.float32:  # Such a range of 3.3 is less than the 64-bit 3.3.
        least, most = np.minimum((least, most), 1e38).astype(np.float32).tolist()
    return Scan(array.astype(np.float64), first, step, least, most)


def checked_cloud(points: ArrayLike, origin: tuple[float, float, float] = (0.0, 0.0, 0.0)) -> Cloud:
    array = _numbers(points, "the cloud's points")
    if array.size == 0:
        array = np.empty((0, 3))
    if array.ndim != 2 or array.shape[1] != 3:
        raise ValueError(f"the cloud's points must be N x 3, but their shape is {array.shape}")
    check_cloud_size(len(array))
    return Cloud(array, origin)


def check_cloud_size(count: int) -> None:
    if count > MAX_CLOUD_POINTS:
        raise ValueError(f"the cloud has {count:,} points; the limit is {MAX_CLOUD_POINTS:,}")


def finite_number(value: Any, name: str) -> float:
    try:
        if isfinite(value):
            return float(value)
    except (TypeError, OverflowError):
        pass
    raise ValueError(f"{name} must be a finite number, not {value!r:.80}")


def is_measured(scan: Scan) -> NDArray[np.bool_]:
    """Which beams met something or ran their full length. Drivers write 0 for one that failed."""
    return (scan.ranges >= scan.range_min) & (scan.ranges > 0)


def _beam_ends(scan: Scan) -> NDArray[np.float64]:
    ranges = np.where(is_measured(scan) & (scan.ranges < scan.range_max), scan.ranges, np.nan)
    return (ranges * _directions(scan.angle_min, scan.angle_increment, len(ranges))).T


@lru_cache(maxsize=8)
def _directions(first: float, step: float, count: int) -> NDArray[np.float64]:
    angles = first + np.arange(count) * step
    return np.array((np.cos(angles), np.sin(angles), np.zeros(count)))


def _numbers(values: ArrayLike, name: str) -> NDArray[Any]:
    try:
        array = np.asarray(values)
    except ValueError:
        raise ValueError(f"{name} must be numbers in rows of equal length") from None
    if array.dtype.kind not in "iuf":
        raise ValueError(f"{name} must be numbers, not {array.dtype.name}")
    if np.ma.is_masked(values):
        return np.where(np.ma.getmaskarray(np.asanyarray(values)), np.nan, array)
    return array
