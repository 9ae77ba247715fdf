"""The space of poses, as the search loop sees it. Its states are the nodes of a `PoseStore`.

Poses are continuous, and only the first to be expanded in each bin counts. A step is checked
against the map only when its node comes out of the open list, as most nodes never do.
"""

from math import cos, floor, inf, sin, tau
from typing import NamedTuple

from astar_planner.core.jit import inlined, kernel, method, signed, unsigned
from astar_planner.core.types import Pose
from astar_planner.maps.weight_grid import BLOCKED, UNIT, unpacked
from astar_planner.search.priority import Priority
from astar_planner.search.tree import Tree, add_root, close_state, open_state
from astar_planner.spaces.grid.coarse.potential import CoarseHeuristic
from astar_planner.spaces.grid.moves import STRAIGHT
from astar_planner.spaces.lattice.curves import effort, gear_of
from astar_planner.spaces.lattice.meeting import Link, meet
from astar_planner.spaces.lattice.motions import LEVELS, Motions
from astar_planner.spaces.lattice.pose_store import (
    NO_NODE,
    UNCHECKED,
    PoseStore,
    add_node,
    bin_key,
    look_up,
    pose_at,
    store_value,
)
from astar_planner.spaces.lattice.track import COST, LENGTH, TURN, YAW, Track, X, Y
from astar_planner.spaces.lattice.vehicle import Vehicle, drive, weight_under

COSTLIEST = 1 << 39
"""Costs in the tree stop here, at a thousand million cells of open floor."""
# In the loop's units of work, where the expansion of a cell on the grid is 1.
_WORK_OF_A_CHECK, _WORK_OF_AN_EXPANSION = 6, 16
# A step that turns out to cost this much more than was guessed goes back into the open list.
_BAD_GUESS = 1.2
_GAP_CLASSES_PER_LANE = 3


class PoseSpace(NamedTuple):
    vehicle: Vehicle
    motions: Motions
    store: PoseStore
    other: PoseStore
    """That of the search from the other end."""
    link: Link
    heuristic: CoarseHeuristic
    backward: bool
    refinement: int
    """The level of the motions on open floor."""
    look_ahead: float
    target: int

    @method
    def estimate(self, state: int) -> int:
        pose = pose_at(self.store, state)
        return _estimate(self, pose[0], pose[1], cos(pose[2]), sin(pose[2]))

    @method
    def prefetch(self, tree: Tree, state: int) -> None:
        pass

    @method
    def expand(
        self, tree: Tree, priority: Priority, state: int, may_prune: bool
    ) -> tuple[int, int]:
        store, node = self.store, self.store.nodes[unsigned(state)]
        store.counts[0]["taken"] += 1
        pose, level = pose_at(store, state), signed(node["level"])
        key, bit = _bin_of(self.motions, pose, level, signed(node["gap_class"]))
        closed = look_up(store, key)
        if closed & bit and node["parent"] != NO_NODE:
            return 0, 1
        if node["next_level"] == UNCHECKED:
            cost, is_bad_guess = _check(self, state)
            if cost == inf:
                return 0, _WORK_OF_A_CHECK
            if is_bad_guess or node["gap_class"]:
                store.counts[0]["taken"] -= 1
                close_state(tree, state, 0, 0)  # Or it would count as expanded in this pass.
                open_state(tree, priority, state, 0, _in_units(cost), self.estimate(state))
                return 0, _WORK_OF_A_CHECK
        store_value(store, key, closed | bit)
        work = meet(self.vehicle, store, self.other, state, self.backward, self.link)
        if self.link.cost[0] != inf:
            close_state(tree, self.target, 0, _in_units(self.link.cost[0]))
        _open_children(self, tree, priority, state)
        return 1, _WORK_OF_AN_EXPANSION + work


@inlined
def _in_units(cost: float) -> int:
    return int(min(cost * STRAIGHT, COSTLIEST))


@inlined
def _bin_of(motions: Motions, pose: Pose, level: int, gap_class: int) -> tuple[int, int]:
    """Return the key of a word that has a bit for each of 32 bins in a lane, and this pose's bit.

    Each heading has its own lanes, which run along it. With bins along the map's axes, a pose that
    drives straight would again and again give way to one beside it, and its track would be lost.
    """
    finer = LEVELS - 1 - level
    headings, turns = len(motions.directions) >> finer, pose[2] / tau
    heading = int((turns - floor(turns)) * headings + 0.5)
    heading *= heading < headings
    c, s = (
        motions.directions[unsigned(heading << finer), 0],
        motions.directions[unsigned(heading << finer), 1],
    )
    along = floor((c * pose[0] + s * pose[1]) * motions.bins_per_cell[unsigned(level), 0])
    lane = floor((c * pose[1] - s * pose[0]) * motions.bins_per_cell[unsigned(level), 1])
    lane += gap_class << 12  # Each class of gap gets bins of its own, far from the others.
    return bin_key(level, along >> 5, lane, heading), 1 << (along & 31)


