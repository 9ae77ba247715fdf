"""The follower: whole tours among unmapped boxes, and its steering beside pure pursuit's."""

from math import atan2, dist, hypot, pi
from unittest.mock import patch

import numpy as np
from body_oracle import BodyOracle
from driving import Drive, GridWorld
from tours import DELAY, NOISE, Tour, settings_of

from astar_planner import Planner
from astar_planner.control.follower import FollowerState
from astar_planner.control.path_tracker import PathTracker
from astar_planner.control.velocity import Velocity, seen_from, stopping_speed
from astar_planner.core.polyline import project_onto_path
from benchmarks import workloads
from benchmarks.report import Row, print_table

ROBOTS = "round", "trolley", "forklift"


def tours():
    lines = []
    for name, grid in list(workloads.the_maps().items())[:3]:
        for robot in ROBOTS:
            tour = Tour(grid, settings_of(robot))
            arrived, gaps, boxes = np.transpose([tour.visit() for _ in range(20)])
            counts = arrived.sum(), (gaps <= 0).sum(), boxes.sum()
            lines.append([f"{name[:14]} {robot}", *map(int, counts), 100 * gaps.min()])
    print_table("Tours of 20 goals", ["", "reached", "collisions", "boxes", "least cm"], lines)
    reached, collisions = np.sum([line[1:3] for line in lines], axis=0)
    figure = f"{reached} of {20 * len(lines)}, {collisions} collisions"
    is_met = (reached, collisions) == (20 * len(lines), 0)
    yield Row("Goals reached among unmapped boxes", figure, "all, and none", is_met)


class PurePursuit(PathTracker):
    """Regulated Pure Pursuit (Macenski et al., 2023), written here with Nav2's default numbers.

    Only the steering and the speed along a leg are replaced.
    """

    def _drive(self, pose, now, surroundings):
        leg, settings, progress = self._leg, self._settings, self._route.from_this_leg[1]
        (x,), (y,), _ = leg.poses_at(np.array([progress + 0.6]))
        ahead, left = seen_from((*pose[:2], pose[2] + pi * (leg.gear < 0)), x, y)
        bearing, curvature = atan2(left, ahead), 2 * left / max(hypot(ahead, left), 0.03) ** 2
        if self._turns_on_the_spot and abs(bearing) > 0.785:
            return Velocity(0.0, self._turning_speed(bearing))
        for_the_curve = max(settings.max_linear_vel / max(0.9 * abs(curvature), 1), 0.25)
        speed = min(for_the_curve, stopping_speed(leg.length - progress, settings.max_linear_accel))
        return Velocity(leg.gear * speed, curvature * abs(now.linear))


def steering():
    """Both follow the same planned paths with no sensor, so nothing else keeps them off walls."""
    grid, lines = list(workloads.the_maps().values())[2], []
    for robot in ROBOTS:
        settings = settings_of(robot).updated({"scan_topics": []})
        planner, tour = Planner(settings), Tour(grid, settings)
        planner.set_map(grid)
        paths = [planner.plan(*tour.random_query()[:2]).poses for _ in range(20)]
        oracle = BodyOracle(grid, settings.updated({"footprint_padding": 0.0}))
        for name, tracker in (("ours", PathTracker), ("pursuit", PurePursuit)):
            with patch("astar_planner.control.follower.PathTracker", tracker):
                runs = np.array([_follow(path, grid, settings, oracle) for path in paths])
            strays, touched, seconds, misses = runs.T
            lines.append(
                [
                    f"{robot}, {name}",
                    100 * strays.mean(),
                    int(touched.sum()),
                    seconds.mean(),
                    100 * misses.mean(),
                ]
            )
    print_table(
        "Following 20 paths", ["", "strays, cm", "collisions", "seconds", "miss, cm"], lines
    )
    ours, theirs = (np.mean([line[1] for line in lines[first::2]]) for first in (0, 1))
    figure = f"{ours:.1f} cm against {theirs:.1f} cm"
    yield Row("Farthest from the path, against pure pursuit", figure, "less", ours < theirs)


class _BlindWorld(GridWorld):
    def scan(self):
        return None


def _follow(path, grid, settings, oracle):
    drive = Drive(_BlindWorld(grid, tuple(path[0]), settings), settings, noise=NOISE, delay=DELAY)
    drive.follow(path)
    drive.run(
        200, lambda: drive.follower.report.state in (FollowerState.ARRIVED, FollowerState.STUCK)
    )
    trail = np.array(drive.trail)
    strays = max(project_onto_path(path, pose).offset for pose in trail[::2])
    return strays, oracle.touches(trail).any(), drive.now, dist(trail[-1, :2], path[-1, :2])
