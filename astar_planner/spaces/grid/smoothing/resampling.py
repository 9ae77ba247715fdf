"""Lay evenly spaced poses along a polyline, without cutting a corner that must not be cut."""

from math import atan2, ceil, hypot

import numpy as np
from numpy.typing import NDArray

from astar_planner.collision.disc import Ends, Rules, is_clear
from astar_planner.core.cell_geometry import Polyline, between, distance, point_in
from astar_planner.core.jit import helper, inlined, kernel
from astar_planner.core.limits import MAX_POSES, LimitExceeded
from astar_planner.core.types import Point, Poses
from astar_planner.maps import grid
from astar_planner.maps.grid import Frame, Grid

_place = inlined(grid.place)


def resampled(
    rules: Rules, ends: Ends, line: Polyline, cells: float, on: Grid, spacing: float
) -> tuple[Poses, float]:
    """Return poses in the world at most `spacing` apart, each facing the next, and their length.

    `cells` is the length of `line`.
    """
    along, length = np.empty(len(line)), cells * on.resolution
    if length / spacing > MAX_POSES:
        raise LimitExceeded(
            f"a path of {length:g} m at a pose_spacing of {spacing:g} m would have "
            f"{length / spacing:,.0f} poses; the limit is {MAX_POSES:,}"
        )
    poses = np.empty((int(length / spacing) + len(line) + 1, 3))
    count, length = _resample(rules, ends, line, along, spacing / on.resolution, on.frame, poses)
    return poses[:count], length


@kernel
def _resample(
    rules: Rules,
    ends: Ends,
    line: Polyline,
    along: NDArray[np.float64],
    spacing: float,
    frame: Frame,
    poses: Poses,
) -> tuple[int, float]:
    along[0] = 0.0
    for i in range(1, len(line)):
        along[i] = along[i - 1] + distance(point_in(line, i - 1), point_in(line, i))
    first, count, length = 0, 1, 0.0
    poses[0, 0], poses[0, 1] = _place(frame, line[0, 0], line[0, 1])
    poses[0, 2] = 0.0
    while first < len(line) - 1:
        # A corner that no chord may cut becomes a pose, and ends a stretch of even spacing.
        last, pinned = -1, len(line) - 1
        while pinned != last:
            last = pinned
            pinned = first + _pinned_corner(
                rules, ends, line[first : last + 1], along[first : last + 1], spacing
            )
        added, metres = _lay(
            line[first : last + 1], along[first : last + 1], spacing, frame, poses[count - 1 :]
        )
        first, count, length = last, count + added, length + metres
    return count, length


@inlined
def _even_step(along: NDArray[np.float64], spacing: float) -> tuple[int, float]:
    length = along[-1] - along[0]
    steps = max(ceil(length / spacing - 1e-6), 1)
    return steps, length / steps


@helper
def _pinned_corner(
    rules: Rules, ends: Ends, line: Polyline, along: NDArray[np.float64], spacing: float
) -> int:
    """Return the first corner that even steps would cut unsafely, or else the last point."""
    _, step = _even_step(along, spacing)
    corner, last = 1, len(line) - 1
    while corner < last:
        begins = along[0] + int((along[corner] - along[0]) / step) * step
        beyond = corner + 1
        while beyond < last and along[beyond] < begins + step:
            beyond += 1
        a, b = _at(line, along, corner, begins), _at(line, along, beyond, begins + step)
        if not is_clear(rules, ends, a, b):
            return (corner + beyond - 1) // 2
        corner = beyond
    return last


@helper
def _lay(
    line: Polyline, along: NDArray[np.float64], spacing: float, frame: Frame, poses: Poses
) -> tuple[int, float]:
    """Fill in the poses after poses[0]. Return how many, and the metres that they add."""
    steps, step = _even_step(along, spacing)
    laid, metres = 0, 0.0
    for corner in range(1, len(line)):
        reached = (
            steps if corner == len(line) - 1 else min(int((along[corner] - along[0]) / step), steps)
        )
        if reached == laid:
            continue
        a = _place(frame, line[corner - 1, 0], line[corner - 1, 1])
        b = _place(frame, line[corner, 0], line[corner, 1])
        side, yaw = along[corner] - along[corner - 1], atan2(b[1] - a[1], b[0] - a[0])
        offset, stride = (along[0] - along[corner - 1]) / side, step / side
        for i in range(laid + 1, reached + 1):
            poses[i, 0], poses[i, 1] = between(a, b, offset + i * stride)
            poses[i, 2] = yaw
        # The step onto this side is a chord round the corner before it.
        dx, dy = poses[laid + 1, 0] - poses[laid, 0], poses[laid + 1, 1] - poses[laid, 1]
        poses[laid, 2] = atan2(dy, dx)
        metres += hypot(dx, dy) + (reached - laid - 1) * stride * distance(a, b)
        laid = reached
    return steps, metres


@inlined
def _at(line: Polyline, along: NDArray[np.float64], corner: int, position: float) -> Point:
    """The point at `position` along the line, which lies on the side that ends at `corner`."""
    share = (position - along[corner - 1]) / (along[corner] - along[corner - 1])
    return between(point_in(line, corner - 1), point_in(line, corner), min(max(share, 0.0), 1.0))
