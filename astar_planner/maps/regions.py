"""Which cells are connected: union-find over each row's runs of passable cells.

A diagonal step needs both cells beside it, so 4 and 8 neighbours connect the same cells.
"""

from math import floor
from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from astar_planner.core.jit import inlined, kernel, signed
from astar_planner.core.types import Cell, Point
from astar_planner.maps.weight_grid import BLOCKED, Box, WeightGrid, span

ANY = -1
_CELLS_AT_ONCE, _CELLS_PER_RUN = 1 << 18, 16
_LEFT, _RIGHT, _PARENT = range(3)
# The size of a region that leaves the box: nothing is known of where it ends.
_ENDLESS = (1 << 30) - 1


class Runs(NamedTuple):
    box: Box
    firsts: NDArray[np.int32]
    """Where each row's runs begin in `runs`."""
    runs: NDArray[np.int32]
    """Left, right, and the parent run; or, for a region's root, minus the region's size."""


class Regions:
    """The connected regions inside a box, labelled a slice at a time.

    After a change it begins again, but reads only the changed rows from the map.
    """

    def __init__(self, weights: WeightGrid, box: Box) -> None:
        self._weights, self._row = weights, box.top
        self._runs = self._earlier = _no_runs(box)
        self._is_current = np.zeros(box.bottom - box.top, bool)
        """For each row, whether `_earlier` has its runs as they are now."""
        self._changed: NDArray[np.bool_] | None = None
        self.restarts = 0
        """How often it has begun again since it was last complete."""

    @property
    def complete(self) -> bool:
        return self._row == self._runs.box.bottom and self._changed is None

    def note(self, boxes: list[Box]) -> None:
        """Take note that weights changed in `boxes`."""
        top = self._runs.box.top
        for box in boxes:
            rows = slice(box.top - top, box.bottom - top)
            self._is_current[rows] = False
            if box.top < self._row:
                if self._changed is None:
                    self._changed = np.zeros_like(self._is_current)
                self._changed[rows] = True

    def advance(self) -> None:
        if self._changed is not None:
            self._begin_again(self._changed)
        box, _, runs = self._runs
        self._row, is_full = _label_rows(
            self._weights, self._runs, self._row, self._earlier, self._is_current
        )
        if is_full:
            more = np.empty((2 * len(runs) + box.right - box.left, 3), np.int32)
            more[: len(runs)] = runs
            self._runs = self._runs._replace(runs=more)
        elif self._row == box.bottom:
            self._earlier, self._is_current[:], self.restarts = self._runs, False, 0

    def _begin_again(self, changed: NDArray[np.bool_]) -> None:
        box = self._runs.box
        self.restarts += 1
        is_current = ~changed
        is_current[self._row - box.top :] = False
        if is_current.sum() >= self._is_current.sum():
            self._earlier, self._is_current = self._runs, is_current
        self._runs, self._row, self._changed = _no_runs(box, len(self._runs.runs)), box.top, None

    def finished(self) -> "Regions":
        """Label the whole box now."""
        while not self.complete:
            self.advance()
        return self

    def label(self, cell: Cell) -> int:
        """Name the region of a passable cell in the box."""
        return _label(self._runs, *cell)

    def joins(self, cell: Cell, other: Cell) -> bool:
        """Whether a path inside the box joins `cell`, which is passable, to `other`."""
        is_labelled = self._runs.box.holds(other) and self._weights.weight(other) < BLOCKED
        return is_labelled and self.label(other) == self.label(cell)

    def is_enclosed(self, cell: Cell) -> bool:
        """Whether the region of `cell` ends inside the box."""
        return bool(self._runs.runs[self.label(cell), _PARENT] != -_ENDLESS)

    def separate(self, cell: Cell, other: Cell) -> bool:
        """Whether it is certain that no path joins `cell`, which is in the box, to `other`."""
        return not self.joins(cell, other) and self.is_enclosed(cell)

    def largest(self, count: int) -> list[int]:
        """Name up to `count` regions, the largest first."""
        parents = self._runs.runs[: self._runs.firsts[-1], _PARENT]
        roots = np.flatnonzero(parents < 0)
        return [int(root) for root in roots[np.argsort(parents[roots], kind="stable")[:count]]]

    def nearest(self, point: Point, within: float, label: int = ANY) -> Cell | None:
        """Return the cell of a region whose centre is nearest to `point`."""
        row, col = _nearest(self._runs, point, within, label)
        return (row, col) if row >= 0 else None


