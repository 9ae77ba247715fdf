"""The open list: a bucket queue, last in, first out within a bucket.

The buckets cover a window of keys. An entry outside the window, or one that the search has set
aside, stays in the pool but in no bucket, until the next sort files it again.
"""

from typing import Any, NamedTuple

import numpy as np
from numpy.typing import NDArray

from astar_planner.jit import inlined, record, signed, unsigned

BUCKETS = 1 << 17
NONE = 0
"""No entry, and no cell: entry 0 is never used, and cell 0 lies in the map's border."""
INFINITE = 1 << 62


class Queue(NamedTuple):
    heads: NDArray[np.uint32]
    """The newest entry of each bucket."""
    pool: NDArray[np.uint32]
    """An entry is a row: its cell, and the next entry of its bucket or of the free list."""
    state: Any
    """base, shift: bucket b starts at key base + (b << shift). lowest, highest: the buckets in
    use. outside: the least key outside the window. used, free: the pool's end and free list."""


def new_queue(entries: int) -> Queue:
    state = record("base", "shift", "lowest", "highest", "outside", "used", "free")
    return Queue(np.zeros(BUCKETS, np.uint32), np.empty((entries, 2), np.uint32), state)


def enlarged(queue: Queue) -> Queue:
    pool = np.empty((2 * len(queue.pool), 2), np.uint32)
    pool[: len(queue.pool)] = queue.pool
    return queue._replace(pool=pool)


def lowest_key(queue: Queue) -> int:
    """Return where the last bucket taken from starts."""
    return int(queue.state["base"] + (queue.state["lowest"] << queue.state["shift"]))


@inlined
def has_room(queue: Queue) -> bool:
    """Whether a cell's eight neighbours would fit."""
    return bool(queue.state["used"] + 8 <= len(queue.pool))


@inlined
def empty_buckets(queue: Queue, centre: int, shift: int) -> None:
    """Take every entry out of its bucket, and lay the window round the key `centre`."""
    state = queue.state
    queue.heads[state["lowest"] : state["highest"] + 1] = NONE
    state["base"], state["shift"] = centre - (BUCKETS // 2 << shift), shift
    state["lowest"], state["highest"], state["outside"] = BUCKETS, 0, INFINITE


@inlined
def add(queue: Queue, cell: int) -> int:
    """Return a new entry for `cell`, not yet in a bucket."""
    state = queue.state
    entry = int(state["free"])
    if entry != NONE:
        state["free"] = queue.pool[unsigned(entry), 1]
    else:
        entry = int(state["used"])
        state["used"] += 1
    queue.pool[unsigned(entry), 0] = cell
    return entry


@inlined
def file(queue: Queue, entry: int, key: int) -> None:
    state = queue.state
    bucket = (key - state["base"]) >> (state["shift"] & 63)
    if 0 <= bucket < BUCKETS:
        queue.pool[unsigned(entry), 1] = queue.heads[unsigned(bucket)]
        queue.heads[unsigned(bucket)] = entry
        state["lowest"] = min(state["lowest"], bucket)
        state["highest"] = max(state["highest"], bucket)
    else:
        state["outside"] = min(state["outside"], key)


@inlined
def floor_key(queue: Queue) -> int:
    """Return the key at which the lowest bucket in use starts."""
    state = queue.state
    bucket = state["lowest"]
    while bucket <= state["highest"]:
        if queue.heads[unsigned(bucket)] != NONE:
            state["lowest"] = bucket
            return int(state["base"] + (bucket << (state["shift"] & 63)))
        bucket += 1
    return INFINITE


@inlined
def take(queue: Queue) -> int:
    """Take an entry out of the bucket that `floor_key` found. It stays in the pool."""
    bucket = unsigned(queue.state["lowest"])
    entry = queue.heads[bucket]
    queue.heads[bucket] = queue.pool[entry, 1]
    return signed(entry)


@inlined
def cell_in(queue: Queue, entry: int) -> int:
    return signed(queue.pool[unsigned(entry), 0])


@inlined
def release(queue: Queue, entry: int) -> None:
    queue.pool[unsigned(entry), 0] = NONE
    queue.pool[unsigned(entry), 1] = queue.state["free"]
    queue.state["free"] = entry
