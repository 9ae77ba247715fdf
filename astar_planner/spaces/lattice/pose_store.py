"""The poses that one search has reached, and a hash table that finds them by their bins.

A table of every cell and heading would take gigabytes, so only what is reached is stored.
"""

from typing import Any, NamedTuple

import numpy as np
from numpy.typing import NDArray

from astar_planner.core.jit import inlined, kernel, record, signed, unsigned
from astar_planner.core.lazy_memory import lazy_zeros
from astar_planner.core.types import Pose
from astar_planner.spaces.lattice.track import COLUMNS, Track, put_row, rewound

NO_NODE = 0
"""Node 0 holds no pose. It is the search's target, whose cost is that of the best whole path."""

_NODE = np.dtype(
    [
        *((name, np.float64) for name in ("x", "y", "yaw", "length", "cost")),
        ("parent", np.int32),
        ("gap_class", np.int16),
        ("level", np.int8),
        ("next_level", np.int8),
    ],
    align=True,
)
"""`length` and `level` are those of the step from the parent. `next_level` is for the steps from
this node; it is UNCHECKED until the step to it has been checked and priced."""
UNCHECKED = -1

_STAMP_BITS = 10
_LAST_STAMP = (1 << _STAMP_BITS) - 1
_GOLDEN_RATIO = np.uint64(0x9E3779B97F4A7C15)


class PoseStore(NamedTuple):
    nodes: NDArray[Any]
    table: NDArray[np.int64]
    """Rows of a stamped key and its value. A row with an older stamp is empty."""
    counts: NDArray[Any]
    """nodes, keys: how many are in use. stamp: that of this search. taken: the nodes that have
    left the open list."""


def new_store(capacity: int) -> PoseStore:
    table = lazy_zeros(2 << capacity.bit_length(), np.int64).reshape(-1, 2)
    return PoseStore(lazy_zeros(capacity, _NODE), table, record("nodes", "keys", "stamp", "taken"))


def forget_poses(store: PoseStore) -> None:
    stamp = store.counts[0]["stamp"]
    if stamp == _LAST_STAMP:
        store.table[:], stamp = 0, 0
    store.counts[0] = NO_NODE + 1, 0, stamp + 1, 0


def has_room(store: PoseStore, more: int) -> bool:
    nodes, keys, _, _ = store.counts.item(0)
    return bool(nodes + more < len(store.nodes) and keys + more < 0.75 * len(store.table))


def branch_to(store: PoseStore, node: int) -> tuple[int, Track]:
    """Return the root that `node` stems from, and the track from there to it."""
    _, depth = _trace(store, node, np.empty((0, COLUMNS)))
    track = np.empty((depth, COLUMNS))
    return _trace(store, node, track)[0], rewound(track)


@kernel
def _trace(store: PoseStore, node: int, track: Track) -> tuple[int, int]:
    """Write the way back to the root, if `track` has any rows. Return the root and the rows."""
    rows = 0
    while True:
        pose, parent = pose_at(store, node), signed(store.nodes[node]["parent"])
        if len(track):
            turn = store.nodes[parent]["yaw"] - pose[2] if parent != NO_NODE else 0.0
            put_row(track, rows, pose, -store.nodes[node]["length"], turn)
        rows += 1
        if parent == NO_NODE:
            return node, rows
        node = parent


@inlined
def pose_at(store: PoseStore, node: int) -> Pose:
    stored = store.nodes[unsigned(node)]
    return stored["x"], stored["y"], stored["yaw"]


@inlined
def add_node(
    store: PoseStore, pose: Pose, parent: int, length: float, cost: float, level: int
) -> int:
    node = signed(store.counts[0]["nodes"])
    store.counts[0]["nodes"] += 1
    stored = store.nodes[unsigned(node)]
    stored["x"], stored["y"], stored["yaw"] = pose
    stored["parent"], stored["length"], stored["cost"] = parent, length, cost
    stored["gap_class"], stored["level"], stored["next_level"] = 0, level, UNCHECKED
    return node


@inlined
def bin_key(kind: int, i: int, j: int, heading: int) -> int:
    """Name a bin. Places that are half a million bins apart share a name."""
    return ((heading << 3 | kind) << 19 | i & 0x7FFFF) << 19 | j & 0x7FFFF


@inlined
def look_up(store: PoseStore, key: int) -> int:
    """Return a key's value, or 0."""
    row, is_there = _find(store, key)
    return signed(store.table[unsigned(row), 1]) if is_there else 0


@inlined
def store_value(store: PoseStore, key: int, value: int) -> None:
    row, is_there = _find(store, key)
    store.table[unsigned(row), 0] = key << _STAMP_BITS | store.counts[0]["stamp"]
    store.table[unsigned(row), 1] = value
    store.counts[0]["keys"] += not is_there


@inlined
def _find(store: PoseStore, key: int) -> tuple[int, bool]:
    stamp, last = signed(store.counts[0]["stamp"]), len(store.table) - 1
    row = signed(np.multiply(unsigned(key), _GOLDEN_RATIO) >> unsigned(40)) & last
    while True:
        found = signed(store.table[unsigned(row), 0])
        if found & _LAST_STAMP != stamp or found >> _STAMP_BITS == key:
            return row, found & _LAST_STAMP == stamp
        row = row + 1 & last
