"""The robot's body as kernels see it: convex pieces, each with its corners and its sides."""

from functools import lru_cache
from math import atan2, ceil, pi, remainder, tau
from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from astar_planner.collision.body.convex_pieces import convex_pieces
from astar_planner.core.footprint import Corner, edges_of, outline_of
from astar_planner.core.settings import Settings

# A polygon of this many sides stands for a disc. It is at most 0.5% wider.
_SIDES_OF_A_DISC = 32
_Piece = tuple[NDArray[np.float64], NDArray[np.float64]]


class Shape(NamedTuple):
    corners: NDArray[np.float64]
    """The x and y of each corner, piece after piece."""
    sides: NDArray[np.float64]
    """For each corner, the side that ends there: its outward normal, and its distance along it."""
    ends: NDArray[np.int64]
    """Where each piece ends in those two."""
    reach: float
    """The distance from the origin to the farthest corner."""
    work: NDArray[np.float64]
    """Room for one piece's sides as they lie on the map. So a shape serves one thread."""


def body_shape(settings: Settings, resolution: float, *, padded: bool = True) -> Shape:
    padding = settings.footprint_padding * padded if settings.footprint else settings.robot_radius
    return _shape(_padded_pieces(settings.footprint, padding), resolution)


def origin_shape() -> Shape:
    return _shape([(np.zeros((1, 2)), np.array([[1.0, 0.0, 0.0]]))], 1.0)


def covers(shape: Shape, points: NDArray[np.float64]) -> NDArray[np.bool_]:
    """Whether the shape covers each of the points, which are in the robot's frame."""
    beyond = points @ shape.sides[:, :2].T - shape.sides[:, 2]
    outside = np.maximum.reduceat(beyond, [0, *shape.ends[:-1]], axis=-1)
    return np.asarray(outside.min(axis=-1) <= 0)


def _shape(pieces: list[_Piece], resolution: float) -> Shape:
    corners, sides = (np.concatenate(part) for part in zip(*pieces, strict=True))
    corners, sides = corners / resolution, sides / (1, 1, resolution)
    ends = np.cumsum([len(piece) for piece, _ in pieces], dtype=np.int64)
    reach = float(np.hypot(*corners.T).max())
    return Shape(corners, sides, ends, reach, np.empty((len(sides) + 2, 4)))


@lru_cache(maxsize=16)
def _padded_pieces(footprint: str, padding: float) -> list[_Piece]:
    if not footprint:
        return [_enclosing([(0.0, 0.0)], np.linspace(0, tau, _SIDES_OF_A_DISC, False), padding)]
    pieces = convex_pieces(outline_of(footprint))
    return [_enclosing(piece, _normal_angles(piece), padding) for piece in pieces]


def _normal_angles(piece: list[Corner]) -> NDArray[np.float64]:
    """A sharp corner gets one more side, or its padding would stick far out."""
    normals = [atan2(a[0] - b[0], b[1] - a[1]) for a, b in edges_of(piece)]
    angles = []
    for before, normal in zip([normals[-1], *normals], normals, strict=False):
        turn = abs(remainder(normal - before, tau))
        parts = ceil(turn / (pi / 2) - 1e-9)
        angles += [before + turn * (part + 1) / parts for part in range(parts)]
    return np.array(angles)


def _enclosing(points: list[Corner], angles: NDArray[np.float64], padding: float) -> _Piece:
    """Return the polygon whose sides face these ways, each `padding` beyond the points."""
    normals, after = (
        np.column_stack((np.cos(a), np.sin(a))) for a in (angles, np.roll(angles, -1))
    )
    between = normals + after
    tips = np.array(points)[(between @ np.transpose(points)).argmax(axis=1)]
    corners = tips + padding * between / (1 + (normals * after).sum(axis=1, keepdims=True))
    return corners, np.column_stack((normals, (normals @ corners.T).max(axis=1)))
