"""Judges whether a process's memory stays level. Times are arguments, in seconds."""

import re
from pathlib import Path
from statistics import median

MOST_GROWTH = 0.05


def resident_megabytes(pid):
    """Without the libraries' pages. The system may drop those, which would hide a leak."""
    found = re.search(r"RssAnon:\s*(\d+)", Path(f"/proc/{pid}/status").read_text())
    return int(found[1]) / 1024 if found else 0.0  # It has just died, which is reported later.


class MemoryChecker:
    def __init__(self, name):
        self._name, self._readings = name, []

    def add(self, now, megabytes):
        self._readings.append((now, megabytes))

    @property
    def faults(self):
        early, late = self._early_and_late()
        grew = late > early * (1 + MOST_GROWTH)
        return [f"the memory of {self._name} grew by more than {MOST_GROWTH:.0%}"] * grew

    def __str__(self):
        early, late = self._early_and_late()
        return (
            f"Memory of {self._name}: {early:.0f} MB, then {late:.0f} MB ({late / early - 1:+.1%})"
        )

    def _early_and_late(self):
        """The medians of the second minute and of the last; in a short run, of thirds.

        Memory goes up and down with the map's size and the body, so a short span says little.
        """
        end = self._readings[-1][0]
        span = min(60.0, end / 3)
        return [
            median(megabytes for at, megabytes in self._readings if until - span <= at <= until)
            for until in (2 * span, end)
        ]
