"""The path to whichever of many goals is cheapest to reach."""

from collections.abc import Iterator
from dataclasses import replace
from math import dist, inf

import numpy as np

from astar_planner.collision.escape_rules import GRID_DETOUR
from astar_planner.core.deadline import Deadline, stop_after
from astar_planner.core.plan import NoPlan, Plan, Status
from astar_planner.core.settings import Settings
from astar_planner.core.types import Cell, OptionalYawPose
from astar_planner.maps.costmap import Costmap
from astar_planner.maps.weight_grid import UNIT, Box
from astar_planner.queries.cost_table import CostTable
from astar_planner.queries.places import UNREACHABLE, Goals
from astar_planner.search.single_pass import Pass
from astar_planner.search.tree import SearchTree
from astar_planner.spaces.grid.coarse.bound import CoarseBound
from astar_planner.spaces.grid.disc_robot import DiscRobot
from astar_planner.spaces.grid.endpoints import endpoint_on, no_goal_failure
from astar_planner.spaces.grid.exact_search import exact_search, guided, tree_for
from astar_planner.spaces.grid.grid_path import path_in
from astar_planner.spaces.grid.grid_planner import plan_along
from astar_planner.spaces.motion_model import MotionModel, PathPlanner

_Question = tuple[OptionalYawPose, list[OptionalYawPose], float]
"""The start, the goals and the goal tolerance."""
_SLICE_SECONDS = 0.01
# A goal that is found within this many expansions is not worth a coarse search.
_PLAIN_EXPANSIONS = 20_000
# The coarse search goes this many times as far past its goal as usual, to take in those beside it.
_MARGINS = 16


