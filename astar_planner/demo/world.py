"""What is really there, and how much of it the robot has seen."""

import numpy as np
from numpy.typing import NDArray

from astar_planner.maps.grid import UNKNOWN, Grid

Window = tuple[slice, slice]

# Metres of unknown round a growing map, so that a way round all that has been seen exists.
_UNKNOWN_BORDER = 1.0


class World:
    """A floor and its map. With `explore`, the map starts small and unknown, and grows."""

    def __init__(self, floor: Grid, sensor_range: float, explore: bool = False) -> None:
        self.floor = Grid(floor.data.astype(np.int8), floor.resolution, floor.origin)
        self.truth = self.floor.copy()
        """The floor with the boxes on it. The map never shows those."""
        self._sensor_range = sensor_range
        self._seen = np.full_like(self.truth.data, UNKNOWN) if explore else self.truth.data.copy()
        self._mapped: Window | None = None
        if not explore:
            self._mapped = slice(0, self._seen.shape[0]), slice(0, self._seen.shape[1])

    def map(self) -> Grid:
        """Return the robot's map as it is now. Call `sense` first."""
        assert self._mapped is not None
        rows, cols = self._mapped
        x, y = self.floor.to_world(float(rows.start), float(cols.start))
        origin = (x, y, self.floor.origin[2])
        return Grid(self._seen[self._mapped].copy(), self.floor.resolution, origin)

    def sense(self, x: float, y: float) -> bool:
        """Map the floor in range, even through walls. Return whether the map changed."""
        window = self.window(x, y, self._sensor_range)
        changed = self._distances(x, y, window) <= self._sensor_range
        changed &= self._seen[window] != self.floor.data[window]
        np.copyto(self._seen[window], self.floor.data[window], where=changed)
        return self.extend_map(x, y) | bool(changed.any())

    def extend_map(self, x: float, y: float) -> bool:
        """Stretch the map over a place and its surroundings. Return whether it grew."""
        new = self.window(x, y, self._sensor_range + _UNKNOWN_BORDER)
        old = self._mapped
        rows, cols = (
            slice(min(a.start, b.start), max(a.stop, b.stop))
            for a, b in zip(old or new, new, strict=True)
        )
        self._mapped = rows, cols
        return self._mapped != old

    def window(self, x: float, y: float, reach: float) -> Window:
        """Return the floor's cells that touch a square `reach` metres each way from a place."""
        cells = reach / self.floor.resolution
        rows, cols = (
            slice(min(max(int(at - cells), 0), size), min(max(int(at + cells) + 1, 0), size))
            for at, size in zip(self.floor.to_cells(x, y), self._seen.shape, strict=True)
        )
        return rows, cols

    def _distances(self, x: float, y: float, window: Window) -> NDArray[np.float64]:
        """Return the metres from a place to the nearest point of each cell."""
        rows, cols = (
            np.maximum(np.abs(np.arange(span.start, span.stop) + 0.5 - at) - 0.5, 0.0)
            for span, at in zip(window, self.floor.to_cells(x, y), strict=True)
        )
        return np.asarray(np.hypot(rows[:, None], cols) * self.floor.resolution)
