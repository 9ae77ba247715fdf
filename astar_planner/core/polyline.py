"""Distances along a path, and the projection of a position onto it. All lengths are in metres."""

from collections.abc import Sequence

import numpy as np
from numpy.typing import NDArray

from astar_planner.core.types import SAME_PLACE, Poses


def distances_along(poses: Poses) -> NDArray[np.float64]:
    """Return the length of the path up to each of its poses."""
    steps = np.diff(poses[:, :2], axis=0)
    return np.concatenate(([0.0], np.cumsum(np.hypot(steps[:, 0], steps[:, 1]))))


def positions_at(
    wanted: NDArray[np.float64], along: NDArray[np.float64], poses: Poses
) -> NDArray[np.float64]:
    """Return x and y at each `wanted` distance. `along` is `distances_along(poses)`."""
    return np.column_stack([np.interp(wanted, along, poses[:, axis]) for axis in (0, 1)])


def project_onto_segments(
    poses: Poses, position: Sequence[float]
) -> tuple[NDArray[np.float64], NDArray[np.float64]]:
    """Find the point of each segment that is nearest to `position`.

    Return the share of the segment that lies before that point, and the point's distance.
    """
    steps, to_position = np.diff(poses[:, :2], axis=0), position[:2] - poses[:-1, :2]
    lengths = np.maximum(np.hypot(*steps.T), SAME_PLACE)
    shares = np.clip((to_position * steps).sum(axis=1) / lengths**2, 0.0, 1.0)
    return shares, np.hypot(*(to_position - shares[:, None] * steps).T)
