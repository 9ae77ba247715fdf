"""The open list: a bucket queue, last in, first out within a bucket.

The buckets cover a window of keys. An entry outside the window, or one that the search has set
aside, stays in the pool but in no bucket, until the next sort puts it back. An entry is only a
hint: whether its state is open stands in the tree.
"""

from typing import Any, NamedTuple

import numpy as np
from numpy.typing import NDArray

from astar_planner.core.jit import inlined, record, signed, unsigned
from astar_planner.core.lazy_memory import lazy_zeros

NONE = 0
"""Ends a list. Entry 0 is never used."""
INFINITE = 1 << 62

_ENTRY = np.dtype([("state", np.uint32), ("next", np.uint32)], align=True)


class Queue(NamedTuple):
    heads: NDArray[np.uint32]
    """The newest entry of each bucket."""
    pool: NDArray[Any]
    """Each entry's state, and the next entry of its bucket or of the free list."""
    counts: NDArray[Any]
    """base: the window's first key. lowest, highest: the buckets in use. outside: the least key
    outside the window. used, free: the end of the pool, and its free list."""


def new_queue(states: int, is_pool: bool) -> Queue:
    """Larger maps get a wider window, as each move of it sorts a longer list."""
    counts = record("base", "lowest", "highest", "outside", "used", "free")
    buckets = states // 8 + 16384
    if is_pool:
        return Queue(lazy_zeros(buckets, np.uint32), lazy_zeros(states + 64, _ENTRY), counts)
    return Queue(np.zeros(buckets, np.uint32), np.empty(states // 16 + 64, _ENTRY), counts)


def enlarged(queue: Queue) -> Queue:
    pool = np.empty(2 * len(queue.pool), _ENTRY)
    pool.view(np.uint64)[: len(queue.pool)] = queue.pool.view(np.uint64)
    return queue._replace(pool=pool)


@inlined
def room(queue: Queue) -> int:
    """How many states could add an entry for each of eight neighbours."""
    return (len(queue.pool) - signed(queue.counts[0]["used"])) >> 3


@inlined
def clear(queue: Queue) -> None:
    """Forget every entry. The buckets are emptied by the sort that must follow."""
    queue.counts[0]["used"], queue.counts[0]["free"] = 1, NONE


@inlined
def empty_buckets(queue: Queue, centre: int, width_bits: int) -> None:
    """Take every entry out of its bucket, and lay the window round the key `centre`."""
    counts = queue.counts[0]
    queue.heads[counts["lowest"] : counts["highest"] + 1] = NONE
    counts["base"] = centre - (len(queue.heads) // 2 << width_bits)
    counts["lowest"], counts["highest"], counts["outside"] = len(queue.heads), 0, INFINITE


@inlined
def add(queue: Queue, state: int) -> int:
    """Return a new entry for `state`, not yet in a bucket."""
    counts = queue.counts[0]
    entry = signed(counts["free"])
    if entry != NONE:
        counts["free"] = queue.pool[unsigned(entry)]["next"]
    else:
        entry = signed(counts["used"])
        counts["used"] += 1
    queue.pool[unsigned(entry)]["state"] = state
    return entry


@inlined
def put(queue: Queue, entry: int, key: int, width_bits: int) -> None:
    counts = queue.counts[0]
    bucket = (key - counts["base"]) >> width_bits
    if not counts["lowest"] <= bucket <= counts["highest"]:
        if not 0 <= bucket < len(queue.heads):
            counts["outside"] = min(counts["outside"], key)
            return
        counts["lowest"] = min(counts["lowest"], bucket)
        counts["highest"] = max(counts["highest"], bucket)
    queue.pool[unsigned(entry)]["next"] = queue.heads[unsigned(bucket)]
    queue.heads[unsigned(bucket)] = entry


@inlined
def floor_key(queue: Queue, width_bits: int) -> int:
    """Move on to the lowest bucket that is not empty, and return the key at which it starts."""
    counts = queue.counts[0]
    for bucket in range(counts["lowest"], counts["highest"] + 1):
        if queue.heads[unsigned(bucket)] != NONE:
            counts["lowest"] = bucket
            return signed(counts["base"] + (bucket << width_bits))
    return INFINITE


@inlined
def take(queue: Queue, bucket: int) -> tuple[int, int]:
    """Take an entry out of `bucket`, and return it with its state. It stays in the pool."""
    entry = signed(queue.heads[unsigned(bucket)])
    queue.heads[unsigned(bucket)] = queue.pool[unsigned(entry)]["next"]
    return entry, signed(queue.pool[unsigned(entry)]["state"])


@inlined
def peek(queue: Queue, bucket: int) -> int:
    """Return the state that `take` would give next; any number if the bucket is empty."""
    return signed(queue.pool[queue.heads[unsigned(bucket)]]["state"])


@inlined
def release(queue: Queue, entry: int) -> None:
    queue.pool[unsigned(entry)]["next"] = queue.counts[0]["free"]
    queue.counts[0]["free"] = entry
