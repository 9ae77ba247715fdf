"""What unknown cells and the map's edge add to the weights.

A known way is one on which the robot's centre is in no unknown cell, and its body covers no
unknown patch of 2 x 2 cells and stays on the map. Single unknown specks, as between the rays of a
laser, do not close a corridor.
"""

import numpy as np
from numpy.typing import NDArray

from astar_planner.core.jit import helper, inlined, unsigned
from astar_planner.maps.cost_model import CostModel
from astar_planner.maps.distance_transform import VECTOR, Transform, measure_row
from astar_planner.maps.grid import UNKNOWN
from astar_planner.maps.weight_grid import (
    BLOCKED,
    NEAR_UNKNOWN,
    TOO_NEAR,
    UNIT,
    UNKNOWN_PATCH,
    UNKNOWN_SPECK,
    Box,
)


@inlined
def count_unknown(cells: NDArray[np.int8]) -> int:
    count = np.int32(0)
    for j in range(len(cells)):
        count = np.int32(count + (cells[j] == UNKNOWN))
    return int(count)


@helper
def holds_unknown(values: NDArray[np.int8], tile: Box, margin: int) -> bool:
    """Whether any cell within `margin` of the tile is unknown."""
    least = np.int8(0)
    for row in range(max(tile.top - margin, 0), min(tile.bottom + margin, len(values))):
        cells = values[row, max(tile.left - margin, 0) : tile.right + margin]
        for j in range(len(cells)):
            least = min(least, cells[j])
        if least == UNKNOWN:
            break
    return bool(least == UNKNOWN)


@helper
def mark_patches_and_edge(values: NDArray[np.int8], tile: Box, transform: Transform) -> None:
    """Make the unknown patches and the map's edge near `tile` the distance transform's sources."""
    (rows, cols), vertical, reach = values.shape, transform.vertical, transform.reach
    top, left, bottom, right = (
        tile.top - reach,
        tile.left - reach,
        tile.bottom + reach,
        tile.right + reach,
    )
    for row in range(top, bottom):
        line = vertical[row - top]
        line[:] = reach + 1
        line[: max(-left, 0) if 0 <= row < rows else right - left] = 0
        line[cols - left : right - left] = 0
    first, last = max(left - 1, 0), min(right + 1, cols)
    for row in range(max(top - 1, 0), min(bottom, rows - 1)):
        upper, lower = values[row, first:last], values[row + 1, first:last]
        if count_unknown(upper) > 1:
            # The squares that begin in this row cover it and the next, at two columns each.
            for covered in range(max(row, top), min(row + 2, bottom)):
                for shift in range(2):
                    skip = max(left - first - shift, 0)
                    line = vertical[covered - top, first + shift + skip - left : right - left]
                    _mark_squares(upper[skip:], lower[skip:], line)


@inlined
def _mark_squares(
    upper: NDArray[np.int8], lower: NDArray[np.int8], line: NDArray[np.uint16]
) -> None:
    upper_right, lower_right = upper[1:], lower[1:]
    for j in range(min(len(upper_right), len(line))):
        # Only UNKNOWN is negative, so this is all ones for an unknown square, and else zero.
        square = np.int16(upper[j] & upper_right[j] & lower[j] & lower_right[j]) >> 7
        line[j] &= np.uint16(~square)


@helper
def weigh_row(
    cells: NDArray[np.int8],
    model: CostModel,
    transform: Transform,
    has_sources: bool,
    row: int,
    fresh: NDArray[np.uint16],
) -> None:
    """Raise the weights of one row of a tile, which so far count only obstacles and values."""
    unknown, by_distance = count_unknown(cells), transform.result
    matters = unknown < len(cells) if model.inflates_unknown else unknown > 0
    if has_sources and matters and measure_row(transform, row, len(cells)):
        if model.inflates_unknown:
            _keep_known_cells_away(cells, model, by_distance, fresh)
        else:
            _add_clearance_cost(cells, model, by_distance, fresh)
    if not unknown:
        return
    if model.off_known_way[0] == NEAR_UNKNOWN:  # That is, allow_unknown is off.
        to_patch = transform.vertical[row + model.reach, model.reach :]
        for j in range(len(fresh)):
            in_patch = model.inflates_unknown & (to_patch[j] == 0)
            forbidden = np.uint16(UNKNOWN_PATCH if in_patch else UNKNOWN_SPECK)
            fresh[j] = max(fresh[j], np.uint16(forbidden * (cells[j] == UNKNOWN)))
    else:
        for j in range(len(fresh)):
            if cells[j] == UNKNOWN and fresh[j] < BLOCKED:
                fresh[j] = model.off_known_way[fresh[j]]


@inlined
def _keep_known_cells_away(
    cells: NDArray[np.int8],
    model: CostModel,
    by_distance: NDArray[np.uint16],
    fresh: NDArray[np.uint16],
) -> None:
    """Weigh known cells by their distance from the nearest patch or from the map's edge."""
    for first in range(0, len(fresh), VECTOR):
        # Most patches lie behind a wall, which has blocked the cells beside them already.
        count, matters = min(VECTOR, len(fresh) - first), False
        for i in range(count):
            j = unsigned(first + i)
            matters |= (by_distance[j] > UNIT) & (cells[j] != UNKNOWN) & (fresh[j] < BLOCKED)
        for i in range(count if matters else 0):
            j = unsigned(first + i)
            if cells[j] != UNKNOWN and fresh[j] < BLOCKED:
                weight = by_distance[j]
                body_covers_it = weight == TOO_NEAR
                fresh[j] = (
                    model.off_known_way[fresh[j]] if body_covers_it else max(fresh[j], weight)
                )


@inlined
def _add_clearance_cost(
    cells: NDArray[np.int8],
    model: CostModel,
    by_distance: NDArray[np.uint16],
    fresh: NDArray[np.uint16],
) -> None:
    """Nav2 does not inflate into unknown cells, so there a path would scrape the walls."""
    heaviest = np.uint16(len(model.off_known_way) - 1)
    for j in range(len(fresh)):
        if cells[j] == UNKNOWN:
            fresh[j] = max(fresh[j], min(by_distance[j], heaviest))
