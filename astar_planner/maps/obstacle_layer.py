"""The sensors' marks as a layer over the map. Each makes an obstacle of the cell that it is in."""

import numpy as np
from numpy.typing import NDArray

from astar_planner.core.settings import Settings
from astar_planner.maps.grid import OCCUPIED, Grid
from astar_planner.maps.weight_grid import Box

OBSTACLES = "obstacles"
"""The layer's name."""

# Changes are boxed in squares of this many cells. Each box costs about as much as 10,000 cells.
_TILE = 192


class ObstacleLayer:
    def __init__(self, points: NDArray[np.float64]) -> None:
        self._points = points

    def __reduce__(self) -> tuple[type["ObstacleLayer"], tuple[NDArray[np.float64]]]:
        """A copy is fitted to its own planner's map."""
        return ObstacleLayer, (self._points,)

    def fit(self, grid: Grid, settings: Settings) -> None:
        self._grid = grid
        self.is_marked: NDArray[np.bool_] = np.zeros(grid.data.shape, np.bool_)
        self._cells = self._cells_of(self._points)
        self.is_marked.ravel()[self._cells] = True

    def merge(self, box: Box, values: NDArray[np.int8]) -> None:
        part = values[box.slices]
        np.maximum(part, OCCUPIED, out=part, where=self.is_marked[box.slices])

    def move_to(self, points: NDArray[np.float64]) -> list[Box]:
        """Replace the marks. Return boxes round the cells that gained or lost one."""
        is_marked, old, new = self.is_marked.ravel(), self._cells, self._cells_of(points)
        gained = new[~is_marked[new]]
        is_marked[old], is_marked[new] = False, True
        changed = np.concatenate((gained, old[~is_marked[old]]))
        self._points, self._cells = points, new
        # Most marks lie on the map's own walls, where they change nothing.
        changed = changed[self._grid.data.ravel()[changed] < OCCUPIED]
        return _boxes_round(*np.divmod(changed, self.is_marked.shape[1]))

    def _cells_of(self, points: NDArray[np.float64]) -> NDArray[np.int64]:
        """Return the flat index of each point that is on the map."""
        height, width = self.is_marked.shape
        rows, cols = self._grid.to_cells(points[:, 0], points[:, 1])
        on_map = (rows >= 0) & (rows < height) & (cols >= 0) & (cols < width)
        return np.compress(on_map, rows.astype(np.int64) * width + cols.astype(np.int64))


def _boxes_round(rows: NDArray[np.int64], cols: NDArray[np.int64]) -> list[Box]:
    if not len(rows):
        return []
    tiles = ((rows - rows.min()) // _TILE << 32) + (cols - cols.min()) // _TILE
    order = tiles.argsort()
    tiles, cells = tiles[order], np.array((rows[order], cols[order]))
    firsts = [0, *(np.flatnonzero(tiles[1:] != tiles[:-1]) + 1).tolist()]
    least, most = np.minimum.reduceat(cells, firsts, 1), np.maximum.reduceat(cells, firsts, 1) + 1
    return [Box(*corners) for corners in zip(*least.tolist(), *most.tolist(), strict=True)]
