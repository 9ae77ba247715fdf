"""What to do when Nav2's controller has aborted a route."""

from enum import Enum, auto
from math import dist, inf

from astar_planner.core.types import Pose

GIVE_UP_SECONDS = 60.0
# Marks stay in the controller's costmap if the laser gets no return from behind them.
_SECONDS_BEFORE_CLEARING = 3.0
_PROGRESS_METRES = 0.5


class Recovery(Enum):
    RETRY = auto()
    CLEAR_AND_RETRY = auto()
    GIVE_UP = auto()


class ControllerRetries:
    """For one route. Someone who crosses is soon gone, but a stuck robot must not push for ever."""

    def __init__(self) -> None:
        self._stuck_at: Pose | None = None
        self._give_up_at = self._clear_at = inf

    def after_abort(self, robot: Pose, now: float) -> Recovery:
        if self._stuck_at is None or dist(robot[:2], self._stuck_at[:2]) > _PROGRESS_METRES:
            self._stuck_at, self._give_up_at = robot, now + GIVE_UP_SECONDS
            self._clear_at = now + _SECONDS_BEFORE_CLEARING
        if now > self._give_up_at:
            return Recovery.GIVE_UP
        if now < self._clear_at:
            return Recovery.RETRY
        self._clear_at = now + _SECONDS_BEFORE_CLEARING
        return Recovery.CLEAR_AND_RETRY
