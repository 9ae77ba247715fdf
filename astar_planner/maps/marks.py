"""The places where sensors have seen obstacles. They are points in the world, on no one map."""

from math import cos, floor, inf, sin
from typing import Any, NamedTuple

import numpy as np
from numpy.typing import NDArray

from astar_planner.core.jit import helper, inlined, kernel, unsigned
from astar_planner.core.kernel_cache import load_once
from astar_planner.core.own_body import OwnBody, distance_to_body, own_body
from astar_planner.core.readings import Points, Reading, checked_cloud
from astar_planner.core.rigid_transforms import IDENTITY, planar_pose
from astar_planner.core.settings import Settings
from astar_planner.maps.depth_image import (
    SEEN_THROUGH,
    STOPPED_THERE,
    DepthImage,
    depth_image,
    look_at,
)
from astar_planner.maps.grid import Grid

NO_MARKS: NDArray[np.float64] = np.empty((0, 2))

# A mark goes when all rays within this many metres of it end that far behind it. With less, the
# noise of the ranges and of the pose would make a wall's cells come and go.
_NOISE = 0.1
# That noise also thickens a wall. So a mark that is this near to a surface which the sensor sees
# goes too, if it has not been hit for some seconds and the rays clear it by a finer margin.
_FINE_NOISE, _FINE_SECONDS = 0.015, 10.0
# The robot may be unable to see what is this near to its body, so there no mark grows old.
_KEPT_NEAR_BODY = 1.0
# Lasers whose heights differ by more than this see different things.
_SAME_HEIGHT = 0.05
# A cloud must see through this lowest part of a mark. Above it, someone may have leant over a box.
_LOWEST_PART = 0.25

_X, _Y, _STAMP, _LOW, _HIGH, _BY_CLOUD = range(6)
_EMPTY = -1


class _Update(NamedTuple):
    """What one reading does to the marks."""

    cells: tuple[float, float, float, float, float]
    """The map's origin, the cosine and sine of its yaw, and its resolution."""
    body: OwnBody
    stamp: float
    lifetime: float
    by_cloud: bool
    reach: float
    """No mark that is farther from the sensor along x or y is hit or seen through."""
    keys: NDArray[np.int64]
    slots: NDArray[np.int32]
    """With `keys`, a hash table that gives the row in `fresh` of each cell that was hit."""
    fresh: NDArray[np.float64]
    """A mark for each of those cells."""


class Marks:
    """A cell that is hit gets one mark, which keeps the exact place of the first hit.

    A sensor clears only the marks of its own kind: a laser those of lasers at its height, and a
    cloud those of clouds. Another kind may well pass over or through the same obstacle.
    """

    def __init__(self) -> None:
        self.points = NO_MARKS
        """The x and y of each mark. A change makes a new array, so other threads may read this."""
        self._marks, self._count = np.zeros((0, 6)), 0

    def clear(self) -> None:
        self.points, self._count = NO_MARKS, 0

    def add(self, reading: Reading, grid: Grid, settings: Settings) -> bool:
        """Clear, mark, and clear the robot's own body. Return whether any mark came or went."""
        load_marks_kernels()
        is_hit, is_own = reading.classify(settings)
        (x, y, yaw), hit_range = grid.origin, settings.obstacle_max_range + 2 * grid.resolution
        most = min(int(np.count_nonzero(is_hit)), int(2 * hit_range / grid.resolution) ** 2)
        size = 2 << most.bit_length()
        update = _Update(
            (x, y, cos(yaw), sin(yaw), grid.resolution),
            own_body(planar_pose(reading.robot), settings),
            reading.stamp,
            settings.obstacle_lifetime or inf,
            not reading.is_level_scan,
            max(hit_range, settings.raytrace_max_range),
            np.empty(size, np.int64),
            np.full(size, _EMPTY, np.int32),
            np.empty((most, 6)),
        )
        if self._count + most > len(self._marks):
            self._marks = np.resize(self._marks, (2 * (self._count + most), 6))
        image = depth_image(reading, is_own, settings)
        self._count, changed = _apply(
            update, reading.ray_ends, is_hit, image, self._marks, self._count
        )
        if changed:
            self.points = self._marks[: self._count, :2].copy()
        return changed


def load_marks_kernels() -> None:
    """They are loaded at the first reading, so a user with no sensor never waits for them."""
    load_once(_warm_up)


def _warm_up() -> None:
    reading = Reading(checked_cloud([(1.0, 0.0, 1.0)]), IDENTITY, IDENTITY, 0.0)
    Marks().add(reading, Grid(np.zeros((1, 1), np.int8)), Settings())


