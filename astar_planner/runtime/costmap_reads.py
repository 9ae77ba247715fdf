"""Which of the grids that are read from a Nav2 costmap can be believed."""

import numpy as np

from astar_planner.maps.grid import Grid

_BLANK_UPDATES_TO_BELIEVE = 3


class CostmapReads:
    def __init__(self) -> None:
        self.last: Grid | None = None
        """The newest grid from the costmap's service."""
        self._blank_updates: int | None = None
        """How many updates in a row have left the grid blank; None before the first."""

    def note_published(self, grid: Grid) -> None:
        if self._blank_updates is None:  # A floor with no obstacles is blank from the start.
            self._blank_updates = _BLANK_UPDATES_TO_BELIEVE * _is_blank(grid)

    def note_update(self) -> None:
        if self.last is not None:
            self._blank_updates = (self._blank_updates or 0) + 1 if _is_blank(self.last) else 0

    def confirms(self, read: Grid) -> bool:
        """Nav2 does not lock the grid for its service, so during an update it is half drawn.

        Walls may then be missing, so a change counts only when two reads agree.
        """
        before, self.last = self.last, read
        return (
            before is not None
            and (before.resolution, before.origin) == (read.resolution, read.origin)
            and np.array_equal(before.data, read.data)
        )

    def believes(self, grid: Grid) -> bool:
        """From a clear to the next update the grid is blank, even where the map has walls."""
        if _is_blank(grid):
            return (self._blank_updates or 0) >= _BLANK_UPDATES_TO_BELIEVE
        self._blank_updates = 0
        return True


def _is_blank(grid: Grid) -> bool:
    return bool(grid.data.min() == grid.data.max())
