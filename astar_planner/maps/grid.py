"""An occupancy grid and its place in the world."""

from dataclasses import dataclass
from functools import cached_property
from math import cos, sin
from typing import Any, TypeVar

import numpy as np
from numpy.typing import ArrayLike, NDArray

from astar_planner.core.limits import (
    MAX_CELLS,
    MAX_COORDINATE,
    MAX_POSES,
    MAX_RESOLUTION,
    MIN_RESOLUTION,
)
from astar_planner.core.types import NO_POSES, OptionalYawPose, Poses

UNKNOWN, FREE, OCCUPIED = -1, 0, 100

_NOT_POSES = (str, bytes, set, dict)

Coordinate = TypeVar("Coordinate", float, NDArray[np.float64])
Frame = tuple[float, float, float, float]
"""Where a grid lies: its origin's x and y, then the x and y of one step along a row."""


@dataclass(frozen=True, eq=False)
class Grid:
    """`data[row, col]` is -1 (unknown) or 0..100, and row 0 lies at the origin (x, y, yaw).

    The array is not copied, so an edit of it is an edit of the grid. Booleans (True is an
    obstacle) and masked arrays (a masked cell is unknown) are converted, and so copied.
    """

    data: NDArray[Any]
    resolution: float = 0.05
    origin: tuple[float, float, float] = (0.0, 0.0, 0.0)

    def __post_init__(self) -> None:
        object.__setattr__(self, "data", checked_values(self.data, "the map"))
        object.__setattr__(self, "resolution", _checked_resolution(self.resolution))
        x, y, yaw = checked_pose(self.origin, "the map's origin")
        object.__setattr__(self, "origin", (x, y, yaw or 0.0))

    def to_cells(self, x: Coordinate, y: Coordinate) -> tuple[Coordinate, Coordinate]:
        """Return (row, col) in fractions of a cell; a cell's centre is at + 0.5."""
        origin_x, origin_y, yaw = self.origin
        dx, dy, c, s = x - origin_x, y - origin_y, cos(yaw), sin(yaw)
        return (c * dy - s * dx) / self.resolution, (c * dx + s * dy) / self.resolution

    def points_of(self, poses: Poses) -> NDArray[np.float64]:
        """Return the row and column of each pose, in fractions of a cell."""
        return np.stack(self.to_cells(poses[:, 0], poses[:, 1]), axis=1)

    def to_world(self, row: Coordinate, col: Coordinate) -> tuple[Coordinate, Coordinate]:
        """Return (x, y) in metres: the inverse of `to_cells`."""
        return place(self.frame, row, col)

    @cached_property
    def frame(self) -> Frame:
        x, y, yaw = self.origin
        return x, y, cos(yaw) * self.resolution, sin(yaw) * self.resolution

    def copy(self) -> "Grid":
        """Return a grid with cells of its own, as bytes. They are checked again first."""
        data = checked_values(self.data, "the map").astype(np.int8, order="C")
        return Grid(data, self.resolution, self.origin)

    def describe_bounds(self) -> str:
        """Say where the map lies, for messages."""
        rows, cols = self.data.shape
        x, y, yaw = self.origin
        width, height = cols * self.resolution, rows * self.resolution
        if yaw:
            return f"{width:g} x {height:g} m from ({x:g}, {y:g}), turned by {yaw:g} rad"
        return f"x from {x:g} to {x + width:g}, y from {y:g} to {y + height:g}"


def place(frame: Frame, row: Coordinate, col: Coordinate) -> tuple[Coordinate, Coordinate]:
    x, y, c, s = frame
    return x + c * col - s * row, y + s * col + c * row


def check_size(rows: int, cols: int, name: str) -> None:
    """Refuse an empty grid or one past the limit. Call it before decoding any cells."""
    if rows < 1 or cols < 1:
        raise ValueError(f"{name} is empty: it has {cols} x {rows} cells")
    if rows * cols > MAX_CELLS:
        raise ValueError(f"{name} has {cols} x {rows} cells; the limit is {MAX_CELLS:,}")


def overhang(row: int, col: int, patch: NDArray[Any], cells: NDArray[Any]) -> str:
    """Say how `patch`, put at (row, col), fails to lie inside `cells`; nothing if it does."""
    (height, width), (rows, cols) = patch.shape, cells.shape
    if 0 <= row <= rows - height and 0 <= col <= cols - width:
        return ""
    return (
        f"the patch of {width} x {height} cells at row {row}, column {col} "
        f"lies outside the map of {cols} x {rows} cells"
    )


