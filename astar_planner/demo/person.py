"""A person who walks to and fro across the robot's route."""

from collections.abc import Callable
from math import dist

import numpy as np

from astar_planner.core.readings import Scan
from astar_planner.core.types import Point, Pose

RADIUS = 0.2
_SPEED = 0.5
_PERSONAL_SPACE = 1.0  # Metres from the robot, within which the person only walks away from it.


class Person:
    def __init__(self, one_end: Point, other_end: Point) -> None:
        self.place, self._ends = one_end, [other_end, one_end]

    def walk(self, seconds: float, distance_to_robot: Callable[[Point], float]) -> None:
        (x, y), end = self.place, self._ends[0]
        stride, left = _SPEED * seconds, dist(self.place, end)
        if left > stride:
            ahead = x + (end[0] - x) * stride / left, y + (end[1] - y) * stride / left
            if distance_to_robot(ahead) >= min(_PERSONAL_SPACE, distance_to_robot(self.place)):
                self.place = ahead
                return
        self._ends.reverse()

    def added_to(self, scan: Scan, laser: Pose) -> Scan:
        """Return the scan with those beams cut short that meet the person."""
        angles = laser[2] + scan.angle_min + scan.angle_increment * np.arange(len(scan.ranges))
        dx, dy = self.place[0] - laser[0], self.place[1] - laser[1]
        along = dx * np.cos(angles) + dy * np.sin(angles)
        half_chord_squared = RADIUS**2 - (dx * dx + dy * dy - along**2)
        ranges = along - np.sqrt(abs(half_chord_squared))
        is_hit = (half_chord_squared > 0) & (ranges > 0) & (ranges < scan.range_max)
        return scan._replace(ranges=np.where(is_hit, np.minimum(ranges, scan.ranges), scan.ranges))
