"""Join the tree from the start and the tree from the goal with an exact curve.

Each tree notes its cheapest node in every bin of three sizes. A node that finds one of the other
tree in its own bin cannot simply step across, as no robot moves sideways. So it aims at that node's
ancestors, which leaves room to steer onto their track.
"""

from math import floor, inf, sqrt, tau
from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from astar_planner.core.jit import helper, inlined, signed, unsigned
from astar_planner.core.types import Pose
from astar_planner.spaces.lattice.curves import CURVE_ROWS, Curve, cheapest_curve
from astar_planner.spaces.lattice.motions import LEVELS
from astar_planner.spaces.lattice.pose_store import (
    NO_NODE,
    PoseStore,
    bin_key,
    look_up,
    pose_at,
    store_value,
)
from astar_planner.spaces.lattice.vehicle import Vehicle, drive_curve

# The side of a bin in steps, and the number of headings. The first is only for narrow places.
_BINS = (0.25, 64), (1.0, 16), (4.0, 8)
# A node that is not the cheapest in its smallest bin tries for a link only once in so many.
_TRY_EVERY = 8
_LONGEST_DETOUR = 1.3
_WORK_PER_CURVE, _WORK_PER_STEP = 20, 5


class Link(NamedTuple):
    """The best whole path so far."""

    cost: NDArray[np.float64]
    """One element, which is infinite while there is no path."""
    nodes: NDArray[np.int64]
    """The node of the start's tree, and that of the goal's."""
    curve: Curve
    trial: Curve


def no_link() -> Link:
    curves = np.zeros((2, CURVE_ROWS, 2))
    return Link(np.full(1, inf), np.zeros(2, np.int64), curves[0], curves[1])


@inlined
def meet(
    vehicle: Vehicle, own: PoseStore, other: PoseStore, node: int, backward: bool, link: Link
) -> int:
    """Note a node that is being expanded, and try to link it. Return the work done."""
    pose, cost, work = pose_at(own, node), own.nodes[unsigned(node)]["cost"], 0
    smallest = 0 if own.nodes[unsigned(node)]["next_level"] > 1 else 1
    for size in range(smallest, len(_BINS)):
        key = _meeting_key(vehicle, pose, size)
        rival = look_up(own, key)
        if rival == NO_NODE or cost < own.nodes[unsigned(rival)]["cost"]:
            store_value(own, key, node)
        elif size == smallest and node % _TRY_EVERY:
            break
        met = NO_NODE if work else look_up(other, key)
        if met != NO_NODE:
            near = max(vehicle.steering.radius, 2 * vehicle.step) * (1.0 if size else 0.4)
            work = _aim_behind(vehicle, own, node, other, met, near, backward, link)
    return work


@inlined
def _meeting_key(vehicle: Vehicle, pose: Pose, size: int) -> int:
    steps, headings = _BINS[size]
    side, heading = steps * vehicle.step, floor(pose[2] / tau * headings + 0.5) & headings - 1
    return bin_key(LEVELS + size, int(pose[0] / side), int(pose[1] / side), heading)


@helper
def _aim_behind(
    vehicle: Vehicle,
    own: PoseStore,
    node: int,
    other: PoseStore,
    met: int,
    near: float,
    backward: bool,
    link: Link,
) -> int:
    """Try the ancestor of `met` that lies `near` cells on, and a farther one."""
    pose, cost = pose_at(own, node), own.nodes[unsigned(node)]["cost"]
    aim, work, walked = pose_at(other, met), 1, 0.0
    beside = sqrt((aim[0] - pose[0]) ** 2 + (aim[1] - pose[1]) ** 2)
    for wanted in (near, 2.5 * near):
        while walked < wanted and other.nodes[unsigned(met)]["parent"] != NO_NODE:
            walked += abs(other.nodes[unsigned(met)]["length"])
            met = signed(other.nodes[unsigned(met)]["parent"])
        aim, both = pose_at(other, met), cost + other.nodes[unsigned(met)]["cost"]
        a, b = (aim, pose) if backward else (pose, aim)
        if both + sqrt((b[0] - a[0]) ** 2 + (b[1] - a[1]) ** 2) < link.cost[0]:
            cheapest_curve(vehicle.steering, a, b, link.trial)
            work += _WORK_PER_CURVE
            if _curve_length(link.trial) <= _LONGEST_DETOUR * (walked + beside) + vehicle.step:
                between, steps = drive_curve(vehicle, a, link.trial, link.cost[0] - both)
                work += _WORK_PER_STEP * steps
                if both + between < link.cost[0]:
                    link.cost[0] = both + between
                    link.nodes[int(backward)], link.nodes[1 - int(backward)] = node, met
                    copy_curve(link.trial, link.curve)
        if walked < wanted:
            break
    return work


@inlined
def _curve_length(curve: Curve) -> float:
    length = 0.0
    for i in range(len(curve)):
        length += abs(curve[i, 0])
    return length


@inlined
def copy_curve(curve: Curve, copy: Curve) -> None:
    for i in range(len(curve)):
        copy[i, 0], copy[i, 1] = curve[i, 0], curve[i, 1]
