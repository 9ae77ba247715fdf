"""How far points are from the robot's own body: its disc, or its footprint without the padding."""

from functools import lru_cache
from math import cos, sin
from typing import Any, NamedTuple

import numpy as np
from numpy.typing import NDArray

from astar_planner.core.footprint import edges_of, outline_of
from astar_planner.core.settings import Settings
from astar_planner.core.types import Pose


class OwnBody(NamedTuple):
    pose: Pose
    edges: NDArray[np.float64]
    """A row for each edge of a footprint: its first corner, and the step from there to the next."""
    radius: float
    """No part of the body is farther than this from the pose. With no edges, it is the disc's."""


def own_body(robot: Pose, settings: Settings) -> OwnBody:
    return OwnBody(robot, _edges(settings.footprint), settings.circumscribed_radius)


def is_inside_body(
    xs: NDArray[np.float64], ys: NDArray[np.float64], robot: Pose, settings: Settings
) -> NDArray[np.bool_]:
    """Which points, in the frame of the pose `robot`, its body covers."""
    body = own_body(robot, settings)
    inside = (xs - robot[0]) ** 2 + (ys - robot[1]) ** 2 < body.radius**2
    if settings.footprint and inside.any():
        inside[inside] = distance_to_body(xs[inside], ys[inside], body) < 0
    return inside


def distance_to_body(x: Any, y: Any, body: OwnBody) -> Any:
    """Return the metres from the body's outline, negative inside it. It takes numbers or arrays."""
    dx, dy, c, s = x - body.pose[0], y - body.pose[1], cos(body.pose[2]), sin(body.pose[2])
    if len(body.edges) == 0:
        return (dx * dx + dy * dy) ** 0.5 - body.radius
    ahead, left = c * dx + s * dy, c * dy - s * dx
    least, inside = dx * 0.0 + np.inf, dx != dx
    for i in range(len(body.edges)):
        u, v = ahead - body.edges[i, 0], left - body.edges[i, 1]
        du, dv = body.edges[i, 2], body.edges[i, 3]
        share = np.minimum(np.maximum((u * du + v * dv) / (du * du + dv * dv), 0.0), 1.0)
        least = np.minimum(least, (u - share * du) ** 2 + (v - share * dv) ** 2)
        # A ray from a point inside crosses an odd number of edges.
        inside ^= ((v < 0) != (v < dv)) & ((du * v > dv * u) == (dv > 0))
    return least**0.5 * (1.0 - 2.0 * inside)


@lru_cache(maxsize=16)
def _edges(footprint: str) -> NDArray[np.float64]:
    edges = edges_of(outline_of(footprint)) if footprint else []
    return np.array([(*a, b[0] - a[0], b[1] - a[1]) for a, b in edges], np.float64).reshape(-1, 4)
