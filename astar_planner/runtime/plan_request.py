"""A one-off request for a path, from a service or an action."""

from collections.abc import Callable, Sequence
from concurrent.futures import Future, InvalidStateError
from contextlib import suppress
from dataclasses import replace
from time import monotonic
from typing import NamedTuple

from astar_planner.core.limits import MAX_WAYPOINTS, LimitExceeded
from astar_planner.core.plan import Plan, Status
from astar_planner.core.types import NO_POSES, Pose, Poses
from astar_planner.navigation.status_report import NodeState, Report, Unavailable
from astar_planner.queries.waypoint_query import WaypointQuery
from astar_planner.runtime.frame_transformer import FrameTransformer, StampedPose
from astar_planner.runtime.planner_updater import PlannerUpdater
from astar_planner.runtime.pose_sources import PoseSources

# The map or a transform may be a moment behind the request. Nav2 waits as long for its costmap.
_WAIT_FOR_INPUT_SECONDS = 1.0


class Answer(NamedTuple):
    report: Report
    poses: Poses = NO_POSES
    frame: str = ""


class PlanRequest:
    """Asks for a path through `waypoints`, from `start` or, if that is None, from the robot."""

    def __init__(
        self,
        start: StampedPose | None,
        waypoints: Sequence[StampedPose],
        *,
        is_action: bool = False,
        goal_tolerance: float | None = None,
    ) -> None:
        check_waypoint_count(len(waypoints))
        self.answer: Future[Answer] = Future()
        self.retry_key = (start and start.planar, waypoints[-1].planar) if is_action else None
        """It is the same when a behaviour tree asks again, though the robot has moved."""
        self._start, self._waypoints = start, waypoints
        self._may_use_main_tree = is_action and len(waypoints) == 1
        self._goal_tolerance = goal_tolerance
        self._wait_until = monotonic() + _WAIT_FOR_INPUT_SECONDS
        self.poses: list[Pose] = []
        """The start and the waypoints, once they have been placed on the map."""
        self._query: WaypointQuery | None = None
        self._frame = self._warning = ""

    def resolve(self, answer: Answer) -> None:
        """Give the answer, from any thread. Only the first one counts."""
        with suppress(InvalidStateError):
            self.answer.set_result(answer)

    def advance(
        self,
        state: PlannerUpdater,
        transformer: FrameTransformer,
        robot: PoseSources,
        stop: Callable[[], bool],
        main_tree_is_free: bool,
    ) -> Answer | None:
        """Work until `stop()`, and return the answer once there is one.

        Raise `Unavailable` while an input is missing that may yet come.
        """
        try:
            state.catch_up()
            if self._query is None or self._frame != state.frame:
                self._query, self._frame = self._new_query(state, transformer, robot), state.frame
            state.make_room_for("request", *self.poses)
            is_answered = self.answer.done  # The query keeps `stop`, which must not keep `self`.
            plan = self._query.advance(
                state.planner,
                lambda: stop() or is_answered(),
                main_tree=self._may_use_main_tree and main_tree_is_free,
            )
            if plan is None or (plan.status is Status.OK and not self._is_still_valid(plan, state)):
                return None
            return Answer(replace(Report.of(plan), warning=self._warning), plan.poses, self._frame)
        except LimitExceeded as error:
            return Answer(Report(NodeState.BAD_REQUEST, str(error)))
        except Unavailable as missing:
            if monotonic() < self._wait_until:
                raise
            return Answer(missing.report)

    def _new_query(
        self, state: PlannerUpdater, transformer: FrameTransformer, robot: PoseSources
    ) -> WaypointQuery:
        frame, settings = state.frame, state.planner.settings
        if self._start is None:
            start = robot.locate(frame, settings)
            self._warning = robot.warning
        else:
            start = transformer.onto_map(frame, self._start, "start").planar
        waypoints = [transformer.onto_map(frame, pose, "goal").planar for pose in self._waypoints]
        self.poses = [start, *waypoints]
        places = settings.node_waypoints(waypoints)
        return WaypointQuery(start, places, settings.max_planning_time, self._goal_tolerance)

    def _is_still_valid(self, plan: Plan, state: PlannerUpdater) -> bool:
        state.catch_up()
        return (
            state.frame == self._frame
            and state.planner.first_invalid_pose(plan.poses) is None
            and not state.newer_input_blocks(plan.poses)
        )


def check_waypoint_count(count: int) -> None:
    if count > MAX_WAYPOINTS:
        raise ValueError(f"there are {count:,} waypoints; the limit is {MAX_WAYPOINTS:,}")
