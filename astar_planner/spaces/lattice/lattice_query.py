"""One query on one map, from its two ends to the best path. It can be paused at any time."""

from math import dist, inf, pi
from typing import NamedTuple

from astar_planner.core.deadline import Deadline, Stop
from astar_planner.core.plan import NoPlan
from astar_planner.core.types import OptionalYawPose
from astar_planner.spaces.grid.precomputed import Precomputed
from astar_planner.spaces.lattice.body_robot import BodyRobot
from astar_planner.spaces.lattice.direct_curve import direct_track, open_floor_curve
from astar_planner.spaces.lattice.path_reuse import Remains, remains_of
from astar_planner.spaces.lattice.roots import (
    Root,
    is_free,
    loop_savers,
    moved_goals,
    poses_at_ends,
    start_roots,
)
from astar_planner.spaces.lattice.shortcuts import Shortcutter
from astar_planner.spaces.lattice.track import Track, cost_of, in_steps, pose_of
from astar_planner.spaces.lattice.two_way_search import Failure, TwoWaySearch

# With a path in hand, the rest of the deadline is kept for straightening it.
_SEARCH_SHARE = 0.75
_OPEN_FLOOR = 1.001


class Solution(NamedTuple):
    start: Root
    track: Track
    """In steps, and priced."""
    goal: Root
    excess: float = -inf
    """By how much it exceeded the coarse bound, if its search was finished."""

    @property
    def cost(self) -> float:
        """With what the roots are charged, so that solutions can be compared."""
        return self.start.cost + cost_of(self.track) + self.goal.cost


