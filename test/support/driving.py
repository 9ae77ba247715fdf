"""The planner and the follower in a closed loop, as their nodes run them, on a simulated clock."""

from collections import deque
from math import tau

import numpy as np

from astar_planner import Planner
from astar_planner.control.follower import Follower
from astar_planner.control.velocity import CONTROL_PERIOD
from astar_planner.core.readings import Reading
from astar_planner.core.rigid_transforms import matrix_from_pose
from astar_planner.demo.base import Base
from astar_planner.demo.laser import laser_scan
from astar_planner.navigation.navigator import Navigator

TICKS_PER_SCAN, TICKS_PER_REPEAT = 2, 20


class GridWorld:
    """A base with a laser on a floor, whose cells may be changed at any time."""

    def __init__(self, floor, pose, settings, field=tau):
        self.floor, self.base, self._field = floor, Base(pose, settings), field

    @property
    def pose(self):
        return self.base.pose

    def scan(self):
        return laser_scan(self.floor, self.pose, 360, 5.0, self._field)

    def step(self, command):
        if command is not None:
            self.base.command(*command)
        self.base.step(CONTROL_PERIOD)


def reading_of(scan, pose, stamp):
    return Reading(scan, matrix_from_pose(pose), matrix_from_pose(pose), stamp)


class Drive:
    """`noise` is the standard deviation of the measured x and y, and twice that of the yaw.

    `delay` is the seconds that a command takes to reach the wheels. With no `known` map there is
    no planner, and the path given to `follow` never grows old.
    """

    def __init__(self, world, settings, known=None, *, noise=0.0, delay=0.0, seed=0):
        self.world, self.follower, self.navigator = world, Follower(settings), None
        if known is not None:
            self.navigator = Navigator(Planner(settings))
            self.navigator.planner.set_map(known)
        self.ticks, self.trail, self.commands, self.routes = 0, [world.pose], [], 0
        self._noise, self._rng = noise * np.array([1, 1, 0.5]), np.random.default_rng(seed)
        self._on_the_way = deque([None] * round(delay / CONTROL_PERIOD))
        self._route, self._sent_at, self._readings = None, 0, []

    @property
    def now(self):
        return self.ticks * CONTROL_PERIOD

    def follow(self, path):
        self.follower.set_path(np.array(path, float), self.now)

    def tick(self):
        pose = tuple((self.world.pose + self._rng.normal(0, self._noise)).tolist())
        if self.ticks % TICKS_PER_SCAN == 0:
            scan = self.world.scan()
            self._readings = [reading_of(scan, pose, self.now)] if scan else []
            if self.navigator is not None:
                self._plan(pose)
        if self.navigator is None:
            self.follower._path_stamp = self.now
        command = self.follower.step(self.now, pose, self._readings)
        self._on_the_way.append(command)
        self.world.step(self._on_the_way.popleft())
        self.ticks += 1
        self.trail.append(self.world.pose)
        self.commands.append(command)

    def run(self, seconds, until=lambda: False):
        """Return whether `until()` came true in time."""
        for _ in range(round(seconds / CONTROL_PERIOD)):
            if until():
                return True
            self.tick()
        return until()

    def go_to(self, goal, seconds, via=()):
        """Return whether the planner said that the robot arrived. It has then come to rest."""
        self.navigator.set_goal(goal, via)
        arrived = self.run(seconds, lambda: self.navigator.goal is None)
        self.run(3, lambda: self.commands[-1] is None)
        return arrived

    def _plan(self, pose):
        navigator, scan = self.navigator, self._readings[0].data
        if navigator.planner.add_scan(pose, **scan._asdict(), stamp=self.now):
            navigator.map_changed()
        navigator.update(pose)
        is_new = navigator.route is not self._route
        if is_new or self.ticks - self._sent_at >= TICKS_PER_REPEAT:
            self._route, self._sent_at = navigator.route, self.ticks
            self.routes += is_new and navigator.route is not None
            self.follower.set_path(navigator.path, self.now)
