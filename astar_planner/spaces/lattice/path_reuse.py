"""What an earlier path is still good for, after the map, the start or the goal has changed."""

from math import inf
from typing import NamedTuple

import numpy as np

from astar_planner.core.types import Pose
from astar_planner.spaces.lattice.body_robot import BodyRobot
from astar_planner.spaces.lattice.direct_curve import direct_track
from astar_planner.spaces.lattice.track import (
    COST,
    GAP,
    LENGTH,
    YAW,
    Track,
    X,
    Y,
    in_steps,
    joined,
    pose_of,
    priced,
    rewound,
)

# A step whose cost has risen by more than this factor now passes something that the robot should
# swerve round, however little that adds to the whole path.
_COST_RISE, _WORSE = 1.1, -1.0
_FARTHEST_IN_STEPS, _LONGEST_DETOUR, _SAME = 3.0, 1.3, 1e-6


class Remains(NamedTuple):
    """All are in steps, and priced on today's map."""

    from_start: Track | None = None
    from_goal: Track | None = None
    """This one is rewound, as the search from the goal needs it."""
    whole: Track | None = None
    """Valid from the start to the goal."""
    is_as_good: bool = False
    """Whether no step of the whole path costs more than it did."""


def remains_of(robot: BodyRobot, old: Track, start: Pose, goal: Pose) -> Remains:
    track = priced(robot.checking, old)
    # A step that an obstacle has come near must keep the same margin as a new one.
    is_nearer = track[:, GAP] < old[:, GAP] - _SAME
    if is_nearer.any():
        track[is_nearer] = priced(robot.building, old)[is_nearer]
    # A mark in place of its gap stays with each step that got worse, as the track is cut up.
    track[track[:, COST] > _COST_RISE * old[:, COST] + _SAME, GAP] = _WORSE
    from_start = _led_onto(robot, start, track, backward=False)
    from_goal = _led_onto(robot, goal, rewound(track if from_start is None else from_start), True)
    whole = None
    if from_start is not None and from_goal is not None and np.isfinite(from_goal[:, COST]).all():
        whole = rewound(from_goal)
    is_as_good = whole is not None and bool((whole[:, GAP] != _WORSE).all())
    if whole is not None:
        whole = whole if is_as_good else priced(robot.checking, whole)
    return Remains(_unchanged_part(from_start), _unchanged_part(from_goal), whole, is_as_good)


def _led_onto(robot: BodyRobot, pose: Pose, track: Track, backward: bool) -> Track | None:
    """Return the track from `pose` on, which must be on it or near it."""
    step = robot.building.step
    turns = np.abs(np.sin((track[:, YAW] - pose[2]) / 2))
    apart = np.hypot(track[:, X] - pose[0], track[:, Y] - pose[1]) + 2 * step * turns
    nearest = int(apart.argmin())
    if apart[nearest] < _SAME:
        return track[nearest:]
    if apart[nearest] > _FARTHEST_IN_STEPS * step:
        return None
    for join in dict.fromkeys(min(nearest + steps, len(track) - 1) for steps in (1, 3, 6, 12, 0)):
        longest = _LONGEST_DETOUR * (np.abs(track[nearest:join, LENGTH]).sum() + apart[nearest])
        a, b = (pose_of(track, join), pose) if backward else (pose, pose_of(track, join))
        if (lead_in := direct_track(robot.building, a, b, longest)) is not None:
            lead_in = in_steps(robot.checking, lead_in)
            return joined(rewound(lead_in) if backward else lead_in, track[join:])
    return None


def _unchanged_part(track: Track | None) -> Track | None:
    if track is None:
        return None
    worse = np.flatnonzero((track[:, GAP] == _WORSE) | (track[:, COST] == inf))
    return track[: worse[0] + 1] if len(worse) else track
