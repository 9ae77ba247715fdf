"""A path that the robot is following, and the part of it that still lies ahead."""

from math import dist

import numpy as np

from astar_planner.core.polyline import distances_along, project_onto_path
from astar_planner.core.types import Pose, Poses


class Route:
    """Keeps track of the robot along `poses`, which never change."""

    def __init__(self, poses: Poses) -> None:
        self.poses = poses
        self.offset = 0.0
        """Metres from the robot to the route."""
        self._along = distances_along(poses)
        self.progress = 0.0
        """Metres along the route to the place that is nearest to the robot."""
        self._robot: Pose = tuple(poses[0].tolist())

    @property
    def end(self) -> tuple[float, float]:
        return float(self.poses[-1, 0]), float(self.poses[-1, 1])

    def follow(self, robot: Pose) -> None:
        """Find the robot on the route.

        Only the stretch that it can have reached is searched, because a route may double back.
        """
        reach = 2 * (dist(robot[:2], self._robot[:2]) + self.offset)
        self._robot = robot
        if len(self.poses) == 1:
            self.offset = dist(robot[:2], self.end)
            return
        first, last = np.searchsorted(self._along, (self.progress - reach, self.progress + reach))
        first = min(max(int(first) - 1, 0), len(self.poses) - 2)
        segment, share, self.offset = project_onto_path(self.poses[first : last + 2], robot)
        behind, ahead = self._along[first + segment : first + segment + 2]
        self.progress = float(behind + share * (ahead - behind))
