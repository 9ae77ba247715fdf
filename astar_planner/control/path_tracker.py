"""The velocity that keeps the robot on its path.

It steers by the path's own curvature, and feeds back only the error. Pure pursuit, which chases a
point ahead, cuts every corner, and so leaves the room that the planner has checked for the body.
"""

from math import atan2, copysign, dist, pi, remainder, tau

import numpy as np

from astar_planner.control.leg import Leg
from astar_planner.control.surroundings import Surroundings
from astar_planner.control.velocity import (
    REACTION_SECONDS,
    STILL,
    Velocity,
    approach_speed,
    seconds_to_stop,
    seen_from,
    stopping_speed,
)
from astar_planner.core.gears import sharp_corners
from astar_planner.core.polyline import distances_along
from astar_planner.core.route import Route
from astar_planner.core.settings import Settings
from astar_planner.core.types import Pose, Poses

# An offset is steered away over this many metres, or over those that are driven in these seconds.
_LEAST_CORRECTION_METRES, _CORRECTION_SECONDS = 0.25, 1.0
_PREVIEW_SECONDS = 0.12
# Radians off course at which a robot that can turn on the spot does not drive at all.
_TURNS_FIRST = 0.5
# In a narrow place the speed is this many metres a second, and this many more for each of gap.
_CREEP, _SPEED_PER_GAP = 0.15, 6.0
# Metres. The path counts as blocked by what is this far inside the body, and the robot waits this
# far before it, which leaves room to go round.
_BLOCKED_DEPTH, _WAITING_DISTANCE = 0.04, 0.2
_LOOKS_EVERY, _MOST_LOOKS = 0.08, 24
# The robot aims for the goal itself, and stops within this share of each tolerance.
_SHARE_OF_TOLERANCE, _CLOSE_ENOUGH = 0.2, 0.01
_STANDING_SECONDS = 0.1


