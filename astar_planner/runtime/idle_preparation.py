"""When to spend idle time on `Planner.prepare`."""

from collections.abc import Callable
from math import inf
from time import monotonic

from astar_planner.planner import Planner

_FREE_SECONDS = 2.0
_REST_PER_SECOND_OF_WORK = 20.0
_SECONDS_AFTER_MARKS = 10.0


class IdlePreparation:
    """Prepares the planner in idle time, without wasting a core on a map that keeps changing.

    A change of the map can make the prepared data useless. So after the first two seconds of work,
    each second that a change may have wasted is followed by a long rest.
    """

    def __init__(self, clock: Callable[[], float] = monotonic) -> None:
        self.due = inf
        """The time from which there is work to do."""
        self.ran_out_of_memory = False
        self._clock = clock
        self._worked = -_FREE_SECONDS
        self._last_work = self._rest_until = -inf

    def map_changed(self) -> None:
        if self._worked > 0:
            self._rest_until = self._last_work + _REST_PER_SECOND_OF_WORK * self._worked
            self._worked = 0.0
        self.due = self._rest_until

    def marks_changed(self) -> None:
        """Marks change all the time while the robot drives, so the work waits for a while."""
        if self.due == inf:
            self.map_changed()
            self.due = max(self.due, self._clock() + _SECONDS_AFTER_MARKS)

    def work(self, planner: Planner, stop: Callable[[], bool]) -> None:
        began = self._clock()
        if began < self.due:
            return
        try:
            if planner.prepare(stop=stop):
                self.due = inf
        except MemoryError:
            # Preparing only makes searches faster. It is tried again when the map changes.
            self.due, self.ran_out_of_memory = inf, True
        self._last_work = self._clock()
        self._worked += self._last_work - began