_distance_to_body = helper(distance_to_body)


@kernel
def _apply(
    update: _Update,
    ends: Points,
    is_hit: NDArray[np.bool_],
    image: DepthImage,
    marks: NDArray[np.float64],
    count: int,
) -> tuple[int, bool]:
    """Return how many marks there now are, and whether any came or went."""
    fresh_count, changed = _gather_hits(update, ends, is_hit, image.origin[2]), False
    for i in range(count - 1, -1, -1):
        if not _stays(marks[i], update, image):
            count, changed = count - 1, True
            _copy(marks[count], marks[i])
    for i in range(fresh_count):
        if update.fresh[i, _STAMP] < inf:
            _copy(update.fresh[i], marks[count])
            count, changed = count + 1, True
    return count, changed


@inlined
def _gather_hits(update: _Update, ends: Points, is_hit: NDArray[np.bool_], height: float) -> int:
    """Make a fresh mark for each cell that was hit. Return how many."""
    count = 0
    for i in range(len(is_hit)):
        if not is_hit[i]:
            continue
        x, y, z = ends[0, i], ends[1, i], ends[2, i] if update.by_cloud else height
        slot = _slot_for(update, x, y)
        if update.slots[slot] == _EMPTY:
            mark, update.slots[slot], count = update.fresh[count], count, count + 1
            mark[_X], mark[_Y], mark[_STAMP] = x, y, update.stamp
            mark[_LOW], mark[_HIGH], mark[_BY_CLOUD] = z, z, update.by_cloud
        mark = update.fresh[update.slots[slot]]
        mark[_LOW], mark[_HIGH] = min(mark[_LOW], z), max(mark[_HIGH], z)
    return count


@inlined
def _stays(mark: NDArray[np.float64], update: _Update, image: DepthImage) -> bool:
    """Renew a mark that was hit again, and say whether it is still there."""
    x, y, body = mark[_X], mark[_Y], update.body
    mark[_STAMP] = min(mark[_STAMP], update.stamp)  # The clock may have been set back.
    age, from_body = update.stamp - mark[_STAMP], inf
    near_body = body.radius + _KEPT_NEAR_BODY * (age > update.lifetime)
    if max(abs(x - body.pose[0]), abs(y - body.pose[1])) <= near_body:
        from_body = _distance_to_body(x, y, body)
    if from_body < 0:
        return False
    is_own_kind = mark[_BY_CLOUD] == update.by_cloud and (
        update.by_cloud or abs(mark[_LOW] - image.origin[2]) <= _SAME_HEIGHT
    )
    if is_own_kind and max(abs(x - image.origin[0]), abs(y - image.origin[1])) <= update.reach:
        row = update.slots[_slot_for(update, x, y)]
        if row != _EMPTY:
            hit = update.fresh[row]
            mark[_STAMP], hit[_STAMP] = update.stamp, inf  # So the fresh mark is not added.
            mark[_LOW], mark[_HIGH] = min(mark[_LOW], hit[_LOW]), max(mark[_HIGH], hit[_HIGH])
            return True
        low, high = mark[_LOW], min(mark[_HIGH], mark[_LOW] + _LOWEST_PART)
        outcome = look_at(image, x, y, low, high, _NOISE)
        if outcome == STOPPED_THERE and age > _FINE_SECONDS:
            outcome = look_at(image, x, y, low, high, _FINE_NOISE)
        if outcome == SEEN_THROUGH:
            return False
    return bool(age <= update.lifetime or from_body <= _KEPT_NEAR_BODY)


@inlined
def _slot_for(update: _Update, x: float, y: float) -> Any:
    """Return the slot that holds the cell of a point, or the empty one that is ready for it."""
    origin_x, origin_y, c, s, resolution = update.cells
    dx, dy = x - origin_x, y - origin_y
    # Exactly as `Grid.to_cells`, so that a point on a cell's edge falls in the same cell.
    row, col = floor((c * dy - s * dx) / resolution), floor((c * dx + s * dy) / resolution)
    key, last = (row << 32) + col, len(update.keys) - 1
    slot = (row * 7919 + col * 40503) & last
    while update.slots[unsigned(slot)] != _EMPTY and update.keys[unsigned(slot)] != key:
        slot = (slot + 1) & last
    update.keys[unsigned(slot)] = key
    return unsigned(slot)


@inlined
def _copy(mark: NDArray[np.float64], to: NDArray[np.float64]) -> None:
    for column in range(len(mark)):
        to[column] = mark[column]
