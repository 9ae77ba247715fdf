"""The open list: a bucket queue, last in, first out within a bucket.

The buckets cover a window of keys. An entry outside the window, or one that the search has set
aside, stays in the pool but in no bucket, until the next sort files it again. An entry is only a
hint: whether its cell is open stands in the tree.
"""

from typing import Any, NamedTuple

import numpy as np
from numpy.typing import NDArray

from astar_planner.core.jit import inlined, record, signed, unsigned

NONE = 0
"""Ends a list. Entry 0 is never used."""
INFINITE = 1 << 62

_ENTRY = np.dtype([("cell", np.uint32), ("next", np.uint32)], align=True)


class Queue(NamedTuple):
    heads: NDArray[np.uint32]
    """The newest entry of each bucket."""
    pool: NDArray[Any]
    """Each entry's cell, and the next entry of its bucket or of the free list."""
    state: Any
    """base: the window's first key. lowest, highest: the buckets in use. outside: the least key
    outside the window. used, free: the end of the pool, and its free list."""


def new_queue(cells: int) -> Queue:
    """Larger maps get a wider window, as each move of it sorts a longer list."""
    state = record("base", "lowest", "highest", "outside", "used", "free")
    return Queue(np.zeros(cells // 8 + 16384, np.uint32), np.empty(cells // 16 + 64, _ENTRY), state)


def enlarged(queue: Queue) -> Queue:
    pool = np.empty(2 * len(queue.pool), _ENTRY)
    pool.view(np.uint64)[: len(queue.pool)] = queue.pool.view(np.uint64)
    return queue._replace(pool=pool)


@inlined
def room(queue: Queue) -> int:
    """How many cells could add an entry for each of their eight neighbours."""
    return (len(queue.pool) - signed(queue.state["used"])) >> 3


@inlined
def empty_buckets(queue: Queue, centre: int, width_bits: int) -> None:
    """Take every entry out of its bucket, and lay the window round the key `centre`."""
    state = queue.state
    queue.heads[state["lowest"] : state["highest"] + 1] = NONE
    state["base"] = centre - (len(queue.heads) // 2 << width_bits)
    state["lowest"], state["highest"], state["outside"] = len(queue.heads), 0, INFINITE


@inlined
def add(queue: Queue, cell: int) -> int:
    """Return a new entry for `cell`, not yet in a bucket."""
    state = queue.state
    entry = signed(state["free"])
    if entry != NONE:
        state["free"] = queue.pool[unsigned(entry)]["next"]
    else:
        entry = signed(state["used"])
        state["used"] += 1
    queue.pool[unsigned(entry)]["cell"] = cell
    return entry


@inlined
def file(queue: Queue, entry: int, key: int, width_bits: int) -> None:
    state = queue.state
    bucket = (key - state["base"]) >> width_bits
    if not state["lowest"] <= bucket <= state["highest"]:
        if not 0 <= bucket < len(queue.heads):
            state["outside"] = min(state["outside"], key)
            return
        state["lowest"] = min(state["lowest"], bucket)
        state["highest"] = max(state["highest"], bucket)
    queue.pool[unsigned(entry)]["next"] = queue.heads[unsigned(bucket)]
    queue.heads[unsigned(bucket)] = entry


@inlined
def floor_key(queue: Queue, width_bits: int) -> int:
    """Move on to the lowest bucket that is not empty, and return the key at which it starts."""
    state = queue.state
    for bucket in range(state["lowest"], state["highest"] + 1):
        if queue.heads[unsigned(bucket)] != NONE:
            state["lowest"] = bucket
            return signed(state["base"] + (bucket << width_bits))
    return INFINITE


@inlined
def take(queue: Queue, bucket: int) -> tuple[int, int]:
    """Take an entry out of `bucket`, and return it with its cell. It stays in the pool."""
    entry = signed(queue.heads[unsigned(bucket)])
    queue.heads[unsigned(bucket)] = queue.pool[unsigned(entry)]["next"]
    return entry, signed(queue.pool[unsigned(entry)]["cell"])


@inlined
def peek(queue: Queue, bucket: int) -> int:
    """Return the cell that `take` would give next; any number if the bucket is empty."""
    return signed(queue.pool[queue.heads[unsigned(bucket)]]["cell"])


@inlined
def release(queue: Queue, entry: int) -> None:
    queue.pool[unsigned(entry)]["next"] = queue.state["free"]
    queue.state["free"] = entry
