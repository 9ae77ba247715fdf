"""The worlds of the BARN benchmark (Perille, Truong, Xiao and Stone, 2020), in IR-SIM."""

import tempfile
from math import dist, pi
from typing import NamedTuple

import irsim
import numpy as np
import yaml

from astar_planner import Grid, Settings
from astar_planner.control.velocity import CONTROL_PERIOD
from astar_planner.core.readings import checked_scan

START, GOAL, SECONDS = (-2.25, 3.0, pi / 2), (-2.25, 13.0, pi / 2), 100.0
LENGTH, WIDTH = 0.42, 0.33
SETTINGS = {
    "footprint": str(
        [[x * LENGTH / 2, y * WIDTH / 2] for x, y in ((1, 1), (1, -1), (-1, -1), (-1, 1))]
    ),
    "max_linear_vel": 2.0,
    "max_angular_vel": 1.57,
    "max_linear_accel": 2.0,
    "max_angular_accel": 4.0,
}


class Layout(NamedTuple):
    number: int
    path_length: float
    posts: list

    def score(self, seconds):
        optimal = self.path_length / 2
        return optimal / np.clip(seconds, 2 * optimal, 8 * optimal)


def read_layouts(file):
    layouts = []
    for block in file.read_text().split("world ")[1:]:
        number, length, *rows = block.split()
        sites = np.argwhere(np.array([*map(list, rows[::-1])]) == "o")
        posts = sites[:, ::-1] * 0.15 + (-4.425, 0.075)
        layouts.append(Layout(int(number), float(length), posts.tolist()))
    return layouts


def blank_map():
    return Grid(np.zeros((340, 200), np.int8), 0.05, (-7.0, -1.0, 0.0))


class BarnWorld:
    """IR-SIM moves the robot within its limits, casts its laser, and judges collisions."""

    def __init__(self, layout):
        limits = Settings(**SETTINGS)
        top = [limits.max_linear_vel, limits.max_angular_vel]
        laser = {"name": "lidar2d", "range_min": 0.05, "range_max": 5, "number": 360}
        laser |= {"angle_range": 1.5 * pi, "noise": True, "std": 0.005, "angle_std": 0}
        robot = {
            "kinematics": {"name": "diff"},
            "shape": {"name": "rectangle", "length": LENGTH, "width": WIDTH},
            "state": [*START],
            "goal": [*GOAL],
            "vel_max": top,
            "vel_min": [-speed for speed in top],
            "acce": [limits.max_linear_accel, limits.max_angular_accel],
            "sensors": [laser],
        }
        posts = {
            "number": len(layout.posts),
            "distribution": {"name": "manual"},
            "shape": {"name": "circle", "radius": 0.075},
            "state": [[x, y, 0] for x, y in layout.posts],
        }
        world = {"width": 10, "height": 17, "offset": [-7, -1], "step_time": CONTROL_PERIOD}
        with tempfile.NamedTemporaryFile("w", suffix=".yaml") as file:
            yaml.safe_dump({"world": world, "robot": robot, "obstacle": [posts]}, file)
            file.flush()
            self._env = irsim.make(
                file.name,
                display=False,
                disable_all_plot=True,
                log_level="ERROR",
                seed=layout.number,
            )
        # Casting the beams takes most of the simulator's time, so it is done only on request.
        (self._laser,), self._env.robot.sensors = self._env.robot.sensors, []

    @property
    def pose(self):
        return tuple(self._env.robot.state[:3, 0].tolist())

    @property
    def collided(self):
        return bool(self._env.robot.collision)

    @property
    def arrived(self):
        return dist(self.pose[:2], GOAL[:2]) <= 1

    def scan(self):
        self._laser.step(self._env.robot.state[:3])
        scan = self._laser.get_scan()
        names = "ranges", "angle_min", "angle_increment", "range_min", "range_max"
        return checked_scan(*(scan[name] for name in names))

    def step(self, command):
        self._env.step(np.array(command or (0.0, 0.0)).reshape(2, 1))
