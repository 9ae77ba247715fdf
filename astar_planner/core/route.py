"""A path that the robot is following, and the part of it that still lies ahead."""

from collections.abc import Sequence
from math import dist, remainder, tau

import numpy as np

from astar_planner.core.gears import leg_ends
from astar_planner.core.polyline import distances_along, project_onto_path
from astar_planner.core.types import SAME_PLACE, Pose, Poses

# A leg is over once the robot is within this many metres or radians of its end.
_AT_THE_END = 0.02, 0.05
# Other controllers change gear sooner. Within this many metres of a leg's end, it is also over
# once the robot has gone that far along the next one.
_NEAR_THE_END, _ON_ITS_WAY = 0.3, 0.1


class Route:
    """Keeps track of the robot along `poses`, which never change.

    With headings, the robot drives one leg at a time. The legs on either side of a cusp lie almost
    on top of each other, so nearness alone cannot tell them apart.
    """

    def __init__(
        self, poses: Poses, has_headings: bool = False, corners: Sequence[int] = ()
    ) -> None:
        """Without headings, a leg ends only at each of the poses `corners`."""
        self.poses = poses
        self.offset = 0.0
        """Metres from the robot to the route."""
        self._along = distances_along(poses)
        self.progress = self._farthest = 0.0
        """Metres along the route to the place that is nearest to the robot."""
        self._robot: Pose = tuple(poses[0].tolist())
        self._joints = [0, *(leg_ends(poses) if has_headings else [*corners, len(poses) - 1])]
        """The first pose of the robot's leg, and the last pose of each leg from there on."""

    @property
    def end(self) -> Pose:
        x, y, yaw = self.poses[-1].tolist()
        return x, y, yaw

    @property
    def leg(self) -> tuple[int, int]:
        """The first and the last pose of the robot's leg."""
        return self._joints[0], self._joints[1]

    @property
    def from_this_leg(self) -> tuple[Poses, float]:
        """The route from where the robot's leg begins, and the progress along that."""
        first = self._joints[0]
        return self.poses[first:], self.progress - float(self._along[first])

    def follow(self, robot: Pose) -> None:
        """Find the robot on the route.

        Only the stretch that it can have reached is searched, because a route may double back.
        """
        reach = 2 * (dist(robot[:2], self._robot[:2]) + self.offset)
        self._robot, before = robot, self.progress
        while True:
            self.progress, self.offset = self._place_on_leg(0, before - reach, before + reach)
            self._farthest = max(self._farthest, self.progress)
            if len(self._joints) == 2 or not self._leg_is_over():
                return
            del self._joints[0]
            reach += _NEAR_THE_END

    def _place_on_leg(self, leg: int, least: float, most: float) -> tuple[float, float]:
        """Return the progress and the offset where a stretch of a leg is nearest to the robot."""
        begin, end = self._joints[leg : leg + 2]
        if begin == end:
            return 0.0, dist(self._robot[:2], self.end[:2])
        first, last = np.searchsorted(self._along, (least, most))
        first = min(max(int(first) - 1, begin), end - 1)
        stretch = self.poses[first : min(max(last, first) + 1, end) + 1]
        segment, share, offset = project_onto_path(stretch, self._robot)
        behind, ahead = self._along[first + segment : first + segment + 2]
        return float(behind + share * (ahead - behind)), offset

    def _leg_is_over(self) -> bool:
        begin, end = self._along[self._joints[:2]]
        is_on_the_spot = end - begin < SAME_PLACE
        if is_on_the_spot:
            turn_left = remainder(self.poses[self._joints[1], 2] - self._robot[2], tau)
            if abs(turn_left) <= _AT_THE_END[1]:
                return True
        elif end - self.progress <= _AT_THE_END[0]:
            return True
        if end - self._farthest > _NEAR_THE_END:
            return False
        # It has left if it is nearer to the next driven leg, or has come back along this.
        turns_next = self._along[self._joints[2]] - end < SAME_PLACE and len(self._joints) > 3
        progress, offset = self._place_on_leg(1 + turns_next, end, end + 2 * _NEAR_THE_END)
        has_left = (
            offset < self.offset - _ON_ITS_WAY / 2 or self.progress < self._farthest - _ON_ITS_WAY
        )
        return bool(progress - end > _ON_ITS_WAY and has_left)
