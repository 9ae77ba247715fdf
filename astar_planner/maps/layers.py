"""The static map, and the layers that lie over it. Each keeps its own cells."""

from operator import index
from typing import Any, Protocol

import numpy as np
from numpy.typing import ArrayLike, NDArray

from astar_planner.core.settings import Settings
from astar_planner.maps.changed_cells import changed_boxes
from astar_planner.maps.grid import Grid, checked_shape, checked_values, overhang
from astar_planner.maps.weight_grid import Box


class Layer(Protocol):
    """Something that adds to the static map, such as a mask. It outlives any one map."""

    def fit(self, grid: Grid, settings: Settings) -> None:
        """Lay the layer over the cells of a new map, or lay it again for new settings."""

    def merge(self, box: Box, values: NDArray[np.int8]) -> None:
        """Raise `values` inside `box`. They hold the static map and the layers before this one."""


class LayeredMap:
    """Each method that changes it returns boxes round the values that may have changed."""

    def __init__(self, grid: Grid, settings: Settings, layers: dict[str, Layer]) -> None:
        self.static = grid.copy()
        """The map as it was given, with its patches. No layer ever writes to it."""
        self._static_values = self.static.data.view()
        self.static.data.flags.writeable = False  # An edit from outside would go unnoticed.
        self._settings, self._layers = settings, dict(layers)
        for layer in layers.values():
            layer.fit(self.static, settings)
        self.values = self._merge_all()
        """The static map with every layer merged in."""

    def patch(self, row: int, col: int, values: ArrayLike, name: str) -> list[Box]:
        """Write a rectangle of values into the static map."""
        own, new = self._static_values, checked_shape(values, name)
        if new.dtype != np.int8:
            new = checked_values(new, name).astype(np.int8)
        if np.may_share_memory(new, own):  # A view of the map would change while it is read.
            new = new.copy()
        top, left = _whole_number(row, "row"), _whole_number(col, "col")
        if problem := overhang(top, left, new, own):
            raise ValueError(problem)
        boxes = changed_boxes(own, new, top, left)
        parts = [new[b.top - top : b.bottom - top, b.left - left : b.right - left] for b in boxes]
        for part in parts:  # The other values were checked when they came in.
            checked_values(part, name)
        for box, part in zip(boxes, parts, strict=True):
            own[box.slices] = part
            if self._layers:
                self._merge(box, self.values)
        return boxes

    def set_layer(self, name: str, layer: Layer | None) -> list[Box]:
        """Add or replace the layer of this name, or remove it."""
        if layer is None:
            self._layers.pop(name, None)
        else:
            layer.fit(self.static, self._settings)
            self._layers[name] = layer
        before, self.values = self.values, self._merge_all()
        return changed_boxes(before, self.values, 0, 0)

    def get(self, name: str) -> Layer | None:
        return self._layers.get(name)

    def merge_again(self, boxes: list[Box]) -> list[Box]:
        """Take in that a layer has changed inside `boxes`."""
        for box in boxes:
            self._merge(box, self.values)
        return boxes

    def _merge_all(self) -> NDArray[np.int8]:
        if not self._layers:
            return self._static_values
        values = np.empty_like(self._static_values)
        self._merge(Box(0, 0, *values.shape), values)
        return values

    def _merge(self, box: Box, values: NDArray[np.int8]) -> None:
        values[box.slices] = self._static_values[box.slices]
        for layer in self._layers.values():
            layer.merge(box, values)


def _whole_number(value: Any, name: str) -> int:
    try:
        return index(value)
    except TypeError:
        raise ValueError(f"the patch's {name} must be a whole number, not {value!r}") from None