@inlined
def _stop_cost(space: PoseSpace, before: float, length: float) -> float:
    return space.vehicle.steering.stop_cost * (gear_of(before) * gear_of(length) < 0)


@inlined
def _check(space: PoseSpace, state: int) -> tuple[float, bool]:
    """Give a node its true cost. Return that, and whether the guess was far too low."""
    store, node = space.store, space.store.nodes[unsigned(state)]
    parent, vehicle = store.nodes[unsigned(node["parent"])], space.vehicle
    here, there = pose_at(store, node["parent"]), pose_at(store, state)
    if space.backward:
        cost, gap = drive(vehicle, there, here, -node["length"])
    else:
        cost, gap = drive(vehicle, here, there, node["length"])
    cost += _stop_cost(space, parent["length"], node["length"])
    is_bad_guess = cost > _BAD_GUESS * (node["cost"] - parent["cost"])
    node["cost"] = parent["cost"] + cost
    nearness = int(gap < vehicle.near_miss) + int(gap < vehicle.near_miss / 3)
    node["next_level"] = min(space.refinement + nearness, LEVELS - 1)
    if space.refinement and cost < inf:
        # The cheapest pose in a bin cuts the corner, and in a tight bend it runs into the wall.
        # So a second try also keeps those that have more room.
        lanes = gap * space.motions.bins_per_cell[unsigned(node["level"]), 1]
        node["gap_class"] = 1 + int(min(_GAP_CLASSES_PER_LANE * lanes, 100.0))
    return node["cost"], is_bad_guess


@inlined
def _open_children(space: PoseSpace, tree: Tree, priority: Priority, state: int) -> None:
    store, vehicle, table = space.store, space.vehicle, space.motions.table
    node, (x, y, yaw) = store.nodes[unsigned(state)], pose_at(store, state)
    c, s, level = cos(yaw), sin(yaw), unsigned(node["next_level"])
    weight_here = unpacked(min(weight_under(vehicle, x, y), BLOCKED))
    for i in range(table.shape[1]):
        length, turn = table[level, i, 0], table[level, i, 1]
        ahead, left = table[level, i, 2], table[level, i, 3]
        child = x + c * ahead - s * left, y + s * ahead + c * left, yaw + turn
        weight = weight_under(vehicle, child[0], child[1])
        if weight >= BLOCKED:
            continue
        key, bit = _bin_of(space.motions, child, signed(level), 0)
        if look_up(store, key) & bit:
            continue
        guess = effort(vehicle.steering, -length if space.backward else length, turn)
        guess *= (weight_here + unpacked(weight)) / (2 * UNIT)
        cost = node["cost"] + guess + _stop_cost(space, node["length"], length)
        new = add_node(store, child, state, length, cost, signed(level))
        # The cosine and sine of so small a turn, near enough for a heuristic.
        along = 1 - turn * turn / 2
        h = _estimate(space, child[0], child[1], c * along - s * turn, s * along + c * turn)
        open_state(tree, priority, new, 0, _in_units(cost), h)


@inlined
def _estimate(space: PoseSpace, x: float, y: float, c: float, s: float) -> int:
    """The coarse bound, plus a part of what it costs to be facing the wrong way.

    The bound at a place ahead shows how well the robot faces. A robot may also leave in reverse.
    """
    vehicle, reach = space.vehicle, -space.look_ahead if space.backward else space.look_ahead
    here = _coarse_estimate(space, x, y)
    reach = reach * min(here / (2 * STRAIGHT * space.look_ahead), 1.0)
    span = STRAIGHT * abs(reach)
    ahead = _coarse_estimate(space, x + reach * c, y + reach * s)
    wrong_way = min(max(ahead + span - here, 0.0), 2 * span)
    if vehicle.steering.reverse_factor != inf and wrong_way > span:
        wrong_way = max(
            min(wrong_way, span * (vehicle.steering.reverse_factor - 1)), 2 * span - wrong_way
        )
    return here + int(wrong_way)


@inlined
def _coarse_estimate(space: PoseSpace, x: float, y: float) -> int:
    weights = space.vehicle.weights
    row, col = min(max(int(y), 0), weights.rows - 1), min(max(int(x), 0), weights.cols - 1)
    return space.heuristic.estimate_at(0, row, col)


@kernel
def add_branch(tree: Tree, store: PoseStore, track: Track, cost: float, level: int) -> None:
    """Open a root at the track's first pose, and a node at the end of each of its steps."""
    parent, length, yaw = NO_NODE, 0.0, track[0, YAW]
    for i in range(len(track)):
        parent = add_node(store, (track[i, X], track[i, Y], yaw), parent, length, cost, level)
        store.nodes[parent]["next_level"] = level
        add_root(tree, parent, _in_units(cost), parent == NO_NODE + 1)
        length, yaw, cost = track[i, LENGTH], yaw + track[i, TURN], cost + track[i, COST]
