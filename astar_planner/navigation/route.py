"""A path that the robot is following, and the part of it that still lies ahead."""

from collections.abc import Iterator
from math import ceil, dist

import numpy as np
from numpy.typing import NDArray

Pose = tuple[float, float, float]
Poses = NDArray[np.float64]

NO_POSES: Poses = np.empty((0, 3))
SAME_PLACE = 1e-6
"""Metres within which two poses are one point."""

# A lead-in over several poses can be spaced almost like the rest, wherever it starts.
_LEAD_IN_POSES = 8
_LEAD_IN_SLOPE = 4.0


def distances_along(points: Poses) -> NDArray[np.float64]:
    steps = np.diff(points[:, :2], axis=0)
    return np.concatenate(([0.0], np.cumsum(np.hypot(steps[:, 0], steps[:, 1]))))


def nearest_on_steps(points: Poses, robot: Pose) -> tuple[NDArray[np.float64], NDArray[np.float64]]:
    """For each step between `points`: the share of it that lies behind the robot, and how far
    the robot is from it.
    """
    steps, to_robot = np.diff(points[:, :2], axis=0), robot[:2] - points[:-1, :2]
    lengths = np.maximum(np.hypot(*steps.T), SAME_PLACE)
    shares = np.clip((to_robot * steps).sum(axis=1) / lengths**2, 0.0, 1.0)
    return shares, np.hypot(*(to_robot - shares[:, None] * steps).T)


class Route:
    """Keeps track of the robot along `poses`, which never change."""

    def __init__(self, poses: Poses) -> None:
        self.poses = poses
        self.offset = 0.0
        """Metres from the robot to the route."""
        self._along = distances_along(poses)
        self._progress = 0.0
        self._robot: Pose = tuple(poses[0].tolist())

    @property
    def end(self) -> tuple[float, float]:
        return float(self.poses[-1, 0]), float(self.poses[-1, 1])

    def follow(self, robot: Pose) -> None:
        """Find the robot on the stretch that it can have reached: a route may double back."""
        reach = 2 * (dist(robot[:2], self._robot[:2]) + self.offset)
        self._robot = robot
        if len(self.poses) == 1:
            self.offset = dist(robot[:2], self.end)
            return
        first, last = np.searchsorted(self._along, (self._progress - reach, self._progress + reach))
        first = min(max(int(first) - 1, 0), len(self.poses) - 2)
        shares, offsets = nearest_on_steps(self.poses[first : last + 2], robot)
        nearest = int(offsets.argmin())
        self.offset = float(offsets[nearest])
        behind, ahead = self._along[first + nearest : first + nearest + 2]
        self._progress = float(behind + shares[nearest] * (ahead - behind))

    def ways_ahead(self, spacing: float) -> Iterator[Poses]:
        """Yield paths from the robot to the end, the smoothest first. Any may be blocked."""
        if self._robot == tuple(self.poses[0]):
            yield self.poses
            return
        shortest = _LEAD_IN_POSES * spacing
        for length in (shortest + _LEAD_IN_SLOPE * self.offset, shortest / 2, 0.0):
            join = int(np.searchsorted(self._along[:-1], self._progress + max(length, self.offset)))
            yield np.concatenate((self._lead_in(join, spacing), self.poses[join:]))

    def _lead_in(self, join: int, spacing: float) -> Poses:
        """Return poses from the robot up to pose `join`: the route's shape, the offset fading."""
        x, y, yaw = self._robot
        fade = np.linspace(1.0, 0.0, 4 * _LEAD_IN_POSES)
        along = self._along[join] + fade * (self._progress - self._along[join])
        curve = _points_at(along, self._along, self.poses)
        curve += fade[:, None] * ((x, y) - curve[0])
        on_curve = distances_along(curve)
        count = ceil((on_curve[-1] - SAME_PLACE) / spacing)
        if count < 1:
            return NO_POSES
        points = _points_at(np.linspace(0.0, on_curve[-1], count + 1), on_curve, curve)
        steps = np.diff(points, axis=0)
        lead_in = np.column_stack((points[:-1], np.arctan2(steps[:, 1], steps[:, 0])))
        lead_in[0] = x, y, yaw
        return lead_in


def _points_at(wanted: NDArray[np.float64], along: NDArray[np.float64], line: Poses) -> Poses:
    return np.column_stack([np.interp(wanted, along, line[:, axis]) for axis in (0, 1)])
