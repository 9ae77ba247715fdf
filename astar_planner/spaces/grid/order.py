"""What a pass over the tree aims at, and so the order in which it expands cells."""

from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from astar_planner.core.jit import inlined
from astar_planner.spaces.grid.heuristics import WEIGHT_BITS, Heuristic


class Order(NamedTuple):
    """Cells are expanded by the key g_factor x g + h_factor x h."""

    g_factor: int
    h_factor: int
    """With WEIGHT_BITS binary places."""
    bucket_bits: int
    """The width of a bucket, as a power of 2."""
    stamp: int
    """Marks the cells that this pass has closed; if they improve, they wait for the next (ARA*).
    With 0, cells are reopened at once."""


# Wider buckets reopen more cells, and narrower ones are mostly empty. A step is 408 wide.
OPTIMAL = Order(1, 1 << WEIGHT_BITS, 4, 0)
# Landmarks bring many more keys close together.
OPTIMAL_WITH_LANDMARKS = OPTIMAL._replace(bucket_bits=3)


class Aim(NamedTuple):
    """What one pass over the tree is after."""

    heuristic: Heuristic
    order: Order
    diagonals: bool
    jumps: NDArray[np.int8]
    """The jump table for JPS, or empty."""


@inlined
def key_of(order: Order, g: int, h: int) -> int:
    return order.g_factor * g + (order.h_factor * h >> WEIGHT_BITS)