def refuse_zeros_and_ones(cells: NDArray[Any], name: str) -> None:
    """Many programs write a wall as 1. Here that is nearly free floor, and paths would cross it."""
    # A few rows of a real map nearly always settle it, and reading them all takes a while.
    if cells[:: len(cells) // 8 + 1].max() <= 1 and cells.max() == 1:
        raise ValueError(
            f"the highest value in {name} is 1, but an obstacle is 100. If 1 stands for an "
            "obstacle, pass booleans, where True is an obstacle: Grid(array == 1)"
        )


def checked_values(values: ArrayLike, name: str) -> NDArray[Any]:
    """Return `values` as a two-dimensional array of whole numbers from -1 to 100."""
    array = checked_shape(values, name)
    if array.dtype.kind not in "iuf":
        raise ValueError(f"{name} must hold numbers from -1 to 100, not {array.dtype.name}")
    for extreme in (array.min().item(), array.max().item()):
        if not UNKNOWN <= extreme <= OCCUPIED:
            raise ValueError(f"{name} holds the value {extreme}; values are -1 or 0 to 100")
    if array.dtype.kind == "f" and (array != array.astype(np.int8)).any():
        raise ValueError(f"{name} holds fractions; values are whole numbers, -1 or 0 to 100")
    return array


def checked_shape(values: ArrayLike, name: str) -> NDArray[Any]:
    """Return `values` as rows and columns, with booleans and masked cells turned into numbers."""
    try:
        array = np.asarray(values)
    except ValueError:
        raise ValueError(f"{name} must have rows of equal length") from None
    if array.ndim != 2:
        raise ValueError(f"{name} must have rows and columns, but its shape is {array.shape}")
    check_size(array.shape[0], array.shape[1], name)
    if array.dtype == bool:
        array = np.where(array, np.int8(OCCUPIED), np.int8(FREE))
    if array is not values and np.ma.is_masked(values) and array.dtype.kind in "iuf":
        array = np.where(np.ma.getmaskarray(np.asanyarray(values)), np.int8(UNKNOWN), array)
    return array


def checked_pose(pose: Any, name: str) -> OptionalYawPose:
    """Return (x, y, yaw) as floats; the yaw is None if `pose` has none."""
    try:
        numbers = [] if isinstance(pose, _NOT_POSES) else [*map(float, pose)]
    except (TypeError, ValueError, OverflowError):
        numbers = []
    if len(numbers) not in (2, 3):
        raise ValueError(f"{name} must be (x, y) or (x, y, yaw), not {pose!r:.80}")
    for number in numbers:
        if not abs(number) <= MAX_COORDINATE:
            raise ValueError(f"{name} must be finite and within {MAX_COORDINATE:g}, not {number}")
    return numbers[0], numbers[1], numbers[2] if len(numbers) == 3 else None


def checked_poses(poses: ArrayLike) -> Poses:
    """Return a path as an array of floats, with the yaws if it has any."""
    try:
        array = np.asarray(poses, np.float64)
    except (TypeError, ValueError, OverflowError):
        raise ValueError("a path must be rows of numbers: x, y and perhaps yaw") from None
    if array.size == 0:
        return NO_POSES
    if array.ndim != 2 or array.shape[1] not in (2, 3):
        raise ValueError(f"a path must be N x 2 or N x 3, but its shape is {array.shape}")
    if len(array) > MAX_POSES:
        raise ValueError(f"the path has {len(array):,} poses; the limit is {MAX_POSES:,}")
    if not np.abs(array).max() <= MAX_COORDINATE:
        raise ValueError(f"a path's numbers must be finite and within {MAX_COORDINATE:g}")
    return array


def _checked_resolution(resolution: Any) -> float:
    try:
        if MIN_RESOLUTION <= float(resolution) <= MAX_RESOLUTION:
            return float(resolution)
    except (TypeError, ValueError, OverflowError):
        pass
    raise ValueError(
        f"the map's resolution must be a positive number of metres, from {MIN_RESOLUTION:g} "
        f"to {MAX_RESOLUTION:g}, not {resolution!r}"
    )
