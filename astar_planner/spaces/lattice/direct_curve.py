"""One curve from a pose to another, for callers in Python."""

from math import inf

import numpy as np

from astar_planner.core.jit import kernel
from astar_planner.core.types import Pose
from astar_planner.spaces.lattice.curves import (
    CURVE_ROWS,
    Curve,
    Steering,
    cheapest_curve,
    yaw_on_arrival,
)
from astar_planner.spaces.lattice.track import Track, track_from
from astar_planner.spaces.lattice.vehicle import Vehicle, drive_curve


def open_floor_curve(steering: Steering, a: Pose, b: Pose) -> tuple[float, Curve]:
    """Return the cheapest curve's cost on open floor, and its motions."""
    curve = np.empty((CURVE_ROWS, 2))
    return _cheapest_curve(steering, a, b, curve), curve


def direct_track(vehicle: Vehicle, a: Pose, b: Pose, longest: float = inf) -> Track | None:
    """Return the cheapest curve as a track, unless it is blocked or longer than `longest`."""
    cost, curve = open_floor_curve(vehicle.steering, a, b)
    if not cost < inf or np.abs(curve[:, 0]).sum() > longest or _cost_of(vehicle, a, curve) == inf:
        return None
    return track_from(a, curve)


@kernel
def yaw_toward(radius: float, a: Pose, x: float, y: float) -> float:
    return yaw_on_arrival(radius, a, x, y)


@kernel
def _cheapest_curve(steering: Steering, a: Pose, b: Pose, curve: Curve) -> float:
    return cheapest_curve(steering, a, b, curve)


@kernel
def _cost_of(vehicle: Vehicle, a: Pose, curve: Curve) -> float:
    return drive_curve(vehicle, a, curve, np.finfo(np.float64).max)[0]
