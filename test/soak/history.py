"""The recent values of one input, and when each was sent."""

from collections import deque


class History:
    def __init__(self, first=None):
        self._entries = deque([] if first is None else [(0.0, first)], maxlen=200)

    def add(self, now, value):
        self._entries.append((now, value))

    def in_force(self, since, until):
        """Yield, newest first, each value that was the newest at some time in that span."""
        for sent, value in reversed(self._entries):
            if sent <= until:
                yield value
            if sent <= since:
                return
