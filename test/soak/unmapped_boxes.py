"""Boxes that the map never shows, so that only a sensor's marks keep a path off them."""

from math import dist
from typing import NamedTuple

from soak.changing_map import BAYS, in_the_way, square

_HALF_WIDTH = 0.2
_HEIGHTS = {"scan": 1.0, "points": 0.3}
"""The laser passes over the low boxes. Both sensors see the tall ones."""


class Box(NamedTuple):
    bay: tuple
    topic: str
    """The sensor that it is there for."""

    @property
    def height(self):
        return _HEIGHTS[self.topic]

    def outline(self, margin=0.0):
        return square(self.bay, _HALF_WIDTH + margin)


class UnmappedBoxes:
    def __init__(self, random, checker):
        self.standing, self._gone = [], []
        self._random, self._checker = random, checker

    @property
    def gone(self):
        """Those whose marks have yet to be seen to go."""
        self._gone = list(filter(self._checker.is_watching, self._gone))
        return self._gone

    def put_one_down(self, robot, path):
        """Put it near the robot, and on `path` if it can. Return whether there was room."""
        taken = {box.bay for box in (*self.standing, *self.gone)}
        free = [bay for bay in BAYS if bay not in taken and 1.2 < dist(bay, robot[:2]) < 3.5]
        if free:
            bay = self._random.choice(in_the_way(free, path, 0.4) or free)
            self.standing.append(Box(bay, self._random.choice(sorted(_HEIGHTS))))
            self._checker.note_standing(self.standing[-1])
        return bool(free)

    def take_one_away(self):
        """Take the oldest. Return whether there was one."""
        if not self.standing:
            return False
        self._gone.append(self.standing.pop(0))
        return True
