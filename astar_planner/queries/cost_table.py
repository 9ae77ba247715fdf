"""The least cost from each of many starts to each of many goals."""

from collections.abc import Callable
from contextlib import suppress
from math import inf, nan

import numpy as np
from numpy.typing import NDArray

from astar_planner.core.deadline import Deadline
from astar_planner.core.limits import MAX_TABLE_ENTRIES
from astar_planner.core.plan import NoPlan, Status
from astar_planner.core.settings import Settings
from astar_planner.core.types import OptionalYawPose
from astar_planner.maps.costmap import Costmap
from astar_planner.queries.places import UNREACHABLE, Goals
from astar_planner.search.tree import SearchTree
from astar_planner.spaces.grid.endpoints import endpoint_on
from astar_planner.spaces.grid.exact_search import exact_search, tree_for
from astar_planner.spaces.grid.moves import STRAIGHT
from astar_planner.spaces.grid.precomputed import Precomputed

Progress = Callable[[int, int], object]
"""Is told how many searches are done, and how many there are in all."""


def check_table(starts: int, goals: int, settings: Settings) -> None:
    if settings.has_headings:
        raise ValueError(
            "a table of costs is for the search over cells, but these settings plan with headings; "
            "set motion_model to grid for the costs of the disc round the robot"
        )
    if starts * goals > MAX_TABLE_ENTRIES:
        raise ValueError(
            f"a table of {starts:,} x {goals:,} costs is past the limit of {MAX_TABLE_ENTRIES:,}"
        )


class CostTable:
    """A step costs the same both ways, so the searches run from whichever side has fewer places."""

    def __init__(self, costmap: Costmap, precomputed: Precomputed, settings: Settings) -> None:
        self._costmap, self._precomputed, self._settings = costmap, precomputed, settings

    def between(
        self,
        starts: list[OptionalYawPose],
        goals: list[OptionalYawPose],
        deadline: Deadline,
        progress: Progress | None = None,
    ) -> NDArray[np.float64]:
        """What is not worked out when `deadline` ends the call is NaN."""
        table = np.full((len(starts), len(goals)), nan)
        if not table.size:
            return table
        with suppress(NoPlan):
            sides = self._pairs(starts, goals, deadline)
            is_by_goal = len(goals) < len(starts)
            sources, targets, ways = (side.T if is_by_goal else side for side in sides)
            if is_by_goal:
                sources, targets = targets, sources
            tree = tree_for(self._costmap.weights)
            for index, line in enumerate(table.T if is_by_goal else table):
                line[:] = ways[index] + self._search(tree, sources[index], targets[index], deadline)
                if progress is not None:
                    progress(index + 1, len(sources))
        return table

    def _pairs(
        self, starts: list[OptionalYawPose], poses: list[OptionalYawPose], deadline: Deadline
    ) -> tuple[NDArray[np.int64], NDArray[np.int64], NDArray[np.float64]]:
        """Return the cells where each pair's search begins and ends, and its way out's cost."""
        costmap, settings, shape = self._costmap, self._settings, (len(starts), len(poses))
        tolerance = settings.goal_tolerance
        goals = Goals(poses, tolerance, costmap, self._precomputed, settings, deadline)
        begins, ends = np.full(shape, UNREACHABLE), np.full(shape, UNREACHABLE)
        ways = np.full(shape, inf)
        for row, pose in enumerate(starts):
            deadline.next_slice()
            with suppress(NoPlan):  # The start is off the map, or has no way out.
                start = endpoint_on(costmap, pose, "start", Status.START_OUTSIDE_MAP)
                for way, cells in goals.reached_from(start):
                    served = cells != UNREACHABLE
                    begins[row, served] = costmap.weights.flat_index(way.cells[-1])
                    ends[row, served] = cells[served]
                    ways[row, served] = way.cost(costmap) * costmap.grid.resolution
        return begins, ends, ways

    def _search(
        self,
        tree: SearchTree,
        sources: NDArray[np.int64],
        targets: NDArray[np.int64],
        deadline: Deadline,
    ) -> NDArray[np.float64]:
        """Flood from one place until all its targets are settled. Return their costs in metres.

        A blocked place may stand for a cell on each side of a wall. Those never meet, so one
        search serves them all.
        """
        served = targets != UNREACHABLE
        roots, wanted = set(sources[served].tolist()), targets[served].tolist()
        flood = exact_search(tree, self._costmap.weights, self._settings.connectivity, roots, None)
        found = []
        for target in wanted:
            while (cost := tree.cost_to(target)) is None or cost > flood.floor:
                if flood.done:
                    break
                flood.advance(deadline.next_slice())
            found.append(inf if cost is None else cost)
        costs = np.full(len(targets), inf)
        costs[served] = np.divide(found, STRAIGHT) * self._costmap.grid.resolution
        return costs
