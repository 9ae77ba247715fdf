"""The grid's robot model: a disc that can turn on the spot."""

from astar_planner.collision.disc import VALID, first_invalid, rules_for
from astar_planner.core.settings import Settings
from astar_planner.core.types import NO_POSES, Pose, Poses
from astar_planner.maps.costmap import Costmap
from astar_planner.spaces.grid.rejoining import ways_to_rejoin


class DiscRobot:
    def __init__(self, costmap: Costmap, settings: Settings) -> None:
        self._costmap, self._settings = costmap, settings

    def first_invalid_pose(self, poses: Poses) -> int | None:
        if not len(poses):
            return 0
        points = self._costmap.grid.points_of(poses)
        index = first_invalid(rules_for(self._costmap, self._settings), points)
        return None if index == VALID else index

    def rejoin(self, route: Poses, progress: float, robot: Pose) -> Poses:
        ways = ways_to_rejoin(route, progress, robot, self._settings.pose_spacing)
        return next((way for way in ways if self.first_invalid_pose(way) is None), NO_POSES)
