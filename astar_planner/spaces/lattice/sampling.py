"""Turn a track into evenly spaced poses."""

from math import ceil, sqrt

import numpy as np

from astar_planner.collision.body.sweep import pose_in
from astar_planner.core.jit import inlined, kernel
from astar_planner.core.limits import MAX_POSES, LimitExceeded
from astar_planner.core.types import Poses
from astar_planner.spaces.lattice.curves import gear_of
from astar_planner.spaces.lattice.track import LENGTH, TURN, Track, merged
from astar_planner.spaces.lattice.vehicle import moved

# Controllers join poses by straight lines, which may stray from an arc by this many metres.
_MOST_BULGE = 0.001
_MOST_TURN, _MOST_TURN_ON_THE_SPOT = 0.25, 0.1
_SHORT = 0.5


def sampled(track: Track, spacing: float, resolution: float, *, at_every_joint: bool) -> Poses:
    """Return poses at most `spacing` metres apart, with one at each cusp.

    There is also one where two motions meet, unless that would leave a short step.
    """
    track, scales = merged(track), (spacing / resolution, _MOST_BULGE / resolution)
    count = _sample(track, scales, at_every_joint, np.empty((0, 3)))
    if count > MAX_POSES:
        raise LimitExceeded(
            f"the path would have {count:,} poses; the limit is {MAX_POSES:,}: raise pose_spacing"
        )
    poses = np.empty((count, 3))
    _sample(track, scales, at_every_joint, poses)
    return poses


@kernel
def _sample(track: Track, scales: tuple[float, float], at_every_joint: bool, poses: Poses) -> int:
    """Return the number of poses, and write them if `poses` has any rows."""
    count, first, last = 0, 0, len(track) - 1
    while first < last:
        end, total, turn = first + 1, _steps(track, first, scales), track[first, TURN]
        while end < last and not at_every_joint:
            more = _steps(track, end, scales)
            # Across an S-bend, a step would point neither way that the robot faces at its ends.
            runs_on = gear_of(track[end, LENGTH]) == gear_of(track[first, LENGTH])
            if min(total, more) >= _SHORT or not runs_on or turn * track[end, TURN] < 0:
                break
            end, total, turn = end + 1, total + more, track[end, TURN] or turn
        steps, row, behind = max(ceil(total - 1e-6), 1), first, 0.0
        for i in range(steps if len(poses) else 0):
            while i * total / steps - behind > _steps(track, row, scales) and row + 1 < end:
                row, behind = row + 1, behind + _steps(track, row, scales)
            share = (i * total / steps - behind) / _steps(track, row, scales)
            pose = moved(pose_in(track, row), share * track[row, LENGTH], share * track[row, TURN])
            poses[count + i, 0], poses[count + i, 1], poses[count + i, 2] = pose
        count, first = count + steps, end
    if len(poses):
        poses[count, 0], poses[count, 1], poses[count, 2] = pose_in(track, last)
    return count + 1


@inlined
def _steps(track: Track, row: int, scales: tuple[float, float]) -> float:
    """How many steps a motion needs, as a fraction."""
    length, turn, (spacing, bulge) = abs(track[row, LENGTH]), abs(track[row, TURN]), scales
    most_turn = _MOST_TURN if length else _MOST_TURN_ON_THE_SPOT
    return float(max(length / spacing, turn / most_turn, sqrt(length * turn / (8 * bulge))))
