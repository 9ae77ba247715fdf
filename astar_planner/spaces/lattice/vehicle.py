"""What it costs the robot to drive one motion: an arc, a straight or a turn on the spot."""

from math import ceil, cos, inf, pi, sin
from typing import NamedTuple

from astar_planner.collision.body.shape import body_shape, origin_shape
from astar_planner.collision.body.sweep import HITS, Body, sweep
from astar_planner.core.jit import helper, inlined
from astar_planner.core.settings import Settings
from astar_planner.core.types import Pose
from astar_planner.maps.costmap import Costmap
from astar_planner.maps.obstacle_bits import ObstacleBits, Obstacles
from astar_planner.maps.weight_grid import (
    BLOCKED,
    LAST_RESORT,
    LAST_RESORT_FACTOR,
    UNIT,
    WeightGrid,
    on_map,
    unpacked,
    weight_at,
)
from astar_planner.spaces.lattice.curves import Curve, Steering, effort

WIDEST_TURN = pi / 8
"""Of one step. Longer motions are priced a step at a time."""
# In metres. Paths are built with a margin, and checked with none. The margin covers the check's
# tolerance, and the straight lines between poses that stand for an arc.
BUILDING_MARGIN, _BUILDING_TOLERANCE, _CHECKING_TOLERANCE = 0.003, 0.004, 0.0005
_TOUCHING_CELLS, _RESTING_MARGIN = 1e-5, 1.15
# Metres. The cells' weights measure clearance from the origin alone, so any part of the body that
# comes nearer than this to an obstacle has a cost of its own.
_NEAR_MISS, _SQUEEZE_COST = 0.15, 12.0
_STEP_IN_RADII, _LEAST_STEP_CELLS, _LEAST_STEP_IN_TURNING_RADII = 0.55, 3.0, 0.1
_CELLS_PER_SAMPLE = 2
# The sums of a curve lose their precision on a smaller circle.
_LEAST_RADIUS_CELLS = 0.01


class Vehicle(NamedTuple):
    body: Body
    steering: Steering
    step: float
    """The length of a motion on open floor."""
    weights: WeightGrid
    heaviest_known: int
    solid: Obstacles
    off_known_way: Obstacles
    has_last_resort: bool
    near_miss: float
    near_miss_cost: float
    """What a body that all but touches an obstacle adds to the weight of open floor, which is 1."""


def vehicles(costmap: Costmap, bits: ObstacleBits, settings: Settings) -> tuple[Vehicle, Vehicle]:
    """Return the vehicle that builds paths, and the more lenient one that checks them."""
    cell = costmap.grid.resolution
    shape, radius = body_shape(settings, cell), settings.minimum_turning_radius / cell
    radius = radius and max(radius, _LEAST_RADIUS_CELLS)
    step = max(_STEP_IN_RADII * shape.reach, _LEAST_STEP_CELLS)
    step = max(step, min(_LEAST_STEP_IN_TURNING_RADII * radius, 4 * step))
    reverse_factor = settings.reverse_penalty if settings.allow_reversing else inf
    building = Vehicle(
        Body(shape, origin_shape(), BUILDING_MARGIN / cell, _BUILDING_TOLERANCE / cell),
        Steering(radius, reverse_factor, settings.turn_cost / cell, step),
        step,
        costmap.weights,
        costmap.heaviest_known,
        bits.solid,
        bits.off_known_way,
        bits.has_last_resort,
        _NEAR_MISS / cell,
        settings.cost_travel_multiplier,
    )
    checking = building.body._replace(margin=_TOUCHING_CELLS, tolerance=_CHECKING_TOLERANCE / cell)
    return building, building._replace(body=checking)


def resting(vehicle: Vehicle) -> Body:
    """The body at an end of a search. With no room to spare, it could not even drive straight."""
    return vehicle.body._replace(margin=_RESTING_MARGIN * vehicle.body.margin)


@inlined
def moved(pose: Pose, length: float, turn: float) -> Pose:
    chord = length * sin(turn / 2) / (turn / 2) if turn else length
    along = pose[2] + turn / 2
    return pose[0] + chord * cos(along), pose[1] + chord * sin(along), pose[2] + turn


@inlined
def steps_in(vehicle: Vehicle, length: float, turn: float) -> int:
    return ceil(max(abs(length) / vehicle.step, abs(turn) / WIDEST_TURN) - 1e-6)


@inlined
def weight_under(vehicle: Vehicle, x: float, y: float) -> int:
    """As it is stored. Off the map is blocked."""
    weights = vehicle.weights
    return weight_at(weights, int(y), int(x)) if on_map(weights, (y, x)) else BLOCKED


@inlined
def drive(vehicle: Vehicle, a: Pose, b: Pose, length: float) -> tuple[float, float]:
    """Return the cost of one step from `a` to `b`, infinite if it is blocked, and its least gap."""
    turn, body, horizon = b[2] - a[2], vehicle.body, vehicle.near_miss
    gap = sweep(body, vehicle.off_known_way, a, b, turn, horizon)
    is_last_resort = gap == HITS and vehicle.has_last_resort
    if is_last_resort:
        gap = sweep(body, vehicle.solid, a, b, turn, horizon)
    if gap == HITS:
        return inf, gap
    samples, total = max(ceil(abs(length) / _CELLS_PER_SAMPLE), 1), 0
    dx, dy = (b[0] - a[0]) / samples, (b[1] - a[1]) / samples
    for i in range(samples):
        stored = weight_under(vehicle, a[0] + (i + 0.5) * dx, a[1] + (i + 0.5) * dy)
        # The samples lie on the arc's chord, which may cut a cell that the arc avoids.
        under = unpacked(stored) if stored < BLOCKED else vehicle.heaviest_known
        total += under * (LAST_RESORT_FACTOR if is_last_resort and stored < LAST_RESORT else 1)
    nearness = 1 - gap / horizon
    weight = max(total / (samples * UNIT), 1 + vehicle.near_miss_cost * nearness)
    # No robot keeps to its path within a centimetre or two, so a squeeze is worth a long detour.
    weight += vehicle.near_miss_cost * (nearness**4 / 2 + _SQUEEZE_COST * nearness**12)
    return effort(vehicle.steering, length, turn) * weight, gap


@helper
def drive_curve(vehicle: Vehicle, pose: Pose, curve: Curve, most: float) -> tuple[float, int]:
    """Return a curve's cost, infinite if it is blocked or exceeds `most`, and the steps tried."""
    cost, tried = 0.0, 0
    for i in range(len(curve)):  # The cost on open floor, which each step then replaces.
        cost += effort(vehicle.steering, curve[i, 0], curve[i, 1])
    for i in range(len(curve)):
        if not (curve[i, 0] or curve[i, 1]):
            continue
        steps = max(steps_in(vehicle, curve[i, 0], curve[i, 1]), 1)
        length, turn = curve[i, 0] / steps, curve[i, 1] / steps
        for _ in range(steps):
            if not cost <= most:
                return inf, tried
            before, pose, tried = pose, moved(pose, length, turn), tried + 1
            cost += drive(vehicle, before, pose, length)[0] - effort(vehicle.steering, length, turn)
    return cost if cost <= most else inf, tried
