"""The search with headings from call to call: it carries on, or begins again from the last path.

If a deadline cuts it short before it has any path, the next call goes on with that search, even
though the map or the robot has moved on. Otherwise a stream of changes could keep it from ever
ending. Its path is then treated like any earlier one: the parts that are still valid are reused.
"""

from math import dist

from astar_planner.core.deadline import Deadline
from astar_planner.core.plan import NoPlan
from astar_planner.core.types import OptionalYawPose
from astar_planner.maps.weight_grid import Box
from astar_planner.spaces.grid.precomputed import Precomputed
from astar_planner.spaces.lattice.body_robot import BodyRobot
from astar_planner.spaces.lattice.lattice_query import LatticeQuery, Solution
from astar_planner.spaces.lattice.two_way_search import TwoWaySearch

# A goal that has moved by no more than this many steps since the last call is still the same goal.
_CREEP_STEPS = 2.0
# An outdated search gets this many more expansions, as the change may have made the query easy.
# Each time that is not enough, the next one gets twice as many.
_FIRST_PATIENCE = 50_000


class LatticeSearch:
    def __init__(self, robot: BodyRobot, precomputed: Precomputed) -> None:
        self._robot, self._precomputed = robot, precomputed
        self.trees = TwoWaySearch(robot.costmap, precomputed, robot.building)
        self._query: LatticeQuery | None = None
        self._earlier: Solution | None = None
        self._last_goal: OptionalYawPose | None = None
        self._map_changed = self.reused = False
        self._patience = _FIRST_PATIENCE
        self._outdated_at: int | None = None

    @property
    def expansions(self) -> int:
        return self.trees.expansions

    def start_afresh(self, robot: BodyRobot) -> None:
        self._robot, self._query, self._earlier = robot, None, None

    def note(self, boxes: list[Box], tile_boxes: list[Box]) -> None:
        self._map_changed = True
        self.trees.note(tile_boxes)

    def run(
        self, ends: tuple[OptionalYawPose, OptionalYawPose], tolerance: float, deadline: Deadline
    ) -> LatticeQuery:
        """Return the query once it has a path or is finished. May raise `NoPlan`."""
        query, last_goal, self._last_goal = self._query, self._last_goal, ends[1]
        self.reused = True
        if query is None or self._map_changed or (query.ends, query.tolerance) != (ends, tolerance):
            self.reused = False
            new = LatticeQuery(self._robot, self._precomputed, ends, tolerance)
            if not (new.starts and new.goals):
                return new
            creep = _CREEP_STEPS * self._robot.building.step
            is_same_goal = last_goal is not None and dist(last_goal[:2], ends[1][:2]) <= creep
            if query and is_same_goal and not new.best:
                self._press_on(query, deadline)
            else:
                self._patience = _FIRST_PATIENCE
            self._outdated_at = None
            self._earlier = (query and query.best) or self._earlier
            self._query, self._map_changed, query = new, False, new
            new.begin(self.trees, self._earlier if self._robot.settings.incremental else None)
            self.reused = new.reused
        try:
            query.work(deadline)
        except NoPlan:
            if query.best is None:
                raise
        return query

    def _press_on(self, query: LatticeQuery, deadline: Deadline) -> None:
        if self._outdated_at is None:
            self._outdated_at = self.expansions
        last = self._outdated_at + self._patience
        query.work(deadline, first_path=True, until=lambda: self.expansions > last)
        self._patience = _FIRST_PATIENCE if query.best else 2 * self._patience
