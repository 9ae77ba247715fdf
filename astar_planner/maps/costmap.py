"""A map together with its weights, kept up to date one change at a time."""

from operator import index
from typing import Any

import numpy as np
from numpy.typing import ArrayLike, NDArray

from astar_planner.core.settings import Settings
from astar_planner.maps import keepout
from astar_planner.maps.changed_cells import changed_boxes
from astar_planner.maps.cost_model import MAX_COST, cost_model, weight_for
from astar_planner.maps.grid import Grid, checked_shape, checked_values, overhang
from astar_planner.maps.inflation import inflate
from astar_planner.maps.weight_grid import BLOCKED, Box, WeightGrid, reach_of, whole


class Costmap:
    """Each method that changes it returns boxes round the weights that changed."""

    def __init__(self, grid: Grid, settings: Settings, mask: Grid | None) -> None:
        self.model = cost_model(settings, grid.resolution)
        self.heaviest = int(weight_for(MAX_COST, settings))
        self.grid = grid.copy()
        self._values = self.grid.data.view()
        self.grid.data.flags.writeable = False  # An edit from outside would go unnoticed.
        self._settings = settings
        rows, cols = grid.data.shape
        flat = np.full((rows + 2) * (cols + 2), BLOCKED, np.uint16)
        self.weights = WeightGrid(flat, rows, cols)
        self._mask, self._merged = self._masked(mask)
        inflate(self._merged, self.model, self.weights, whole(self.weights))

    def lines_up_with(self, grid: Grid) -> bool:
        """Whether `grid` has the same cells in the same places."""
        own = self.grid
        same_size = grid.data.shape == own.data.shape
        return same_size and grid.resolution == own.resolution and grid.origin == own.origin

    def patch(self, row: int, col: int, values: ArrayLike, name: str) -> list[Box]:
        new = checked_shape(values, name)
        if new.dtype != np.int8:
            new = checked_values(new, name).astype(np.int8)
        if np.may_share_memory(new, self._values):  # A view of `grid` would change as it is read.
            new = new.copy()
        top, left = _whole_number(row, "row"), _whole_number(col, "col")
        if problem := overhang(top, left, new, self._values):
            raise ValueError(problem)
        boxes = changed_boxes(self._values, new, top, left)
        parts = [new[b.top - top : b.bottom - top, b.left - left : b.right - left] for b in boxes]
        for part in parts:  # The other values were checked when they came in.
            checked_values(part, name)
        for box, part in zip(boxes, parts, strict=True):
            self._values[box.slices] = part
            if self._mask is not None:
                keepout.merge(self._values, self._mask, box, self._merged)
        return self._reinflate(boxes)

    def set_keepout(self, mask: Grid | None) -> list[Box]:
        before = self._merged
        self._mask, self._merged = self._masked(mask)
        return self._reinflate(changed_boxes(before, self._merged, 0, 0))

    def _masked(self, mask: Grid | None) -> tuple[NDArray[np.int8] | None, NDArray[np.int8]]:
        """Return the mask on this map's cells, and the values with it merged in."""
        if mask is None:
            return None, self._values
        laid = keepout.resampled(mask, self.grid, self._settings)
        merged = np.empty_like(self._values)
        keepout.merge(self._values, laid, whole(self.weights), merged)
        return laid, merged

    def _reinflate(self, boxes: list[Box]) -> list[Box]:
        return [
            change
            for box in reach_of(boxes, self.model.reach, self.weights)
            for change in inflate(self._merged, self.model, self.weights, box)
        ]


def _whole_number(value: Any, name: str) -> int:
    try:
        return index(value)
    except TypeError:
        raise ValueError(f"the patch's {name} must be a whole number, not {value!r}") from None
