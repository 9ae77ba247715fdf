"""Finds objects that only the garbage collector can free, because they refer to each other.

A busy node may go for hours without a full collection, so a map in such a cycle is a leak.
"""

import gc
from contextlib import contextmanager

from astar_planner.maps.costmap import Costmap


@contextmanager
def no_collection():
    gc.disable()
    try:
        yield
    finally:
        gc.enable()


@contextmanager
def no_cycles():
    """Fail if the block leaves any of this package's objects behind in a cycle."""
    gc.collect()
    gc.set_debug(gc.DEBUG_SAVEALL)
    try:
        with no_collection():
            yield
            costmaps = _count_costmaps()
        gc.collect()
        kinds = {type(each) for each in gc.garbage}
    finally:
        gc.set_debug(0)
        gc.garbage.clear()
    ours = sorted(kind.__name__ for kind in kinds if kind.__module__.startswith("astar_planner"))
    assert not ours, ours
    assert _count_costmaps() == costmaps, "the collector freed a costmap by closing a generator"


def _count_costmaps():
    return sum(type(each) is Costmap for each in gc.get_objects())
