"""A map together with its weights, kept up to date one change at a time."""

from operator import index
from typing import Any

import numpy as np
from numpy.typing import ArrayLike, NDArray

from astar_planner.maps import keepout
from astar_planner.maps.changes import copy_changes
from astar_planner.maps.cost_model import MAX_COST, cost_model, weight_for
from astar_planner.maps.grid import Grid, checked_values
from astar_planner.maps.inflation import inflate
from astar_planner.maps.terrain import BLOCKED, Box, Terrain, reach_of, whole
from astar_planner.settings import Settings


class Costmap:
    """Each method that changes it returns boxes round the weights that changed."""

    def __init__(self, grid: Grid, settings: Settings, mask: Grid | None) -> None:
        self.model = cost_model(settings, grid.resolution)
        self.heaviest = int(weight_for(MAX_COST, settings))
        self.grid = grid.copy()
        self._threshold = settings.occupied_threshold
        self._mask: NDArray[np.int8] | None = None
        self._merged = self.grid.data
        if mask is not None:
            self._mask = keepout.resampled(mask, grid, self._threshold)
            self._merged = keepout.merged(self.grid.data, self._mask)
        rows, cols = grid.data.shape
        weights = np.full((rows + 2) * (cols + 2), BLOCKED, np.uint16)
        self.terrain = Terrain(weights, rows, cols)
        inflate(self._merged, self.model, self.terrain, whole(self.terrain))

    def lines_up_with(self, grid: Grid) -> bool:
        """Whether `grid` has the same cells in the same places."""
        own = self.grid
        same_size = grid.data.shape == own.data.shape
        return same_size and grid.resolution == own.resolution and grid.origin == own.origin

    def patch(self, row: int, col: int, values: ArrayLike, name: str) -> list[Box]:
        new = checked_values(values, name)
        top, left = _whole_number(row, "row"), _whole_number(col, "col")
        (height, width), (rows, cols) = new.shape, self.grid.data.shape
        if not (0 <= top <= rows - height and 0 <= left <= cols - width):
            raise ValueError(
                f"the patch of {width} x {height} cells at row {top}, column {left} "
                f"lies outside the map of {cols} x {rows} cells"
            )
        boxes = copy_changes(new, self.grid.data, top, left)
        if self._mask is not None:
            for box in boxes:
                part = box.slices
                self._merged[part] = keepout.merged(self.grid.data[part], self._mask[part])
        return self._reinflate(boxes)

    def set_keepout(self, mask: Grid | None) -> list[Box]:
        before = self._merged.copy()
        if mask is None:
            self._mask, self._merged = None, self.grid.data
        else:
            self._mask = keepout.resampled(mask, self.grid, self._threshold)
            self._merged = keepout.merged(self.grid.data, self._mask)
        return self._reinflate(copy_changes(self._merged, before, 0, 0))

    def _reinflate(self, boxes: list[Box]) -> list[Box]:
        return [
            change
            for box in reach_of(boxes, self.model.reach, self.terrain)
            for change in inflate(self._merged, self.model, self.terrain, box)
        ]


def _whole_number(value: Any, name: str) -> int:
    try:
        return index(value)
    except TypeError:
        raise ValueError(f"the patch's {name} must be a whole number, not {value!r}") from None
