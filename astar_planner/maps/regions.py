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
_CELLS_AT_ONCE = 1 << 18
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
    """The connected regions inside a box, labelled a slice at a time."""

    def __init__(self, weights: WeightGrid, box: Box) -> None:
        self._weights = weights
        firsts = np.zeros(box.bottom - box.top + 1, np.int32)
        self._runs = Runs(box, firsts, np.empty((4 * len(firsts), 3), np.int32))
        self._row = box.top

    @property
    def complete(self) -> bool:
        return self._row == self._runs.box.bottom

    def advance(self) -> None:
        box, _, runs = self._runs
        end = min(self._row + 1 + _CELLS_AT_ONCE // (box.right - box.left), box.bottom)
        self._row = _label_rows(self._weights, self._runs, self._row, end)
        if self._row < end:
            more = np.empty((2 * len(runs) + box.right - box.left, 3), np.int32)
            more[: len(runs)] = runs
            self._runs = self._runs._replace(runs=more)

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


@kernel
def _label_rows(weights: WeightGrid, labelled: Runs, top: int, bottom: int) -> int:
    """Return the first row not labelled: `bottom`, unless the runs need more room."""
    box, firsts, runs = labelled
    width = box.right - box.left
    for row in range(top, bottom):
        count = begin = signed(firsts[row - box.top])
        if count + (width + 1) // 2 > len(runs):
            return row
        above = signed(firsts[max(row - box.top - 1, 0)])
        cells = weights.flat[span(weights, row, box.left, box.right)]
        left = _skip(cells, 0, False)
        while left < width:
            right = _skip(cells, left, True)
            run = Box(row, box.left + left, row + 1, box.left + right)
            size = _ENDLESS if _leaves(run, box, weights) else right - left
            runs[count, _LEFT], runs[count, _RIGHT], runs[count, _PARENT] = (
                run.left,
                run.right,
                -size,
            )
            while above < begin and runs[above, _LEFT] < run.right:
                if runs[above, _RIGHT] > run.left:
                    _join(runs, above, count)
                if runs[above, _RIGHT] > run.right:
                    break
                above += 1
            count += 1
            left = _skip(cells, right, False)
        firsts[row - box.top + 1] = count
    return bottom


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
