"""Each cell's distance to the nearest source cell, out to a limit of `reach` cells.

A source at an offset of (i, j) cells lies at (2d)^2 = gap(i)^2 + gap(j)^2, where
gap(k) = max(2|k| - 1, 0). So the columns and the rows can be swept one after the other.
"""

from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from astar_planner.core.jit import helper, inlined


class Transform(NamedTuple):
    """Working memory for one tile of the map, with a margin of `reach` cells all round it."""

    vertical: NDArray[np.uint16]
    """At first 0 for a source and `reach` + 1 elsewhere; then the rows to the nearest source."""
    squares: NDArray[np.int32]
    nearest: NDArray[np.int32]
    """(2d)^2 for each cell of the row that was measured last."""
    reach: int
    far: int
    """The value of `nearest` where no source is within reach."""


def new_transform(height: int, width: int, reach: int, far: int) -> Transform:
    vertical = np.empty((height + 2 * reach, width + 2 * reach), np.uint16)
    squares, nearest = np.empty((2, width + 2 * reach), np.int32)
    return Transform(vertical, squares, nearest, reach, far)


@helper
def sweep_columns(transform: Transform, height: int) -> None:
    """Count the rows to the nearest source, up or down each column of a tile of this height."""
    vertical, reach = transform.vertical, transform.reach
    for i in range(1, height + reach):
        _carry(vertical[i - 1], vertical[i])
    for i in range(height + 2 * reach - 2, reach - 1, -1):
        _carry(vertical[i + 1], vertical[i])


@inlined
def _carry(neighbour: NDArray[np.uint16], line: NDArray[np.uint16]) -> None:
    for j in range(len(line)):
        line[j] = min(line[j], np.uint16(neighbour[j] + 1))


@helper
def measure_row(transform: Transform, row: int, width: int) -> bool:
    """Fill `nearest` for one row of the tile. Return False instead if no source is near it."""
    reach, far, squares = transform.reach, np.int32(transform.far), transform.squares
    line, nearest = transform.vertical[row + reach, : width + 2 * reach], transform.nearest[:width]
    least = far
    for j in range(len(line)):
        gap = max(np.int32(2 * np.int32(line[j]) - 1), np.int32(0))
        squares[j] = np.int32(gap * gap)
        least = min(least, squares[j])
    if least == far:
        return False
    middle = squares[reach:]
    for j in range(len(nearest)):
        nearest[j] = min(middle[j], far)
    for offset in range(1, reach + 1):
        across = np.int32((2 * offset - 1) ** 2)
        if least + across >= far:
            break
        before, after = squares[reach - offset :], squares[reach + offset :]
        for j in range(len(nearest)):
            nearest[j] = min(nearest[j], np.int32(min(before[j], after[j]) + across))
    return True
