"""Points and polylines for kernels. A polyline is an N x 2 array of (row, col) points."""

from math import floor, sqrt

import numpy as np
from numpy.typing import NDArray

from astar_planner.core.jit import inlined
from astar_planner.core.types import Cell, Point

Polyline = NDArray[np.float64]

ROUNDING = 1e-7
"""A point that lies this far outside a cell, in cells, still counts as in it."""
_SAME_PLACE = 1e-6


@inlined
def point_in(line: Polyline, i: int) -> Point:
    return line[i, 0], line[i, 1]


@inlined
def append(line: Polyline, count: int, point: Point) -> int:
    """Add `point` after the first `count`, unless it repeats the last. Return the new count."""
    if count > 0 and distance(point_in(line, count - 1), point) < _SAME_PLACE:
        return count
    line[count, 0], line[count, 1] = point
    return count + 1


@inlined
def cell_under(point: Point) -> Cell:
    return floor(point[0]), floor(point[1])


@inlined
def between(a: Point, b: Point, share: float) -> Point:
    return a[0] + share * (b[0] - a[0]), a[1] + share * (b[1] - a[1])


@inlined
def distance(a: Point, b: Point) -> float:
    return sqrt((b[0] - a[0]) ** 2 + (b[1] - a[1]) ** 2)


@inlined
def goes_straight_on(line: Polyline, i: int) -> bool:
    """Whether the step out of point `i` is the same as the step into it."""
    return bool(
        2 * line[i, 0] == line[i - 1, 0] + line[i + 1, 0]
        and 2 * line[i, 1] == line[i - 1, 1] + line[i + 1, 1]
    )


@inlined
def cell_beyond(edge: Point, b: Point, cell: Cell) -> Cell:
    """The cell that a segment toward `b` enters when it leaves `cell` at `edge`."""
    return cell[0] + _crosses(edge[0], b[0], cell[0]), cell[1] + _crosses(edge[1], b[1], cell[1])


@inlined
def _crosses(edge: float, target: float, line: int) -> int:
    if abs(target - line - 0.5) <= 0.5 + ROUNDING:  # As `is_in_cell` rounds it.
        return 0
    if target > line + 0.5:
        return 1 if edge > line + 1 - 10 * ROUNDING else 0
    return -1 if edge < line + 10 * ROUNDING else 0


@inlined
def share_in_cell(a: Point, b: Point, cell: Cell) -> float:
    """The share of the way from `a`, which is in `cell`, to `b` at which it leaves the cell."""
    share = 1.0
    for axis in range(2):
        move = b[axis] - a[axis]
        if abs(b[axis] - cell[axis] - 0.5) > 0.5 + ROUNDING:
            share = min(share, (cell[axis] + (move > 0) - a[axis]) / move)
    return max(share, 0.0)


@inlined
def is_in_cell(point: Point, cell: Cell) -> bool:
    return max(abs(point[0] - cell[0] - 0.5), abs(point[1] - cell[1] - 0.5)) <= 0.5 + ROUNDING
