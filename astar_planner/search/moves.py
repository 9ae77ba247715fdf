"""The steps that a robot may take from a cell, and what they cost.

A set of directions is a byte, with bit d for direction d.
"""

import numpy as np

from astar_planner.jit import inlined, unsigned
from astar_planner.maps.terrain import BLOCKED, UNIT, Terrain, weight_of

# Directions go round the compass, so the even ones are straight and the odd ones diagonal.
ROW_STEP = np.array([0, 1, 1, 1, 0, -1, -1, -1])
COL_STEP = np.array([1, 1, 0, -1, -1, -1, 0, 1])
_STRAIGHT_DIRECTIONS = 0b01010101
DIRECTIONS = {4: _STRAIGHT_DIRECTIONS, 8: 0b11111111}

# Costs are integers: floats break ties between equal paths, and D* Lite can then loop.
STRAIGHT, DIAGONAL = 2 * UNIT, 577
_LENGTH = np.array([65536, round(65536 * 2**0.5)] * 4)

FIRST_OF = np.array([(directions & -directions).bit_length() - 1 for directions in range(256)])


@inlined
def turned(direction: int, eighths: int) -> int:
    return (direction + eighths) & 7


@inlined
def offset(terrain: Terrain, direction: int) -> int:
    """How far apart a cell and its neighbour are in the flat arrays."""
    d = unsigned(direction)
    return int(ROW_STEP[d] * (terrain.cols + 2) + COL_STEP[d])


@inlined
def step_cost(direction: int, weight: int, other: int) -> int:
    """The step's length times the mean of its two cells' weights."""
    return int((weight + other) * _LENGTH[unsigned(direction)] + 32768) >> 16


@inlined
def legal_moves(terrain: Terrain, cell: int) -> int:
    passable = 0
    for direction in range(8):
        passable |= (weight_of(terrain, cell + offset(terrain, direction)) < BLOCKED) << direction
    # A diagonal step needs both cells beside it.
    both_beside = (passable << 1) & (passable >> 1 | passable << 7)
    return passable & (_STRAIGHT_DIRECTIONS | both_beside)
