"""The motions that the search tries from a pose, generated from the robot's steering.

They come in levels. Each level has half the step of the one before, and tells poses apart twice as
finely, in position and in yaw. The search is coarse on open floor and fine near obstacles.
"""

from math import inf, tau
from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from astar_planner.spaces.lattice.vehicle import WIDEST_TURN, Vehicle

LEVELS = 5
# A straight step must leave its bin, also along the bin's diagonal.
_BINS_PER_STEP = 1.42
_MOST_HEADINGS = 256


class Motions(NamedTuple):
    table: NDArray[np.float64]
    """By level and motion: the length, the turn, and how far it ends ahead and to the left."""
    bins_per_cell: float
    headings: int
    """Both at level 0."""


def motions_for(vehicle: Vehicle, backward: bool) -> Motions:
    """A `backward` search, which begins at the goal, undoes the robot's motions."""
    radius, step = vehicle.steering.radius, vehicle.step
    widest = min(WIDEST_TURN, step / radius) if radius else WIDEST_TURN
    headings = min(4 * int(np.ceil(tau / 4 / widest - 1e-9)), _MOST_HEADINGS)
    turn = min(tau / headings, widest)
    forward = [(step, 0.0), (turn * radius, turn), (turn * radius, -turn)]
    reverses = vehicle.steering.reverse_factor != inf
    in_reverse = [(-length, turn) for length, turn in forward if length and reverses]
    motions = np.array(forward + in_reverse) * (-1 if backward else 1)
    length, turns = np.moveaxis(motions / 2.0 ** np.arange(LEVELS)[:, None, None], -1, 0)
    chord = length * np.sinc(turns / tau)
    table = np.stack((length, turns, chord * np.cos(turns / 2), chord * np.sin(turns / 2)), axis=-1)
    return Motions(np.ascontiguousarray(table), _BINS_PER_STEP / step, headings)
