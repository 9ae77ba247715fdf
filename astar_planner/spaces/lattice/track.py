"""A track is a path as a list of exact motions, before it is sampled into poses.

Each row holds a pose, and the motion that begins there with its cost and its least gap from
obstacles. The last row has no motion.
"""

import numpy as np
from numpy.typing import NDArray

from astar_planner.collision.body.sweep import pose_in
from astar_planner.core.jit import helper, inlined, kernel
from astar_planner.core.types import Pose
from astar_planner.spaces.lattice.curves import Curve
from astar_planner.spaces.lattice.vehicle import WIDEST_TURN, Vehicle, drive, moved, steps_in

Track = NDArray[np.float64]
X, Y, YAW, LENGTH, TURN, COST, GAP = range(7)
COLUMNS = 7

_ROUNDING = 1e-9


def track_from(pose: Pose, motions: Curve) -> Track:
    track = np.empty((len(motions) + 1, COLUMNS))
    return track[: _follow(pose, np.ascontiguousarray(motions), track)]


def standing_at(pose: Pose) -> Track:
    return np.array([[*pose, 0.0, 0.0, 0.0, 0.0]])


def pose_of(track: Track, row: int) -> Pose:
    x, y, yaw = track[row, :LENGTH].tolist()
    return x, y, yaw


def joined(*tracks: Track) -> Track:
    """Each track must end where the next one begins."""
    return np.concatenate([*(track[:-1] for track in tracks[:-1]), tracks[-1]])


def rewound(track: Track) -> Track:
    """Return the track from its end to its start, with each motion undone at the same cost."""
    back = track[::-1].copy()
    back[:-1, LENGTH:] = back[1:, LENGTH:] * (-1, -1, 1, 1)
    back[-1, LENGTH:] = 0.0
    return back


def cost_of(track: Track) -> float:
    return float(track[:-1, COST].sum())


def length_of(track: Track) -> float:
    return float(np.abs(track[:, LENGTH]).sum())


def in_steps(vehicle: Vehicle, track: Track) -> Track:
    """Return the same path, cut evenly into steps and priced."""
    track = merged(track)
    most = np.abs(track[:, LENGTH:COST]).sum(axis=0) @ (1 / vehicle.step, 1 / WIDEST_TURN)
    steps = np.empty((int(most) + len(track) + 1, COLUMNS))
    return priced(vehicle, steps[: _cut(vehicle, track, steps)])


def merged(track: Track) -> Track:
    """Return the same path with one row for each whole arc, straight or turn on the spot."""
    track = track.copy()
    return track[: _merge(track)]


def priced(vehicle: Vehicle, steps: Track) -> Track:
    """Return a copy with each step's cost on today's map, which is infinite if it is blocked."""
    steps = steps.copy()
    _price(vehicle, steps)
    return steps


@inlined
def put_row(track: Track, row: int, pose: Pose, length: float, turn: float) -> None:
    track[row, X], track[row, Y], track[row, YAW] = pose
    track[row, LENGTH], track[row, TURN], track[row, COST], track[row, GAP] = length, turn, 0.0, 0.0


@helper
def put_motions(track: Track, row: int, pose: Pose, motions: Curve) -> int:
    """Write the motions from `row` on, and then the pose at their end. Return that pose's row."""
    for i in range(len(motions)):
        length, turn = motions[i, 0], motions[i, 1]
        if length or turn:
            put_row(track, row, pose, length, turn)
            row, pose = row + 1, moved(pose, length, turn)
    put_row(track, row, pose, 0.0, 0.0)
    return row


@kernel
def _follow(pose: Pose, motions: Curve, track: Track) -> int:
    return put_motions(track, 0, pose, motions) + 1


@kernel
def _merge(track: Track) -> int:
    count = 0
    for i in range(len(track) - 1):
        length, turn = track[i, LENGTH], track[i, TURN]
        if count:
            length_before, turn_before = track[count - 1, LENGTH], track[count - 1, TURN]
            both_on_spot = length == length_before == 0
            bends_alike = abs(turn * length_before - turn_before * length) <= _ROUNDING * abs(
                turn * length_before
            )
            if both_on_spot or (length * length_before > 0 and bends_alike):
                count, length, turn = count - 1, length + length_before, turn + turn_before
                put_row(track, i, pose_in(track, count), length, turn)
        if abs(length) + abs(turn) > _ROUNDING:
            put_row(track, count, pose_in(track, i), length, turn)
            count += 1
    put_row(track, count, pose_in(track, len(track) - 1), 0.0, 0.0)
    return count + 1


@kernel
def _cut(vehicle: Vehicle, track: Track, steps: Track) -> int:
    count = 0
    for i in range(len(track)):
        parts = max(steps_in(vehicle, track[i, LENGTH], track[i, TURN]), 1)
        length, turn = track[i, LENGTH] / parts, track[i, TURN] / parts
        for part in range(parts):
            pose = moved(pose_in(track, i), part * length, part * turn)
            put_row(steps, count + part, pose, length, turn)
        count += parts
    return count


@kernel
def _price(vehicle: Vehicle, steps: Track) -> None:
    for i in range(len(steps) - 1):
        end = steps[i + 1, X], steps[i + 1, Y], steps[i, YAW] + steps[i, TURN]
        steps[i, COST], steps[i, GAP] = drive(vehicle, pose_in(steps, i), end, steps[i, LENGTH])
