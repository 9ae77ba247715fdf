"""The result of every straight jump of Jump Point Search, so that each takes one look."""

import numpy as np
from numpy.typing import NDArray

from astar_planner.core.jit import inlined, kernel, signed, unsigned
from astar_planner.maps.weight_grid import (
    BLOCKED,
    Box,
    WeightGrid,
    index_of,
    reach_of,
    weight_of,
    whole,
)
from astar_planner.spaces.grid.moves import offset, turned

# table[cell, direction / 2] is n > 0 if a jump point lies n steps on, -n if a wall follows n free
# steps, and _FAR if the next _REACH steps hold neither.
_REACH, _FAR = 127, -128
NO_JUMPS = np.zeros((0, 4), np.int8)


def new_jump_table(weights: WeightGrid) -> NDArray[np.int8]:
    table = np.zeros((len(weights.flat), 4), np.int8)
    _fill(weights, table, whole(weights))
    return table


def update_jump_table(weights: WeightGrid, table: NDArray[np.int8], boxes: list[Box]) -> None:
    for box in reach_of(boxes, _REACH + 2, weights):
        _fill(weights, table, box)


@kernel
def _fill(weights: WeightGrid, table: NDArray[np.int8], box: Box) -> None:
    """Each cell's entry follows from the next cell's, so sweep against each direction."""
    for row in range(box.top, box.bottom):
        for cell in range(index_of(weights, row, box.left), index_of(weights, row, box.right)):
            _extend(weights, table, cell, 4)
            _extend(weights, table, cell, 6)
    for row in range(box.bottom - 1, box.top - 1, -1):
        first = index_of(weights, row, box.left)
        for cell in range(index_of(weights, row, box.right) - 1, first - 1, -1):
            _extend(weights, table, cell, 0)
            _extend(weights, table, cell, 2)


@inlined
def _extend(weights: WeightGrid, table: NDArray[np.int8], cell: int, direction: int) -> None:
    ahead = cell + offset(weights, direction)
    if max(weight_of(weights, cell), weight_of(weights, ahead)) >= BLOCKED:
        steps = 0
    elif costs_differ_round(weights, ahead) or forced_turns(weights, ahead, direction):
        steps = 1
    else:
        steps = signed(table[unsigned(ahead), direction // 2])
        steps = _FAR if abs(steps) >= _REACH else steps + 1 if steps > 0 else steps - 1
    table[unsigned(cell), direction // 2] = steps


@inlined
def costs_differ_round(weights: WeightGrid, cell: int) -> bool:
    weight, differ = weight_of(weights, cell), False
    for direction in range(8):
        other = weight_of(weights, cell + offset(weights, direction))
        differ |= (other != weight) & (other < BLOCKED)
    return differ


@inlined
def forced_turns(weights: WeightGrid, cell: int, direction: int) -> int:
    """After a straight step, the directions that a wall kept the previous cell from taking."""
    turns = 0
    for side in (-1, 1):
        beside = weight_of(weights, cell + offset(weights, turned(direction, 2 * side)))
        behind = weight_of(weights, cell + offset(weights, turned(direction, 3 * side)))
        if beside < BLOCKED <= behind:
            turns |= 1 << turned(direction, side) | 1 << turned(direction, 2 * side)
    return turns


@inlined
def jump_straight(
    weights: WeightGrid, table: NDArray[np.int8], cell: int, direction: int, to_target: int
) -> int:
    steps = 0
    while table[unsigned(cell), direction // 2] == _FAR:
        cell, steps = cell + _REACH * offset(weights, direction), steps + _REACH
    last = signed(table[unsigned(cell), direction // 2])
    if 0 < to_target <= steps + abs(last):
        return to_target
    return steps + last if last > 0 else 0
