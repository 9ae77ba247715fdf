"""What the planner and the node ask of a robot's model, whatever its shape and way of moving."""

from typing import Protocol

from astar_planner.core.types import Pose, Poses


class RobotModel(Protocol):
    """A robot on one costmap. Poses are in the map's frame. Only `rejoin` needs their yaws."""

    def first_invalid_pose(self, poses: Poses) -> int | None:
        """Return the first pose that the robot cannot reach safely from the one before it."""

    def path_cost(self, poses: Poses) -> float:
        """Return the cost of a path in metres. Where it is blocked, it has the highest cost."""

    def rejoin(self, route: Poses, progress: float, robot: Pose) -> Poses:
        """Return a valid path from the robot along the rest of `route`, or no poses.

        `progress` is the length of the route that already lies behind the robot.
        """
