"""Lead a robot that stands too near a wall to the nearest place where it may be."""

from functools import cache
from heapq import heappop, heappush
from math import ceil, dist

from astar_planner.maps.clearance import cell_clearance
from astar_planner.maps.terrain import BLOCKED, FORBIDDEN_UNKNOWN, Cell, around, whole
from astar_planner.paths.validity import Rules, cuts_corner
from astar_planner.search.moves import COL_STEP, ROW_STEP
from astar_planner.search.regions import Regions

_STEPS = list(zip(ROW_STEP.tolist(), COL_STEP.tolist(), strict=True))


def way_out(rules: Rules, start: Cell) -> list[Cell] | None:
    """Return the cells of a short way from `start` to a passable cell.

    It takes no account of the goal: a way chosen for the goal could squeeze through a gap.
    """
    terrain, longest = rules.terrain, rules.way_out + 1e-6
    nearby = Regions(terrain, around(start, ceil(longest), terrain)).finished()
    target = nearby.nearest((start[0] + 0.5, start[1] + 0.5), longest)
    if target is None:
        return None

    @cache
    def clearance(cell: Cell) -> float:
        return cell_clearance(terrain, *cell, rules.horizon)

    def steps_from(cell: Cell) -> list[Cell]:
        in_unknown = terrain.weight(cell) == FORBIDDEN_UNKNOWN
        steps = [
            to
            for to in ((cell[0] + down, cell[1] + across) for down, across in _STEPS)
            if whole(terrain).holds(to)
            and not cuts_corner(terrain, cell, to)
            and (in_unknown or terrain.weight(to) != FORBIDDEN_UNKNOWN)
            and clearance(to) >= clearance(cell)
        ]
        # Clearance must rise where it can, or the way could creep along a wall to a narrow door.
        rising = [to for to in steps if clearance(to) > clearance(cell) or is_free(to)]
        return steps if in_unknown else rising or steps

    def is_free(cell: Cell) -> bool:
        return terrain.weight(cell) < BLOCKED

    frontier = [(0.0, 0.0, [start])]
    seen = set()
    while frontier:
        _, length, way = heappop(frontier)
        if is_free(way[-1]):
            return way
        if way[-1] not in seen:
            seen.add(way[-1])
            for to in steps_from(way[-1]):
                if (longer := length + dist(way[-1], to)) <= longest:
                    to_go = 0.0 if is_free(to) else _octile(to, target)
                    heappush(frontier, (longer + 1.001 * to_go, longer, [*way, to]))
    return None


def length_of(way: list[Cell]) -> float:
    """In cells."""
    return sum(map(dist, way, way[1:]))


def _octile(cell: Cell, other: Cell) -> float:
    rows, cols = abs(cell[0] - other[0]), abs(cell[1] - other[1])
    return max(rows, cols) + (2**0.5 - 1) * min(rows, cols)
