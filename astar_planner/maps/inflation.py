"""Turn the map's values into weights, one tile at a time."""

import numpy as np
from numpy.typing import NDArray

from astar_planner.core.jit import helper, inlined, kernel
from astar_planner.maps import unknown_space
from astar_planner.maps.changed_cells import changed_range
from astar_planner.maps.cost_model import CostModel
from astar_planner.maps.distance_transform import (
    Transform,
    measure_row,
    new_transform,
    sweep_columns,
)
from astar_planner.maps.grid import OCCUPIED
from astar_planner.maps.weight_grid import UNIT, Box, WeightGrid, span

# Columns handled at a time: few enough to skip open floor, enough for vector instructions.
_STRIP = 256


def inflate(values: NDArray[np.int8], model: CostModel, weights: WeightGrid, box: Box) -> list[Box]:
    """Bring the weights in `box` up to date. Return boxes round those that changed."""
    height = min(max(128, 4 * model.reach), box.bottom - box.top)
    width = min(box.right - box.left, _STRIP)
    size = height, width, model.reach, len(model.by_distance) - 1
    work = new_transform(*size), new_transform(*size), np.empty(width, np.uint16)
    changes = []
    for top, left, bottom, right in box.bands(height):
        for col in range(left, right, _STRIP):
            tile = Box(top, col, bottom, min(col + _STRIP, right))
            change = Box(*_inflate_tile(values, model, weights, tile, *work))
            if change.top < change.bottom:
                changes.append(change)
    return changes


@kernel
def _inflate_tile(
    values: NDArray[np.int8],
    model: CostModel,
    weights: WeightGrid,
    tile: Box,
    to_obstacles: Transform,
    for_unknown: Transform,
    line: NDArray[np.uint16],
) -> tuple[int, int, int, int]:
    """`for_unknown` measures to unknown patches in a raw map, and to lethal cells in a costmap."""
    height, width = tile.bottom - tile.top, tile.right - tile.left
    near_obstacles = _mark_values(values, model.inflates_from, tile, to_obstacles)
    if near_obstacles:
        sweep_columns(to_obstacles, height)
    near_unknown = False
    if model.inflates_unknown:
        near_unknown = unknown_space.mark_patches_and_edge(values, tile, for_unknown)
    elif model.inflates_from > OCCUPIED and _holds_unknown(values, tile):
        near_unknown = _mark_values(values, OCCUPIED, tile, for_unknown)
    if near_unknown:
        sweep_columns(for_unknown, height)

    top, left, bottom, right = tile.bottom, tile.right, tile.top, tile.left
    fresh = line[:width]
    for i in range(height):
        row = tile.top + i
        cells = values[row, tile.left : tile.right]
        _weigh_values(cells, model, fresh)
        if near_obstacles and measure_row(to_obstacles, i, width):
            for j in range(width):
                fresh[j] = max(fresh[j], model.by_distance[np.uint32(to_obstacles.nearest[j])])
        unknown_space.weigh_row(cells, model, for_unknown, near_unknown, i, fresh)
        stored = weights.flat[span(weights, row, tile.left, tile.right)]
        first, last = changed_range(stored, fresh)
        if first < last:
            for j in range(width):
                stored[j] = fresh[j]
            top, bottom = min(top, row), row + 1
            left, right = min(left, tile.left + first), max(right, tile.left + last)
    return top, left, bottom, right


@helper
def _mark_values(values: NDArray[np.int8], least: int, tile: Box, transform: Transform) -> bool:
    """Make cells of at least `least` the sources round `tile`. Return whether there are any."""
    reach, far, source = transform.reach, np.uint16(transform.reach + 1), np.int8(least)
    top, left, found = tile.top - reach, tile.left - reach, False
    first, last = max(left, 0), min(tile.right + reach, values.shape[1])
    for i in range(tile.bottom + reach - top):
        transform.vertical[i, :] = far
        if 0 <= top + i < values.shape[0]:
            line, cells = transform.vertical[i, first - left :], values[top + i, first:last]
            for j in range(len(cells)):
                line[j] = np.uint16(0) if cells[j] >= source else far
                found |= cells[j] >= source
    return found


@inlined
def _holds_unknown(values: NDArray[np.int8], tile: Box) -> bool:
    count = 0
    for row in range(tile.top, tile.bottom):
        count += unknown_space.count_unknown(values[row, tile.left : tile.right])
    return count > 0


@inlined
def _weigh_values(cells: NDArray[np.int8], model: CostModel, fresh: NDArray[np.uint16]) -> None:
    highest = np.int8(0)
    for j in range(len(cells)):
        highest, fresh[j] = max(highest, cells[j]), UNIT
    if highest > 0:  # Most rows hold only free and unknown cells, and need no look-up.
        for j in range(len(cells)):
            fresh[j] = model.by_value[np.uint8(cells[j])]
