"""How much of a path leaves the known floor."""

import numpy as np
from numpy.typing import NDArray

from astar_planner.core.cell_geometry import (
    Polyline,
    between,
    cell_beyond,
    cell_under,
    distance,
    point_in,
    share_in_cell,
)
from astar_planner.core.jit import kernel
from astar_planner.maps.grid import UNKNOWN
from astar_planner.maps.weight_grid import (
    BLOCKED,
    LAST_RESORT,
    WeightGrid,
    centre_of,
    on_map,
    weight_at,
)


@kernel
def unknown_lengths(
    values: NDArray[np.int8], weights: WeightGrid, line: Polyline
) -> tuple[float, float]:
    """Return the cells of length in unknown cells, and in other cells that are a last resort."""
    inside = beside = 0.0
    for i in range(1, len(line)):
        a, b = point_in(line, i - 1), point_in(line, i)
        cell = cell_under(a)
        while on_map(weights, centre_of(cell)):
            edge = between(a, b, share_in_cell(a, b, cell))
            if values[cell] == UNKNOWN:
                inside += distance(a, edge)
            elif LAST_RESORT <= weight_at(weights, cell[0], cell[1]) < BLOCKED:
                beside += distance(a, edge)
            a, before, cell = edge, cell, cell_beyond(edge, b, cell)
            if cell == before:
                break
    return inside, beside
