"""The cost model, as two tables: a cell's weight by its value, and by its distance from a wall."""

from math import floor
from typing import NamedTuple

import numpy as np
from numpy.typing import ArrayLike, NDArray

from astar_planner.core.limits import MAX_RADIUS_CELLS
from astar_planner.core.settings import Settings
from astar_planner.maps.grid import OCCUPIED, UNKNOWN
from astar_planner.maps.weight_grid import FORBIDDEN_UNKNOWN, OBSTACLE, TOO_NEAR, UNIT

MAX_COST = 252
KEEPOUT = OCCUPIED + 1
"""The value of a cell under a keepout mask: an obstacle that is inflated even in a costmap."""
MICROMETRE = 1e-6
"""Radii include their edge by this much, as a message's resolution is a 32-bit float."""


class CostModel(NamedTuple):
    by_value: NDArray[np.uint16]
    """Indexed by a cell's value as an unsigned byte."""
    by_distance: NDArray[np.uint16]
    """Indexed by (2 x distance in cells) squared, a whole number. The last entry is `far`."""
    inflates_from: int
    """Cells of this value and above are inflated."""
    reach: int
    """How many cells away an obstacle still matters."""


def cost_model(settings: Settings, resolution: float) -> CostModel:
    radius = max(settings.robot_radius, settings.effective_inflation_radius)
    if radius > MAX_RADIUS_CELLS * resolution + MICROMETRE:
        name = "robot_radius" if radius == settings.robot_radius else "inflation_radius"
        raise ValueError(
            f"{name} {radius:g} m is {radius / resolution:,.0f} cells of {resolution:g} m; "
            f"the limit is {MAX_RADIUS_CELLS:,} cells"
        )
    cells = (radius + MICROMETRE) / resolution
    inflates_from = KEEPOUT if settings.map_type == "costmap" else settings.occupied_threshold
    by_distance = _by_distance(settings, resolution, cells)
    return CostModel(_by_value(settings), by_distance, inflates_from, floor(cells + 0.5))


def weight_for(cost: ArrayLike, settings: Settings) -> NDArray[np.uint16]:
    weight = 1 + settings.cost_travel_multiplier * np.asarray(cost) / MAX_COST
    return np.asarray(np.rint(UNIT * weight), np.uint16)


def cost_for(weights: NDArray[np.uint16], settings: Settings) -> NDArray[np.float64]:
    """Undo `weight_for`. With a multiplier of 0, no cell costs anything."""
    share = (weights / UNIT - 1) / (settings.cost_travel_multiplier or 1.0)
    return np.minimum(share, 1.0) * MAX_COST


def _by_value(settings: Settings) -> NDArray[np.uint16]:
    table = np.full(256, OBSTACLE, np.uint16)
    if settings.map_type == "costmap":
        table[0] = UNIT
        table[1:99] = weight_for(1 + np.arange(98) * 251 / 97, settings)
        table[99] = TOO_NEAR
    else:
        values = np.arange(settings.occupied_threshold)
        table[values] = weight_for(values * MAX_COST / OCCUPIED, settings)
    unknown = weight_for(settings.unknown_cost, settings)
    table[UNKNOWN] = unknown if settings.allow_unknown else FORBIDDEN_UNKNOWN
    return table


def _by_distance(settings: Settings, resolution: float, cells: float) -> NDArray[np.uint16]:
    distance = np.sqrt(np.arange(floor((2 * cells) ** 2) + 2)) / 2 * resolution
    beyond_robot = np.maximum(distance - settings.robot_radius, 0.0)
    table = weight_for(MAX_COST * np.exp(-settings.cost_scaling_factor * beyond_robot), settings)
    table[beyond_robot <= MICROMETRE] = TOO_NEAR
    table[-1] = UNIT
    return table
