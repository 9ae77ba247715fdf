"""Where a path with headings changes gear. A leg is driven forward, in reverse or on the spot."""

import numpy as np
from numpy.typing import NDArray

from astar_planner.core.types import SAME_PLACE, Poses


def gears_of(poses: Poses) -> NDArray[np.float64]:
    """Return, for each step, 1 if it goes forward, -1 in reverse, and 0 if it turns on the spot."""
    dx, dy = np.diff(poses[:, :2], axis=0).T
    ahead = dx * np.cos(poses[:-1, 2]) + dy * np.sin(poses[:-1, 2])
    return np.where(np.hypot(dx, dy) <= SAME_PLACE, 0.0, np.where(ahead < 0, -1.0, 1.0))


def leg_ends(poses: Poses) -> list[int]:
    """Return the last pose of each leg, which is also the first of the next."""
    return [*(np.flatnonzero(np.diff(gears_of(poses))) + 1).tolist(), len(poses) - 1]


def sharp_corners(poses: Poses) -> list[int]:
    """Return the poses at which a path turns by more than a right angle, whatever its yaws."""
    steps = np.diff(poses[:, :2], axis=0)
    moves = np.flatnonzero(np.hypot(*steps.T) > SAME_PLACE)
    doubles_back = (steps[moves[1:]] * steps[moves[:-1]]).sum(axis=1) < 0
    return [int(pose) for pose in moves[1:][doubles_back]]


def moves_sideways(poses: Poses) -> bool:
    """Whether any step of a centimetre or more points over 45 degrees off the robot's axis."""
    (dx, dy), c, s = np.diff(poses[:, :2], axis=0).T, np.cos(poses[:-1, 2]), np.sin(poses[:-1, 2])
    return bool((abs(c * dy - s * dx) > np.maximum(abs(c * dx + s * dy), 0.01)).any())


def pin_turns_on_the_spot(poses: Poses) -> None:
    """Give all poses of such a turn the very same position, as Nav2's controllers test for that."""
    has_moved = np.concatenate(([True], np.hypot(*np.diff(poses[:, :2], axis=0).T) > SAME_PLACE))
    places = poses[has_moved, :2]
    if len(places) > 1:
        places[-1] = poses[-1, :2]
    poses[:, :2] = places[np.cumsum(has_moved) - 1]


def with_yaws(path: NDArray[np.float64]) -> Poses:
    """Give a path of bare positions the yaws of a robot that drives forward along it."""
    if path.shape[1] == 3:
        return path
    steps = np.diff(path, axis=0)
    moves = np.flatnonzero(np.hypot(*steps.T) > SAME_PLACE)
    if not len(moves):
        return np.column_stack((path, np.zeros(len(path))))
    next_move = moves[np.minimum(np.searchsorted(moves, np.arange(len(path))), len(moves) - 1)]
    return np.column_stack((path, np.arctan2(steps[next_move, 1], steps[next_move, 0])))
