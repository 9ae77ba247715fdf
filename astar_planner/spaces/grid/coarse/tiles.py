"""The coarse copy of a map: the least weight in each square tile of cells."""

from math import log2

import numpy as np
from numpy.typing import NDArray

from astar_planner.core.jit import kernel, unsigned
from astar_planner.maps.weight_grid import BLOCKED, OBSTACLE, Box, WeightGrid, span, whole

_LEAST_BITS, _MOST_BITS = 2, 4


def tile_bits_for(radius: float) -> int:
    """Return the side of a tile as a power of 2, for a robot of this radius in cells.

    Larger tiles make a quicker search. But a wall, with the robot's radius on either side, must
    be two tiles thick, or the coarse search leaks through it.
    """
    return min(max(int(log2(radius + 1)), _LEAST_BITS), _MOST_BITS)


class Tiles:
    """Entry (i, j) of `least` stands both for a tile and for the corner where that tile begins.

    So it has one more row and column, all blocked, for the corners on the map's far sides.
    """

    def __init__(self, weights: WeightGrid, bits: int) -> None:
        self._weights, self.bits = weights, bits
        rows, cols = (((size - 1) >> bits) + 2 for size in (weights.rows, weights.cols))
        self.least = WeightGrid(np.full((rows + 2) * (cols + 2), OBSTACLE, np.uint16), rows, cols)
        self._line = np.empty(cols << bits, np.uint16)
        self.update(whole(weights))

    def update(self, changed: Box) -> Box | None:
        """Take in that weights changed in a box. Return a box of tiles if any of them changed."""
        top, left, bottom, right = changed
        bits = self.bits
        box = Box(top >> bits, left >> bits, ((bottom - 1) >> bits) + 1, ((right - 1) >> bits) + 1)
        return box if _take_least(self._weights, bits, box, self._line, self.least) else None

    def show_the_walls(self) -> bool:
        """Whether a fair share of the blocked cells fill whole tiles. Thinner walls vanish."""
        blocked_cells, blocked_tiles = (
            int(np.count_nonzero(grid.unpadded(grid.flat)[:-1:step, :-1] >= BLOCKED)) * step
            for grid, step in ((self._weights, 7), (self.least, 1))
        )
        return 4 * (blocked_tiles << 2 * self.bits) >= blocked_cells


@kernel
def _take_least(
    weights: WeightGrid, bits: int, box: Box, line: NDArray[np.uint16], least: WeightGrid
) -> bool:
    """Work out the tiles in `box`. Return whether any changed."""
    changed, left, right = False, box.left << bits, min(box.right << bits, weights.cols)
    for i in range(box.top, box.bottom):
        count = (box.right - box.left) << bits
        line[:count] = OBSTACLE
        for row in range(i << bits, min((i + 1) << bits, weights.rows)):
            cells = weights.flat[span(weights, row, left, right)]
            for j in range(len(cells)):
                line[j] = min(line[j], cells[j])
        tiles = least.flat[span(least, i, box.left, box.right)]
        for j in range(len(tiles)):
            lightest = np.uint16(OBSTACLE)
            for quarter in range(1 << bits - 2):
                k = unsigned((j << bits) + 4 * quarter)
                one = min(line[k], line[k + unsigned(1)])
                lightest = min(lightest, one, line[k + unsigned(2)], line[k + unsigned(3)])
            changed |= tiles[j] != lightest
            tiles[j] = lightest
    return changed
