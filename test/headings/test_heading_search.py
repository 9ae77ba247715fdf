"""The promises of the search with headings: carrying on, reuse, limits, routes and waypoints."""

import subprocess
import sys
from copy import deepcopy
from itertools import count
from math import pi

import numpy as np
import pytest
from body_oracle import RECTANGLE, BodyOracle, assert_drivable, steps_of
from rooms import fill, planner_on, walled_room

from astar_planner import Status
from astar_planner.navigation.is_path_valid import invalid_poses_ahead
from astar_planner.navigation.navigator import Navigator
from astar_planner.navigation.status_report import NodeState
from astar_planner.queries.waypoint_query import WaypointQuery

TROLLEY = {"footprint": RECTANGLE}
CAR = TROLLEY | {"minimum_turning_radius": 0.8}
REVERSING_CAR = CAR | {"allow_reversing": True}
ROBOTS = pytest.mark.parametrize(
    "robot", [TROLLEY, CAR, REVERSING_CAR], ids=["spot", "car", "reversing"]
)
START, GOAL = (1.5, 1.5, pi / 2), (28.5, 1.5, -pi / 2)


def slalom():
    grid = walled_room(30, 10)
    for i, x in enumerate(range(4, 28, 4)):
        fill(grid, (x, x + 0.3), (0, 7) if i % 2 == 0 else (3, 10))
    return grid


def after(slices):
    calls = count()
    return lambda: next(calls) >= slices


@ROBOTS
def test_a_search_that_is_cut_short_carries_on_to_the_same_path(robot):
    whole, planner = planner_on(slalom(), **robot).plan(START, GOAL), planner_on(slalom(), **robot)
    plans = [planner.plan(START, GOAL, stop=after(1))]
    while plans[-1].unfinished:
        plans.append(planner.plan(START, GOAL, stop=after(1)))
    assert plans[0].status is Status.CANCELLED
    assert plans[-2].status is Status.OK
    BodyOracle(slalom(), planner.settings).assert_plan(plans[-2], START, GOAL)
    assert np.array_equal(plans[-1].poses, whole.poses)
    assert sum(plan.expansions for plan in plans) == whole.expansions
    assert planner.plan(START, GOAL).expansions == 0


def test_a_deadline_that_is_too_short_is_a_timeout():
    planner = planner_on(slalom(), **CAR)
    plan = planner.plan(START, GOAL, deadline=1e-9)
    assert (plan.status, plan.unfinished) == (Status.TIMEOUT, True)
    assert planner.plan(START, GOAL).repaired


def test_a_stream_of_changes_does_not_keep_the_search_from_ending():
    planner = planner_on(slalom(), **REVERSING_CAR)
    for call in range(200):
        planner.patch_map(190, 590, [[100 * (call % 2)]])
        start, goal = (1.5, 1.5 + 0.01 * (call % 2), pi / 2), (28.5, 1.5 + 0.002 * call, -pi / 2)
        if (plan := planner.plan(start, goal, stop=after(2))).status is Status.OK:
            break
    BodyOracle(planner.grid, planner.settings).assert_plan(plan, start, goal)


def poses_searched(planner):
    return sum(search.expansions for search in planner._planners["active"].search.trees.both)


@ROBOTS
def test_a_change_of_the_map_reuses_the_path(robot):
    planner = planner_on(slalom(), **robot)
    first, work = planner.plan(START, GOAL), poses_searched(planner)
    assert planner.explored_grid().data.any()
    planner.patch_map(190, 590, [[100]])
    again = planner.plan(tuple(first.poses[30]), GOAL)
    assert (again.repaired, poses_searched(planner)) == (True, 0)

    row, col = planner.grid.points_of(first.poses)[np.argmax(first.poses[:, 0] > 14)].astype(int)
    planner.patch_map(row - 2, col - 2, np.full((4, 4), 100))
    detour = planner.plan(START, GOAL)
    BodyOracle(planner.grid, planner.settings).assert_plan(detour, START, GOAL)
    assert detour.repaired
    assert poses_searched(planner) < work
    assert detour.cost < 1.05 * deepcopy(planner).plan(START, GOAL).cost


@ROBOTS
def test_a_door_that_opens_is_taken(robot):
    planner = planner_on(slalom(), **robot)
    before = planner.plan(START, GOAL)
    planner.set_map(fill(slalom(), (12, 12.3), (0.5, 3), 0))
    assert planner.plan(START, GOAL).length < before.length - 5


