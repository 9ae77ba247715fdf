"""Hold the repeat of a failed request until Nav2's costmap has been updated.

When a plan fails, a behaviour tree clears the costmap and asks again at once. The cleared costmap
exists only after its next update, and the one from before would give the same failure.
"""

from collections.abc import Callable
from math import inf
from time import monotonic

from astar_planner.core.plan import Status
from astar_planner.core.types import Pose

_LONGEST_WAIT_SECONDS = 3.0
_CLEARING_MAY_HELP = (Status.NO_PATH, Status.START_OCCUPIED, Status.GOAL_OCCUPIED)


class RetryGate:
    def __init__(self, clock: Callable[[], float] = monotonic) -> None:
        self._clock, self._updated_at = clock, -inf
        self._failed_goal: Pose | None = None

    def costmap_updated(self) -> None:
        self._updated_at, self._failed_goal = self._clock(), None

    def note(self, goal: Pose, outcome: object) -> None:
        self._failed_goal = goal if outcome in _CLEARING_MAY_HELP else None

    def holds(self, goal: Pose) -> bool:
        """Nothing is held on another kind of map, or on a costmap whose updates have stopped."""
        is_updating = self._clock() - self._updated_at < _LONGEST_WAIT_SECONDS
        return is_updating and goal == self._failed_goal
