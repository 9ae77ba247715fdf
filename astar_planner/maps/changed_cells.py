"""Find where two arrays of cells differ."""

from typing import Any

import numpy as np
from numpy.typing import NDArray

from astar_planner.core.jit import inlined, kernel
from astar_planner.maps.weight_grid import Box

# Changes are boxed tile by tile, so that two far apart do not make one huge box.
_TILE = 128


def changed_boxes(
    values: NDArray[np.int8], new: NDArray[np.int8], top: int, left: int
) -> list[Box]:
    """Return boxes round the `values` that would change if `new` were written at (top, left)."""
    new = np.ascontiguousarray(new).view()
    new.flags.writeable = False  # To Numba this is another type, and a kernel takes one.
    tiles = np.zeros((-(-new.shape[0] // _TILE) * -(-new.shape[1] // _TILE), 4), np.int64)
    count = _compare_rows(values, new, top, left, tiles)
    return [Box(*corners) for corners in tiles[:count].tolist()]


@kernel
def _compare_rows(
    values: NDArray[np.int8], new: NDArray[np.int8], top: int, left: int, tiles: NDArray[np.int64]
) -> int:
    """Gather a box for each tile that differs at the start of `tiles`. Return how many."""
    across = -(-new.shape[1] // _TILE)
    for i in range(new.shape[0]):
        old = values[top + i, left : left + new.shape[1]]
        if not _differ(old, new[i]):
            continue
        for j in range(0, len(old), _TILE):
            first, last = changed_range(old[j : j + _TILE], new[i, j:])
            if first < last:
                box = tiles[i // _TILE * across + j // _TILE]
                if box[2] == 0:
                    box[0], box[1] = top + i, left + j + first
                box[1] = min(box[1], left + j + first)
                box[2], box[3] = top + i + 1, max(box[3], left + j + last)
    count = 0
    for i in range(len(tiles)):
        if tiles[i, 2] > 0:
            for side in range(4):
                tiles[count, side] = tiles[i, side]
            count += 1
    return count


@inlined
def changed_range(old: NDArray[Any], new: NDArray[Any]) -> tuple[int, int]:
    """Return the range, perhaps empty, in which `old` differs from the start of `new`."""
    if not _differ(old, new):
        return 0, 0
    first, last = 0, len(old)
    while old[first] == new[first]:
        first += 1
    while old[last - 1] == new[last - 1]:
        last -= 1
    return first, last


@inlined
def _differ(old: NDArray[Any], new: NDArray[Any]) -> bool:
    differ = False
    for j in range(len(old)):  # No early exit: that would stop the compiler from vectorising.
        differ |= old[j] != new[j]
    return differ
