"""Turn a grid path into the poses that a controller follows."""

import numpy as np
from numpy.typing import NDArray

from astar_planner.collision.disc import VALID, Ends, Rules, first_invalid, is_clear, rules_for
from astar_planner.core.geometry import Polyline, append, goes_straight_on, point_in
from astar_planner.core.jit import kernel
from astar_planner.core.settings import Settings
from astar_planner.core.types import Cell, Point, Poses
from astar_planner.maps.cost_model import MICROMETRE
from astar_planner.maps.costmap import Costmap
from astar_planner.maps.weight_grid import centre, centre_of
from astar_planner.spaces.grid.endpoints import Endpoint
from astar_planner.spaces.grid.smoothing.resampling import resampled
from astar_planner.spaces.grid.smoothing.shortcuts import smoothed

_NOTHING_PROVEN = np.zeros(1, np.uint16)


def poses_along(
    way: list[Cell],
    cells: NDArray[np.int64],
    start: Endpoint,
    goal: Endpoint,
    costmap: Costmap,
    settings: Settings,
) -> tuple[Poses, float]:
    """Return the poses along `way` out and then `cells`, and their length in metres."""
    # A wider margin than the judge's, so that rounding never turns a built path invalid.
    rules, led_out = rules_for(costmap, settings, MICROMETRE / 2), len(way) > 1
    ends = Ends(centre(way[-1]) if led_out else start.point, goal.point)
    path = np.empty((len(cells) + 2, 2))
    _through_centres(cells, *ends, path)
    if settings.smooth:
        # In a costmap, a weight says nothing certain about the distance to an obstacle.
        by_distance = (
            _NOTHING_PROVEN if settings.map_type == "costmap" else costmap.model.by_distance
        )
        line = smoothed(rules, ends, path, by_distance, costmap.grid.resolution)
    else:
        line = np.empty_like(path)
        line = line[: _keep_corners(rules, ends, path, line)]
    if led_out:
        line = _with_way_out(rules, start.point, way, line)
    poses, length = resampled(rules, ends, line, costmap.grid, settings.pose_spacing)
    _set_end(poses, 0, start)
    _set_end(poses, -1, goal)
    return poses, length


def _set_end(poses: Poses, i: int, end: Endpoint) -> None:
    poses[i, 0], poses[i, 1], yaw = end.pose
    if yaw is not None:
        poses[i, 2] = yaw


def _with_way_out(rules: Rules, start: Point, way: list[Cell], rest: Polyline) -> Polyline:
    """Head straight for the farthest cell of the way out that keeps it a legal one."""
    centres = np.array(way[:-1]) + 0.5
    for first in range(len(way) - 1, -1, -1):
        line = np.concatenate([[start], centres[first:], rest])
        if first_invalid(rules, line) == VALID:
            break
    return line


@kernel
def _through_centres(cells: NDArray[np.int64], start: Point, goal: Point, path: Polyline) -> None:
    path[0, 0], path[0, 1] = start
    for i in range(len(cells)):
        path[i + 1, 0], path[i + 1, 1] = centre_of((cells[i, 0], cells[i, 1]))
    path[-1, 0], path[-1, 1] = goal


@kernel
def _keep_corners(rules: Rules, ends: Ends, path: Polyline, corners: Polyline) -> int:
    """Keep the points where the path turns, but do not go back to an end cell's own centre."""
    count, last = append(corners, 0, point_in(path, 0)), len(path) - 1
    for i in range(1, last):
        if i in (1, last - 1):
            needed = not is_clear(rules, ends, point_in(corners, count - 1), point_in(path, i + 1))
        else:
            needed = i in (2, last - 2) or not goes_straight_on(path, i)
        if needed:
            count = append(corners, count, point_in(path, i))
    return append(corners, count, point_in(path, last))
