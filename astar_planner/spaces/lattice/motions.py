"""The motions that the search tries from a pose, generated from the robot's steering.

They come in levels. Each level has shorter motions than the one before, and tells poses apart
twice as finely, sideways and in yaw. The search is coarse on open floor and fine near obstacles.
"""

from math import inf, tau
from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from astar_planner.spaces.lattice.vehicle import WIDEST_TURN, Vehicle

LEVELS = 5
# By level, the straight motion as a share of the step, and the lanes that lie in one step's width.
_STRAIGHTS, _LANES = (1, 0.5, 0.35, 0.2, 0.1), (1.5, 3, 6, 12, 24)
# A straight motion must leave its bin, also if it points a little off its lane.
_BINS_PER_STRAIGHT = 1.03
_MOST_HEADINGS = 256


class Motions(NamedTuple):
    table: NDArray[np.float64]
    """By level and motion: the length, the turn, and how far it ends ahead and to the left."""
    bins_per_cell: NDArray[np.float64]
    """By level: along the heading, and across it."""
    directions: NDArray[np.float64]
    """The cosine and sine of each heading of the finest level."""


def motions_for(vehicle: Vehicle, backward: bool) -> Motions:
    """A `backward` search, which begins at the goal, undoes the robot's motions."""
    radius, step = vehicle.steering.radius, vehicle.step
    widest = min(WIDEST_TURN, step / radius) if radius else WIDEST_TURN
    headings = min(4 * int(np.ceil(tau / 4 / widest - 1e-9)), _MOST_HEADINGS)
    turn = min(tau / headings, widest)
    levels = []
    for level, share in enumerate(_STRAIGHTS):
        angle = turn / 2**level
        forward = [(step * share, 0.0), (angle * radius, angle), (angle * radius, -angle)]
        reverses = vehicle.steering.reverse_factor != inf
        levels.append(
            forward + [(-length, turn) for length, turn in forward if length and reverses]
        )
    length, turns = np.moveaxis(np.array(levels) * (-1 if backward else 1), -1, 0)
    chord = length * np.sinc(turns / tau)
    table = np.stack((length, turns, chord * np.cos(turns / 2), chord * np.sin(turns / 2)), axis=-1)
    yaws = np.linspace(0, tau, headings << LEVELS - 1, endpoint=False)
    scales = np.column_stack((_BINS_PER_STRAIGHT / np.array(_STRAIGHTS), _LANES)) / step
    return Motions(
        np.ascontiguousarray(table), scales, np.column_stack((np.cos(yaws), np.sin(yaws)))
    )
