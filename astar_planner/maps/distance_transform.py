"""Each cell's distance to the nearest source cell, out to a limit of `reach` cells.

The distance d runs from a cell's centre to the nearest point of the source's square. For a source
at an offset of (i, j) cells, (2d)^2 = gap(i)^2 + gap(j)^2, where
gap(k) = max(2|k| - 1, 0). So the columns and the rows can be swept one after the other.
"""

from typing import Any, NamedTuple

import numpy as np
from numpy.typing import NDArray

from astar_planner.core.jit import helper, inlined

VECTOR = 32
"""Rows are rounded up to a multiple of this: a few cells left over take as long as a full row."""
# Up to this reach the squares fit 16 bits, and each vector instruction handles twice as many.
_SHORT_REACH = 89


class Transform(NamedTuple):
    """Working memory for one tile of the map, with a margin of `reach` cells all round it."""

    vertical: NDArray[np.uint16]
    """At first 0 for a source and `reach` + 1 elsewhere; then the rows to the nearest source."""
    table: NDArray[np.uint16]
    """Indexed by (2d)^2. Its last entry stands for any greater distance."""
    result: NDArray[np.uint16]
    """The table's entry for each cell of the row that was measured last."""
    long_squares: NDArray[np.uint32]
    short_squares: NDArray[np.uint16]
    reach: int


def new_transform(height: int, width: int, reach: int, table: NDArray[np.uint16]) -> Transform:
    span = whole_vectors(whole_vectors(width) + 2 * reach)
    vertical, result = np.empty((height + 2 * reach, span), np.uint16), np.empty(span, np.uint16)
    long_squares = np.empty((2, span), np.uint32)
    return Transform(vertical, table, result, long_squares, long_squares.view(np.uint16), reach)


def whole_vectors(count: int) -> int:
    return (count + VECTOR - 1) // VECTOR * VECTOR


_whole_vectors = inlined(whole_vectors)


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
    """Fill `result` for one row of the tile. Return False instead if no source is near it."""
    line, least = transform.vertical[row + transform.reach], np.uint16(transform.reach + 1)
    for j in range(len(line)):
        least = min(least, line[j])
    if least > transform.reach:
        return False
    if transform.reach <= _SHORT_REACH:
        _measure(
            transform, line, int(least), _whole_vectors(width), transform.short_squares, np.uint16
        )
    else:
        _measure(
            transform, line, int(least), _whole_vectors(width), transform.long_squares, np.uint32
        )
    return True


@inlined
def _measure(
    transform: Transform,
    line: NDArray[np.uint16],
    least: int,
    width: int,
    work: NDArray[Any],
    kind: Any,
) -> None:
    reach, far, squares, nearest = (
        transform.reach,
        kind(len(transform.table) - 1),
        work[0],
        work[1, :width],
    )
    for j in range(len(line)):
        gap = kind(kind(2 * line[j]) - min(line[j], np.uint16(1)))
        squares[j] = kind(gap * gap)
    middle = squares[reach:]
    for j in range(len(nearest)):
        nearest[j] = min(middle[j], far)
    for offset in range(1, reach + 1, 2):  # Two offsets at a time, which halves the stores.
        second = min(offset + 1, reach)
        across, farther = kind((2 * offset - 1) ** 2), kind((2 * second - 1) ** 2)
        if max(2 * least - 1, 0) ** 2 + across >= far:
            break
        a, b = squares[reach - offset :], squares[reach + offset :]
        c, d = squares[reach - second :], squares[reach + second :]
        for j in range(len(nearest)):
            one, other = kind(min(a[j], b[j]) + across), kind(min(c[j], d[j]) + farther)
            nearest[j] = min(nearest[j], one, other)
    table, result = transform.table, transform.result
    for j in range(len(nearest)):
        result[j] = table[nearest[j]]
