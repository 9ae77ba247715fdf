"""Jump Point Search (Harabor and Grastien, 2011) without corner cutting, on any costs.

A jump crosses cells of equal cost, and stops where an obstacle forces a turn or the cost changes.
A table holds the result of every straight jump, so that each takes one look.
"""

import numpy as np
from numpy.typing import NDArray

from astar_planner.jit import inlined, kernel, signed, unsigned
from astar_planner.maps.terrain import (
    BLOCKED,
    Box,
    Cell,
    Terrain,
    index_of,
    reach_of,
    weight_of,
    whole,
)
from astar_planner.search.moves import COL_STEP, ROW_STEP, offset, turned

# table[cell, direction / 2] is n > 0 if a jump point lies n steps on, -n if a wall follows n free
# steps, and _FAR if the next _REACH steps hold neither.
_REACH, _FAR = 127, -128
NO_JUMPS = np.zeros((0, 4), np.int8)


def new_jump_table(terrain: Terrain) -> NDArray[np.int8]:
    table = np.zeros((len(terrain.weights), 4), np.int8)
    _fill(terrain, table, whole(terrain))
    return table


def update_jump_table(terrain: Terrain, table: NDArray[np.int8], boxes: list[Box]) -> None:
    for box in reach_of(boxes, _REACH + 2, terrain):
        _fill(terrain, table, box)


@kernel
def _fill(terrain: Terrain, table: NDArray[np.int8], box: Box) -> None:
    """Each cell's entry follows from the next cell's, so sweep against each direction."""
    for row in range(box.top, box.bottom):
        for cell in range(index_of(terrain, row, box.left), index_of(terrain, row, box.right)):
            _extend(terrain, table, cell, 4)
            _extend(terrain, table, cell, 6)
    for row in range(box.bottom - 1, box.top - 1, -1):
        first = index_of(terrain, row, box.left)
        for cell in range(index_of(terrain, row, box.right) - 1, first - 1, -1):
            _extend(terrain, table, cell, 0)
            _extend(terrain, table, cell, 2)


@inlined
def _extend(terrain: Terrain, table: NDArray[np.int8], cell: int, direction: int) -> None:
    ahead = cell + offset(terrain, direction)
    if max(weight_of(terrain, cell), weight_of(terrain, ahead)) >= BLOCKED:
        steps = 0
    elif _costs_differ_round(terrain, ahead) or _forced_turns(terrain, ahead, direction):
        steps = 1
    else:
        steps = signed(table[unsigned(ahead), direction // 2])
        steps = _FAR if abs(steps) >= _REACH else steps + 1 if steps > 0 else steps - 1
    table[unsigned(cell), direction // 2] = steps


@inlined
def _costs_differ_round(terrain: Terrain, cell: int) -> bool:
    weight, differ = weight_of(terrain, cell), False
    for direction in range(8):
        other = weight_of(terrain, cell + offset(terrain, direction))
        differ |= (other != weight) & (other < BLOCKED)
    return differ


@inlined
def _forced_turns(terrain: Terrain, cell: int, direction: int) -> int:
    """After a straight step, the directions that a wall kept the previous cell from taking."""
    turns = 0
    for side in (-1, 1):
        beside = weight_of(terrain, cell + offset(terrain, turned(direction, 2 * side)))
        behind = weight_of(terrain, cell + offset(terrain, turned(direction, 3 * side)))
        if beside < BLOCKED <= behind:
            turns |= 1 << turned(direction, side) | 1 << turned(direction, 2 * side)
    return turns


@inlined
def jump_directions(terrain: Terrain, cell: int, arrival: int, is_root: bool) -> int:
    """As bits, the directions in which a best path may leave a cell entered by `arrival`."""
    if is_root or _costs_differ_round(terrain, cell):
        return 0b11111111
    if arrival & 1:
        return 1 << arrival | 1 << turned(arrival, -1) | 1 << turned(arrival, 1)
    return 1 << arrival | _forced_turns(terrain, cell, arrival)


@inlined
def jump(terrain: Terrain, table: NDArray[np.int8], cell: int, direction: int, start: Cell) -> int:
    """Return the steps to the next jump point, or 0. `start` is the robot's offset from `cell`."""
    down, across = ROW_STEP[unsigned(direction)], COL_STEP[unsigned(direction)]
    if direction & 1 == 0:
        in_line = start[0] * across == start[1] * down
        to_start = start[0] * down + start[1] * across if in_line else 0
        return _jump_straight(terrain, table, cell, direction, to_start)
    level_with_start = min(start[0] * down, start[1] * across)
    left, right, steps = turned(direction, -1), turned(direction, 1), 0
    while True:
        cell, steps = cell + offset(terrain, direction), steps + 1
        if (
            steps == level_with_start
            or _jump_straight(terrain, table, cell, left, 0)
            or _jump_straight(terrain, table, cell, right, 0)
            or _costs_differ_round(terrain, cell)
        ):
            return steps
        walled = table[unsigned(cell), left // 2] == 0 or table[unsigned(cell), right // 2] == 0
        if walled or weight_of(terrain, cell + offset(terrain, direction)) >= BLOCKED:
            return 0


@inlined
def _jump_straight(
    terrain: Terrain, table: NDArray[np.int8], cell: int, direction: int, to_start: int
) -> int:
    steps = 0
    while table[unsigned(cell), direction // 2] == _FAR:
        cell, steps = cell + _REACH * offset(terrain, direction), steps + _REACH
    last = signed(table[unsigned(cell), direction // 2])
    if 0 < to_start <= steps + abs(last):
        return to_start
    return steps + last if last > 0 else 0
