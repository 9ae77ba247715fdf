"""Boxes and a person that are not on the map, put right in the robot's way."""

from dataclasses import replace
from math import cos, dist, sin

import numpy as np

from astar_planner.core.plan import Plan
from astar_planner.core.polyline import distances_along
from astar_planner.core.settings import Settings
from astar_planner.core.types import Point, Pose
from astar_planner.demo.person import RADIUS, Person
from astar_planner.demo.world import Window, World
from astar_planner.maps.grid import FREE, OCCUPIED
from astar_planner.planner import Planner

# All in metres.
_HALF_SIDE = 0.3
_ROOM = 1.5  # Between a box and the person, another box, or the robot's body at either end.
_SPARE_WIDTH = 0.1  # A box leaves a way round with this much to spare on either side.
_LONGEST_DETOUR = 12.0
_PLACES_TRIED = np.arange(0.0, 3.0, 0.5)  # Past the place that would space the boxes evenly.
_WALK = np.arange(0.0, 2.0, 0.05)  # To either side of the route.
_SECONDS_PER_PLAN = 1.0


class HiddenObstacles:
    """Up to `count` boxes on the way to each goal. None of them cuts the goal off."""

    def __init__(self, world: World, robot: Settings, count: int, with_person: bool) -> None:
        self.boxes: dict[Point, Window] = {}
        self.person: Person | None = None
        self._world, self._count, self._with_person = world, count, with_person
        self._reach = robot.circumscribed_radius
        wider = replace(
            robot,
            robot_radius=robot.robot_radius + _SPARE_WIDTH,
            footprint_padding=_SPARE_WIDTH,
            allow_unknown=False,
            deadline=_SECONDS_PER_PLAN,
        )
        self._planner = Planner(wider)
        self._planner.set_map(world.truth)

    def place(self, robot: Pose, goal: Pose) -> None:
        """Clear the last goal's away. Each box then stands on the route that avoids the others."""
        while self.boxes:
            self._take_away(self.boxes.popitem()[1])
        plan = self._planner.plan(robot, goal)
        for share in np.arange(1, self._count + 1) / (self._count + 1):
            plan = self._add_box(plan, share, robot, goal)
        self.person = self._person_across(plan) if self._with_person else None

    def _add_box(self, plan: Plan, share: float, robot: Pose, goal: Pose) -> Plan:
        wanted = share * plan.length + _PLACES_TRIED
        at = distances_along(plan.poses).searchsorted(wanted[wanted < plan.length])
        for x, y in plan.poses[at, :2].tolist():
            window = self._world.window(x, y, _HALF_SIDE)
            if self._is_crowded((x, y), plan) or (self._world.truth.data[window] != FREE).any():
                continue
            self._world.truth.data[window] = OCCUPIED
            self._update_planner(window)
            detour = self._planner.plan(robot, goal)
            if 0 < detour.length <= plan.length + _LONGEST_DETOUR:
                self.boxes[x, y] = window
                return detour
            self._take_away(window)
        return plan

    def _person_across(self, plan: Plan) -> Person | None:
        """The person crosses where the route has most room on both sides."""
        walks = [
            [self._free_walk((x, y), (-side * sin(yaw), side * cos(yaw)), plan) for side in (-1, 1)]
            for x, y, yaw in plan.poses[::10].tolist()
            if not self._is_crowded((x, y), plan)
        ]
        if not walks:
            return None
        (one_side, one_end), (other_side, other_end) = max(walks, key=lambda walk: min(walk)[0])
        can_give_way = min(one_side, other_side) > _SPARE_WIDTH + 2 * RADIUS + _HALF_SIDE
        return Person(one_end, other_end) if can_give_way else None

    def _free_walk(self, start: Point, way: Point, plan: Plan) -> tuple[float, Point]:
        """Return how far a person can walk in a direction, and to where."""
        walk = 0.0, start
        for metres in _WALK.tolist():
            place = start[0] + metres * way[0], start[1] + metres * way[1]
            cells = self._world.truth.data[self._world.window(*place, RADIUS)]
            if not cells.size or (cells != FREE).any() or self._is_near_an_end(place, plan):
                break
            walk = metres, place
        return walk

    def _is_crowded(self, place: Point, plan: Plan) -> bool:
        return self._is_near_an_end(place, plan) or any(dist(place, b) < _ROOM for b in self.boxes)

    def _is_near_an_end(self, place: Point, plan: Plan) -> bool:
        return any(dist(place, end) < _ROOM + self._reach for end in plan.poses[[0, -1], :2])

    def _take_away(self, window: Window) -> None:
        self._world.truth.data[window] = self._world.floor.data[window]
        self._update_planner(window)

    def _update_planner(self, window: Window) -> None:
        rows, cols = window
        self._planner.patch_map(rows.start, cols.start, self._world.truth.data[window])
