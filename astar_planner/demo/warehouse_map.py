"""The built-in floor plan for a robot that steers like a car and can reverse."""

from math import pi

from astar_planner.demo.office_map import floor_plan
from astar_planner.maps.grid import Grid

START = (1.5, 2.0, 0.0)
GOAL = (16.0, 11.0, -pi / 2)
"""At the back of a bay and facing out. The bay is too narrow to turn in."""

# Rectangles in metres: left, bottom, right, top.
_HALL = (0.2, 0.2, 19.8, 11.8)
_RACKS = [
    (0.2, 4.2, 7.0, 5.2),
    (0.2, 8.0, 7.0, 9.0),
    (11.0, 0.2, 12.0, 3.0),
    (15.0, 2.5, 19.8, 3.5),
]
_BETWEEN_BAYS = [(x, 9.8, x + 0.6, 11.8) for x in (10.7, 12.7, 14.7, 16.7, 18.7)]


def warehouse() -> Grid:
    return floor_plan([_HALL], _RACKS + _BETWEEN_BAYS)
