"""Lead a robot that turns on the spot from where it stands back onto its route."""

from collections.abc import Iterator
from math import ceil, dist

import numpy as np
from numpy.typing import NDArray

from astar_planner.core.polyline import distances_along, positions_at
from astar_planner.core.types import NO_POSES, SAME_PLACE, Pose, Poses

# With several poses, the lead-in can be spaced almost like the route, wherever it starts.
_LEAD_IN_POSES = 8
# Metres that the lead-in grows by for each metre between the robot and the route.
_LEAD_IN_SLOPE = 4.0


def ways_to_rejoin(route: Poses, progress: float, robot: Pose, spacing: float) -> Iterator[Poses]:
    """Yield paths from the robot to the route's end, the smoothest first. Any may be blocked."""
    if robot == tuple(route[0]):
        yield route
        return
    along = distances_along(route)
    offset = dist(robot[:2], positions_at(np.array([progress]), along, route)[0])
    shortest = _LEAD_IN_POSES * spacing
    for length in (shortest + _LEAD_IN_SLOPE * offset, shortest / 2, 0.0):
        join = int(np.searchsorted(along[:-1], progress + max(length, offset)))
        stretch = np.linspace(progress, along[join], 4 * _LEAD_IN_POSES)
        lead_in = _lead_in(robot, positions_at(stretch, along, route), spacing)
        yield np.concatenate((lead_in, route[join:]))


def _lead_in(robot: Pose, stretch: NDArray[np.float64], spacing: float) -> Poses:
    """Return poses that follow `stretch` while the robot's offset from it fades away.

    The stretch's last point is left out, as the route goes on from there.
    """
    curve = stretch + np.linspace(1.0, 0.0, len(stretch))[:, None] * (robot[:2] - stretch[0])
    along = distances_along(curve)
    count = ceil((along[-1] - SAME_PLACE) / spacing)
    if count < 1:
        return NO_POSES
    points = positions_at(np.linspace(0.0, along[-1], count + 1), along, curve)
    steps = np.diff(points, axis=0)
    lead_in = np.column_stack((points[:-1], np.arctan2(steps[:, 1], steps[:, 0])))
    lead_in[0] = robot
    return lead_in
