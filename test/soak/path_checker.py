"""Judges the planner's paths against what it was sent. Times are arguments, in seconds.

A Path does not name its inputs. It must be valid on ones that were the newest within the last
`lateness` seconds, and so must the path that stands; the rest of the time is the node's to react.
"""

from collections import Counter, defaultdict
from itertools import product

import numpy as np

from astar_planner import Grid
from soak.history import History
from soak.path_rules import objection_on_map, poses_near, runs_over

ANSWER_IN_LATENESSES = 5
"""A closed gate, a jump of the clock and a new search may all come between a goal and its path."""
NO_HITS = np.empty((0, 2))


class PathChecker:
    CASES = (
        "paths for a disc",
        "paths for a footprint",
        "paths for a car",
        "paths through waypoints",
        "paths beside a sensor's hits",
        "goals answered",
        "withdrawals",
    )

    def __init__(self, lateness):
        self.lateness = lateness
        self.maps, self.bodies, self.errands = History(), History(), History()
        self.masks = History(Grid([[0]]))
        self.hits = defaultdict(lambda: History(NO_HITS))
        """For each sensor, the x and y at which it hit something that the map does not show."""
        self.faults, self.checked = [], Counter()
        self.slowest_answer = 0.0
        self.states = Counter()
        """What the planner has reported since the newest goal, to explain a missing answer."""
        self._unanswered = None
        self._standing = None

    def expect_answer(self, now, errand):
        self._unanswered = now, errand
        self.states.clear()

    @property
    def is_waiting(self):
        return self._unanswered is not None

    def take_path(self, now, poses):
        if not len(poses):
            self.checked["withdrawals"] += self._standing is not None
            self._standing = None
            return
        self._judge(now, poses, "published")
        if self._unanswered and self._unanswered[1].is_end_of(poses):
            self.checked["goals answered"] += 1
            self.slowest_answer = max(self.slowest_answer, now - self._unanswered[0])
            self._unanswered = None

    def look(self, now):
        """Check what silence can get wrong: an old path that stands, a goal that is ignored."""
        if self._standing and self._standing[0] < now - self.lateness:
            self._judge(now, self._standing[1], "left standing")
        if self._unanswered and self._unanswered[0] < now - ANSWER_IN_LATENESSES * self.lateness:
            self.faults.append(f"{now:.1f} s: a goal got no path, but only {dict(self.states)}")
            self._unanswered = None

    def _judge(self, now, poses, how):
        self._standing = now, poses
        span = now - self.lateness, now
        errands = [each for each in self.errands.in_force(*span) if each and each.is_end_of(poses)]
        if not errands:
            self.faults.append(f"{now:.1f} s: a path that does not end at the goal was {how}")
        elif not errands[0].has_waypoints_on(poses):
            self.faults.append(f"{now:.1f} s: a path that misses a waypoint was {how}")
        else:
            self.checked["paths through waypoints"] += bool(errands[0].waypoints_left)
        objections = set()
        for body in self.bodies.in_force(*span):
            own = self._objections_on_maps(poses, body, span)
            own = own or self._objections_of_sensors(poses, body, span)
            if not own:
                self.checked[f"paths for {kind_of(body)}"] += 1
                return
            objections |= own
        self.faults.append(f"{now:.1f} s: an invalid path was {how}: {sorted(objections)}")

    def _objections_on_maps(self, poses, body, span):
        objections = set()
        for grid, mask in product(self.maps.in_force(*span), self.masks.in_force(*span)):
            if not (objection := objection_on_map(poses, body, grid, mask)):
                return set()
            objections.add(objection)
        return objections

    def _objections_of_sensors(self, poses, body, span):
        objections = set()
        for topic, history in self.hits.items():
            readings = list(history.in_force(*span))
            if all(runs_over(poses, body, points) for points in readings):
                objections.add(f"it runs over what {topic!r} sees")
            self.checked["paths beside a sensor's hits"] += poses_near(poses, readings[0]).size > 0
        return objections


def kind_of(body):
    if body.minimum_turning_radius:
        return "a car"
    return "a footprint" if body.footprint else "a disc"
