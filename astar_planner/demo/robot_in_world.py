"""A robot in a world with hidden boxes: all that `sim_node` does, without the messages."""

import numpy as np
from numpy.typing import NDArray

from astar_planner.core.settings import Settings
from astar_planner.core.types import Pose
from astar_planner.demo.hidden_obstacles import HiddenObstacles
from astar_planner.demo.robot import Robot
from astar_planner.demo.world import World
from astar_planner.maps.grid import Grid

_SCAN_SPACING = 0.4  # Metres driven between scans, as SLAM does.


class Simulation:
    """Give it goals and paths, and step it. It stops for good at a collision."""

    def __init__(
        self,
        floor: Grid,
        start: Pose,
        *,
        robot_radius: float = Settings.robot_radius,
        speed: float = 1.0,
        sensor_range: float = 3.0,
        surprises: int = 4,
        explore: bool = False,
    ) -> None:
        self.world = World(floor, sensor_range, explore)
        self.robot = Robot(start, speed)
        self.hidden_obstacles = HiddenObstacles(self.world, surprises, robot_radius)
        self.collided = False
        self._radius = robot_radius
        self._next_scan = 0.0
        self.world.sense(*start[:2])

    def set_goal(self, x: float, y: float) -> None:
        """Clear the last goal's boxes away, and stretch the map over the new goal."""
        self.hidden_obstacles.clear()
        self.world.extend_map(x, y)

    def follow(self, path: NDArray[np.float64]) -> bool:
        """Hand the robot a path. Return whether a box was hidden on it."""
        self.robot.follow(path)
        if not self.hidden_obstacles.place_next(self.robot.pose, path):
            return False
        self._next_scan = 0.0  # On a small map the box is already within range.
        return True

    def step(self, seconds: float) -> bool:
        """Let time pass. Return whether the map changed."""
        if not self.collided:
            places = self.robot.drive(seconds)
            self.collided = any(self.world.collides(x, y, self._radius) for x, y in places)
        if self.robot.odometer < self._next_scan:
            return False
        self._next_scan = self.robot.odometer + _SCAN_SPACING
        return self.world.sense(self.robot.x, self.robot.y)
