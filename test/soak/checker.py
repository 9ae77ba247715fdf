"""Judges what the node publishes against what it was sent. Times are arguments, in seconds.

A Path does not name its map. It must be valid on one that was the newest within the last
`lateness` seconds, and so must the path that stands; the rest of the time is the node's to react.
"""

from collections import deque
from math import dist

from oracle import Oracle

from astar_planner import Settings

ANSWER_IN_LATENESSES = 5
"""A closed gate, a jump of the clock and a new search may all come between a goal and its path."""


class History:
    """The recent values of one input, and when each was sent."""

    def __init__(self):
        self._entries = deque(maxlen=1000)

    def add(self, now, value):
        self._entries.append((now, value))

    def in_force(self, since, until):
        """Yield, newest first, each value that was the newest at some time in that span."""
        for sent, value in reversed(self._entries):
            if sent <= until:
                yield value
            if sent <= since:
                return


class Checker:
    def __init__(self, lateness):
        self.lateness = lateness
        self.maps, self.radii, self.goals = History(), History(), History()
        self.faults = []
        self.paths = self.withdrawals = self.answers = 0
        self.slowest_answer = 0.0
        self._unanswered = None
        self._standing = None

    def expect_answer(self, now, goal):
        self._unanswered = now, goal

    @property
    def is_waiting(self):
        return self._unanswered is not None

    def take_path(self, now, poses):
        if not len(poses):
            self.withdrawals += self._standing is not None
            self._standing = None
            return
        self.paths += 1
        self._judge(now, poses, "published")
        if self._unanswered and ends_at(poses, self._unanswered[1]):
            self.answers += 1
            self.slowest_answer = max(self.slowest_answer, now - self._unanswered[0])
            self._unanswered = None

    def look(self, now):
        """Check what silence can get wrong: an old path that stands, a goal that is ignored."""
        if self._standing and self._standing[0] < now - self.lateness:
            self._judge(now, self._standing[1], "left standing")
        if self._unanswered and self._unanswered[0] < now - ANSWER_IN_LATENESSES * self.lateness:
            self.faults.append(f"{now:.1f} s: the goal {self._unanswered[1]} got no path")
            self._unanswered = None

    def _judge(self, now, poses, how):
        self._standing = now, poses
        span = now - self.lateness, now
        if not any(ends_at(poses, goal) for goal in self.goals.in_force(*span)):
            self.faults.append(f"{now:.1f} s: a path to a replaced goal was {how}")
        settings = Settings(robot_radius=min(self.radii.in_force(*span)))
        objections = []
        for grid in self.maps.in_force(*span):
            try:
                Oracle(grid, settings).assert_valid_path(poses)
                return
            except AssertionError as objection:
                objections.append(str(objection))
        self.faults.append(f"{now:.1f} s: an invalid path was {how}: {sorted(set(objections))}")


def ends_at(poses, goal):
    return dist(poses[-1, :2], goal[:2]) < 1e-6
