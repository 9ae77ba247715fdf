"""What a body may do to get out of a blocked start. The planner and the validity check share this.

It must not get deeper into the obstacles that it touches, nor touch any other. Like a disc, it may
ignore specks of the map that lie wholly under it, and a keepout or unknown space that it stands in.
"""

from collections.abc import Iterator
from math import ceil, cos, floor, inf, sin, sqrt
from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray
from scipy import ndimage

from astar_planner.collision.body.gap import gap_to
from astar_planner.collision.body.shape import Shape, body_shape, covers
from astar_planner.collision.body.sweep import (
    VALID,
    Body,
    first_invalid,
    pose_in,
    step_is_clear,
)
from astar_planner.collision.escape_rules import DEEPEST_IN_KEEPOUT, is_near_keepouts_edge
from astar_planner.core.jit import kernel
from astar_planner.core.settings import Settings
from astar_planner.core.types import Pose, Poses
from astar_planner.maps.cost_model import KEEPOUT
from astar_planner.maps.costmap import Costmap
from astar_planner.maps.grid import OCCUPIED
from astar_planner.maps.obstacle_bits import Bits, Obstacles, bits_of
from astar_planner.maps.weight_grid import OBSTACLE, UNKNOWN_PATCH, UNKNOWN_SPECK, around

# A body that turns away from a wall swings its tail toward it, so it may lose this many metres.
_TAIL_SWING = 0.0025
_LONGEST_IN_RADII = 4
_CELL_CORNERS = np.array([(0, 0), (0, 1), (1, 0), (1, 1)])


class EscapeRules(NamedTuple):
    """The obstacles are those of a window round the start, which begins at `corner`."""

    corner: tuple[float, float]
    body: Body
    others: Obstacles
    """The padded body must stay clear of these."""
    bare: Shape
    touched: Bits
    """The body without its padding must not get deeper into these."""
    tail_swing: float
    longest: float
    must_be_shortest: bool
    """It leaves a keepout or unknown space, and a longer way could cross a thin one."""


def longest_escape(settings: Settings) -> float:
    """In metres, but for the way to a keepout's edge."""
    return _LONGEST_IN_RADII * settings.circumscribed_radius


def escape_rules(
    costmap: Costmap, settings: Settings, body: Body, margin: float, start: Pose
) -> EscapeRules:
    """The obstacles within `margin` of the body count as touched."""
    resolution, cell = costmap.grid.resolution, (floor(start[1]), floor(start[0]))
    deepest = DEEPEST_IN_KEEPOUT / resolution
    leaves_keepout = is_near_keepouts_edge(costmap, (start[1], start[0]), cell, deepest)
    leaves_unknown = UNKNOWN_SPECK <= costmap.weights.weight(cell) < OBSTACLE
    longest = longest_escape(settings) / resolution + 1 + leaves_keepout * deepest

    box = around(cell, ceil(longest + body.shape.reach) + 2, costmap.weights)
    weights = costmap.weights.unpadded(costmap.weights.flat)[box.slices]
    threshold = OCCUPIED if settings.map_type == "costmap" else settings.occupied_threshold
    of_the_map = costmap.grid.data[box.slices] >= threshold
    solid = weights >= (OBSTACLE if leaves_unknown else UNKNOWN_PATCH)
    is_keepout = costmap.layers.values[box.slices] == KEEPOUT
    is_marked = costmap.marked(box)
    if leaves_keepout:
        solid &= of_the_map | is_marked | ~is_keepout
    else:
        of_the_map &= ~is_keepout
    of_the_map &= ~is_marked

    pose, bare = (
        (start[0] - box.left, start[1] - box.top, start[2]),
        body_shape(settings, resolution, padded=False),
    )
    touched = np.zeros_like(solid)
    for window, cells, local in _obstacles_touching(body._replace(margin=margin), solid, pose):
        solid[window] &= ~cells
        if not (of_the_map[window][cells].all() and _lies_under(bare, cells, local)):
            touched[window] |= cells
    return EscapeRules(
        (float(box.left), float(box.top)),
        body,
        Obstacles(bits_of(solid), bits_of(touched)),
        bare,
        bits_of(touched),
        _TAIL_SWING / resolution,
        longest,
        leaves_keepout or leaves_unknown,
    )


def _obstacles_touching(
    body: Body, solid: NDArray[np.bool_], pose: Pose
) -> Iterator[tuple[tuple[slice, slice], NDArray[np.bool_], Pose]]:
    """Yield each connected obstacle that the body touches: a box, its cells, and the pose in it."""
    labels, _ = ndimage.label(solid, np.ones((3, 3)))
    x, y, reach = floor(pose[0]), floor(pose[1]), ceil(body.shape.reach) + 1
    near = labels[max(y - reach, 0) : y + reach + 1, max(x - reach, 0) : x + reach + 1]
    boxes, nothing = ndimage.find_objects(labels), bits_of(np.zeros((1, 1), np.bool_))
    for label in np.unique(near[near > 0]):
        rows, cols = boxes[label - 1]
        cells, local = (
            labels[rows, cols] == label,
            (pose[0] - cols.start, pose[1] - rows.start, pose[2]),
        )
        if first_invalid(body, Obstacles(bits_of(cells), nothing), np.array([local])) != VALID:
            yield (rows, cols), cells, local


def _lies_under(shape: Shape, cells: NDArray[np.bool_], pose: Pose) -> bool:
    corners = np.argwhere(cells)[:, None, ::-1] + _CELL_CORNERS - pose[:2]
    c, s = cos(pose[2]), sin(pose[2])
    return bool(covers(shape, corners @ np.array([[c, -s], [s, c]])).all())


@kernel
def first_illegal(rules: EscapeRules, poses: Poses) -> int:
    """Return the first pose at which a way out breaks the rules, or VALID."""
    body, touched = rules.body, Obstacles(rules.touched, rules.others.for_origin)
    least_gap, travelled, before = -inf, 0.0, pose_in(poses, 0)
    for i in range(len(poses)):
        a = before[0] - rules.corner[0], before[1] - rules.corner[1], before[2]
        before = pose_in(poses, i)
        b = before[0] - rules.corner[0], before[1] - rules.corner[1], before[2]
        gap = gap_to(rules.bare, rules.touched, a, a, body.shape.reach, -inf)
        least_gap = max(least_gap, min(gap / 2, gap - rules.tail_swing))
        bare = Body(rules.bare, body.origin, least_gap, body.tolerance / 4)
        travelled += sqrt((b[0] - a[0]) ** 2 + (b[1] - a[1]) ** 2)
        if travelled > rules.longest or not (
            step_is_clear(body, rules.others, a, b) and step_is_clear(bare, touched, a, b)
        ):
            return i
    return VALID
