"""Turn map values into weights, with a distance transform that stops at the inflation radius.

An obstacle at an offset of (i, j) cells lies at (2d)^2 = gap(i)^2 + gap(j)^2, where
gap(k) = max(2|k| - 1, 0). So the columns and the rows can be swept one after the other.
"""

import numpy as np
from numpy.typing import NDArray

from astar_planner.core.jit import helper, inlined, kernel
from astar_planner.maps.changed_cells import changed_range
from astar_planner.maps.cost_model import CostModel
from astar_planner.maps.weight_grid import Box, WeightGrid, span

# Columns handled at a time: few enough to skip open floor, enough for vector instructions.
_STRIP = 256


def inflate(values: NDArray[np.int8], model: CostModel, weights: WeightGrid, box: Box) -> list[Box]:
    """Bring the weights in `box` up to date. Return boxes round those that changed."""
    height = max(128, 4 * model.reach)
    width = min(box.right - box.left, _STRIP) + 2 * model.reach
    vertical = np.empty((min(height, box.bottom - box.top) + 2 * model.reach, width), np.uint16)
    squares = np.empty((2, width), np.int32)
    fresh = np.empty(width, np.uint16)
    changes = []
    for top, left, bottom, right in box.bands(height):
        for col in range(left, right, _STRIP):
            tile = Box(top, col, bottom, min(col + _STRIP, right))
            change = Box(*_inflate_tile(values, model, weights, tile, vertical, squares, fresh))
            if change.top < change.bottom:
                changes.append(change)
    return changes


@kernel
def _inflate_tile(
    values: NDArray[np.int8],
    model: CostModel,
    weights: WeightGrid,
    tile: Box,
    vertical: NDArray[np.uint16],
    squares: NDArray[np.int32],
    fresh: NDArray[np.uint16],
) -> tuple[int, int, int, int]:
    _sweep_columns(values, model, tile, vertical)
    width = tile.right - tile.left
    top, left, bottom, right = tile.bottom, tile.right, tile.top, tile.left
    for row in range(tile.top, tile.bottom):
        _weigh_values(values[row, tile.left : tile.right], model, fresh)
        line = vertical[row - tile.top + model.reach, : width + 2 * model.reach]
        _weigh_distances(line, model, squares[0], squares[1, :width], fresh)
        stored = weights.flat[span(weights, row, tile.left, tile.right)]
        first, last = changed_range(stored, fresh)
        if first < last:
            for j in range(len(stored)):
                stored[j] = fresh[j]
            top, bottom = min(top, row), row + 1
            left, right = min(left, tile.left + first), max(right, tile.left + last)
    return top, left, bottom, right


@helper
def _sweep_columns(
    values: NDArray[np.int8], model: CostModel, tile: Box, vertical: NDArray[np.uint16]
) -> None:
    """Count the rows to the nearest obstacle in each column, for the tile and its surroundings."""
    reach, far, source = model.reach, np.uint16(model.reach + 1), np.int8(model.inflates_from)
    top, left = tile.top - reach, tile.left - reach
    first, last = max(left, 0), min(tile.right + reach, values.shape[1])
    height = tile.bottom + reach - top
    for i in range(height):
        vertical[i, :] = far
        if 0 <= top + i < values.shape[0]:
            line, cells = vertical[i, first - left :], values[top + i, first:last]
            for j in range(len(cells)):
                line[j] = np.uint16(0) if cells[j] >= source else far
    for i in range(1, height - reach):
        _carry(vertical[i - 1], vertical[i])
    for i in range(height - 2, reach - 1, -1):
        _carry(vertical[i + 1], vertical[i])


@inlined
def _carry(neighbour: NDArray[np.uint16], line: NDArray[np.uint16]) -> None:
    for j in range(len(line)):
        line[j] = min(line[j], np.uint16(neighbour[j] + 1))


@inlined
def _weigh_values(cells: NDArray[np.int8], model: CostModel, fresh: NDArray[np.uint16]) -> None:
    for j in range(len(cells)):
        fresh[j] = model.by_value[np.uint8(cells[j])]


@inlined
def _weigh_distances(
    line: NDArray[np.uint16],
    model: CostModel,
    squares: NDArray[np.int32],
    nearest: NDArray[np.int32],
    fresh: NDArray[np.uint16],
) -> None:
    """Raise one row's weights by each cell's distance to the nearest obstacle."""
    reach, far = model.reach, np.int32(len(model.by_distance) - 1)
    least = far
    for j in range(len(line)):
        gap = max(np.int32(2 * np.int32(line[j]) - 1), np.int32(0))
        squares[j] = np.int32(gap * gap)
        least = min(least, squares[j])
    if least == far:
        return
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
    for j in range(len(nearest)):
        fresh[j] = max(fresh[j], model.by_distance[np.uint32(nearest[j])])
