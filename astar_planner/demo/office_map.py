"""The built-in floor plan. examples/maps/office.yaml is the same map as a file."""

from collections.abc import Sequence

import numpy as np

from astar_planner.maps.grid import FREE, OCCUPIED, Grid

START = (1.5, 1.5, 0.0)
GOAL = (18.5, 10.5, 1.57)

_RESOLUTION = 0.05
_WIDTH, _HEIGHT = 20.0, 12.0

# Rectangles in metres: left, bottom, right, top.
_ROOMS = [
    (0.2, 0.2, 6.0, 4.4),  # workshop
    (6.2, 0.2, 13.0, 4.4),  # store
    (13.2, 0.2, 19.8, 7.0),  # canteen
    (0.2, 4.6, 13.0, 7.0),  # hall
    (0.2, 7.2, 4.6, 11.8),  # meeting room
    (4.8, 7.2, 14.6, 11.8),  # open office
    (14.8, 7.2, 19.8, 11.8),  # laboratory
]
_DOORS = [
    (3.8, 4.4, 5.2, 4.6),
    (6.0, 1.0, 6.2, 2.2),
    (11.0, 4.4, 12.4, 4.6),
    (13.0, 1.0, 13.2, 2.2),
    (13.0, 5.0, 13.2, 6.6),
    (1.0, 7.0, 2.2, 7.2),
    (4.6, 10.0, 4.8, 11.2),
    (6.0, 7.0, 7.4, 7.2),
    (14.6, 9.8, 14.8, 11.2),
    (17.8, 7.0, 19.2, 7.2),
]
_FURNITURE = [
    (0.2, 3.6, 2.8, 4.4),
    (2.8, 1.9, 3.6, 2.7),
    (7.4, 2.7, 10.2, 3.2),
    (8.4, 0.2, 11.6, 0.7),
    (14.8, 1.4, 15.8, 2.4),
    (17.4, 1.4, 18.4, 2.4),
    (14.8, 3.9, 15.8, 4.9),
    (17.4, 3.9, 18.4, 4.9),
    (1.8, 8.8, 3.2, 10.4),
    (6.4, 9.2, 8.0, 10.2),
    (9.4, 7.2, 10.4, 9.6),
    (11.8, 9.4, 12.8, 11.8),
    (14.8, 7.2, 16.6, 8.0),
    (16.4, 9.4, 17.2, 10.4),
]


def office() -> Grid:
    """Return seven furnished rooms, with more than one way between any two."""
    return floor_plan(_ROOMS + _DOORS, _FURNITURE)


def floor_plan(rooms: Sequence[Sequence[float]], furniture: Sequence[Sequence[float]]) -> Grid:
    data = np.full((_cells(_HEIGHT), _cells(_WIDTH)), OCCUPIED, np.int8)
    for rectangles, value in ((rooms, FREE), (furniture, OCCUPIED)):
        for rectangle in rectangles:
            left, bottom, right, top = map(_cells, rectangle)
            data[bottom:top, left:right] = value
    return Grid(data, _RESOLUTION)


def _cells(metres: float) -> int:
    return round(metres / _RESOLUTION)
