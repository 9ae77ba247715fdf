"""Holds maps and patches from their arrival until the planner takes them, in the right order."""

from collections import deque
from collections.abc import Callable
from dataclasses import dataclass, field
from math import inf
from time import monotonic
from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from astar_planner.maps.grid import Grid, overhang

# Maps and patches travel on separate topics, and a small patch can overtake a large map.
_OVERTAKING_SECONDS = 10.0
_LAGGING_SECONDS = 1.0
_PATCHES_REMEMBERED = 256
# A planner that is farther behind than this catches up sooner on the whole map.
_MOST_PATCHES_WAITING = 256


class StampedGrid(NamedTuple):
    grid: Grid
    frame: str
    stamp: float = 0.0
    """Seconds on the publisher's clock; 0 if it gave none."""


class Patch(NamedTuple):
    row: int
    col: int
    values: NDArray[np.int8]
    frame: str = ""
    stamp: float = 0.0


@dataclass
class MapChanges:
    """What a planner lacks: first a whole map, if there is one, then patches in order."""

    whole: StampedGrid | None = None
    patches: list[Patch] = field(default_factory=list)


class MapBuffer:
    """Knows the newest map at all times, however far behind the planner is."""

    def __init__(self, clock: Callable[[], float] = monotonic) -> None:
        self.newest: StampedGrid | None = None
        """With every patch applied. Its cells change in place."""
        self._clock = clock
        self._changes = MapChanges()
        self._cells_are_own = False
        self._map_arrived = self._jumped_at = -inf
        self._ros_time: Callable[[], float] = lambda: inf
        self._recent: deque[tuple[float, Patch]] = deque(maxlen=_PATCHES_REMEMBERED)

    def put_map(self, whole: StampedGrid) -> None:
        """A whole map replaces all that came before it, except patches that were made after it."""
        is_newer = self.newest is None or whole.stamp > self.newest.stamp
        self.newest, self._changes, self._cells_are_own = whole, MapChanges(whole), False
        self._map_arrived = self._clock()
        self._forget_old_patches()
        for _, patch in self._recent:
            if is_newer and 0 < whole.stamp < patch.stamp and not _misfit(patch, whole):
                self._apply(patch)

    def put_patch(self, patch: Patch) -> None:
        """Raise `ValueError` for a patch that does not fit; it may yet fit a map on its way."""
        now = self._clock()
        self._forget_old_patches()
        if not self._is_from_before_jump(patch.stamp):
            self._recent.append((now, patch))
        elif self.newest and self.newest.stamp and not self._is_from_before_jump(self.newest.stamp):
            return  # Its map has been replaced.
        if self.newest is None:
            raise ValueError("there is no map to patch yet")
        if now - self._map_arrived < _LAGGING_SECONDS and 0 < patch.stamp < self.newest.stamp:
            return  # The map was made after it, and already shows it.
        if misfit := _misfit(patch, self.newest):
            raise ValueError(misfit)
        self._apply(patch)

    def forget_stamps(self, ros_time: Callable[[], float]) -> None:
        """After the clock jumps back, earlier stamps say nothing about order."""
        self._jumped_at, self._ros_time = self._clock(), ros_time
        self._recent.clear()
        if self.newest is not None:
            self.newest = self.newest._replace(stamp=0.0)

    def take(self) -> MapChanges:
        changes, self._changes = self._changes, MapChanges()
        return changes

    def start_over(self) -> None:
        """Make the next `take` give the whole map, with every patch in it."""
        self._changes, self._cells_are_own = MapChanges(self.newest), False

    def _is_from_before_jump(self, stamp: float) -> bool:
        """A message may still be on its way at the jump. It then looks newer than all to come."""
        is_soon_after = self._clock() - self._jumped_at < _OVERTAKING_SECONDS
        return is_soon_after and stamp > self._ros_time() + _LAGGING_SECONDS

    def _forget_old_patches(self) -> None:
        while self._recent and self._clock() - self._recent[0][0] > _OVERTAKING_SECONDS:
            self._recent.popleft()

    def _apply(self, patch: Patch) -> None:
        assert self.newest is not None
        if not self._cells_are_own:  # The planner may be reading the cells that arrived.
            self.newest = self.newest._replace(grid=self.newest.grid.copy())
            self._cells_are_own = True
        rows, cols = patch.values.shape
        cells = self.newest.grid.data
        cells[patch.row : patch.row + rows, patch.col : patch.col + cols] = patch.values
        self._changes.patches.append(patch)
        if len(self._changes.patches) > _MOST_PATCHES_WAITING:
            self.start_over()


def _misfit(patch: Patch, whole: StampedGrid) -> str:
    if patch.frame not in ("", whole.frame):
        return f"the patch is in frame {patch.frame!r}, but the map is in {whole.frame!r}"
    return overhang(patch.row, patch.col, patch.values, whole.grid.data)