class LatticeQuery:
    """If it ends with no `best`, then `failure` says why, or else an end has no roots."""

    def __init__(
        self,
        robot: BodyRobot,
        precomputed: Precomputed,
        ends: tuple[OptionalYawPose, OptionalYawPose],
        tolerance: float,
    ) -> None:
        self._robot, self._precomputed = robot, precomputed
        self.ends, self.tolerance = ends, tolerance
        self.any_yaw = ends[0][2] is None, ends[1][2] is None
        start_poses, self._goal_poses = poses_at_ends(robot, *ends)
        self.starts = start_roots(robot, start_poses)
        self.goals = [Root(pose) for pose in self._goal_poses if is_free(robot, pose)]
        self.goal_is_blocked = self.goal_was_moved = not self.goals
        if self.starts and self.goals:
            self.goals += loop_savers(
                robot, self.starts[0].pose, self.goals[0].pose, self.any_yaw[1]
            )
        elif self.starts:
            self.goals = self._moved_goals()
        self.best: Solution | None = None
        self.failure: Failure | None = None
        self.finished = self.reused = False
        self._shortcutter: Shortcutter | None = None
        self._excess_allowed, self._cost_taken = -inf, inf
        if self.starts and self.goals:
            self._try_direct_curves()

    def begin(self, search: TwoWaySearch, earlier: Solution | None) -> None:
        self._search, start, goal = search, self.starts[0], self.goals[0]
        if self.finished:
            search.clear()
            return
        remains = Remains()
        if earlier is not None:
            if (
                self.any_yaw[1]
                and dist(goal.pose[:2], earlier.goal.pose[:2]) < self._robot.building.step
            ):
                arrival = (*goal.pose[:2], pose_of(earlier.track, -1)[2])
                if is_free(self._robot, arrival):
                    self.goals.insert(0, goal := goal._replace(pose=arrival))
            remains = remains_of(self._robot, earlier.track, start.pose, goal.pose)
            self.reused = remains.from_goal is not None
            if remains.whole is not None:
                self._straighten(Solution(start, remains.whole, goal))
            if remains.is_as_good:
                self._excess_allowed = earlier.excess + self._robot.building.step
        self._plant(remains)

    def work(self, deadline: Deadline, first_path: bool = False, until: Stop = bool) -> None:
        """Work until finished, or with `first_path` until there is a path. May raise `NoPlan`."""
        search = self._search
        try:
            while not self.finished and not (first_path and self.best) and not until():
                deadline.next_slice()
                is_due = search.finished or first_path or deadline.share_spent > _SEARCH_SHARE
                if self._shortcutter is not None:
                    self._advance_shortcuts(self._shortcutter)
                elif is_due and search.cost < self._cost_taken:
                    self._take_link()
                elif search.finished:
                    self._end_search(deadline)
                elif (
                    search.has_bound
                    and self.best
                    and self._excess(self.best) <= self._excess_allowed
                ):
                    search.finished = True  # The earlier path is as good as it was.
                else:
                    search.take_turn()
        except NoPlan:
            if self.best is None and search.cost < inf:
                self._take_link()
            raise

    def _plant(self, remains: Remains) -> None:
        settings = self._robot.settings
        weight = max(settings.weight, settings.lattice_weight)
        seeds = remains.from_start, remains.from_goal
        # The many places round a goal that has failed already are not worth a finer search.
        self._search.begin(self.starts, self.goals, seeds, weight, may_refine=self.failure is None)

    def _try_direct_curves(self) -> None:
        """On open floor the cheapest curve is the answer. Elsewhere it is one to beat."""
        vehicle, start = self._robot.building, self.starts[0]
        exact, _ = open_floor_curve(vehicle.steering, start.pose, self.goals[0].pose)
        is_near = dist(start.pose[:2], self.goals[0].pose[:2]) < pi * vehicle.steering.radius
        for goal in self.goals if is_near and not self.goal_was_moved else ():
            longest = exact - goal.cost - vehicle.steering.turn_cost * pi
            if (
                not goal.is_exact
                and (track := direct_track(vehicle, start.pose, goal.pose, longest)) is not None
            ):
                self._offer(Solution(start, in_steps(self._robot.checking, track), goal))
                self.finished = True
                return
        if (track := direct_track(vehicle, start.pose, self.goals[0].pose)) is not None:
            track = in_steps(self._robot.checking, track)
            self._offer(Solution(start, track, self.goals[0]))
            self.finished = cost_of(track) <= _OPEN_FLOOR * exact

    def _take_link(self) -> None:
        start, track, goal = self._search.best_path()
        self._cost_taken = self._search.cost
        self._straighten(Solution(start, in_steps(self._robot.checking, track), goal))

    def _straighten(self, rough: Solution) -> None:
        self._offer(rough)
        if self._robot.settings.smooth and rough.cost < inf:
            any_yaw = self.any_yaw[0] and rough.start.way_out is None, self.any_yaw[1]
            robot, self._rough = self._robot, rough
            self._shortcutter = Shortcutter(robot.building, robot.checking, rough.track, any_yaw)

    def _advance_shortcuts(self, shortcutter: Shortcutter) -> None:
        shortcutter.advance()
        straighter = self._rough._replace(track=shortcutter.track)
        # It may cost a little more, where that spares a stop or a wiggle.
        if self.best is self._rough and straighter.cost < inf:
            self.best = self._rough = straighter
        if shortcutter.finished:
            self._offer(straighter)
            self._shortcutter = None

    def _offer(self, solution: Solution) -> None:
        if solution.cost < (self.best.cost if self.best else inf):
            self.best = solution

    def _end_search(self, deadline: Deadline) -> None:
        """With no path, search again if other ways out or other goals are left to try."""
        failure = self._search.failure
        if self.best is None and self._chooses_other_roots(failure, deadline):
            self._plant(Remains())
            return
        self.failure, self.finished = self.failure or failure, True
        if self.best and self._search.has_bound:
            self.best = self.best._replace(excess=self._excess(self.best))

    def _chooses_other_roots(self, failure: Failure | None, deadline: Deadline) -> bool:
        may_move = self.tolerance > 0
        if failure is Failure.WALLED_OFF and (may_move or self.starts[0].way_out is not None):
            # That was judged by the first root of each end. Others may lie across the wall.
            regions, goal = self._precomputed.insist_on_regions(deadline), self.goals[0].cell
            joined = [start for start in self.starts if regions.joins(start.cell, goal)]
            if joined and joined[0] is not self.starts[0]:
                self.starts = joined
                return True
            may_move &= not joined
        else:
            may_move &= failure is Failure.GOAL_SHUT_IN and not self.goal_was_moved
        if may_move and (goals := self._moved_goals()):
            self.goals, self.goal_was_moved, self.failure = goals, True, failure
            return True
        return False

    def _moved_goals(self) -> list[Root]:
        start, regions = self.starts[0].cell, self._precomputed.regions
        return moved_goals(self._robot, self._goal_poses, self.tolerance, start, regions)

    def _excess(self, solution: Solution) -> float:
        return cost_of(solution.track) - self._search.coarse_cost(solution.start, solution.goal)
