"""Lists of starts and goals, and where `plan` would begin and end for each pair of them."""

from contextlib import suppress
from itertools import islice
from typing import Any, NamedTuple

import numpy as np
from numpy.typing import NDArray

from astar_planner.core.deadline import Deadline
from astar_planner.core.plan import NoPlan, Status
from astar_planner.core.settings import Settings
from astar_planner.core.types import OptionalYawPose
from astar_planner.maps.costmap import Costmap
from astar_planner.maps.grid import checked_pose
from astar_planner.spaces.grid.endpoints import (
    Endpoint,
    WayOut,
    endpoint_on,
    reachable_goal,
    way_out,
)
from astar_planner.spaces.grid.precomputed import Precomputed


def checked_places(places: Any, name: str, limit: int) -> list[OptionalYawPose]:
    """`name` is what one of them is called. An endless iterator is refused like a long list."""
    try:
        listed = list(islice(places, limit + 1))
    except TypeError:
        raise ValueError(f"the {name}s must be a list of places, not {places!r:.80}") from None
    if len(listed) > limit:
        raise ValueError(f"there are more than {limit:,} {name}s, which is the limit")
    return [checked_pose(place, f"{name}s[{index}]") for index, place in enumerate(listed)]


def without_missing_yaw(pose: OptionalYawPose) -> tuple[float, ...]:
    x, y, yaw = pose
    return (x, y) if yaw is None else (x, y, yaw)


class Reach(NamedTuple):
    """The goals that a start can reach by one way out."""

    way: WayOut
    cells: NDArray[np.int64]
    """For each goal, the flat index of the cell where the path ends, or `UNREACHABLE`."""


UNREACHABLE = -1


class Goals:
    """Applies the rules of `plan` for endpoints to many goals. May raise `NoPlan` for the time."""

    def __init__(
        self,
        poses: list[OptionalYawPose],
        tolerance: float,
        costmap: Costmap,
        precomputed: Precomputed,
        settings: Settings,
        deadline: Deadline,
    ) -> None:
        self._costmap, self._precomputed, self._settings = costmap, precomputed, settings
        self._tolerance, self._deadline = tolerance, deadline
        self._regions = precomputed.insist_on_regions(deadline)
        self.asked: dict[int, Endpoint] = {}
        """Those that are on the map, by their index."""
        self._cells = np.full((len(poses), 2), np.inf)
        for index, pose in enumerate(poses):
            with suppress(NoPlan):
                self.asked[index] = endpoint_on(costmap, pose, "goal", Status.GOAL_OUTSIDE_MAP)
                self._cells[index] = self.asked[index].cell
        self._by_region: dict[int, NDArray[np.int64]] = {}

    def reached_from(self, start: Endpoint) -> list[Reach]:
        """A blocked start may leave by another way for a goal in a pocket beside it.

        So there may be several ways, each into a region of its own. With none, raise `NoPlan`.
        """
        usual = way_out(start, start, self._costmap, self._settings)
        reaches = {usual.cells[-1]: Reach(usual, self._ends_from(usual).copy())}
        if usual.rules is None:
            return list(reaches.values())
        is_beside = np.abs(self._cells - start.cell).max(axis=1) <= usual.rules.longest + 2
        for index in np.flatnonzero(is_beside).tolist():
            way = way_out(start, self.asked[index], self._costmap, self._settings)
            reaches[usual.cells[-1]].cells[index] = UNREACHABLE
            none = Reach(way, np.full(len(self._cells), UNREACHABLE))
            reaches.setdefault(way.cells[-1], none).cells[index] = self._ends_from(way)[index]
        return list(reaches.values())

    def end_for(self, index: int, way: WayOut) -> Endpoint | None:
        """Return the goal, or the nearest place that will do, if the way out leads on to it."""
        on_map = self._costmap, self._precomputed, self._deadline
        return reachable_goal(self.asked[index], way.cells[-1], self._tolerance, *on_map)

    def _ends_from(self, way: WayOut) -> NDArray[np.int64]:
        region = self._regions.label(way.cells[-1])
        if region not in self._by_region:
            cells = self._by_region[region] = np.full(len(self._cells), UNREACHABLE)
            for index in self.asked:
                if end := self.end_for(index, way):
                    cells[index] = self._costmap.weights.flat_index(end.cell)
        return self._by_region[region]
