"""The obstacles as one bit for each cell, so that a whole row under a body is tested at once."""

from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from astar_planner.core.jit import inlined, unsigned
from astar_planner.core.settings import Settings
from astar_planner.maps.cost_model import is_last_resort
from astar_planner.maps.costmap import Costmap
from astar_planner.maps.grid import UNKNOWN
from astar_planner.maps.weight_grid import BLOCKED, LAST_RESORT, UNKNOWN_PATCH, Box, whole

_CELLS_AT_ONCE = 1 << 18
_ALL = np.uint64(2**64 - 1)


class Bits(NamedTuple):
    words: NDArray[np.uint64]
    """Column `col` of a row is bit `col % 64` of its word `col // 64`."""
    cols: int
    edge_blocks: bool
    """Whether all that lies off the map counts as set."""


class Obstacles(NamedTuple):
    for_body: Bits
    for_origin: Bits
    """The cells that the origin of the robot's frame must stay out of."""


class ObstacleBits:
    """Follows one costmap as it changes."""

    def __init__(self, costmap: Costmap, settings: Settings) -> None:
        # The costmap will hold this object. Holding it in turn would keep both from being freed.
        self._weights, self._layers = costmap.weights, costmap.layers
        shape = costmap.grid.data.shape
        self._marks_patches = costmap.model.inflates_unknown
        forbids_edge = self._marks_patches and not settings.allow_unknown
        self.solid = Obstacles(_no_bits(shape, forbids_edge), _no_bits(shape, True))
        """What no path may touch."""
        self.has_last_resort = is_last_resort(settings) and costmap.heaviest_known < LAST_RESORT
        self.off_known_way = self.solid
        """What a known way may not touch. That includes all that is solid."""
        if self.has_last_resort:
            for_body = _no_bits(shape, self._marks_patches)
            self.off_known_way = Obstacles(for_body, _no_bits(shape, True))
        self._update(whole(costmap.weights))
        costmap.listeners.append(self._update)

    def _update(self, changed: Box) -> None:
        weights = self._weights
        right = min(changed.right + 7 & ~7, weights.cols)  # Whole bytes are written.
        changed = changed._replace(left=changed.left & ~7, right=right)
        for box in changed.bands(_CELLS_AT_ONCE // (right - changed.left)):
            cells = weights.unpadded(weights.flat)[box.slices]
            solid = cells >= UNKNOWN_PATCH
            _write(self.solid.for_body, box, solid)
            _write(self.solid.for_origin, box, cells >= BLOCKED)
            if self.has_last_resort:
                if self._marks_patches and self._layers.values[box.slices].min() == UNKNOWN:
                    solid |= self._patches_in(box)
                _write(self.off_known_way.for_body, box, solid)
                _write(self.off_known_way.for_origin, box, cells >= LAST_RESORT)

    def _patches_in(self, box: Box) -> NDArray[np.bool_]:
        """Which cells belong to an unknown square of 2 x 2."""
        outer = box.grown(1, self._weights)
        unknown = self._layers.values[outer.slices] == UNKNOWN
        pairs = unknown[1:] & unknown[:-1]
        squares, patches = pairs[:, 1:] & pairs[:, :-1], np.zeros(unknown.shape, np.bool_)
        for rows in (patches[1:], patches[:-1]):
            rows[:, 1:] |= squares
            rows[:, :-1] |= squares
        top, left = box.top - outer.top, box.left - outer.left
        return patches[top : box.bottom - outer.top, left : box.right - outer.left]


def bits_of(cells: NDArray[np.bool_]) -> Bits:
    bits = _no_bits(cells.shape, False)
    _write(bits, Box(0, 0, *cells.shape), cells)
    return bits


def _no_bits(shape: tuple[int, ...], edge_blocks: bool) -> Bits:
    return Bits(np.zeros((shape[0], (shape[1] + 63) // 64), np.uint64), shape[1], edge_blocks)


def _write(bits: Bits, box: Box, cells: NDArray[np.bool_]) -> None:
    packed = np.packbits(cells, axis=1, bitorder="little")
    bits.words.view(np.uint8)[box.top : box.bottom, box.left // 8 : (box.right + 7) // 8] = packed


@inlined
def any_set(bits: Bits, row: int, first: int, last: int) -> bool:
    """Whether any cell from column `first` to column `last`, both on the map, is set."""
    found = bits.words[unsigned(row), unsigned(first >> 6)] & _ALL << unsigned(first & 63)
    for word in range((first >> 6) + 1, (last >> 6) + 1):
        if found:
            return True
        found = bits.words[unsigned(row), unsigned(word)]
    return bool(found & _ALL >> unsigned(63 - (last & 63)))


@inlined
def is_set(bits: Bits, row: int, col: int) -> bool:
    return bool(bits.words[unsigned(row), unsigned(col >> 6)] >> unsigned(col & 63) & unsigned(1))
