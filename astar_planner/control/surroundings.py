"""What the sensors see round the robot, and whether the robot can brake without touching it."""

from collections.abc import Iterable
from math import ceil, inf

import numpy as np
from numpy.typing import NDArray

from astar_planner.control.dead_reckoning import DeadReckoning
from astar_planner.control.velocity import (
    REACTION_SECONDS,
    Velocity,
    moved,
    placed,
    seconds_to_stop,
    seen_from,
)
from astar_planner.core.own_body import distance_to_body, own_body
from astar_planner.core.readings import Reading, Scan, is_measured
from astar_planner.core.rigid_transforms import planar_pose
from astar_planner.core.settings import Settings

Floats = NDArray[np.float64]

# In metres. The margin grows along the braking path, whose far end is less certain. At a crawl it
# is next to nothing, because the planner may lead a disc within millimetres of a wall.
_MARGIN, _MARGIN_PER_METRE = 0.002, 0.04
_POINT_SPACING, _POSE_SPACING, _MOST_POSES = 0.01, 0.01, 40
_NOISE = 0.001
_ORIGIN = (0.0, 0.0, 0.0)


class Surroundings:
    """Points are placed by dead reckoning, so that errors of localisation cannot move them."""

    def __init__(self, reckoning: DeadReckoning, settings: Settings) -> None:
        self._reckoning, self._settings = reckoning, settings
        self._body = own_body(_ORIGIN, settings)
        self._hits: dict[Reading, Floats] = {}
        self._x = self._y = np.empty(0)
        """The obstacles in the robot's frame."""

    def update(self, readings: Iterable[Reading]) -> None:
        """Take each sensor's newest reading."""
        known = self._hits
        self._hits = {
            each: known[each] if each in known else self._hits_of(each) for each in readings
        }
        x, y = np.concatenate([np.empty((2, 0)), *self._hits.values()], axis=1)
        self._x, self._y = seen_from(self._reckoning.pose, x, y)

    def gaps(self, x: Floats, y: Floats, yaw: Floats, horizon: float) -> Floats:
        """Return the body's gap, up to `horizon`, at each of these poses in the robot's frame."""
        poses, _, distances = self._near(x, y, yaw, horizon)
        gaps = np.full(len(x), horizon)
        np.minimum.at(gaps, poses, distances)
        return gaps

    def can_brake_from(self, velocity: Velocity) -> bool:
        """Whether the robot can keep this velocity for its reaction time, and then stop.

        What is within the margin already must only not get nearer.
        """
        seconds = REACTION_SECONDS + seconds_to_stop(velocity, self._settings) / 2
        swept = seconds * (abs(velocity.linear) + abs(velocity.angular) * self._body.radius)
        shares = np.linspace(0.0, 1.0, min(ceil(swept / _POSE_SPACING), _MOST_POSES) + 1)[1:]
        margins = _MARGIN + _MARGIN_PER_METRE * swept * shares
        if not len(shares):
            return True
        poses, points, distances = self._near(
            *moved(_ORIGIN, velocity, seconds * shares), margins[-1]
        )
        is_near = distances < margins[poses]
        if not is_near.any():
            return True
        points, distances = points[is_near], distances[is_near]
        at_present = distance_to_body(self._x[points], self._y[points], self._body)
        return bool((distances > at_present - _NOISE * (at_present > _MARGIN) - 1e-9).all())

    def sees_room_behind(self, metres: float) -> bool:
        """Whether lasers have seen that all the floor is free over which the body would reverse."""
        reach, spacing = self._body.radius, max(self._body.radius / 10, 2 * _POSE_SPACING)
        x, y = np.mgrid[
            -reach - metres : reach : spacing, -reach : reach + spacing : spacing
        ].reshape(2, -1)
        shifts = np.linspace(0.0, metres, 8)[:, None]
        distances = distance_to_body(x + shifts, y + 0 * shifts, self._body)
        is_unseen = (distances.min(axis=0) <= _MARGIN) & (distances[0] > spacing + _MARGIN)
        for reading in self._hits:
            if reading.is_level_scan and isinstance(reading.data, Scan):
                is_unseen &= ~self._is_seen_free(reading, reading.data, x, y)
        return bool(self._hits) and not is_unseen.any()

    def _near(
        self, x: Floats, y: Floats, yaw: Floats, horizon: float
    ) -> tuple[NDArray[np.intp], NDArray[np.intp], Floats]:
        """Return each pose and point that may be within `horizon` of each other, and their gap."""
        reach = self._body.radius + horizon
        (points,) = np.nonzero(
            (abs(self._x - (x.max() + x.min()) / 2) < np.ptp(x) / 2 + reach)
            & (abs(self._y - (y.max() + y.min()) / 2) < np.ptp(y) / 2 + reach)
        )
        dx, dy = self._x[points] - x[:, None], self._y[points] - y[:, None]
        pairs = poses, which = np.nonzero(dx * dx + dy * dy < reach * reach)
        if not len(poses):
            return poses, which, np.empty(0)
        dx, dy, c, s = dx[pairs], dy[pairs], np.cos(yaw)[poses], np.sin(yaw)[poses]
        return poses, points[which], distance_to_body(c * dx + s * dy, c * dy - s * dx, self._body)

    def _hits_of(self, reading: Reading) -> Floats:
        """Return the x and y of the obstacles, in the frame of the dead reckoning."""
        x, y, _ = _with_too_close(reading).hit_points(self._settings)
        ahead, left = seen_from(planar_pose(reading.robot), x, y)
        # One point is kept in each small square, as a cloud has many above each other.
        squares = np.rint(ahead / _POINT_SPACING) * 1e6 + np.rint(left / _POINT_SPACING)
        kept = np.unique(squares, return_index=True)[1]
        return np.array(placed(self._reckoning.pose_at(reading.stamp), ahead[kept], left[kept]))

    def _is_seen_free(
        self, reading: Reading, scan: Scan, x: Floats, y: Floats
    ) -> NDArray[np.bool_]:
        """Take places from the robot's frame into the laser's, and look up the beam at each."""
        then = seen_from(
            self._reckoning.pose_at(reading.stamp), *placed(self._reckoning.pose, x, y)
        )
        dx, dy = np.array(placed(planar_pose(reading.robot), *then)) - reading.sensor[:2, 3:]
        ahead, left = reading.sensor[:2, :2].T @ (dx, dy)
        step, count = scan.angle_increment, len(scan.ranges)
        turned = (np.sign(step) * (np.arctan2(left, ahead) - scan.angle_min) + abs(step)) % (
            2 * np.pi
        )
        beams, distances = np.rint(turned / (abs(step) or inf) - 1).astype(int), np.hypot(dx, dy)
        free_to = np.append(
            np.where(is_measured(scan), np.minimum(scan.ranges, scan.range_max), 0), 0
        )
        return np.asarray(distances + _MARGIN < free_to[np.clip(beams, 0, count)])


def is_blind(reading: Reading) -> bool:
    """A laser whose every beam has failed says nothing about the way ahead."""
    scan = reading.data
    return isinstance(scan, Scan) and not (is_measured(scan) | np.isneginf(scan.ranges)).any()


def _with_too_close(reading: Reading) -> Reading:
    """A range of minus infinity is something nearer than the laser can measure."""
    scan = reading.data
    if not isinstance(scan, Scan) or not np.isneginf(scan.ranges).any():
        return reading
    ranges = np.where(np.isneginf(scan.ranges), scan.range_min, scan.ranges)
    return Reading(scan._replace(ranges=ranges), reading.sensor, reading.robot, reading.stamp)
