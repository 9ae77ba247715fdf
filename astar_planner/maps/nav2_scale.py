"""A costmap's weights on Nav2's two scales, for RViz and for Nav2's own questions."""

from typing import Any

import numpy as np
from numpy.typing import NDArray

from astar_planner.core.settings import Settings
from astar_planner.maps.cost_model import MAX_COST, cost_for
from astar_planner.maps.costmap import Costmap
from astar_planner.maps.grid import UNKNOWN, Grid
from astar_planner.maps.weight_grid import (
    NEAR_UNKNOWN,
    OBSTACLE,
    TOO_NEAR,
    UNIT,
    UNKNOWN_PATCH,
    UNKNOWN_SPECK,
    whole,
)

INSCRIBED, LETHAL, NO_INFORMATION = 253, 254, 255

_CELLS_AT_ONCE = 1 << 16
_PUBLISHED = np.array([0, *(1 + 97 * np.arange(MAX_COST) // 251), 99, 100, UNKNOWN], np.int8)


def raw_costs(
    costmap: Costmap, settings: Settings, points: NDArray[np.float64]
) -> NDArray[np.uint8]:
    """Return the cost from 0 to 255 under each (row, col). Off the map is lethal."""
    weights = costmap.weights
    inside = ((points >= 0) & (points < (weights.rows, weights.cols))).all(axis=1)
    cells = tuple(points[inside].astype(np.int64).T)
    costs = np.full(len(points), LETHAL, np.uint8)
    under = weights.unpadded(weights.flat)[cells]
    costs[inside] = _looked_up(_by_weight(settings), under, costmap.grid.data[cells])
    return costs


def as_published(costs: bytes) -> NDArray[np.int8]:
    """Turn costs from 0 to 255 into the values that Nav2 publishes for them."""
    return np.frombuffer(costs.translate(_PUBLISHED.tobytes()), np.int8)


def published_grid(costmap: Costmap, settings: Settings) -> Grid:
    """Return the whole map as Nav2 publishes a costmap: 0, 1..98, 99, 100 and -1."""
    grid, stored = costmap.grid, costmap.weights.unpadded(costmap.weights.flat)
    table, data = _PUBLISHED[_by_weight(settings)], np.empty_like(grid.data)
    # In bands, as NumPy widens every index to 64 bits.
    for band in whole(costmap.weights).bands(_CELLS_AT_ONCE // data.shape[1]):
        data[band.slices] = _looked_up(table, stored[band.slices], grid.data[band.slices])
    return Grid(data, grid.resolution, grid.origin)


def _by_weight(settings: Settings) -> NDArray[np.uint8]:
    table = np.zeros(OBSTACLE + 1, np.uint8)
    table[UNIT:] = np.rint(cost_for(np.arange(UNIT, OBSTACLE + 1, dtype=np.uint16), settings))
    table[[NEAR_UNKNOWN, TOO_NEAR]] = INSCRIBED
    table[[UNKNOWN_SPECK, UNKNOWN_PATCH]] = NO_INFORMATION
    table[OBSTACLE] = LETHAL
    return table


def _looked_up(table: NDArray[Any], weights: NDArray[Any], values: NDArray[Any]) -> NDArray[Any]:
    costs: NDArray[Any] = table.take(weights)
    costs[(values == UNKNOWN) & (weights < TOO_NEAR)] = table[UNKNOWN_SPECK]
    return costs