class PathTracker:
    def __init__(self, poses: Poses, settings: Settings, before: "PathTracker | None") -> None:
        self._route = Route(poses, settings.has_headings, sharp_corners(poses))
        self._length = distances_along(poses)[-1]
        self.configure(settings)
        is_same_goal = before is not None and dist(before.end[:2], self.end[:2]) < _CLOSE_ENOUGH
        self._is_at_goal: bool = before is not None and is_same_goal and before._is_at_goal
        """Once it is there it only turns, or it would hunt after each slip of its wheels."""
        self.has_arrived = self.is_blocked = False

    def configure(self, settings: Settings) -> None:
        self._settings, self._turns_on_the_spot = settings, settings.minimum_turning_radius == 0
        self._leg_ends, self._leg = self._route.leg, self._new_leg()

    @property
    def end(self) -> Pose:
        return self._route.end

    @property
    def offset(self) -> float:
        """Metres from the robot to the path, at the last step."""
        return self._route.offset

    def velocity(self, pose: Pose, current: Velocity, surroundings: Surroundings) -> Velocity:
        """Return the velocity that is wanted. The robot may be unable to reach it at once."""
        route = self._route
        route.follow(pose)
        if route.leg != self._leg_ends:
            self._leg_ends, self._leg = route.leg, self._new_leg()
        self.has_arrived = self.is_blocked = False
        to_go, is_last_leg = self._length - route.progress, route.leg[1] == len(route.poses) - 1
        tolerance = max(self._settings.xy_goal_tolerance, 2 * _CLOSE_ENOUGH)
        self._note_arrival(pose, current, to_go, tolerance)

        if self._is_at_goal and (is_last_leg or not self._turns_on_the_spot):
            return self._face_the_goal(pose, current)
        if self._turns_on_the_spot and is_last_leg and to_go < route.offset > tolerance / 2:
            return self._head_for_the_end(pose)
        if self._leg.gear == 0:
            return (
                self._turn(self._angle_to_go(pose), current) if self._turns_on_the_spot else STILL
            )
        return self._drive(pose, current, surroundings)

    def _note_arrival(self, pose: Pose, current: Velocity, to_go: float, tolerance: float) -> None:
        """A car cannot mend its yaw afterwards, so it is not there until that is right too."""
        distance = max(dist(pose[:2], self.end[:2]), to_go)
        error = abs(remainder(self.end[2] - pose[2], tau))
        if not self._turns_on_the_spot and error > self._settings.yaw_goal_tolerance:
            self._is_at_goal = False
        elif distance <= tolerance:
            self._is_at_goal |= to_go <= _CLOSE_ENOUGH or current.linear == 0
        elif distance > 2 * tolerance or current == STILL:
            self._is_at_goal = False

    def _face_the_goal(self, pose: Pose, current: Velocity) -> Velocity:
        tolerance = self._settings.yaw_goal_tolerance
        is_planned = self._settings.has_headings and self._leg.gear == 0
        angle = self._angle_to_go(pose) if is_planned else remainder(self.end[2] - pose[2], tau)
        close_enough = max(_SHARE_OF_TOLERANCE * min(tolerance, 0.25), 1e-3)
        self.has_arrived = (
            tolerance >= pi or not self._turns_on_the_spot or abs(angle) <= close_enough
        )
        return STILL if self.has_arrived else self._turn(angle, current)

    def _new_leg(self) -> Leg:
        first, last = self._route.leg
        return Leg(self._route.poses[first : last + 1], self._settings)

    def _angle_to_go(self, pose: Pose) -> float:
        """A turn on the spot goes the way that was planned, also if that is the longer way."""
        yaws = self._leg.yaws
        nearest = float(yaws[np.cos(yaws - pose[2]).argmax()])
        return float(yaws[-1]) - nearest + remainder(nearest - pose[2], tau)

    def _turn(self, angle: float, current: Velocity) -> Velocity:
        is_rolling = seconds_to_stop(Velocity(current.linear), self._settings) > _STANDING_SECONDS
        return STILL if is_rolling else Velocity(0.0, self._turning_speed(angle))

    def _turning_speed(self, angle: float) -> float:
        return copysign(stopping_speed(abs(angle), self._settings.max_angular_accel), angle)

    def _head_for_the_end(self, pose: Pose) -> Velocity:
        ahead, left = seen_from(pose, *self.end[:2])
        bearing = atan2(left, ahead)
        speed = stopping_speed(ahead, self._settings.max_linear_accel) * _on_course(bearing)
        return Velocity(speed, self._turning_speed(bearing))

    def _drive(self, pose: Pose, current: Velocity, surroundings: Surroundings) -> Velocity:
        leg, radius = self._leg, self._settings.minimum_turning_radius
        _, progress = self._route.from_this_leg
        speed = current.linear * leg.gear
        if speed < 0:  # It is still rolling out of the last leg.
            return STILL
        (x,), (y,), _ = leg.poses_at(np.array([progress]))
        direction = leg.direction_at(progress)
        _, offset = seen_from((x, y, direction), *pose[:2])
        reach = max(_LEAST_CORRECTION_METRES, radius / 2, _CORRECTION_SECONDS * speed)
        course = pose[2] + pi * (leg.gear < 0)
        error = remainder(direction - atan2(offset, reach) - course, tau)

        wanted = self._speed(pose, progress, speed, surroundings)
        if self._turns_on_the_spot:
            wanted *= _on_course(error)
        correction = self._turning_speed(error)
        if radius:  # At a crawl, a car would swing from lock to lock.
            correction = copysign(min(abs(correction), 4 * speed / reach * abs(error)), error)
        curvature = np.interp(progress + _PREVIEW_SECONDS * speed, leg.along, leg.curvature)
        return Velocity(leg.gear * wanted, float(curvature) * speed + correction)

    def _speed(
        self, pose: Pose, progress: float, speed: float, surroundings: Surroundings
    ) -> float:
        """The highest speed from which it can slow for each curve, narrow place and stop ahead."""
        leg, settings, braking = self._leg, self._settings, self._settings.max_linear_accel
        top = min(settings.max_linear_vel, stopping_speed(leg.length - progress, braking))
        horizon = speed * (speed / braking + 2 * REACTION_SECONDS) + 2 * _WAITING_DISTANCE
        ahead = slice(*np.searchsorted(leg.along, (progress, progress + horizon)))
        for_curves = approach_speed(leg.along[ahead] - progress, leg.top_speed[ahead], braking)
        top = for_curves.min(initial=min(top, np.interp(progress, leg.along, leg.top_speed)))
        if not (settings.scan_topics or settings.cloud_topics):
            return float(top)

        horizon = min(horizon, leg.length - progress)
        distances = np.linspace(0.0, horizon, min(int(horizon / _LOOKS_EVERY) + 2, _MOST_LOOKS))
        x, y, yaw = leg.poses_at(progress + distances)
        wide = (settings.max_linear_vel - _CREEP) / _SPEED_PER_GAP
        gaps = surroundings.gaps(*seen_from(pose, x, y), yaw - pose[2], max(wide, 0.0))
        top = approach_speed(distances, _CREEP + _SPEED_PER_GAP * np.maximum(gaps, 0), braking).min(
            initial=top
        )
        is_blocked = gaps < min(gaps[0], 0.0) - _BLOCKED_DEPTH
        self.is_blocked = bool(is_blocked.any())
        room = distances[is_blocked.argmax()] if self.is_blocked else settings.obstacle_max_range
        # Once it stands, it takes more room to start it, or it would twitch as the looks shift.
        if room < _WAITING_DISTANCE + _LOOKS_EVERY * (0.5 if speed else 2):
            return 0.0
        return float(min(top, stopping_speed(room - _WAITING_DISTANCE, braking)))


def _on_course(error: float) -> float:
    return max(1 - (error / _TURNS_FIRST) ** 2, 0.0)
