"""A laser and a 3-D lidar, which both look all round from the robot's frame."""

from math import dist, tau

import numpy as np
from sensors import distances

from soak.changing_map import square

FRAME_HEIGHT = 0.5
"""Of the robot's frame, above the floor."""
_FLOOR = (-1e3, -1e3, -1.0, 1e3, 1e3, 0.0)
# Metres. Farther crates are left out, as the node neither marks nor clears there.
_RANGE = 5.5
# Metres. Well within what the node marks and clears, and outside the lidar's blind cone.
_MARKS_WITHIN, _MARKS_ABOVE, _CLEARS_FROM, _CLEARS_WITHIN = 3.5, 0.08, 1.0, 2.3


class Lidar:
    def __init__(self, topic, columns, slopes):
        self.topic = topic
        self.angles = tau * (np.arange(columns) / columns - 0.5)
        self._bearings, self._slopes = (a.ravel() for a in np.meshgrid(self.angles, slopes))

    def look(self, robot, crates, boxes):
        """Return each ray's range along the floor, and the x and y of the hits on `boxes`."""
        crates = [_solid(square(spot), 1.0) for spot in crates if dist(spot, robot[:2]) < _RANGE]
        boxes = [_solid(box.outline(), box.height) for box in boxes]
        origin, rays = (*robot[:2], FRAME_HEIGHT), self._rays(robot[2])
        to_boxes = distances(origin, rays, boxes)
        ranges = np.minimum(distances(origin, rays, [*crates, _FLOOR]), to_boxes)
        on_boxes = (to_boxes == ranges) & (ranges < _MARKS_WITHIN)
        hits = origin + rays[on_boxes] * ranges[on_boxes, None]
        return ranges, hits[hits[:, 2] > _MARKS_ABOVE, :2]

    def points(self, ranges):
        """In the robot's frame. Each ray must have met something, as it does if it points down."""
        return self._rays(0.0) * ranges[:, None]

    def _rays(self, yaw):
        bearings = self._bearings + yaw
        return np.column_stack((np.cos(bearings), np.sin(bearings), self._slopes))


LASER = Lidar("scan", 360, [0.0])
# So dense that in plain view some ray passes within 2 cm of the height of any mark on a low box.
LIDAR = Lidar("points", 240, -np.geomspace(0.05, 0.7, 36))


def is_in_plain_view(box, robot, crates, boxes):
    """Whether the place of a box is near, with nothing before it or just behind it."""
    way = np.subtract(box.bay, robot[:2])
    length = np.hypot(*way)
    if not _CLEARS_FROM < length < _CLEARS_WITHIN:
        return False
    bearings = np.arctan2(way[1], way[0]) + np.linspace(-0.5, 0.5, 21) / length
    rays = np.column_stack((np.cos(bearings), np.sin(bearings)))
    others = [*map(square, crates), *(other.outline() for other in boxes)]
    return bool(distances(robot[:2], rays, others).min() > length + 0.6)


def _solid(outline, height):
    x0, y0, x1, y1 = outline
    return x0, y0, 0.0, x1, y1, height
