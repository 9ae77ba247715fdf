"""The grid's robot model: a disc that can turn on the spot."""

from math import floor
from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from astar_planner.collision.disc import VALID, Ends, first_invalid, rules_for
from astar_planner.collision.escape_rules import (
    GRID_DETOUR,
    EscapeRules,
    escape_rules,
    follow_escape,
)
from astar_planner.core.cell_geometry import Polyline
from astar_planner.core.polyline import distances_along
from astar_planner.core.settings import Settings
from astar_planner.core.types import NO_POSES, Cell, Point, Pose, Poses
from astar_planner.maps.cost_model import MICROMETRE, is_last_resort
from astar_planner.maps.costmap import Costmap
from astar_planner.maps.line_cost import polyline_cost
from astar_planner.maps.unknown_length import unknown_lengths
from astar_planner.maps.weight_grid import BLOCKED, LAST_RESORT, centre
from astar_planner.spaces.grid.endpoints import Endpoint, WayOut
from astar_planner.spaces.grid.rejoining import ways_to_rejoin
from astar_planner.spaces.grid.smoothing.pipeline import Smoothing, line_along
from astar_planner.spaces.grid.smoothing.resampling import resampled
from astar_planner.spaces.grid.start_escape import find_escape, length_of

# Cells by which a way out of a keepout may be longer than the planner's own.
_KEEPOUT_SLACK = 1.5


class SmoothPath(NamedTuple):
    """All lengths are in metres."""

    poses: Poses
    length: float
    unknown_length: float
    overhang: float
    """The length along which only the robot's body is over unknown space or off the map."""


class DiscRobot:
    def __init__(self, costmap: Costmap, settings: Settings) -> None:
        self._costmap, self._settings = costmap, settings
        self._rules = rules_for(costmap, settings)
        # Paths are built with a wider margin than they are checked with, so that rounding never
        # makes one invalid.
        self._building_rules = rules_for(costmap, settings, MICROMETRE / 2)
        self._known_way_rules = self._building_rules._replace(blocked=LAST_RESORT)
        self._has_last_resort = is_last_resort(settings) and costmap.heaviest_known < LAST_RESORT
        self._prices_unknown = settings.allow_unknown and not is_last_resort(settings)
        # In a costmap, a weight says nothing certain about the distance to an obstacle.
        is_costmap = settings.map_type == "costmap"
        by_distance = np.zeros(1, np.uint16) if is_costmap else costmap.model.by_distance
        self._smoothing = Smoothing(settings.smooth, by_distance, costmap.grid.resolution)

    def first_invalid_pose(self, poses: Poses) -> int | None:
        return self.first_invalid_point(self._costmap.grid.points_of(poses)) if len(poses) else 0

    def first_invalid_point(
        self, points: Polyline, escape: EscapeRules | None = None
    ) -> int | None:
        """The same for rows and columns. `escape` saves making the rules for a blocked start."""
        weights, first = self._costmap.weights, 1
        start: Point = tuple(points[0].tolist())
        if not weights.holds(start):
            return 0
        if weights.weight(_cell_under(start)) >= BLOCKED:
            escape = escape or self._escape_rules(start, _cell_under(points[-1]))
            is_out, first, (row, col) = follow_escape(escape, points - escape.corner)
            if not is_out:
                return first
            start = row + escape.corner[0], col + escape.corner[1]
        index = first_invalid(self._rules, points, start, first)
        return None if index == VALID else index

    def path_cost(self, poses: Poses) -> float:
        costmap, points = self._costmap, self._costmap.grid.points_of(poses)
        cells = polyline_cost(costmap.weights, points, costmap.heaviest_known)
        return cells * costmap.grid.resolution

    def rejoin(self, route: Poses, progress: float, robot: Pose) -> Poses:
        ways = ways_to_rejoin(route, progress, robot, self._settings.pose_spacing)
        return next((way for way in ways if self.first_invalid_pose(way) is None), NO_POSES)

    def smooth(
        self, way: WayOut, cells: NDArray[np.int64], start: Endpoint, goal: Endpoint
    ) -> SmoothPath:
        """Return the poses that lead along the way out and then along `cells`."""
        costmap, settings, rules = self._costmap, self._settings, self._building_rules
        ends = Ends(centre(way.cells[-1]) if way.rules else start.point, goal.point)
        line, length, is_known = line_along(rules, ends, cells, self._smoothing)
        if way.rules:
            line = self._with_way_out(start.point, way, line)
            length = distances_along(line)[-1]
        rules = self._known_way_rules if is_known else rules
        poses, length = resampled(rules, ends, line, length, costmap.grid, settings.pose_spacing)
        _set_end(poses, 0, start)
        _set_end(poses, -1, goal)
        if is_known and not way.rules and not self._prices_unknown:
            return SmoothPath(poses, length, 0.0, 0.0)
        points = costmap.grid.points_of(poses)
        lengths = unknown_lengths(costmap.layers.values, costmap.weights, points)
        inside, beside = (round(cells * costmap.grid.resolution, 5) for cells in lengths)
        return SmoothPath(poses, length, inside, beside if self._has_last_resort else 0.0)

    def _with_way_out(self, start: Point, way: WayOut, rest: Polyline) -> Polyline:
        """Head straight for the farthest cell of the way out that keeps it a legal one."""
        centres = np.array(way.cells[:-1]) + 0.5
        for first in range(len(way.cells) - 1, -1, -1):
            line = np.concatenate([[start], centres[first:], rest])
            if self.first_invalid_point(line, way.rules) is None:
                break
        return line

    def _escape_rules(self, start: Point, goal: Cell) -> EscapeRules:
        """Only the shortest way may leave a keepout, or a path could go on through a thin one."""
        rules = escape_rules(self._costmap, self._settings, start)
        if not rules.leaves_keepout:
            return rules
        way = find_escape(rules, _cell_under(start), goal, self._settings.connectivity)
        return rules._replace(
            longest=GRID_DETOUR * length_of(way) + _KEEPOUT_SLACK if way else -1.0
        )


def _set_end(poses: Poses, i: int, end: Endpoint) -> None:
    poses[i, 0], poses[i, 1], yaw = end.pose
    if yaw is not None:
        poses[i, 2] = yaw


def _cell_under(point: Point | NDArray[np.float64]) -> Cell:
    return floor(point[0]), floor(point[1])
