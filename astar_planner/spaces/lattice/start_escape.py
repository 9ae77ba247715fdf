"""Lead a body that is too near an obstacle to a pose from which the search can begin."""

from collections.abc import Callable, Iterator
from math import inf, pi

import numpy as np

from astar_planner.collision.body.escape_rules import EscapeRules, first_illegal
from astar_planner.collision.body.sweep import VALID, first_free
from astar_planner.core.polyline import distances_along
from astar_planner.core.types import Pose, Poses
from astar_planner.spaces.lattice.shortcuts import rounding_radius
from astar_planner.spaces.lattice.track import (
    COLUMNS,
    LENGTH,
    TURN,
    Track,
    length_of,
    pose_of,
    track_from,
)
from astar_planner.spaces.lattice.vehicle import Vehicle, resting

# Along a wall only a very gentle arc gets away, as any other swings the tail into the wall.
_GENTLEST_RADIUS_IN_STEPS = 400
_TURNS_ON_THE_SPOT = np.arange(-7, 9) * pi / 8
_MOST_WAYS_IN_A_GEAR = 3


def ways_out(
    building: Vehicle,
    rules: EscapeRules,
    start: Pose,
    sampled: Callable[[Track], Poses],
) -> list[Track]:
    """Return the shortest few legal ways, each one arc or one turn and a straight.

    They are already sampled: each row is one pose of the path, and LENGTH is the step from it.
    """
    ways = []
    for motions in _candidates(building, rules.longest):
        poses = sampled(track_from(start, np.array(motions)))
        if first_illegal(rules, poses[:2]) != VALID:  # Most fail at once.
            continue
        out = first_free(resting(building), building.solid, poses)
        if out < len(poses) and first_illegal(rules, poses[: out + 1]) == VALID:
            ways.append(_as_track(poses[: out + 1], np.sign(motions[-1][0])))
    ways.sort(key=lambda way: length_of(way) + abs(pose_of(way, -1)[2] - start[2]) / 100)
    if rules.must_be_shortest:
        return ways[:1]
    # Forward and in reverse may lead to different sides of a wall.
    backward = [way[:, LENGTH].sum() < 0 for way in ways]
    return [
        way for i, way in enumerate(ways) if backward[:i].count(backward[i]) < _MOST_WAYS_IN_A_GEAR
    ]


def _candidates(vehicle: Vehicle, longest: float) -> Iterator[list[tuple[float, float]]]:
    for length in (longest, -longest) if vehicle.steering.reverse_factor < inf else (longest,):
        for turn in _TURNS_ON_THE_SPOT if vehicle.steering.radius == 0 else (0.0,):
            yield [(0.0, turn), (length, 0.0)]
        radius = rounding_radius(vehicle)
        while radius < max(_GENTLEST_RADIUS_IN_STEPS * vehicle.step, 2 * vehicle.steering.radius):
            arc = np.clip(length, -pi * radius, pi * radius)
            yield from ([(arc, arc / radius)], [(arc, -arc / radius)])
            radius *= 2


def _as_track(poses: Poses, gear: float) -> Track:
    track = np.zeros((len(poses), COLUMNS))
    track[:, :LENGTH] = poses
    track[:-1, LENGTH], track[:-1, TURN] = (
        gear * np.diff(distances_along(poses)),
        np.diff(poses[:, 2]),
    )
    return track