def test_a_lower_weight_finds_a_path_that_is_no_costlier_and_both_bounds_are_true():
    grid, query = fill(walled_room(), (5, 5.2), (0, 4)), ((2, 1.5, pi), (8, 1.5, pi))
    quick, best = (planner_on(grid, **REVERSING_CAR, lattice_weight=w).plan(*query) for w in (2, 1))
    assert best.expansions > quick.expansions
    assert quick.cost / quick.bound <= best.cost <= quick.cost


def dog_leg():
    grid = fill(walled_room(20, 10), (9, 11), (0, 10))
    for x, y in (((9, 10.4), (3, 3.75)), ((9.65, 10.4), (3, 7)), ((9.65, 11), (6.25, 7))):
        fill(grid, x, y, 0)  # Wide enough for the body, but with corners that it cannot take.
    return grid


def test_a_hopeless_search_does_not_hold_up_a_query_that_has_become_easy():
    planner = planner_on(dog_leg(), **TROLLEY)
    assert planner.plan((3, 5, 0), (17, 5, 0), stop=after(30)).status is Status.CANCELLED
    planner.set_map(fill(dog_leg(), (9, 11), (8, 9.9), 0))
    plan = planner.plan((3, 5, 0), (17, 5, 0))
    assert (plan.status, plan.expansions < 100_000) == (Status.OK, True)


def test_a_hopeless_search_stops_at_the_memory_limit(monkeypatch):
    grid = dog_leg()
    monkeypatch.setattr("astar_planner.spaces.lattice.one_way_search.MAX_SEARCH_POSES", 20_000)
    planner = planner_on(grid, **TROLLEY)
    plan = planner.plan((3, 5, 0), (17, 5, 0))
    assert (plan.status, plan.unfinished) == (Status.TIMEOUT, False)
    assert "memory limit" in plan.message
    assert planner.plan((3, 5, 0), (17, 5, 0)).expansions == 0
    assert WaypointQuery((3, 5, 0), [(17, 5, 0)], 0).advance(planner, bool).status is Status.TIMEOUT
    assert planner.plan((3, 5, 0), (6, 8, 0)).status is Status.OK


def navigator_to(goal, grid, start, **settings):
    navigator = Navigator(planner_on(grid, **settings))
    navigator.set_goal(goal)
    navigator.update(start)
    return navigator


@pytest.mark.parametrize("robot", [CAR, REVERSING_CAR, TROLLEY])
def test_a_robot_a_little_off_its_route_keeps_it_and_rejoins_it_by_driving(robot):
    grid = fill(walled_room(), (5, 5.2), (0, 3.5))
    navigator = navigator_to((8.5, 1.5, -1), grid, (1.5, 1.5, 1), **robot)
    route, oracle, from_the_robot = navigator.route, BodyOracle(grid, navigator.planner.settings), 0
    for x, y, yaw in route.poses[3:-8:3]:
        pose = x - 0.05 * np.sin(yaw), y + 0.05 * np.cos(yaw), yaw + np.radians(3)
        navigator.update(pose)
        assert navigator.route is route
        oracle.assert_path(navigator.path)
        assert abs(steps_of(navigator.path)[1]).sum() < abs(steps_of(route.poses)[1]).sum() + 1
        assert np.hypot(*(navigator.path[0, :2] - pose[:2])) < 0.06
        from_the_robot += tuple(navigator.path[0]) == pose
    assert from_the_robot > len(route.poses) / 4


@pytest.mark.parametrize("robot", [TROLLEY | {"allow_reversing": True}, REVERSING_CAR])
def test_the_path_shrinks_leg_by_leg_as_the_robot_backs_into_a_bay(robot):
    bay = fill(fill(walled_room(), (0, 10), (4, 6)), (4.5, 5.5), (4, 5.9), 0)
    navigator = navigator_to((5, 5, -pi / 2), bay, (2, 2, pi), **robot, xy_goal_tolerance=0.01)
    route = navigator.route
    for i, pose in enumerate(route.poses[:-1].tolist()):
        navigator.update(tuple(pose))
        assert navigator.route is route or i > len(route.poses) - 5
        assert navigator.route is None or abs(len(navigator.path) - len(route.poses[i:])) <= 1
    assert navigator.update(route.end).state is NodeState.GOAL_REACHED


