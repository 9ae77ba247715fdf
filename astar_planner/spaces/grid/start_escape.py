"""Lead a robot whose own cell is blocked to the nearest place where it may be."""

from collections.abc import Iterator
from math import ceil, dist

import numpy as np

from astar_planner.collision.escape_rules import GRID_DETOUR, EscapeRules, measure_steps
from astar_planner.core.types import Cell
from astar_planner.maps.regions import Regions
from astar_planner.maps.weight_grid import BLOCKED, UNKNOWN_SPECK, around, centre
from astar_planner.search.graph_search import graph_search
from astar_planner.spaces.grid.moves import COL_STEP, ROW_STEP

_STEPS = list(zip(ROW_STEP.tolist(), COL_STEP.tolist(), strict=True))
# A step creeps if clearance stays level where it could rise. A few get round a speck; many could
# follow a wall to a door that is too narrow.
_MOST_CREEPS = 3

_State = tuple[Cell, int]
"""A cell, and how many steps have crept on the way to it."""
_OUTSIDE: _State = (-1, -1), 0


def find_escape(rules: EscapeRules, start: Cell, goal: Cell, connectivity: int) -> list[Cell]:
    """Return the cells of a short way from `start` to a passable cell, or none.

    It does not head for the goal, as that could squeeze the robot through a gap. But it ends in a
    closed pocket only if the goal is there, or if there is no other way.
    """
    top, left = rules.corner
    start, goal = (start[0] - top, start[1] - left), (goal[0] - top, goal[1] - left)
    reach = around(start, ceil(rules.longest) + 1, rules.weights)
    regions, pockets = Regions(rules.weights, reach).finished(), set[int]()
    first = way = _shortest_way(rules, regions, start, pockets, connectivity)
    while way and regions.is_enclosed(way[-1]) and not regions.joins(way[-1], goal):
        pockets.add(regions.label(way[-1]))
        way = _shortest_way(rules, regions, start, pockets, connectivity)
    return [(row + top, col + left) for row, col in way or first]


def _shortest_way(
    rules: EscapeRules, regions: Regions, start: Cell, avoided: set[int], connectivity: int
) -> list[Cell]:
    weights, longest = rules.weights, rules.longest + 1e-6
    target = regions.nearest(centre(start), longest)
    if target is None:
        return []
    lengths, clearances = {(start, 0): 0.0}, np.empty((3, 3))

    def steps_from(state: _State) -> Iterator[tuple[_State, float]]:
        cell, creeps = state
        if weights.weight(cell) < BLOCKED:
            if regions.label(cell) not in avoided:
                yield _OUTSIDE, 0.0
            return
        measure_steps(rules, cell, clearances)
        measured = clearances.tolist()
        here, rises = measured[1][1], {}
        for down, across in _STEPS[:: 8 // connectivity]:
            to, there = (cell[0] + down, cell[1] + across), measured[1 + down][1 + across]
            if there >= here:
                rises[to] = there > here or weights.weight(to) < BLOCKED
        can_rise = any(rises.values()) and here < rules.horizon
        can_rise &= weights.weight(cell) < UNKNOWN_SPECK
        for to, is_rising in rises.items():
            after, step = (to, creeps + (can_rise and not is_rising)), dist(cell, to)
            length = lengths[state] + step
            if after[1] <= _MOST_CREEPS and length <= lengths.get(after, longest):
                lengths[after] = length
                yield after, step

    def estimate(state: _State) -> float:
        is_out = state == _OUTSIDE or weights.weight(state[0]) < BLOCKED
        return 0.0 if is_out else GRID_DETOUR * dist(state[0], target)

    return [cell for cell, _ in graph_search((start, 0), _OUTSIDE, steps_from, estimate).path[:-1]]


def length_of(way: list[Cell]) -> float:
    """In cells."""
    return sum(map(dist, way, way[1:]))
