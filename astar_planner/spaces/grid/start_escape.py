"""Lead a robot that stands too near a wall to the nearest place where it may be."""

from collections.abc import Iterator
from functools import cache
from heapq import heappop, heappush
from math import ceil, dist

from astar_planner.collision.disc import Rules, cuts_corner
from astar_planner.core.types import Cell
from astar_planner.maps.clearance import cell_clearance
from astar_planner.maps.regions import Regions
from astar_planner.maps.weight_grid import BLOCKED, FORBIDDEN_UNKNOWN, around, centre, whole
from astar_planner.spaces.grid.moves import COL_STEP, ROW_STEP

_STEPS = list(zip(ROW_STEP.tolist(), COL_STEP.tolist(), strict=True))
# A step creeps if clearance stays level where it could rise. A few get round a speck; many could
# follow a wall to a door that is too narrow.
_MOST_CREEPS = 3
# Steps on the grid are up to this much longer than the straight line.
_DIRECTNESS = 1.09


def way_out(rules: Rules, start: Cell, connectivity: int) -> list[Cell] | None:
    """Return the cells of a short way from `start` to a passable cell.

    It takes no account of the goal: a way chosen for the goal could squeeze through a gap.
    """
    weights, longest = rules.weights, rules.longest_way_out + 1e-6
    nearby = Regions(weights, around(start, ceil(longest), weights)).finished()
    target = nearby.nearest(centre(start), longest)
    if target is None:
        return None

    @cache
    def clearance(cell: Cell) -> float:
        return cell_clearance(weights, *cell, rules.horizon)

    def is_free(cell: Cell) -> bool:
        return weights.weight(cell) < BLOCKED

    def steps_from(cell: Cell) -> Iterator[tuple[Cell, bool]]:
        """Yield each legal next cell, and whether the step creeps."""
        in_unknown = weights.weight(cell) == FORBIDDEN_UNKNOWN
        steps = [
            to
            for to in (
                (cell[0] + down, cell[1] + across) for down, across in _STEPS[:: 8 // connectivity]
            )
            if whole(weights).holds(to)
            and not cuts_corner(weights, cell, to)
            and (in_unknown or weights.weight(to) != FORBIDDEN_UNKNOWN)
            and clearance(to) >= clearance(cell)
        ]
        rising = [to for to in steps if clearance(to) > clearance(cell) or is_free(to)]
        return ((to, bool(rising) and to not in rising and not in_unknown) for to in steps)

    frontier, seen = [(0.0, 0.0, 0, [start])], set()
    while frontier:
        _, length, creeps, way = heappop(frontier)
        if is_free(way[-1]):
            return way
        if way[-1] in seen:
            continue
        seen.add(way[-1])
        for to, creeping in steps_from(way[-1]):
            longer = length + dist(way[-1], to)
            if longer <= longest and creeps + creeping <= _MOST_CREEPS:
                to_go = 0.0 if is_free(to) else dist(to, target)
                heappush(
                    frontier, (longer + _DIRECTNESS * to_go, longer, creeps + creeping, [*way, to])
                )
    return None


def length_of(way: list[Cell]) -> float:
    """In cells."""
    return sum(map(dist, way, way[1:]))
