"""The cost model, as tables that give a cell's weight by its value and by its clearance."""

from math import floor
from typing import NamedTuple

import numpy as np
from numpy.typing import ArrayLike, NDArray

from astar_planner.core.limits import MAX_RADIUS_CELLS
from astar_planner.core.settings import CostSettings
from astar_planner.maps.grid import OCCUPIED, UNKNOWN
from astar_planner.maps.weight_grid import (
    LAST_RESORT_FACTOR,
    NEAR_UNKNOWN,
    OBSTACLE,
    TOO_NEAR,
    UNIT,
    pack_all,
    unpack_all,
)

MAX_COST = 252
_NAV2_LETHAL = 254
KEEPOUT = OCCUPIED + 1
"""The value of a cell under a keepout mask: an obstacle that is inflated even in a costmap."""
MICROMETRE = 1e-6
"""Radii include their edge by this much, as a message's resolution is a 32-bit float."""


class CostModel(NamedTuple):
    by_value: NDArray[np.uint16]
    """Indexed by a cell's value as an unsigned byte."""
    by_mask: NDArray[np.uint16]
    """Indexed by a cost mask's value, from 0 to 99."""
    by_distance: NDArray[np.uint16]
    """Indexed by (2 x distance in cells) squared, a whole number. The last entry serves beyond."""
    off_known_way: NDArray[np.uint16]
    """What a cell weighs off a known way, indexed by what it would weigh on one."""
    inflates_from: int
    """Cells of this value and above are inflated."""
    reach: int
    """How many cells away an obstacle still matters."""
    inflates_unknown: bool
    """Whether patches of unknown space, and the map's edge, are kept at a distance as walls are."""


def cost_model(settings: CostSettings, resolution: float) -> CostModel:
    radius = max(settings.disc_radius, settings.effective_inflation_radius)
    name = "inflation_radius"
    if settings.circumscribed_radius > MAX_RADIUS_CELLS * resolution + MICROMETRE:
        name = "the footprint's radius of" if settings.footprint else "robot_radius"
        radius = settings.circumscribed_radius
    if radius > MAX_RADIUS_CELLS * resolution + MICROMETRE:
        raise ValueError(
            f"{name} {radius:g} m is {radius / resolution:,.0f} cells of {resolution:g} m; "
            f"the limit is {MAX_RADIUS_CELLS:,} cells"
        )
    cells, is_raw = (radius + MICROMETRE) / resolution, settings.map_type != "costmap"
    return CostModel(
        _by_value(settings),
        _stored(
            weight_for(np.floor(np.arange(OCCUPIED) * _NAV2_LETHAL / OCCUPIED + 0.5), settings)
        ),
        _by_distance(settings, resolution, cells),
        _off_known_way(settings),
        settings.occupied_threshold if is_raw else KEEPOUT,
        floor(cells + 0.5),
        is_raw and (is_last_resort(settings) or not settings.allow_unknown),
    )


def is_last_resort(settings: CostSettings) -> bool:
    """Whether unknown space is entered only where no known way will do."""
    return settings.allow_unknown and settings.unknown_cost == MAX_COST


def weight_for(cost: ArrayLike, settings: CostSettings) -> NDArray[np.float64]:
    return np.asarray(UNIT * (1 + settings.cost_travel_multiplier * np.asarray(cost) / MAX_COST))


def cost_for(weights: NDArray[np.uint16], settings: CostSettings) -> NDArray[np.float64]:
    """Undo `weight_for`. With a multiplier of 0, no cell on a known way costs anything."""
    share = (weights / UNIT - 1) / (settings.cost_travel_multiplier or 1.0)
    return np.minimum(share, 1.0) * MAX_COST


def heaviest_weight(settings: CostSettings) -> int:
    """No cell that can be entered weighs more than this."""
    factor = _unknown_factor(settings) if settings.allow_unknown else 1.0
    return int(weight_for(MAX_COST, settings) * factor * 1.01)


def _unknown_factor(settings: CostSettings) -> float:
    """A factor, unlike a least cost, hides no clearance cost."""
    if is_last_resort(settings):
        return LAST_RESORT_FACTOR
    return float(weight_for(settings.unknown_cost, settings)) / UNIT


def _stored(weights: NDArray[np.float64]) -> NDArray[np.uint16]:
    return np.asarray(pack_all(np.rint(weights)), np.uint16)


def _by_value(settings: CostSettings) -> NDArray[np.uint16]:
    table = np.full(256, OBSTACLE, np.uint16)
    if settings.map_type == "costmap":
        table[1:99] = _stored(weight_for(1 + np.arange(98) * 251 / 97, settings))
        table[99] = TOO_NEAR
    else:
        values = np.arange(settings.occupied_threshold)
        table[values] = _stored(weight_for(values * MAX_COST / OCCUPIED, settings))
    table[0] = table[UNKNOWN] = UNIT
    return table


def _by_distance(settings: CostSettings, resolution: float, cells: float) -> NDArray[np.uint16]:
    distance = np.sqrt(np.arange(floor((2 * cells) ** 2) + 2)) / 2 * resolution
    beyond_robot = np.maximum(distance - settings.blocked_radius(resolution), 0.0)
    costs = MAX_COST * np.exp(-settings.cost_scaling_factor * beyond_robot)
    table = _stored(weight_for(costs, settings))
    table[beyond_robot <= MICROMETRE] = TOO_NEAR
    table[-1] = UNIT
    return table


def _off_known_way(settings: CostSettings) -> NDArray[np.uint16]:
    known = np.arange(int(_stored(weight_for(MAX_COST, settings))) + 1)
    if not settings.allow_unknown:
        return np.full(len(known), NEAR_UNKNOWN, np.uint16)
    return _stored(unpack_all(known) * _unknown_factor(settings))