class NearestGoal:
    """Keeps its work from call to call, for as long as the question and the map stay the same.

    The work is a generator, which yields wherever the deadline may end a call.
    """

    def __init__(self, costmap: Costmap, model: MotionModel, settings: Settings) -> None:
        self._costmap, self._model, self._settings = costmap, model, settings
        self._tree: SearchTree | None = None
        self._coarse: CoarseBound | None = None
        self._planner: PathPlanner | None = None
        self._question: _Question | None = None
        self._work: Iterator[None] = iter(())
        self._best: Plan | None = None
        self._budget = self.expansions = 0
        self.reused = False

    def note(self, boxes: list[Box], tile_boxes: list[Box]) -> None:
        """Take note that weights changed in `boxes`, and the coarse map in `tile_boxes`."""
        self._question = None
        if self._coarse is not None:
            self._coarse.note(tile_boxes)
        if self._planner is not None:
            self._planner.search.note(boxes, tile_boxes)

    def close(self) -> None:
        """Drop unfinished work. It refers to this object, so neither would be freed."""
        self._question, self._work = None, iter(())

    def find_path(
        self,
        start: OptionalYawPose,
        goals: list[OptionalYawPose],
        tolerance: float,
        deadline: Deadline,
    ) -> Plan:
        """Return an `OK` plan, or raise `NoPlan`."""
        self._model.precomputed.insist_on_regions(deadline)
        self.reused, self._question = self._question == (start, goals, tolerance), None
        if not self.reused:
            search = self._each_in_turn if self._settings.has_headings else self._all_at_once
            self._work, self._best = search(start, goals, tolerance), None
        for _ in self._work:
            try:
                self._budget = deadline.next_slice()
            except NoPlan:
                self._question = start, goals, tolerance
                if self._best is None:
                    raise
                return replace(self._best, unfinished=True)
        assert self._best is not None
        return self._best

    def _all_at_once(
        self, pose: OptionalYawPose, poses: list[OptionalYawPose], tolerance: float
    ) -> Iterator[None]:
        """Search backward from all the goals to the robot. The first to arrive is the nearest."""
        costmap, settings, precomputed = self._costmap, self._settings, self._model.precomputed
        weights, start = (
            costmap.weights,
            endpoint_on(costmap, pose, "start", Status.START_OUTSIDE_MAP),
        )
        goals = Goals(poses, tolerance, costmap, precomputed, settings, Deadline(0.0, None))
        tree = self._tree = self._tree or tree_for(weights)
        for way, cells in goals.reached_from(start):
            if not (roots := sorted({*cells.tolist()} - {UNREACHABLE})):
                continue
            toward = way.cells[-1], precomputed.landmarks
            search = exact_search(tree, weights, settings.connectivity, roots, *toward)
            yield from self._finish(search, way.cells[-1], roots)
            path = path_in(tree, weights, way.cells[-1], has_jumps=False)
            assert path is not None
            index = int((cells == weights.flat_index(tuple(path.cells[-1]))).argmax())
            end = goals.end_for(index, way)
            assert end is not None
            ends = start, goals.asked[index], end
            self._offer(
                index, plan_along(costmap, DiscRobot(costmap, settings), way, path, 1.0, *ends)
            )
        if self._best is None:
            failures = []
            for each in poses:
                try:
                    goal = endpoint_on(costmap, each, "goal", Status.GOAL_OUTSIDE_MAP)
                    failures.append(no_goal_failure(start, goal, tolerance, costmap, settings))
                except NoPlan as failure:
                    failures.append(failure.bare())
            raise _none_reachable(failures)

    def _finish(self, search: Pass, start: Cell, roots: list[int]) -> Iterator[None]:
        """A search that turns out to be long goes on by the coarse bound, which knows the walls."""
        precomputed, settings = self._model.precomputed, self._settings
        has_bound = precomputed.heuristic_for("auto") == "hierarchical"
        switch_at = self.expansions + _PLAIN_EXPANSIONS if has_bound else inf
        while not search.done and self.expansions < switch_at:
            yield
            self.expansions += search.advance(self._budget)
        if search.done:
            return
        assert self._tree is not None
        weights = self._costmap.weights
        coarse = self._coarse = self._coarse or CoarseBound(
            precomputed, self._costmap.heaviest, settings.connectivity
        )
        # The bound holds for all the goals, and is tightest round the one that it is aimed at.
        padded = [divmod(root, weights.cols + 2) for root in roots]
        aim = min(((row - 1, col - 1) for row, col in padded), key=lambda cell: dist(cell, start))
        coarse.set_goal(aim, forget=True, margins=_MARGINS)
        while (found := coarse.heuristic(start, self._budget)) is None:
            yield
        self.expansions, coarse.expansions = self.expansions + coarse.expansions, 0
        search = guided(self._tree, weights, settings.connectivity, start, found[0])
        while not search.done:
            yield
            self.expansions += search.advance(self._budget)

    def _each_in_turn(
        self, start: OptionalYawPose, goals: list[OptionalYawPose], tolerance: float
    ) -> Iterator[None]:
        """With headings, plan to the most promising goal first, and skip those that cannot win."""
        planner = self._planner = self._planner or self._model.new_planner(self._settings)
        least, failures = self._least_costs(start, goals, tolerance), dict[int, NoPlan]()
        for index in sorted(range(len(goals)), key=least.__getitem__):
            while self._best is None or least[index] < self._best.cost:
                yield
                before = planner.search.expansions
                try:
                    plan = planner.find_path(
                        start, goals[index], tolerance, Deadline(0.0, stop_after(_SLICE_SECONDS))
                    )
                except NoPlan as failure:
                    if failure.status in (Status.START_OUTSIDE_MAP, Status.START_OCCUPIED):
                        raise
                    if not failure.unfinished:
                        failures[index] = failure.bare()
                        break
                else:
                    self._offer(index, plan)
                    if not plan.unfinished:
                        break
                finally:
                    self.expansions += planner.search.expansions - before
        if self._best is None:
            raise _none_reachable([failures[index] for index in range(len(goals))])

    def _least_costs(
        self, start: OptionalYawPose, goals: list[OptionalYawPose], tolerance: float
    ) -> list[float]:
        """Estimate them from below, by one search for the disc inside the robot's body."""
        costmap = self._costmap
        settings = self._settings.updated({"goal_tolerance": tolerance, "connectivity": 8})
        table = CostTable(costmap, self._model.precomputed, settings)
        by_cells = table.between([start], goals, Deadline(0.0, None))[0] / GRID_DETOUR
        straight = [dist(start[:2], goal[:2]) for goal in goals]
        # A path may end short of its goal, and begins and ends anywhere in a cell.
        short = max(tolerance, settings.xy_goal_tolerance) + 2 * costmap.grid.resolution
        least = np.where(by_cells < inf, by_cells, straight) - short * costmap.heaviest_known / UNIT
        return list(least)

    def _offer(self, index: int, plan: Plan) -> None:
        if self._best is None or plan.cost < self._best.cost:
            self._best = replace(plan, goal_index=index, unfinished=False)


def _none_reachable(failures: list[NoPlan]) -> NoPlan:
    """The status is that of all the goals, if they agree."""
    if not failures:
        return NoPlan(Status.NO_PATH, "There are no goals to choose from.")
    statuses = {failure.status for failure in failures}
    # A search that gave up has not shown that there is no path.
    mixed = Status.TIMEOUT if Status.TIMEOUT in statuses else Status.NO_PATH
    status = failures[0].status if len(statuses) == 1 else mixed
    example = next((failure for failure in failures if failure.status is status), failures[0])
    lead = f"None of the {len(failures):,} goals can be reached. " if len(failures) > 1 else ""
    return NoPlan(status, f"{lead}{example}", is_final=True)
