"""What kernels see of a map: one integer weight for each cell, inside a blocked border."""

from collections.abc import Callable
from typing import Any, NamedTuple

import numpy as np
from numpy.typing import NDArray

from astar_planner.core.jit import inlined, signed, unsigned
from astar_planner.core.types import Cell, Point

# The weight of open floor. Two of them make 408, and 577/408 is within 2e-6 of the root of 2.
UNIT = 204

# Unknown space weighs this many times as much as mapped space, where it is a last resort.
LAST_RESORT_FACTOR = 100
# Such weights would not fit 16 bits, so those above this are stored in steps of 100. That keeps
# their order, and only sums need `unpacked`.
LAST_RESORT = LAST_RESORT_FACTOR * UNIT

# Cells from BLOCKED up cannot be entered. Where several of these apply, the highest wins.
# The robot's body would cover unknown space or leave the map, while allow_unknown is off.
NEAR_UNKNOWN = BLOCKED = 65531
# The robot's body would touch an obstacle.
TOO_NEAR = 65532
# Unknown while allow_unknown is off. The robot's body may cover a speck, but not a patch.
UNKNOWN_SPECK, UNKNOWN_PATCH = 65533, 65534
OBSTACLE = 65535


class WeightGrid(NamedTuple):
    flat: NDArray[np.uint16]
    """Flat, row after row. The border means that no step needs a bounds check."""
    rows: int
    cols: int

    def flat_index(self, cell: Cell) -> int:
        return _index(self, cell[0], cell[1])

    def holds(self, point: Point) -> bool:
        return _holds(self, point)

    def weight(self, cell: Cell) -> int:
        return self.flat.item(_index(self, cell[0], cell[1]))

    def window(self, box: "Box") -> "WeightGrid":
        """Return a copy of the cells in `box`, inside a blocked border of its own."""
        cells = self.flat.reshape(self.rows + 2, -1)[
            box.top : box.bottom + 2, box.left : box.right + 2
        ].copy()
        cells[0] = cells[-1] = cells[:, 0] = cells[:, -1] = BLOCKED
        return WeightGrid(cells.ravel(), box.bottom - box.top, box.right - box.left)

    def unpadded(self, array: NDArray[Any]) -> NDArray[Any]:
        """View an array that is laid out like `flat` as [row, col], without the border."""
        return array.reshape(self.rows + 2, self.cols + 2)[1:-1, 1:-1]


class Box(NamedTuple):
    """Rows from `top` up to `bottom`, and columns from `left` up to `right`."""

    top: int
    left: int
    bottom: int
    right: int

    @property
    def area(self) -> int:
        return (self.bottom - self.top) * (self.right - self.left)

    @property
    def slices(self) -> tuple[slice, slice]:
        return slice(self.top, self.bottom), slice(self.left, self.right)

    def holds(self, cell: Cell) -> bool:
        return self.top <= cell[0] < self.bottom and self.left <= cell[1] < self.right

    def grown(self, margin: int, weights: WeightGrid) -> "Box":
        """Return this box with a margin, cut to the map."""
        top, left, bottom, right = self
        return Box(
            max(top - margin, 0),
            max(left - margin, 0),
            min(bottom + margin, weights.rows),
            min(right + margin, weights.cols),
        )

    def bands(self, height: int) -> list["Box"]:
        """Split this box into bands of at most `height` rows, and at least one."""
        top, left, bottom, right = self
        height = max(height, 1)
        return [
            Box(row, left, min(row + height, bottom), right) for row in range(top, bottom, height)
        ]


def around(cell: Cell, margin: int, weights: WeightGrid) -> Box:
    return Box(cell[0], cell[1], cell[0] + 1, cell[1] + 1).grown(margin, weights)


def whole(weights: WeightGrid) -> Box:
    return Box(0, 0, weights.rows, weights.cols)


def reach_of(boxes: list[Box], margin: int, weights: WeightGrid) -> list[Box]:
    """Return `boxes` with a margin, or the whole map if that is less work."""
    grown = [box.grown(margin, weights) for box in boxes]
    overlapping = sum(box.area for box in grown) > weights.rows * weights.cols
    return [whole(weights)] if overlapping else grown


def centre(cell: Cell) -> Point:
    return cell[0] + 0.5, cell[1] + 0.5


def pack_all(weight: Any) -> Any:
    """Return a weight in the form in which it is stored."""
    return np.minimum(weight, LAST_RESORT + (weight - LAST_RESORT + 50) // LAST_RESORT_FACTOR)


def unpack_all(stored: Any) -> Any:
    """Return the weight that a stored number stands for."""
    return np.maximum(stored, LAST_RESORT + (stored - LAST_RESORT) * LAST_RESORT_FACTOR)


packed: Callable[[int], int] = inlined(pack_all)
unpacked: Callable[[int], int] = inlined(unpack_all)


def _holds(weights: WeightGrid, point: Point) -> bool:
    return 0 <= point[0] < weights.rows and 0 <= point[1] < weights.cols


def _index(weights: WeightGrid, row: int, col: int) -> int:
    return (row + 1) * (weights.cols + 2) + col + 1


centre_of, index_of, on_map = inlined(centre), inlined(_index), inlined(_holds)


@inlined
def cell_of(weights: WeightGrid, index: int) -> Cell:
    row = signed(np.uint32(index) // np.uint32(weights.cols + 2)) - 1
    return row, index - index_of(weights, row, 0)


@inlined
def weight_of(weights: WeightGrid, index: int) -> int:
    return signed(weights.flat[unsigned(index)])


@inlined
def weight_at(weights: WeightGrid, row: int, col: int) -> int:
    return weight_of(weights, index_of(weights, row, col))


@inlined
def span(weights: WeightGrid, row: int, left: int, right: int) -> slice:
    """Where part of a row lies in `flat`."""
    return slice(index_of(weights, row, left), index_of(weights, row, right))
