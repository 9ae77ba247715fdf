"""The robot's true body, for judging collisions. It shares no geometry with the planner."""

from ast import literal_eval
from itertools import pairwise
from math import ceil, cos, dist, sin, tau

import numpy as np
from numpy.typing import NDArray

from astar_planner.core.settings import Settings
from astar_planner.core.types import Point, Pose
from astar_planner.maps.grid import Grid

_SPACING = 0.005  # Metres.


class TrueBody:
    """Points all along its outline, with no padding. Whatever gets inside must cross them."""

    def __init__(self, settings: Settings) -> None:
        if settings.footprint:
            corners = literal_eval(settings.footprint.strip())
            sides = pairwise([*corners, corners[0]])
            points = [np.linspace(a, b, ceil(dist(a, b) / _SPACING) + 1) for a, b in sides]
            self._ahead, self._left = np.vstack(points).T
        else:
            radius = settings.robot_radius
            angles = np.linspace(0, tau, ceil(tau * radius / _SPACING) + 1)
            self._ahead, self._left = radius * np.cos(angles), radius * np.sin(angles)

    def touches(self, floor: Grid, pose: Pose) -> bool:
        rows, cols = np.floor(floor.to_cells(*self._outline(pose))).astype(int)
        height, width = floor.data.shape
        on_floor = (rows >= 0) & (rows < height) & (cols >= 0) & (cols < width)
        values = floor.data[rows[on_floor], cols[on_floor]]
        return bool((values >= Settings.occupied_threshold).any())

    def distance_to(self, place: Point, pose: Pose) -> float:
        x, y = self._outline(pose)
        return float(np.hypot(x - place[0], y - place[1]).min())

    def _outline(self, pose: Pose) -> tuple[NDArray[np.float64], NDArray[np.float64]]:
        x, y, c, s = pose[0], pose[1], cos(pose[2]), sin(pose[2])
        return x + c * self._ahead - s * self._left, y + s * self._ahead + c * self._left
