"""The narrowest place of the widest way between two points, for a disc of any size.

Each cell gets its clearance, by the same inflation that gives it its weight. A bisection then finds
the most clearance at which the two points still lie in one region.
"""

from collections.abc import Generator
from math import floor, inf
from typing import TypeVar

import numpy as np
from numpy.typing import NDArray

from astar_planner.core.limits import MAX_RADIUS_CELLS
from astar_planner.core.plan import Bottleneck
from astar_planner.core.settings import Settings
from astar_planner.core.types import Cell, Point
from astar_planner.maps.cost_model import MICROMETRE, CostModel
from astar_planner.maps.costmap import Costmap
from astar_planner.maps.grid import OCCUPIED, UNKNOWN
from astar_planner.maps.inflation import Inflation
from astar_planner.maps.regions import Regions
from astar_planner.maps.weight_grid import (
    BLOCKED,
    LAST_RESORT,
    OBSTACLE,
    TOO_NEAR,
    UNIT,
    WeightGrid,
    centre,
    whole,
)
from astar_planner.spaces.grid.exact_search import exact_search, tree_for
from astar_planner.spaces.grid.grid_path import path_in

Result = TypeVar("Result")
Work = Generator[None, None, Result]
"""It yields wherever it may be paused, and returns its result."""

# Clearance is rounded down to these steps. Then the largest radius just fits a weight's 16 bits.
_STEPS_PER_CELL = 64
# A wide look round each cell is slow, so it is taken only where a narrow one finds no limit.
_REACHES = (16, 64, 256, MAX_RADIUS_CELLS)
_CELLS_AT_ONCE, _EXPANSIONS_AT_ONCE = 1 << 18, 1 << 14


def finished(work: Work[Result]) -> Result:
    while True:
        try:
            next(work)
        except StopIteration as end:
            result: Result = end.value
            return result


def find_bottleneck(
    costmap: Costmap, settings: Settings, start: Point, goal: Point, tolerance: float = 0.0
) -> Work[Bottleneck | None]:
    """The way may end up to `tolerance` metres from the goal."""
    if not (costmap.weights.holds(start) and costmap.weights.holds(goal)):
        return None
    grid = costmap.grid
    for reach in _REACHES:
        tightness = yield from _tightness(costmap, settings, reach)
        ways = _Ways(tightness, start, goal, (tolerance + MICROMETRE) / grid.resolution)
        if (yield from ways.end_within(UNIT)) is None:
            break
    else:
        return Bottleneck(*grid.to_world(*start), inf)
    fails, passes = UNIT, UNIT + reach * _STEPS_PER_CELL
    if (end := (yield from ways.end_within(passes))) is None:
        return None
    while passes - fails > 1:
        middle = (fails + passes) // 2
        if (found := (yield from ways.end_within(middle))) is None:
            fails = middle
        else:
            passes, end = middle, found
    place = yield from ways.narrowest(passes, end)
    clearance = (reach - (passes - UNIT) / _STEPS_PER_CELL) * grid.resolution
    # A disc that touches an obstacle does not pass.
    return Bottleneck(*grid.to_world(*centre(place)), clearance - 2 * MICROMETRE)


def _tightness(costmap: Costmap, settings: Settings, reach: int) -> Work[WeightGrid]:
    """Return weights that are `UNIT` from `reach` cells of clearance on, and rise as it falls."""
    model, blocks_unknown = costmap.model, not settings.allow_unknown
    obstacle = min(model.inflates_from, OCCUPIED)
    by_value = np.full(256, OBSTACLE, np.uint16)
    by_value[:obstacle] = by_value[UNKNOWN] = UNIT
    steps = np.floor(np.sqrt(np.arange((2 * reach) ** 2 + 1)) / 2 * _STEPS_PER_CELL)
    by_distance = (UNIT + reach * _STEPS_PER_CELL - steps).astype(np.uint16)
    by_distance[0] = TOO_NEAR
    unknown = model.off_known_way if blocks_unknown else np.arange(BLOCKED, dtype=np.uint16)
    keeps_off_unknown = model.inflates_unknown and blocks_unknown
    model = CostModel(
        by_value, model.by_mask, by_distance, unknown, obstacle, reach, keeps_off_unknown
    )
    weights = costmap.weights._replace(flat=np.full_like(costmap.weights.flat, BLOCKED))
    inflation = Inflation(model, weights)
    for band in whole(weights).bands(max(_CELLS_AT_ONCE // weights.cols, 4 * reach)):
        inflation.update(costmap.layers.values, band)
        yield
    return weights


class _Ways:
    """The ways from a start to a goal over cells of no more than some tightness."""

    def __init__(self, tightness: WeightGrid, start: Point, goal: Point, within: float) -> None:
        self._tightness, self._goal, self._within = tightness, goal, within
        self._start = floor(start[0]), floor(start[1])
        self._open = tightness._replace(flat=np.empty_like(tightness.flat))

    def end_within(self, most: int) -> Work[Cell | None]:
        """Return the cell where such a way ends, if there is one."""
        if self._tightness.weight(self._start) > most:
            return None
        regions = yield from self._regions(most)
        goal = floor(self._goal[0]), floor(self._goal[1])
        if regions.joins(self._start, goal):
            return goal
        return regions.nearest(self._goal, self._within, regions.label(self._start))

    def narrowest(self, most: int, end: Cell) -> Work[Cell]:
        """Return the middle of the tightest cells by which the way leaves the start's own room."""
        tightness, weights = self._tightness, self._open
        if tightness.weight(self._start) == most:
            return self._start
        self._block(most)
        weights.flat[tightness.flat == most] = LAST_RESORT
        tree = tree_for(weights)
        search = exact_search(tree, weights, 4, [weights.flat_index(end)], self._start)
        while not search.done:
            search.advance(_EXPANSIONS_AT_ONCE)
            yield
        path = path_in(tree, weights, self._start, has_jumps=False)
        assert path is not None
        cells: list[Cell] = [(row, col) for row, col in path.cells.tolist()]
        is_tightest: NDArray[np.bool_] = np.array([tightness.weight(c) == most for c in cells])
        rooms = yield from self._regions(most - 1)
        # A way can cut a corner through tight cells that it does not need, and come back.
        entries = np.flatnonzero(is_tightest[1:] & ~is_tightest[:-1]).tolist()
        first = 1 + max(i for i in entries if rooms.joins(self._start, cells[i]))
        length = int(np.append(is_tightest[first:], False).argmin())
        return cells[first + length // 2]

    def _block(self, most: int) -> None:
        flat = self._open.flat
        np.multiply(self._tightness.flat > most, np.uint16(BLOCKED - UNIT), out=flat)
        flat += np.uint16(UNIT)

    def _regions(self, most: int) -> Work[Regions]:
        self._block(most)
        regions = Regions(self._open, whole(self._open))
        while not regions.complete:
            regions.advance()
            yield
        return regions
