"""The steps that a robot may take from a cell, and what they cost."""

import numpy as np

from astar_planner.core.jit import inlined, unsigned
from astar_planner.maps.weight_grid import BLOCKED, UNIT, WeightGrid, unpacked, weight_of

# Directions go round the compass, so the even ones are straight and the odd ones diagonal.
ROW_STEP = np.array([0, 1, 1, 1, 0, -1, -1, -1])
COL_STEP = np.array([1, 1, 0, -1, -1, -1, 0, 1])

# Costs are integers: floats break ties between equal paths, and D* Lite can then loop.
STRAIGHT, DIAGONAL = 2 * UNIT, 577
_ROOT_2 = round(2**0.5 * (1 << 16))


@inlined
def turned(direction: int, eighths: int) -> int:
    return (direction + eighths) & 7


@inlined
def offset(weights: WeightGrid, direction: int) -> int:
    """How far apart a cell and its neighbour are in the flat arrays."""
    d = unsigned(direction)
    return int(ROW_STEP[d] * (weights.cols + 2) + COL_STEP[d])


@inlined
def step_cost(direction: int, weight: int, other: int) -> int:
    """The step's length times the mean of its two cells' weights."""
    both = unpacked(weight) + unpacked(other)
    return (both * _ROOT_2 + (1 << 15)) >> 16 if direction & 1 else both


@inlined
def can_step(weights: WeightGrid, cell: int, direction: int) -> bool:
    """A step needs the cell that it enters; a diagonal one also needs both cells beside it."""
    heaviest = weight_of(weights, cell + offset(weights, direction))
    if direction & 1:
        heaviest = max(heaviest, weight_of(weights, cell + offset(weights, turned(direction, -1))))
        heaviest = max(heaviest, weight_of(weights, cell + offset(weights, turned(direction, 1))))
    return heaviest < BLOCKED


def costliest_step(heaviest: int) -> int:
    return DIAGONAL * heaviest // UNIT + 1
