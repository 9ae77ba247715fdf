"""Convert world coordinates to pixels, with x to the right and y up whatever the map's yaw."""

from math import ceil, cos, sin

import numpy as np
from numpy.typing import ArrayLike, NDArray
from PIL import Image

from astar_planner.maps.grid import Grid

Pixel = tuple[float, float]

# Pillow's drawing counts in 32-bit integers; anything this far out is off the picture anyway.
_FAR_PIXELS = 1e5


class Viewport:
    """The smallest upright rectangle round `grid`, with `size` pixels on its longer side."""

    def __init__(self, grid: Grid, size: int) -> None:
        rows, cols = grid.data.shape
        x, y = grid.to_world(np.array([0.0, 0, rows, rows]), np.array([0.0, cols, 0, cols]))
        self.left, self.right = float(x.min()), float(x.max())
        self.bottom, self.top = float(y.min()), float(y.max())
        width, height = self.right - self.left, self.top - self.bottom
        self.pixels_per_metre = size / max(width, height)
        self.size = (
            max(1, round(width * self.pixels_per_metre)),
            max(1, round(height * self.pixels_per_metre)),
        )

    def pixels(self, points: ArrayLike) -> list[Pixel]:
        """Return the pixel of each (x, y, ...) in `points`, without consecutive repeats."""
        world = np.asarray(points, float)
        if world.size == 0:
            return []
        exact = (world[:, :2] - (self.left, self.top)) * (1, -1) * self.pixels_per_metre
        whole = np.clip(exact, -_FAR_PIXELS, _FAR_PIXELS).round()
        moved = np.append(True, (whole[1:] != whole[:-1]).any(axis=1))
        return [(x, y) for x, y in whole[moved].tolist()]

    def mask(self, grid: Grid, opacity: NDArray[np.uint8]) -> Image.Image:
        """Return `opacity`, which has a value for each cell of `grid`, as a mask of pixels."""
        yaw = grid.origin[2]
        cells_per_pixel = 1 / (self.pixels_per_metre * grid.resolution)
        # A pixel that covers several cells takes the most opaque, so that no thin wall vanishes.
        block = ceil(cells_per_pixel * (abs(cos(yaw)) + abs(sin(yaw))) - 1e-9)
        if block > 1:
            opacity = _block_maximum(_block_maximum(opacity, block).T, block).T
        row, col = grid.to_cells(self.left, self.top)
        c, s = cos(yaw) * cells_per_pixel / block, sin(yaw) * cells_per_pixel / block
        pixel_to_block = (c, -s, col / block, -s, -c, row / block)
        blocks = Image.fromarray(np.ascontiguousarray(opacity))
        return blocks.transform(self.size, Image.Transform.AFFINE, pixel_to_block)


def _block_maximum(values: NDArray[np.uint8], block: int) -> NDArray[np.uint8]:
    """Return the maximum of each run of `block` rows."""
    return np.stack([values[at : at + block].max(axis=0) for at in range(0, len(values), block)])
