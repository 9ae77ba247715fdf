"""When to spend idle time on `Planner.prepare`."""

from collections.abc import Callable
from math import inf
from time import monotonic

from astar_planner.planner import Planner

_FREE_SECONDS = 2.0
_REST_PER_SECOND_OF_WORK = 20.0


class Preparation:
    """A map whose costs keep falling voids the landmarks as fast as they are built.

    So, beyond a first allowance, work that a change may have wasted is followed by a long rest.
    """

    def __init__(self, clock: Callable[[], float] = monotonic) -> None:
        self.due = inf
        """The time from which there is work to do."""
        self._clock = clock
        self._worked = -_FREE_SECONDS
        self._last_work = self._rest_until = -inf

    def map_changed(self) -> None:
        if self._worked > 0:
            self._rest_until = self._last_work + _REST_PER_SECOND_OF_WORK * self._worked
            self._worked = 0.0
        self.due = self._rest_until

    def work(self, planner: Planner, stop: Callable[[], bool]) -> None:
        began = self._clock()
        if began < self.due:
            return
        if planner.prepare(stop=stop):
            self.due = inf
        self._last_work = self._clock()
        self._worked += self._last_work - began
