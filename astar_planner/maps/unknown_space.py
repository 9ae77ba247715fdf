"""What unknown cells and the map's edge add to the weights.

A known way is one on which the robot's centre is in no unknown cell, and its body covers no
unknown patch of 2 x 2 cells and stays on the map. Single unknown specks, as between the rays of a
laser, do not close a corridor.
"""

import numpy as np
from numpy.typing import NDArray

from astar_planner.core.jit import helper, inlined, unsigned
from astar_planner.maps.cost_model import CostModel
from astar_planner.maps.distance_transform import Transform, measure_row
from astar_planner.maps.grid import UNKNOWN
from astar_planner.maps.weight_grid import (
    BLOCKED,
    NEAR_UNKNOWN,
    TOO_NEAR,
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
def mark_patches_and_edge(values: NDArray[np.int8], tile: Box, transform: Transform) -> bool:
    """Make them the transform's sources round `tile`. Return whether there are any."""
    (rows, cols), vertical, reach = values.shape, transform.vertical, transform.reach
    top, left, bottom, right = (
        tile.top - reach,
        tile.left - reach,
        tile.bottom + reach,
        tile.right + reach,
    )
    found = top < 0 or left < 0 or bottom > rows or right > cols
    for row in range(top, bottom):
        vertical[row - top, :] = 0
        if 0 <= row < rows:
            vertical[row - top, max(left, 0) - left : min(right, cols) - left] = reach + 1
    first, last = max(left - 1, 0), min(right + 1, cols)
    for row in range(max(top - 1, 0), min(bottom, rows - 1)):
        upper, lower = values[row, first:last], values[row + 1, first:last]
        if count_unknown(upper) > 1:
            found = True
            # The squares that begin in this row cover it and the next, at two columns each.
            for covered in range(max(row, top), min(row + 2, bottom)):
                for shift in range(2):
                    skip = max(left - first - shift, 0)
                    line = vertical[covered - top, first + shift + skip - left : right - left]
                    _mark_squares(upper[skip:], lower[skip:], line)
    return found


@inlined
def _mark_squares(
    upper: NDArray[np.int8], lower: NDArray[np.int8], line: NDArray[np.uint16]
) -> None:
    for j in range(min(len(upper) - 1, len(line))):
        here, beside = unsigned(j), unsigned(j + 1)
        # No other value than UNKNOWN is negative.
        is_patch = upper[here] & upper[beside] & lower[here] & lower[beside] < 0
        line[here] = np.uint16(0) if is_patch else line[here]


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
    unknown = count_unknown(cells)
    if model.inflates_unknown:
        if has_sources and unknown < len(cells) and measure_row(transform, row, len(cells)):
            _keep_known_cells_away(cells, model, transform.nearest, fresh)
    elif has_sources and unknown and measure_row(transform, row, len(cells)):
        _add_clearance_cost(cells, model, transform.nearest, fresh)
    if not unknown:
        return
    if model.off_known_way[0] == NEAR_UNKNOWN:  # That is, allow_unknown is off.
        to_patch = transform.vertical[row + model.reach, model.reach :]
        for j in range(len(fresh)):
            in_patch = model.inflates_unknown & (to_patch[j] == 0)
            forbidden = np.uint16(UNKNOWN_PATCH if in_patch else UNKNOWN_SPECK)
            fresh[j] = forbidden if cells[j] == UNKNOWN else fresh[j]
    else:
        for j in range(len(fresh)):
            if cells[j] == UNKNOWN and fresh[j] < BLOCKED:
                fresh[j] = model.off_known_way[fresh[j]]


@inlined
def _keep_known_cells_away(
    cells: NDArray[np.int8], model: CostModel, nearest: NDArray[np.int32], fresh: NDArray[np.uint16]
) -> None:
    """Weigh known cells by their distance from the nearest patch or from the map's edge."""
    far = len(model.by_distance) - 1
    for j in range(len(fresh)):
        if nearest[j] < far and cells[j] != UNKNOWN and fresh[j] < BLOCKED:
            weight = model.by_distance[np.uint32(nearest[j])]
            body_covers_it = weight == TOO_NEAR
            fresh[j] = model.off_known_way[fresh[j]] if body_covers_it else max(fresh[j], weight)


@inlined
def _add_clearance_cost(
    cells: NDArray[np.int8], model: CostModel, nearest: NDArray[np.int32], fresh: NDArray[np.uint16]
) -> None:
    """Nav2 does not inflate into unknown cells, so there a path would scrape the walls."""
    heaviest = np.uint16(len(model.off_known_way) - 1)
    for j in range(len(fresh)):
        if cells[j] == UNKNOWN:
            fresh[j] = max(fresh[j], min(model.by_distance[np.uint32(nearest[j])], heaviest))