def test_a_controller_that_changes_gear_early_is_not_sent_back():
    bay = fill(fill(walled_room(), (0, 10), (4, 6)), (4.5, 5.5), (4, 5.9), 0)
    navigator = navigator_to((5, 5, -pi / 2), bay, (2, 2, 0), **REVERSING_CAR)
    poses = navigator.route.poses
    cusp = np.argmax(steps_of(poses)[0] < 0)
    for pose in [*poses[: cusp - 3], *poses[cusp + 4 : cusp + 10]]:
        navigator.update(tuple(pose))
    assert (steps_of(navigator.path)[0] < 0).all()


def test_a_turn_on_the_spot_is_checked_where_the_robot_really_stands():
    grid = fill(walled_room(), (0, 10), (0, 1))
    navigator = navigator_to((2.5, 1.65, 3.0), grid, (2.5, 1.65, 0), **TROLLEY)
    route = navigator.route
    navigator.observe((2.5, 1.51, 0))
    assert route is not None and navigator.route is None


def test_a_tiny_turning_radius_is_as_good_as_none():
    planner = planner_on(walled_room(), minimum_turning_radius=1e-300)
    assert planner.plan((2, 2, 3), (6, 5, 3)).length == pytest.approx(5, abs=0.01)


def dead_end():
    return fill(fill(walled_room(), (0, 3), (2, 4)), (0.05, 3), (2.6, 3.4), 0)


def test_a_robot_that_is_turned_round_in_a_dead_end_gets_a_path():
    navigator = navigator_to((7, 3, 0), dead_end(), (2, 3, pi), **TROLLEY)
    assert navigator.report.state is Status.NO_PATH
    assert navigator.update((2, 3, 0)).state is Status.OK


def test_a_route_in_reverse_is_withdrawn_as_soon_as_reversing_is_forbidden():
    navigator = navigator_to((7, 3, 0), dead_end(), (2, 3, pi), **TROLLEY, allow_reversing=True)
    assert len(navigator.path)
    navigator.planner.configure(navigator.planner.settings.updated({"allow_reversing": False}))
    navigator.settings_changed()
    assert not len(navigator.path)


@pytest.mark.parametrize("overshoot", [0, 0.005, 0.12])
def test_a_turn_on_the_spot_is_checked_until_the_robot_has_made_it(overshoot):
    planner = planner_on(fill(walled_room(), (5, 5.05), (3.4, 3.45)), **TROLLEY)
    turn = [(5, 3, yaw) for yaw in np.linspace(pi, 0, 33)]
    path = np.array(turn + [(5 + 0.05 * i, 3, 0) for i in range(1, 40)])
    assert invalid_poses_ahead(planner, path, (5 + overshoot, 3, pi))
    assert not invalid_poses_ahead(planner, path, (5.01 + overshoot, 3, 0))


def test_the_poses_of_a_turn_on_the_spot_have_the_very_same_position():
    lengths = abs(
        steps_of(planner_on(slalom(), **TROLLEY).plan((1.51, 1.52, -2), (28.53, 1.54, 2)).poses)[0]
    )
    assert (lengths == 0).sum() > 20
    assert lengths[lengths > 0].min() > 1e-3


def test_a_goal_has_any_heading_if_any_yaw_is_near_enough():
    navigator = navigator_to((7, 3, pi), walled_room(), (3, 3, 0), **CAR, yaw_goal_tolerance=pi)
    assert navigator.path[:, 1:] == pytest.approx(np.tile((3, 0), (81, 1)))


@ROBOTS
def test_the_legs_between_waypoints_join_smoothly(robot):
    planner = planner_on(walled_room(14, 10), **robot)
    waypoints = [(6, 7), (10, 3), (4, 3, pi)]
    plan = planner.plan_through((2, 5, 0), waypoints)
    assert_drivable(plan.poses, planner.settings)
    assert all((plan.poses[:, :2] == waypoint[:2]).all(axis=1).any() for waypoint in waypoints)


def test_a_planner_with_no_footprint_loads_nothing_of_this():
    program = (
        "import sys, numpy, astar_planner as ap; planner = ap.Planner();"
        "planner.set_map(ap.Grid(numpy.zeros((40, 40)))); planner.plan((0.5, 0.5), (1.5, 1.5));"
        "print([name for name in sys.modules if '.lattice' in name or '.body' in name])"
    )
    assert subprocess.check_output([sys.executable, "-c", program], text=True) == "[]\n"
