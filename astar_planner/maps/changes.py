"""Find what changed while copying new cells over old ones."""

from typing import Any

import numpy as np
from numpy.typing import NDArray

from astar_planner.jit import inlined, kernel
from astar_planner.maps.terrain import Box

# Changes are boxed tile by tile, so that two far apart do not make one huge box.
_TILE = 128


def copy_changes(new: NDArray[Any], values: NDArray[np.int8], top: int, left: int) -> list[Box]:
    """Write `new` into `values` at (top, left). Return boxes round the cells that changed."""
    new = np.ascontiguousarray(new, np.int8).view()
    new.flags.writeable = False  # To Numba this is another type, and one type compiles once.
    tiles = np.zeros((-(-new.shape[0] // _TILE), -(-new.shape[1] // _TILE), 4), np.int64)
    _copy_rows(new, values, top, left, tiles)
    return [Box(*corners) for corners in tiles[tiles[..., 2] > 0].tolist()]


@kernel
def _copy_rows(
    new: NDArray[np.int8], values: NDArray[np.int8], top: int, left: int, tiles: NDArray[np.int64]
) -> None:
    for i in range(new.shape[0]):
        old = values[top + i, left : left + new.shape[1]]
        if not _differ(old, new[i]):
            continue
        for j in range(0, len(old), _TILE):
            first, last = overwrite(old[j : j + _TILE], new[i, j:])
            if first < last:
                box = tiles[i // _TILE, j // _TILE]
                if box[2] == 0:
                    box[0], box[1] = top + i, left + j + first
                box[1] = min(box[1], left + j + first)
                box[2], box[3] = top + i + 1, max(box[3], left + j + last)


@inlined
def overwrite(old: NDArray[Any], new: NDArray[Any]) -> tuple[int, int]:
    """Copy the start of `new` over `old`. Return the range that differed, which may be empty."""
    if not _differ(old, new):
        return 0, 0
    first, last = 0, len(old)
    while old[first] == new[first]:
        first += 1
    while old[last - 1] == new[last - 1]:
        last -= 1
    for j in range(len(old)):
        old[j] = new[j]
    return first, last


@inlined
def _differ(old: NDArray[Any], new: NDArray[Any]) -> bool:
    differ = False
    for j in range(len(old)):  # No early exit: that would stop the compiler from vectorising.
        differ |= old[j] != new[j]
    return differ
