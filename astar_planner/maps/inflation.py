"""Turn the map's values into weights, one tile at a time."""

import numpy as np
from numpy.typing import NDArray

from astar_planner.core.jit import helper, inlined, kernel
from astar_planner.core.prefetch import prefetch
from astar_planner.maps import unknown_space
from astar_planner.maps.changed_cells import changed_range
from astar_planner.maps.cost_model import CostModel
from astar_planner.maps.distance_transform import (
    Transform,
    measure_row,
    new_transform,
    sweep_columns,
    whole_vectors,
)
from astar_planner.maps.grid import OCCUPIED
from astar_planner.maps.weight_grid import OBSTACLE, UNIT, Box, WeightGrid, index_of, span

# Columns handled at a time: few enough to skip open floor, enough for vector instructions.
_STRIP = 256
_WEIGHTS_PER_CACHE_LINE = 32
NO_MASK_COSTS = np.zeros((0, 0), np.int8)


class Inflation:
    """Keeps the weights of one map up to date."""

    def __init__(self, model: CostModel, weights: WeightGrid) -> None:
        self._model, self._weights = model, weights
        # Patches are mostly small and of one size, and allocating would take longer than they do.
        self._work: dict[tuple[int, int], tuple[Transform, Transform, NDArray[np.uint16]]] = {}

    def update(
        self, values: NDArray[np.int8], box: Box, mask_costs: NDArray[np.int8] = NO_MASK_COSTS
    ) -> list[Box]:
        """Work out the weights in `box`. Return boxes round those that changed."""
        model, changes = self._model, []
        size = height, width = (
            min(whole_vectors(box.bottom - box.top), max(128, 4 * model.reach)),
            min(whole_vectors(box.right - box.left), _STRIP),
        )
        work = self._work.get(size)
        if work is None:
            shape = height, width, model.reach, model.by_distance
            work = new_transform(*shape), new_transform(*shape), np.empty(width, np.uint16)
            self._work = {size: work} if width < _STRIP else {}
        for top in range(box.top, box.bottom, height):
            for left in range(box.left, box.right, _STRIP):
                tile = Box(top, left, min(top + height, box.bottom), min(left + _STRIP, box.right))
                change = _inflate_tile(values, mask_costs, model, self._weights, tile, *work)
                if change[0] < change[2]:
                    changes.append(Box(*change))
        return changes


@kernel
def _inflate_tile(
    values: NDArray[np.int8],
    mask_costs: NDArray[np.int8],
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
    margin, has_sources = model.reach if model.inflates_unknown else 0, False
    near_edge = (
        min(tile.top, tile.left, weights.rows - tile.bottom, weights.cols - tile.right) < margin
    )
    near_unknown = near_edge or unknown_space.holds_unknown(values, tile, margin)
    if near_unknown and model.inflates_unknown:
        has_sources = True
        unknown_space.mark_patches_and_edge(values, tile, for_unknown)
    elif near_unknown and model.inflates_from > OCCUPIED:
        has_sources = _mark_values(values, OCCUPIED, tile, for_unknown)
    if has_sources:
        sweep_columns(for_unknown, height)

    top, left, bottom, right = tile.bottom, tile.right, tile.top, tile.left
    fresh = line[:width]
    for i in range(height):
        row = tile.top + i
        cells = values[row, tile.left : tile.right]
        for col in range(tile.left, tile.right, _WEIGHTS_PER_CACHE_LINE):
            prefetch(weights.flat, index_of(weights, row + 1, col))
        _weigh_values(cells, model, fresh)
        for j in range(width if len(mask_costs) else 0):
            fresh[j] = max(fresh[j], model.by_mask[mask_costs[row, tile.left + j]])
        if near_obstacles and measure_row(to_obstacles, i, width):
            for j in range(width):
                fresh[j] = max(fresh[j], to_obstacles.result[j])
        if near_unknown:
            unknown_space.weigh_row(cells, model, for_unknown, has_sources, i, fresh)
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
            for col in range(first, last, 2 * _WEIGHTS_PER_CACHE_LINE):
                prefetch(values, (top + i + 4) * values.shape[1] + col)
            line, cells = transform.vertical[i, first - left :], values[top + i, first:last]
            for j in range(len(cells)):
                line[j] = np.uint16(0) if cells[j] >= source else far
                found |= cells[j] >= source
    return found


@inlined
def _weigh_values(cells: NDArray[np.int8], model: CostModel, fresh: NDArray[np.uint16]) -> None:
    obstacle, has_costs = np.int8(min(model.inflates_from, OCCUPIED)), False
    for j in range(len(cells)):
        fresh[j] = np.uint16(OBSTACLE if cells[j] >= obstacle else UNIT)
        has_costs |= (cells[j] > 0) & (cells[j] < obstacle)
    if has_costs:  # Most rows of a raw map have none, and need no look-up.
        for j in range(len(cells)):
            fresh[j] = model.by_value[np.uint8(cells[j])]
