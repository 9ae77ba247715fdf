"""The legs of a path through waypoints: search for one, or reuse it, and join them all."""

from collections.abc import Sequence
from dataclasses import replace
from math import dist
from typing import Any, NamedTuple, Protocol

import numpy as np
from numpy.typing import ArrayLike

from astar_planner.core.deadline import Stop
from astar_planner.core.plan import Plan, Status
from astar_planner.core.settings import Settings
from astar_planner.core.types import Poses
from astar_planner.maps.grid import Grid
from astar_planner.spaces.robot_model import RobotModel

Place = tuple[float, ...]
"""x and y, and perhaps a yaw."""


class Leg(NamedTuple):
    """A search that is asked for."""

    start: Place
    goal: Place
    tolerance: float | None
    """None is the query's own."""


class Stuck(Exception):
    """No leg leads to the waypoint of this index."""

    def __init__(self, index: int, failure: Plan) -> None:
        self.index, self.failure = index, failure


class _PlanCall(Protocol):
    def __call__(
        self, start: Any, goal: Any, *, stop: Stop, deadline: float, goal_tolerance: float | None
    ) -> Plan: ...


class LegPlanner(Protocol):
    """What the legs need of a `Planner`."""

    @property
    def settings(self) -> Settings: ...

    @property
    def grid(self) -> Grid | None: ...

    @property
    def robot_model(self) -> RobotModel: ...

    @property
    def plan(self) -> _PlanCall: ...

    @property
    def plan_aside(self) -> _PlanCall: ...

    def first_invalid_pose(self, poses: ArrayLike) -> int | None: ...


class LegSearch:
    """Remembers the finished legs between waypoints, and gives them again while they are valid.

    The first leg begins at the robot, and is always searched for.
    """

    def __init__(self, goal_tolerance: float | None, earlier: "LegSearch | None") -> None:
        self.expansions, self._goal_tolerance = 0, goal_tolerance
        self._found: dict[Leg, Plan] = {}
        self._inherited: dict[Leg, Plan] = {}
        if earlier is not None:  # One that was dropped half-way has not asked for all that it had.
            self._inherited = (earlier._inherited if earlier._is_partial else {}) | earlier._found
        self._is_partial: bool = True

    def use(self, planner: LegPlanner, stop: Stop, main_tree: bool) -> None:
        self._planner, self._stop, self._main_tree = planner, stop, main_tree

    def note_whole_path(self) -> None:
        self._is_partial = False

    def run(self, index: int, leg: Leg, deadline: float, *, is_last: bool) -> Plan:
        planner = self._planner
        key = leg if planner.settings.has_headings else leg._replace(start=leg.start[:2])
        plan = self._found.get(key, self._inherited.get(key)) if index else None
        if plan is None or planner.first_invalid_pose(plan.poses) is not None:
            search = planner.plan if self._main_tree else planner.plan_aside
            tolerance = self._goal_tolerance if leg.tolerance is None else leg.tolerance
            plan = search(
                leg.start, leg.goal, stop=self._stop, deadline=deadline, goal_tolerance=tolerance
            )
            self.expansions += plan.expansions
            if plan.status is Status.OK and planner.settings.has_headings:
                # Imported late, so that a planner for a disc loads nothing of the lattice.
                from astar_planner.spaces.lattice.waypoint_joints import with_rounded_joints

                robot: Any = planner.robot_model
                plan = with_rounded_joints(plan, robot, at_start=index > 0, at_end=not is_last)
        if index and plan.status is Status.OK and not plan.unfinished:
            self._found[key] = plan
        return plan


def joined_poses(legs: list[Plan]) -> Poses:
    poses = np.concatenate([legs[0].poses[:1], *(leg.poses[1:] for leg in legs)])
    poses[-1, 2] = legs[-1].poses[-1, 2]
    return poses


def joined(legs: list[Plan], indices: list[int], waypoints: Sequence[Place], cell: float) -> Plan:
    """`indices` says to which waypoint each leg leads. The last leg to a waypoint ends at it."""
    ends = np.cumsum([len(leg.poses) - 1 for leg in legs])
    served_by = np.take(indices, np.searchsorted(indices, np.arange(len(waypoints))))
    at_waypoints = tuple(ends[np.searchsorted(indices, served_by, side="right") - 1].tolist())
    if len(legs) == 1:
        return replace(legs[0], waypoint_indices=at_waypoints)
    poses = joined_poses(legs)
    length, unknown = sum(leg.length for leg in legs), sum(leg.unknown_length for leg in legs)
    message = f"Found a path of {length:.2f} m in {len(legs)} legs"
    if unknown:
        message += f"; {unknown:.2f} m of it lie in unknown space"
    miss, x, y = max(
        (dist(poses[at, :2], place[:2]), *place[:2])
        for at, place in zip(at_waypoints, waypoints, strict=True)
    )
    if miss >= cell:
        message += f"; it misses the waypoint ({x:.2f}, {y:.2f}) by {miss:.2f} m, and none by more"
    return Plan(
        Status.OK,
        f"{message}.",
        poses=poses,
        cells=np.concatenate([legs[0].cells[:1], *(leg.cells[1:] for leg in legs)]),
        cost=sum(leg.cost for leg in legs),
        length=length,
        bound=max(leg.bound for leg in legs),
        repaired=legs[0].repaired,
        unfinished=any(leg.unfinished for leg in legs),
        unknown_length=unknown,
        waypoint_indices=at_waypoints,
    )
