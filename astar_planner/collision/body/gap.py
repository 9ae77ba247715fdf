"""The gap between a body and the nearest cell, by the separating axis theorem.

A convex piece and a square are apart if a side of either one separates them. The gap is the most
by which any side does. That is their distance, or up to 30% less where two corners are nearest.
A negative gap is the depth of an overlap.
"""

from math import ceil, cos, floor, inf, sin, sqrt

from astar_planner.collision.body.shape import Shape
from astar_planner.core.jit import helper, inlined, signed, unsigned
from astar_planner.core.types import Pose
from astar_planner.maps.obstacle_bits import Bits, any_set, is_set

# The columns of `Shape.work`. A side separates a cell by NORMAL . (col, row) - OFFSET.
_NORMAL_X, _NORMAL_Y, _OFFSET, _INVERSE_X = range(4)
# The cells of a straight wall are all equally near. Only one that is this much nearer is measured.
_NEARER = 1e-6

_Placement = tuple[float, float, float, float, float, float]
"""The middle of a slide, half of the slide, and the cosine and sine of the yaw."""


@helper
def gap_to(shape: Shape, bits: Bits, a: Pose, b: Pose, horizon: float, enough: float) -> float:
    """Return the least gap, up to `horizon`, while the shape slides from `a` to `b`.

    It slides at their mean yaw. The first gap that is found below `enough` is returned at once.
    """
    c, s = (cos((a[2] + b[2]) / 2), sin((a[2] + b[2]) / 2)) if shape.reach else (1.0, 0.0)
    half_x, half_y = (b[0] - a[0]) / 2, (b[1] - a[1]) / 2
    placement, gap, first = (a[0] + half_x, a[1] + half_y, half_x, half_y, c, s), horizon, 0
    for piece in range(len(shape.ends)):
        end = signed(shape.ends[piece])
        gap, first = _gap_of_piece(shape, bits, first, end, placement, gap, enough), end
        if gap < enough:
            break
    return gap


@inlined
def _gap_of_piece(
    shape: Shape, bits: Bits, first: int, end: int, at: _Placement, gap: float, enough: float
) -> float:
    left, right = _extent(shape, first, end, at, 1.0, 0.0)
    low, high = _extent(shape, first, end, at, 0.0, 1.0)
    rows, work, sides = len(bits.words), shape.work, 0
    if bits.edge_blocks:
        gap = min(gap, left, low, bits.cols - right, rows - high)
    first_col, last_col = max(floor(left - gap), 0), min(floor(right + gap), bits.cols - 1)
    if gap < enough or first_col > last_col:
        return gap
    for row in range(max(floor(low - gap), 0), min(floor(high + gap) + 1, rows)):
        if not any_set(bits, row, first_col, last_col):
            continue
        sides = sides or _place_sides(shape, first, end, at)
        # Only the cells of this span can be nearer than the nearest so far.
        begin, stop = float(first_col), float(last_col)
        for k in range(unsigned(sides)):
            room = work[k, _OFFSET] + gap - _NEARER - work[k, _NORMAL_Y] * row
            if work[k, _INVERSE_X] > 0:
                stop = min(stop, room * work[k, _INVERSE_X])
            else:
                begin = max(begin, room * work[k, _INVERSE_X])
        if begin > stop or ceil(begin) > stop or not any_set(bits, row, ceil(begin), floor(stop)):
            continue
        for col in range(ceil(begin), floor(stop) + 1):
            if is_set(bits, row, col):
                apart = max(col - right, left - col - 1, row - high, low - row - 1)
                for k in range(unsigned(sides)):
                    along = work[k, _NORMAL_X] * col + work[k, _NORMAL_Y] * row
                    apart = max(apart, along - work[k, _OFFSET])
                gap = min(gap, apart)
                if gap < enough:
                    return gap
    return gap


@inlined
def _extent(
    shape: Shape, first: int, end: int, at: _Placement, axis_x: float, axis_y: float
) -> tuple[float, float]:
    """Return from where to where the sliding piece reaches along an axis of the map."""
    x, y, half_x, half_y, c, s = at
    ahead, aside, least, most = c * axis_x + s * axis_y, c * axis_y - s * axis_x, inf, -inf
    for k in range(unsigned(first), unsigned(end)):
        along = ahead * shape.corners[k, 0] + aside * shape.corners[k, 1]
        least, most = min(least, along), max(most, along)
    middle, slide = x * axis_x + y * axis_y, abs(half_x * axis_x + half_y * axis_y)
    return middle + least - slide, middle + most + slide


@inlined
def _place_sides(shape: Shape, first: int, end: int, at: _Placement) -> int:
    """Write the sides of the area that the piece slides over into `work`. Return their number."""
    x, y, half_x, half_y, c, s = at
    for k in range(first, end):
        ahead, aside = shape.sides[unsigned(k), 0], shape.sides[unsigned(k), 1]
        nx, ny = c * ahead - s * aside, s * ahead + c * aside
        offset = shape.sides[unsigned(k), 2] + nx * x + ny * y + abs(nx * half_x + ny * half_y)
        _put_side(shape, k - first, nx, ny, offset)
    half = sqrt(half_x * half_x + half_y * half_y)
    if half < _NEARER:
        return end - first
    nx, ny = -half_y / half, half_x / half
    least, most = _extent(shape, first, end, at, nx, ny)
    _put_side(shape, end - first, nx, ny, most)
    _put_side(shape, end - first + 1, -nx, -ny, -least)
    return end - first + 2


@inlined
def _put_side(shape: Shape, k: int, nx: float, ny: float, offset: float) -> None:
    work, i = shape.work, unsigned(k)
    work[i, _NORMAL_X], work[i, _NORMAL_Y], work[i, _INVERSE_X] = nx, ny, 1 / (nx or 1e-30)
    work[i, _OFFSET] = offset - min(nx, 0.0) - min(ny, 0.0)  # To the cell's nearest corner.
