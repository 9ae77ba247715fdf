"""Choose the map, the start and the goal of a demo."""

from itertools import combinations
from math import dist, pi

import numpy as np
from scipy import ndimage

from astar_planner.core.settings import Settings
from astar_planner.core.types import Pose
from astar_planner.demo import office_map, warehouse_map
from astar_planner.files.map_server import load_map
from astar_planner.maps.grid import FREE, Grid
from astar_planner.planner import Planner

_SPARE_WIDTH = 0.1  # Metres of room beyond the robot's radius, at each place and on the way.
_IDEAL_LENGTH = 35.0  # Metres. This has room for several hidden boxes, and is soon driven.
_PLACES, _PAIRS_TRIED = 60, 20
_USUAL_WINDING = 1.3  # A path's length, divided by the straight line between its ends.


def load_scenario(map_file: str, robot: Settings) -> tuple[Grid, Pose, Pose]:
    """Return a map, a start and a goal. With no file, the map is a built-in one."""
    if map_file:
        floor = load_map(map_file)
        return floor, *distant_start_and_goal(floor, robot.circumscribed_radius)
    if robot.minimum_turning_radius and robot.allow_reversing:
        return warehouse_map.warehouse(), warehouse_map.START, warehouse_map.GOAL
    return office_map.office(), office_map.START, office_map.GOAL


def open_places(floor: Grid, robot_radius: float, count: int, seed: int = 0) -> list[Pose]:
    """Return random poses in the largest known area that the robot can drive round."""
    clearance = ndimage.distance_transform_edt(floor.data == FREE) - 1  # Less a cell, to be safe.
    areas, found = ndimage.label(clearance * floor.resolution > robot_radius + _SPARE_WIDTH)
    if not found:
        raise ValueError(f"the map has no room for a robot of radius {robot_radius:g} m")
    largest = 1 + np.bincount(areas.ravel())[1:].argmax()
    random = np.random.default_rng(seed)
    rows, cols = (random.choice(np.argwhere(areas == largest), count) + random.random((count, 2))).T
    x, y = floor.to_world(rows, cols)
    return list(zip(x.tolist(), y.tolist(), random.uniform(-pi, pi, count).tolist(), strict=True))


def distant_start_and_goal(floor: Grid, robot_radius: float) -> tuple[Pose, Pose]:
    """Return a start and a goal whose path is about the ideal length."""
    planner = Planner(Settings(robot_radius=robot_radius, deadline=0.0))
    planner.set_map(floor)

    # On a large map most places are far apart, and planning between them all would be slow.
    likely = sorted(
        combinations(open_places(floor, robot_radius, _PLACES), 2),
        key=lambda ends: abs(_USUAL_WINDING * dist(ends[0][:2], ends[1][:2]) - _IDEAL_LENGTH),
    )
    return min(
        likely[:_PAIRS_TRIED], key=lambda ends: abs(planner.plan(*ends).length - _IDEAL_LENGTH)
    )
