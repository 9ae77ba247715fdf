"""Lead a robot with headings back onto its route, by motions that it can drive."""

from collections.abc import Iterator
from math import dist, inf, remainder, tau

import numpy as np

from astar_planner.core.gears import gears_of, leg_ends
from astar_planner.core.polyline import distances_along
from astar_planner.core.settings import Settings
from astar_planner.core.types import Pose, Poses
from astar_planner.spaces.lattice.direct_curve import direct_track
from astar_planner.spaces.lattice.shortcuts import rounding_radius
from astar_planner.spaces.lattice.track import Track, pose_of, rewound, standing_at
from astar_planner.spaces.lattice.vehicle import Vehicle

_LEAD_IN_STEPS, _LEAD_IN_SLOPE, _LONGEST_DETOUR = 2.0, 4.0, 1.15
# Metres and radians. A controller makes up for this much by itself.
_ON_THE_ROUTE = 0.15, 0.35
_SAME = 1e-5


def ways_to_rejoin(
    vehicle: Vehicle, settings: Settings, cell: float, route: Poses, progress: float, robot: Pose
) -> Iterator[tuple[Track, int]]:
    """Yield tracks that each lead to a pose of the route, with its index. The best comes first.

    Where no curve fits, as just before a cusp or on the tightest turn, the path of a robot that is
    near enough begins on the route beside it.
    """
    end, along = leg_ends(route)[0], distances_along(route)
    gear = gears_of(route[:2])[0] if end else 0.0
    if gear:
        nearest = int(np.abs(along[: end + 1] - progress).argmin())
    else:
        nearest = int(np.cos(route[: end + 1, 2] - robot[2]).argmax())
    beside = pose_of(route, nearest)
    offset, error = dist(robot[:2], beside[:2]), abs(remainder(robot[2] - beside[2], tau))
    if max(offset, error) < _SAME:
        yield standing_at(beside), nearest
        return
    shortest = _LEAD_IN_STEPS * vehicle.step + _LEAD_IN_SLOPE * offset
    joins = np.minimum(np.searchsorted(along, progress + shortest * np.array([1, 2, 4])), end)
    smooth = vehicle.steering._replace(radius=rounding_radius(vehicle), reverse_factor=inf)
    for join in dict.fromkeys(joins.tolist()) if gear else ():
        longest = _LONGEST_DETOUR * (along[join] - progress + offset)
        ends = (robot, pose_of(route, join))[:: int(gear)]  # A reverse leg is a forward one undone.
        track = direct_track(vehicle._replace(steering=smooth), ends[0], ends[1], longest)
        if track is not None:
            yield track if gear > 0 else rewound(track), join

    most_offset, most_error = _ON_THE_ROUTE
    if nearest == len(route) - 1:
        most_offset, most_error = settings.xy_goal_tolerance, settings.yaw_goal_tolerance
    if offset * cell <= most_offset and error <= most_error:
        yield standing_at(beside), nearest
    elif vehicle.steering.radius == 0:
        is_near = offset * cell <= most_offset
        first, join = ((*beside[:2], robot[2]), nearest) if is_near else (robot, int(joins[0]))
        if (track := direct_track(vehicle, first, pose_of(route, join))) is not None:
            yield track, join
