"""A layered map together with its weights, kept up to date one change at a time."""

from collections.abc import Callable

import numpy as np
from numpy.typing import ArrayLike, NDArray

from astar_planner.core.settings import Settings
from astar_planner.maps.changed_cells import changed_boxes
from astar_planner.maps.cost_model import MAX_COST, cost_model, heaviest_weight, weight_for
from astar_planner.maps.grid import Grid
from astar_planner.maps.inflation import NO_MASK_COSTS, Inflation
from astar_planner.maps.keepout_layer import COST_MASK, CostMaskLayer
from astar_planner.maps.layers import Layer, LayeredMap
from astar_planner.maps.obstacle_layer import OBSTACLES, ObstacleLayer
from astar_planner.maps.weight_grid import BLOCKED, UNKNOWN_PATCH, Box, WeightGrid, reach_of, whole


class Costmap:
    """Each method that changes it returns boxes round the weights that changed."""

    def __init__(self, grid: Grid, settings: Settings, layers: dict[str, Layer]) -> None:
        self.model = cost_model(settings, grid.resolution)
        self.heaviest = heaviest_weight(settings)
        self.heaviest_known = round(float(weight_for(MAX_COST, settings)))
        """The weight of the costliest cell that a known way can cross."""
        self.layers = LayeredMap(grid, settings, layers)
        self.grid = self.layers.static
        rows, cols = grid.data.shape
        forbids_edge = self.model.inflates_unknown and not settings.allow_unknown
        border = UNKNOWN_PATCH if forbids_edge else BLOCKED
        self.weights = WeightGrid(np.full((rows + 2) * (cols + 2), border, np.uint16), rows, cols)
        self.listeners: list[Callable[[Box], None]] = []
        """Each is called with every box in which values or weights may have changed."""
        self._inflation = Inflation(self.model, self.weights)
        self._inflation.update(self.layers.values, whole(self.weights), self._mask_costs)

    def lines_up_with(self, grid: Grid) -> bool:
        """Whether `grid` has the same cells in the same places."""
        own = self.grid
        same_size = grid.data.shape == own.data.shape
        return same_size and grid.resolution == own.resolution and grid.origin == own.origin

    def patch(self, row: int, col: int, values: ArrayLike, name: str) -> list[Box]:
        return self._inflate_round(self.layers.patch(row, col, values, name))

    def set_layer(self, name: str, layer: Layer | None) -> list[Box]:
        before, boxes = self._mask_costs, self.layers.set_layer(name, layer)
        if (after := self._mask_costs) is not before:
            none = np.zeros_like(self.layers.values)
            before, after = (costs if len(costs) else none for costs in (before, after))
            boxes += changed_boxes(before, after, 0, 0)
        return self._inflate_round(boxes)

    def move_marks(self, layer: ObstacleLayer, points: NDArray[np.float64]) -> list[Box]:
        """Replace the marks of the obstacle layer, which this costmap has already."""
        return self._inflate_round(self.layers.merge_again(layer.move_to(points)))

    def marked(self, box: Box) -> NDArray[np.bool_]:
        """Which cells of `box` hold a sensor's mark."""
        if isinstance(layer := self.layers.get(OBSTACLES), ObstacleLayer):
            return layer.is_marked[box.slices]
        return np.zeros_like(self.grid.data[box.slices], np.bool_)

    @property
    def _mask_costs(self) -> NDArray[np.int8]:
        layer = self.layers.get(COST_MASK)
        return layer.costs if isinstance(layer, CostMaskLayer) else NO_MASK_COSTS

    def _inflate_round(self, boxes: list[Box]) -> list[Box]:
        # One changed cell can make its neighbours part of an unknown patch.
        reach = self.model.reach + self.model.inflates_unknown
        changes = []
        for box in reach_of(boxes, reach, self.weights):
            changes += self._inflation.update(self.layers.values, box, self._mask_costs)
            for listener in self.listeners:
                listener(box)
        return changes
