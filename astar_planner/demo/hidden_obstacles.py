"""Boxes that are not on the map, put down one at a time right on the robot's path."""

from math import dist

import numpy as np
from numpy.typing import NDArray

from astar_planner.core.polyline import distances_along
from astar_planner.core.settings import Settings
from astar_planner.core.types import Pose
from astar_planner.demo.world import Window, World
from astar_planner.maps.grid import FREE, OCCUPIED
from astar_planner.planner import Planner

# All in metres.
_HALF_SIDE = 0.3
_ROOM = 1.5  # Kept between a box and the robot, the goal or another box.
_SPARE_WIDTH = 0.05  # A box leaves a way round that is this much more than the robot needs.
_LONGEST_DETOUR = 12.0
_PLACES_TRIED = np.arange(0.0, 3.0, 0.5)  # Past the place that would space the boxes evenly.


class HiddenObstacles:
    """Up to `count` boxes on the way to each goal. None of them cuts the goal off."""

    def __init__(self, world: World, count: int, robot_radius: float) -> None:
        self._world = world
        self._count = count
        self._boxes: dict[tuple[float, float], Window] = {}
        radius = robot_radius + _SPARE_WIDTH
        self._planner = Planner(Settings(robot_radius=radius, allow_unknown=False, deadline=0.0))
        self._planner.set_map(world.truth)

    @property
    def seen(self) -> int:
        """How many of the boxes the robot has come across."""
        return sum(map(self._world.has_seen_obstacle, self._boxes.values()))

    def clear(self) -> None:
        """Take the boxes away, for a new goal."""
        while self._boxes:
            self._take_away(self._boxes.popitem()[1])

    def place_next(self, robot: Pose, path: NDArray[np.float64]) -> bool:
        """Put down the next box, once `path` avoids the others. Return whether one was put."""
        left = self._count - len(self._boxes)
        if left <= 0 or len(path) < 2:
            return False
        if any(np.hypot(*(path[:, :2] - box).T).min() < 1.5 * _HALF_SIDE for box in self._boxes):
            return False
        along = distances_along(path)[1:]
        wanted = max(along[-1] / (left + 1), _ROOM) + _PLACES_TRIED
        places = path[along.searchsorted(wanted[wanted < along[-1]]), :2]
        goal = tuple(path[-1, :2])
        return any(self._try_box((x, y), robot[:2], goal) for x, y in places.tolist())

    def _try_box(
        self, place: tuple[float, float], robot: tuple[float, ...], goal: tuple[float, ...]
    ) -> bool:
        window = self._world.window(*place, _HALF_SIDE)
        crowded = any(dist(place, other) < _ROOM for other in (robot, goal, *self._boxes))
        if crowded or (self._world.truth.data[window] != FREE).any():
            return False
        direct = self._planner.plan(robot, goal).length
        self._world.truth.data[window] = OCCUPIED
        self._update_planner(window)
        if 0 < self._planner.plan(robot, goal).length <= direct + _LONGEST_DETOUR:
            self._boxes[place] = window
            return True
        self._take_away(window)
        return False

    def _take_away(self, window: Window) -> None:
        self._world.restore(window)
        self._update_planner(window)

    def _update_planner(self, window: Window) -> None:
        rows, cols = window
        self._planner.patch_map(rows.start, cols.start, self._world.truth.data[window])
