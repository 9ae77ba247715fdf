"""Cuts one call's work into slices, and ends the call at its deadline or on request."""

from collections.abc import Callable
from math import inf
from time import perf_counter

from astar_planner.core.plan import NoPlan, Status

Stop = Callable[[], bool]

_SLICE_SECONDS = 3e-4
_SECONDS_PER_STEP = 5e-8
_LEAST_BUDGET, _LEAST_FIRST_BUDGET, _MOST_BUDGET = 64, 1024, 8192


def check_function(value: object, name: str) -> None:
    if value is not None and not callable(value):
        raise ValueError(f"{name} must be a function or None, not {value!r:.80}")


def stop_after(seconds: float) -> Stop:
    """Return a stop that pauses a search. Unlike a deadline, it does not make the search hurry."""
    ends = perf_counter() + seconds
    return lambda: perf_counter() > ends


def out_of_time(deadline: float) -> str:
    return f"No whole path within the deadline of {deadline * 1e3:g} ms; planning again carries on."


class Deadline:
    """Kernels cannot read the time, so they get a budget of steps that takes about one slice."""

    def __init__(self, deadline: float, stop: Stop | None) -> None:
        check_function(stop, "stop")
        self._began = self._now = perf_counter()
        self._deadline = deadline or inf
        self._stop = stop
        # A found path must still be traced and smoothed, and nobody can interrupt that.
        self._search_seconds = max(0.9 * self._deadline, self._deadline - 1e-3)
        self._slice_seconds = min(_SLICE_SECONDS, self._deadline / 16)
        self._budget = 0
        self.share_spent = 0.0
        """Of the deadline, when the present slice began."""

    def elapsed(self) -> float:
        return perf_counter() - self._began

    def stop_at(self, share: float) -> Stop:
        """Return a stop for a side job that may take this share of the deadline."""
        return lambda: self.elapsed() > share * self._deadline or bool(self._stop and self._stop())

    def next_slice(self) -> int:
        """Return the next budget, or raise `NoPlan`. The first is free, so every call gets on."""
        if self._stop is not None and self._stop():
            raise NoPlan(Status.CANCELLED, f"Cancelled after {self.elapsed() * 1e3:.1f} ms.")
        before, self._now = self._now, perf_counter()
        if not self._budget:
            self._budget = max(int(self._slice_seconds / _SECONDS_PER_STEP), _LEAST_FIRST_BUDGET)
        elif self._now - self._began >= self._search_seconds:
            raise NoPlan(Status.TIMEOUT, out_of_time(self._deadline))
        else:
            self.share_spent = (self._now - self._began) / self._deadline
            scale = min(self._slice_seconds / max(self._now - before, 1e-9), 2.0)
            self._budget = min(max(int(self._budget * scale), _LEAST_BUDGET), _MOST_BUDGET)
        return self._budget