def _no_runs(box: Box, room: int = 0) -> Runs:
    firsts = np.zeros(box.bottom - box.top + 1, np.int32)
    room = room or 4 * len(firsts) + box.right - box.left
    return Runs(box, firsts, np.empty((room, 3), np.int32))


@kernel
def _label_rows(
    weights: WeightGrid, labelled: Runs, top: int, earlier: Runs, is_current: NDArray[np.bool_]
) -> tuple[int, bool]:
    """Label a slice of rows. Return the first row left, and whether the runs need more room."""
    box, firsts, runs = labelled
    width, work = box.right - box.left, 0
    for row in range(top, box.bottom):
        i = row - box.top
        count = begin = signed(firsts[i])
        if work > _CELLS_AT_ONCE or count + (width + 1) // 2 > len(runs):
            return row, work <= _CELLS_AT_ONCE
        if is_current[i]:
            for run in range(signed(earlier.firsts[i]), signed(earlier.firsts[i + 1])):
                runs[count, _LEFT], runs[count, _RIGHT] = (
                    earlier.runs[run, _LEFT],
                    earlier.runs[run, _RIGHT],
                )
                count += 1
        else:
            cells = weights.flat[span(weights, row, box.left, box.right)]
            left, work = _skip(cells, 0, False), work + width
            while left < width:
                right = _skip(cells, left, True)
                runs[count, _LEFT], runs[count, _RIGHT] = box.left + left, box.left + right
                left, count = _skip(cells, right, False), count + 1
        firsts[i + 1], work = count, work + _CELLS_PER_RUN * (count - begin + 1)
        _join_to_row_above(weights, labelled, row)
    return box.bottom, False


@inlined
def _join_to_row_above(weights: WeightGrid, labelled: Runs, row: int) -> None:
    box, firsts, runs = labelled
    above, begin = signed(firsts[max(row - box.top - 1, 0)]), signed(firsts[row - box.top])
    for run in range(begin, signed(firsts[row - box.top + 1])):
        left, right = signed(runs[run, _LEFT]), signed(runs[run, _RIGHT])
        is_endless = _leaves(Box(row, left, row + 1, right), box, weights)
        runs[run, _PARENT] = -(_ENDLESS if is_endless else right - left)
        while above < begin and runs[above, _LEFT] < right:
            if runs[above, _RIGHT] > left:
                _join(runs, above, run)
            if runs[above, _RIGHT] > right:
                break
            above += 1


@inlined
def _skip(cells: NDArray[np.uint16], col: int, passable: bool) -> int:
    while col < len(cells) and (cells[np.uint64(col)] < BLOCKED) == passable:
        col += 1
    return col


@inlined
def _leaves(run: Box, box: Box, weights: WeightGrid) -> bool:
    return (
        run.top == box.top > 0
        or run.left == box.left > 0
        or run.bottom == box.bottom < weights.rows
        or run.right == box.right < weights.cols
    )


@inlined
def _root(runs: NDArray[np.int32], run: int) -> int:
    while runs[run, _PARENT] >= 0:
        run = signed(runs[run, _PARENT])
    return run


@inlined
def _join(runs: NDArray[np.int32], one: int, other: int) -> None:
    large, small = _root(runs, one), _root(runs, other)
    if large != small:
        if runs[large, _PARENT] > runs[small, _PARENT]:
            large, small = small, large
        runs[large, _PARENT] = max(runs[large, _PARENT] + runs[small, _PARENT], -_ENDLESS)
        runs[small, _PARENT] = large


@kernel
def _label(labelled: Runs, row: int, col: int) -> int:
    box, firsts, runs = labelled
    run = signed(firsts[row - box.top])
    while runs[run, _RIGHT] <= col:
        run += 1
    return _root(runs, run)


@kernel
def _nearest(labelled: Runs, point: Point, within: float, label: int) -> Cell:
    box, firsts, runs = labelled
    best, least = (-1, -1), within * within
    top, bottom = (
        max(float(box.top), point[0] - within),
        min(float(box.bottom), point[0] + within + 1),
    )
    for row in range(int(top), int(bottom)):
        down = (row + 0.5 - point[0]) ** 2
        if down > least:
            continue
        for run in range(int(firsts[row - box.top]), int(firsts[row - box.top + 1])):
            col = int(min(max(floor(point[1]), runs[run, _LEFT]), runs[run, _RIGHT] - 1))
            squared = down + (col + 0.5 - point[1]) ** 2
            if squared < least and label in (ANY, _root(runs, run)):
                best, least = (row, col), squared
    return best
