"""Notice that the robot gets nowhere, and decide when it should back off."""

from math import dist, remainder, tau

from astar_planner.core.settings import Settings
from astar_planner.core.types import Pose

PATIENCE_SECONDS = 4.0
# Progress is this many metres or radians, or less for a robot whose limits are very low.
_PROGRESS = 0.1, 0.3
_MOST_BACK_OFFS, _PAST_THE_PLACE = 2, 1.0


class ProgressWatch:
    def __init__(self) -> None:
        self._mark: tuple[float, Pose] | None = None
        self._backed_off_at: list[Pose] = []

    def restart(self) -> None:
        self._mark = None

    def is_stalled(self, pose: Pose, now: float, settings: Settings) -> bool:
        since, mark = self._mark = self._mark or (now, pose)
        has_driven = dist(pose[:2], mark[:2]) > min(
            _PROGRESS[0], settings.max_linear_vel, settings.max_linear_accel
        )
        has_turned = abs(remainder(pose[2] - mark[2], tau)) > min(
            _PROGRESS[1], settings.max_angular_vel, settings.max_angular_accel
        )
        if has_driven or has_turned:
            self._mark = now, pose
            return False
        return now - since > PATIENCE_SECONDS

    def may_back_off(self, pose: Pose) -> bool:
        """Count one more try at this place, unless there have been enough."""
        tries = [
            place for place in self._backed_off_at if dist(place[:2], pose[:2]) < _PAST_THE_PLACE
        ]
        self._backed_off_at = [*tries, pose][:_MOST_BACK_OFFS]
        return len(tries) < _MOST_BACK_OFFS
