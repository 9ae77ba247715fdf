"""Whether all that a moving body sweeps is clear, between its poses too."""

from math import ceil, cos, inf, pi, sin, sqrt
from typing import NamedTuple

from astar_planner.collision.body.gap import gap_to
from astar_planner.collision.body.shape import Shape
from astar_planner.core.jit import helper, inlined, kernel
from astar_planner.core.types import Pose, Poses
from astar_planner.maps.obstacle_bits import Obstacles

HITS = -inf
VALID = -1
_MOST_TURN_AT_ONCE = 0.8


class Body(NamedTuple):
    shape: Shape
    origin: Shape
    margin: float
    """A clear sweep keeps at least this gap."""
    tolerance: float
    """A sweep whose gap is within this of the margin may count as not clear."""


@inlined
def wrapped(angle: float) -> float:
    """The same direction, from -pi to pi."""
    return angle - 2 * pi * ceil(angle / (2 * pi) - 0.5)


@inlined
def pose_in(poses: Poses, i: int) -> Pose:
    return poses[i, 0], poses[i, 1], poses[i, 2]


@helper
def sweep(body: Body, obstacles: Obstacles, a: Pose, b: Pose, bend: float, horizon: float) -> float:
    """Return HITS, or else roughly the least gap, up to `horizon`, on the way from `a` to `b`.

    The origin follows an arc that bends by `bend` radians, while the yaw changes evenly.

    A slide at one yaw is tested exactly, and the true motion strays from it by a known slack. So
    wherever the gap is less than that slack, the motion is cut into shorter slides.
    """
    turn, margin, least = abs(b[2] - a[2]), body.margin, horizon
    here, done, share = a, 0.0, 1 / max(ceil(turn / _MOST_TURN_AT_ONCE), 1)
    while done < 1:
        share = min(share, 1 - done)
        there = b if done + share >= 1 else _part_way(a, b, bend, done + share)
        chord = sqrt((there[0] - here[0]) ** 2 + (there[1] - here[1]) ** 2)
        bulge = chord * abs(bend) * share / 7.8  # An eighth, for an arc that bends very little.
        slack = bulge + body.shape.reach * turn * share / 2
        far = max(horizon, margin + slack)
        gap = gap_to(body.shape, obstacles.for_body, here, there, far, margin - slack)
        if gap < margin - slack:
            return HITS
        if gap >= margin + slack:
            needed = abs(margin) + bulge
            if gap_to(body.origin, obstacles.for_origin, here, there, needed, needed) >= needed:
                here, done, share, least = there, done + share, 1.5 * share, min(least, gap)
                continue
            slack = bulge
        if slack <= body.tolerance:
            return HITS
        share /= 2
    return least


@inlined
def _part_way(a: Pose, b: Pose, bend: float, share: float) -> Pose:
    dx, dy, c, s = b[0] - a[0], b[1] - a[1], share, 0.0
    if abs(bend) > 1e-9:
        scale, angle = sin(share * bend / 2) / sin(bend / 2), (share - 1) * bend / 2
        c, s = scale * cos(angle), scale * sin(angle)
    return a[0] + c * dx - s * dy, a[1] + s * dx + c * dy, a[2] + share * (b[2] - a[2])


@inlined
def step_is_clear(body: Body, obstacles: Obstacles, a: Pose, b: Pose) -> bool:
    """Between two poses of a path, the robot moves straight and turns the shorter way round."""
    b = b[0], b[1], a[2] + wrapped(b[2] - a[2])
    return sweep(body, obstacles, a, b, 0.0, body.margin) != HITS


@kernel
def first_invalid(body: Body, obstacles: Obstacles, poses: Poses) -> int:
    """Return the first pose that cannot be reached safely from the one before, or VALID."""
    for i in range(len(poses)):
        if not step_is_clear(body, obstacles, pose_in(poses, max(i - 1, 0)), pose_in(poses, i)):
            return i
    return VALID


@kernel
def length_not_clear(body: Body, obstacles: Obstacles, poses: Poses) -> float:
    length = 0.0
    for i in range(1, len(poses)):
        a, b = pose_in(poses, i - 1), pose_in(poses, i)
        if not step_is_clear(body, obstacles, a, b):
            length += sqrt((b[0] - a[0]) ** 2 + (b[1] - a[1]) ** 2)
    return length


@kernel
def first_free(body: Body, obstacles: Obstacles, poses: Poses) -> int:
    """Return the first pose at which the robot can stand, or the number of poses."""
    for i in range(len(poses)):
        if step_is_clear(body, obstacles, pose_in(poses, i), pose_in(poses, i)):
            return i
    return len(poses)
