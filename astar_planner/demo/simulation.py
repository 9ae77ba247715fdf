"""A robot among hidden boxes and a person: all that `sim_node` does, without the messages."""

from astar_planner.core.readings import Scan
from astar_planner.core.settings import Settings
from astar_planner.core.types import Point, Pose
from astar_planner.demo.base import Base
from astar_planner.demo.hidden_obstacles import HiddenObstacles
from astar_planner.demo.laser import laser_scan
from astar_planner.demo.person import RADIUS
from astar_planner.demo.true_body import TrueBody
from astar_planner.demo.world import World
from astar_planner.maps.grid import Grid

_BEAMS, _LASER_RANGE = 360, 6.0
# Metres. A beam that ended exactly on a cell's edge would mark either side, as rounding has it.
_PENETRATION = 0.002
_MAPPING_SPACING = 0.4  # Metres driven between updates of a growing map, as in SLAM.


class Simulation:
    """Give it goals, command its `base`, and step it. It stops for good at a collision."""

    def __init__(
        self,
        floor: Grid,
        start: Pose,
        robot: Settings,
        *,
        sensor_range: float = 3.0,
        surprises: int = 4,
        person: bool = True,
        explore: bool = False,
    ) -> None:
        self.world, self.base = World(floor, sensor_range, explore), Base(start, robot)
        self.hidden = HiddenObstacles(self.world, robot, surprises, person)
        self.collided = False
        self._body, self._next_mapping = TrueBody(robot), 0.0
        self._goal: Pose | None = None
        self.world.sense(*start[:2])

    def set_goal(self, goal: Pose) -> None:
        """Put obstacles in the way to a new goal, and stretch the map over it."""
        if goal != self._goal:
            self._goal = goal
            self.hidden.place(self.base.pose, goal)
            self.world.extend_map(*goal[:2])

    def scan(self) -> Scan:
        pose, person = self.base.pose, self.hidden.person
        scan = laser_scan(self.world.truth, pose, _BEAMS, _LASER_RANGE)
        scan = scan._replace(ranges=scan.ranges + _PENETRATION)
        return person.added_to(scan, pose) if person else scan

    def step(self, seconds: float) -> bool:
        """Let a short time pass. Return whether the map changed."""
        if self.collided:
            return False
        self.base.step(seconds)
        self.collided = self._body.touches(self.world.truth, self.base.pose)
        if person := self.hidden.person:
            person.walk(seconds, self._distance_to_robot)
            self.collided |= self._distance_to_robot(person.place) < RADIUS
        if self.base.odometer < self._next_mapping:
            return False
        self._next_mapping = self.base.odometer + _MAPPING_SPACING
        return self.world.sense(*self.base.pose[:2])

    def _distance_to_robot(self, place: Point) -> float:
        return self._body.distance_to(place, self.base.pose)
