"""Judges by the node's costmap whether marks go. Times are arguments, in seconds."""

from collections import Counter

import numpy as np

from soak.changing_map import cells_of


class ClearingChecker:
    CASES = ("places cleared by 'scan'", "places cleared by 'points'")

    def __init__(self, lateness):
        self.lateness = lateness
        self.faults, self.checked = [], Counter()
        self._in_view_since, self._due = {}, {}
        self._marked = set()

    def note_standing(self, box):
        self._in_view_since.setdefault(box, None)

    def note_gone(self, now, box, is_in_plain_view):
        """Call it with each message of the box's sensor, once the box has been taken away."""
        since = self._in_view_since.get(box)
        since = self._in_view_since[box] = (since or now) if is_in_plain_view else None
        if since and since < now - self.lateness:
            # The costmap goes out once a second.
            self._due.setdefault(box, now + 1.0 + self.lateness)

    def is_watching(self, box):
        return box in self._in_view_since

    def forget(self, box):
        self._in_view_since.pop(box, None)
        self._due.pop(box, None)
        self._marked.discard(box)

    def take_costmap(self, now, costmap):
        for box in list(self._in_view_since):
            is_marked = np.any(costmap.data[cells_of(costmap, box.outline(0.05))] == 100)
            if is_marked:
                self._marked.add(box)
            if now > self._due.get(box, now):
                if is_marked:
                    self.faults.append(f"{now:.1f} s: {box} is gone, but its marks stay")
                self.checked[f"places cleared by {box.topic!r}"] += box in self._marked
                self.forget(box)
