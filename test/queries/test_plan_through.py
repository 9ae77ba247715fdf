from math import cos, pi, sin, tau

import numpy as np
import pytest
from body_oracle import assert_drivable
from floors import GOAL, PILLAR, START, WALL, room, serpentine
from oracle import Oracle
from rooms import fill, planner_on, walled_room

from astar_planner import Status
from astar_planner.core.gears import gears_of

CORNER = (5.0, 5.0)
CAR = {"minimum_turning_radius": 1.0}
TROLLEY = {"footprint": "[[0.5, 0.3], [0.5, -0.3], [-0.5, -0.3], [-0.5, 0.3]]"}


def assert_passes(plan, waypoints, within=1e-9):
    assert plan.status is Status.OK, plan.message
    assert list(plan.waypoint_indices) == sorted(plan.waypoint_indices)
    misses = plan.poses[list(plan.waypoint_indices), :2] - [place[:2] for place in waypoints]
    assert np.hypot(*misses.T).max() <= within


def test_a_round_trip_passes_each_waypoint_and_costs_the_sum_of_its_legs():
    planner, waypoints = planner_on(room(PILLAR)), [START, GOAL, CORNER, CORNER, (5, 1), START]
    plan = planner.plan_through(START, waypoints)
    assert_passes(plan, waypoints)
    Oracle(planner.grid, planner.settings).assert_valid_path(plan.poses)
    assert plan.cost == pytest.approx(planner.costs(waypoints, waypoints).diagonal(1).sum())


def test_a_failure_says_at_which_waypoint_and_a_miss_is_named():
    planner = planner_on(room(WALL))
    plan = planner.plan_through(START, [(2, 2), GOAL, (1, 1)])
    assert (plan.status, plan.goal_index) == (Status.NO_PATH, 1)
    assert (
        "misses the waypoint (4.90, 3.00)" in planner.plan_through(START, [(4.9, 3), START]).message
    )


@pytest.mark.parametrize(
    ("waypoints", "cause"), [([], "at least one"), ([GOAL] * 1001, "1,000"), (GOAL, "must be")]
)
def test_bad_waypoints_are_refused(waypoints, cause):
    with pytest.raises(ValueError, match=cause):
        planner_on(room()).plan_through(START, waypoints)


@pytest.mark.parametrize("robot", [{}, CAR], ids=["disc", "car"])
def test_the_same_call_again_carries_on_while_the_map_changes(robot):
    grid = walled_room(14, 10) if robot else serpentine(200)
    planner, waypoints = planner_on(grid, **robot), [(11, 7), (3, 7), (7, 3)]
    assert planner.plan_through(START, waypoints, stop=lambda: True).status is Status.CANCELLED
    assert planner.plan_through(START, waypoints, deadline=1e-6).status is Status.TIMEOUT
    for call in range(5000):
        if call == 3:
            planner.patch_map(68, 70, np.full((4, 4), 100))
        if not (plan := planner.plan_through(START, waypoints, deadline=1e-4)).unfinished:
            break
    assert_passes(plan, waypoints, 0.15)
    assert not plan.unfinished
    assert planner.first_invalid_pose(plan.poses) is None


def test_a_car_drives_round_a_circle_of_waypoints_with_no_loop():
    planner = planner_on(walled_room(14, 10), **CAR)
    waypoints = [(7 + 2 * sin(turn), 5 - 2 * cos(turn)) for turn in np.arange(1, 13) * tau / 12]
    plan = planner.plan_through((7, 3, 0), waypoints)
    assert_passes(plan, waypoints, 0.15)
    assert_drivable(plan.poses, planner.settings)
    assert plan.length < 1.03 * tau * 2


@pytest.mark.parametrize("count", [6, 57])
def test_a_trolley_does_not_stop_to_turn_at_waypoints(count):
    planner, turns = planner_on(walled_room(14, 10), **TROLLEY), np.linspace(0, tau, count + 1)
    waypoints = [(7 + 2 * sin(turn), 5 - 2 * cos(turn)) for turn in turns[1:]]
    plan = planner.plan_through((7, 3, 0), waypoints)
    assert_passes(plan, waypoints)
    assert_drivable(plan.poses, planner.settings)
    assert (np.trim_zeros(gears_of(plan.poses)) == 1).all()
    assert plan.cost == pytest.approx(planner.path_cost(plan.poses), rel=1e-3)
    assert plan.length < 1.03 * tau * 2


def test_a_car_is_not_led_nose_first_up_to_a_wall():
    planner, waypoints = planner_on(walled_room(14, 10), **CAR), [(13.4, 5), (3, 7)]
    nose_first = planner.plan((3, 5, 0), waypoints[0]).poses[-1]
    assert planner.plan(nose_first, waypoints[1]).status is Status.NO_PATH
    plan = planner.plan_through((3, 5, 0), waypoints)
    assert_passes(plan, waypoints)
    assert_drivable(plan.poses, planner.settings)
    assert plan.length < 24


def test_a_given_heading_is_kept_and_a_dead_end_needs_reversing():
    grid = fill(fill(walled_room(8, 5), (5, 8), (0, 2.2)), (5, 8), (2.8, 5))
    planner = planner_on(grid, **CAR)
    plan = planner.plan_through((1, 1, 0), [(3, 2.5, pi / 2), (2, 4)])
    assert tuple(plan.poses[plan.waypoint_indices[0]]) == (3, 2.5, pi / 2)
    waypoints = [(7.4, 2.5), (2, 4)]
    assert planner.plan_through((2, 2.5, 0), waypoints).status is Status.NO_PATH
    planner.configure(planner.settings.updated({"allow_reversing": True}))
    plan = planner.plan_through((2, 2.5, 0), waypoints)
    assert_passes(plan, waypoints)
    assert_drivable(plan.poses, planner.settings)
