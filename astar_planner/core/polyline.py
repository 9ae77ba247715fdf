"""Distances along a path, and the projection of a position onto it. All lengths are in metres."""

from collections.abc import Sequence
from math import dist
from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from astar_planner.core.types import SAME_PLACE, Poses


class Projection(NamedTuple):
    """A point on a path, found for a position beside it."""

    segment: int
    """The point lies between this pose and the next."""
    share: float
    """The part of that segment that lies before the point, from 0 to 1."""
    offset: float
    """The distance from the position to the point."""


def distances_along(poses: Poses) -> NDArray[np.float64]:
    """Return the length of the path up to each of its poses."""
    steps = np.diff(poses[:, :2], axis=0)
    return np.concatenate(([0.0], np.cumsum(np.hypot(steps[:, 0], steps[:, 1]))))


def positions_at(
    wanted: NDArray[np.float64], along: NDArray[np.float64], poses: Poses
) -> NDArray[np.float64]:
    """Return x and y at each `wanted` distance. `along` is `distances_along(poses)`."""
    return np.column_stack([np.interp(wanted, along, poses[:, axis]) for axis in (0, 1)])


def project_onto_path(poses: Poses, position: Sequence[float], slack: float = 0.0) -> Projection:
    """Find the point where the path passes nearest to `position`.

    A path may pass it several times. Of the passes that are at most `slack` farther away than the
    nearest one, the first is taken.
    """
    if len(poses) == 1:
        return Projection(0, 0.0, dist(poses[0, :2], position[:2]))
    steps, to_position = np.diff(poses[:, :2], axis=0), position[:2] - poses[:-1, :2]
    lengths = np.maximum(np.hypot(*steps.T), SAME_PLACE)
    shares = np.clip((to_position * steps).sum(axis=1) / lengths**2, 0.0, 1.0)
    offsets = np.hypot(*(to_position - shares[:, None] * steps).T)
    # A pass is where the path stops coming nearer. A turn on the spot does not end the approach.
    is_pass = (shares < 1) & (lengths > SAME_PLACE)
    is_pass[-1] = True
    is_near = offsets <= offsets.min() + slack + 2 * SAME_PLACE
    passes = np.flatnonzero(is_pass & is_near)
    segment = int(passes[0] if len(passes) else offsets.argmin())
    return Projection(segment, float(shares[segment]), float(offsets[segment]))
