"""A keepout mask or a cost mask, of any size, resolution and origin, as a layer over the map."""

from math import ceil, floor, hypot

import numpy as np
from numpy.typing import NDArray

from astar_planner.core.jit import kernel, signed
from astar_planner.core.settings import Settings
from astar_planner.core.types import Point
from astar_planner.maps.cost_model import KEEPOUT, MICROMETRE
from astar_planner.maps.grid import OCCUPIED, UNKNOWN, Grid
from astar_planner.maps.weight_grid import Box

KEEPOUT_MASK, COST_MASK = "keepout mask", "cost mask"
"""The layers' names."""


class KeepoutLayer:
    def __init__(self, mask: Grid) -> None:
        self._mask = mask

    def __reduce__(self) -> tuple[type["KeepoutLayer"], tuple[Grid]]:
        """A copy is fitted to its own planner's map."""
        return type(self), (self._mask,)

    def fit(self, grid: Grid, settings: Settings) -> None:
        self._fitted = _resampled(self._mask, grid, settings, settings.occupied_threshold)

    def merge(self, box: Box, values: NDArray[np.int8]) -> None:
        _merge(self._fitted, box, values)


class CostMaskLayer(KeepoutLayer):
    """Nav2's filter rule: only 100 is a keepout, and each lower value is a cost.

    Among the map's values a high cost would read as an obstacle, so the costs are kept apart.
    """

    def fit(self, grid: Grid, settings: Settings) -> None:
        fitted = _resampled(self._mask, grid, settings, OCCUPIED)
        self.costs: NDArray[np.int8] = fitted * (fitted != KEEPOUT)
        self._fitted = fitted - self.costs


MASK_LAYERS = {KEEPOUT_MASK: KeepoutLayer, COST_MASK: CostMaskLayer}


def _resampled(mask: Grid, grid: Grid, settings: Settings, threshold: int) -> NDArray[np.int8]:
    """Return, for each cell of `grid`, the highest value of the mask cells that overlap it.

    A keepout just off the map, where the robot's body could reach it, counts at the map's edge.
    """
    corner, below, beside = (
        np.array(grid.to_cells(*mask.to_world(row, col)))
        for row, col in ((0.0, 0.0), (float(len(mask.data)), 0.0), (0.0, float(mask.data.shape[1])))
    )
    down, across = (below - corner) / mask.data.shape[0], (beside - corner) / mask.data.shape[1]
    # Edges that only rounding pushes over a neighbour do not overlap it.
    slack = min(10 * MICROMETRE, mask.resolution / 10) / grid.resolution
    result = np.zeros(grid.data.shape, np.int8)
    lattice = tuple(corner), tuple(down), tuple(across)
    overhang = ceil(settings.circumscribed_radius / grid.resolution)
    _spread(mask.data, lattice, slack, threshold, overhang, result)
    return result


@kernel
def _merge(mask: NDArray[np.int8], box: Box, values: NDArray[np.int8]) -> None:
    """A mask raises known cells to its own value, and makes any cell a keepout."""
    for row in range(box.top, box.bottom):
        line, over = values[row, box.left : box.right], mask[row, box.left : box.right]
        for j in range(len(line)):
            stays_unknown = (line[j] == UNKNOWN) & (over[j] != KEEPOUT)
            line[j] = line[j] if stays_unknown else max(line[j], over[j])


@kernel
def _spread(
    mask: NDArray[np.int8],
    lattice: tuple[Point, Point, Point],
    slack: float,
    threshold: int,
    overhang: int,
    result: NDArray[np.int8],
) -> None:
    (corner, down, across), (rows, cols) = lattice, result.shape
    # Two squares overlap unless a side of either one separates them.
    side, slant = hypot(down[0], down[1]), abs(down[0]) + abs(across[0])
    half, apart = slant / 2 - slack, side * (side / 2 - slack) + slant / 2
    for i in range(mask.shape[0]):
        for j in range(mask.shape[1]):
            if mask[i, j] <= 0:
                continue
            value = KEEPOUT if mask[i, j] >= threshold else signed(mask[i, j])
            row = corner[0] + (i + 0.5) * down[0] + (j + 0.5) * across[0]
            col = corner[1] + (i + 0.5) * down[1] + (j + 0.5) * across[1]
            off = overhang if value == KEEPOUT else 0
            for r in range(max(floor(row - half), -off), min(ceil(row + half), rows + off)):
                for c in range(max(floor(col - half), -off), min(ceil(col + half), cols + off)):
                    dr, dc = r + 0.5 - row, c + 0.5 - col
                    offsets = dr * down[0] + dc * down[1], dr * across[0] + dc * across[1]
                    if max(abs(offsets[0]), abs(offsets[1])) < apart:
                        cell = min(max(r, 0), rows - 1), min(max(c, 0), cols - 1)
                        result[cell] = max(result[cell], value)
