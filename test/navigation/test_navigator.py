from dataclasses import replace

import numpy as np
import pytest
from floors import GOAL, PILLAR, START, WALL, is_detour, is_straight, room, serpentine, steps
from oracle import Oracle

from astar_planner import Grid, Planner, Settings, Status
from astar_planner.navigation.navigator import Navigator
from astar_planner.navigation.status_report import NodeState

POINT_ROBOT = {"robot_radius": 0.0, "inflation_radius": 0.0}


def navigating(grid, start=START, goal=GOAL, **settings):
    planner = Planner(Settings(**{"deadline": 0.0} | settings))
    planner.set_map(grid)
    navigator = Navigator(planner)
    navigator.set_goal(goal)
    navigator.update(start)
    return navigator


def change_map(navigator, grid, robot=START):
    navigator.planner.set_map(grid)
    navigator.map_changed()
    return navigator.update(robot)


def retune(navigator, **changes):
    navigator.planner.configure(replace(navigator.planner.settings, **changes))


def test_the_first_path_is_the_planners_own():
    navigator = navigating(room(PILLAR))
    navigator.update(START)
    assert np.array_equal(navigator.path, navigator.planner.plan_aside(START, GOAL).poses)


@pytest.mark.parametrize("wobble", [0.0, 0.04, 0.2])
def test_a_moving_robot_gets_its_route_trimmed_evenly_without_a_search(wobble):
    grid = room(PILLAR)
    navigator = navigating(grid)
    route, report, kept = navigator.path, navigator.report, navigator.route
    oracle, random = Oracle(grid, navigator.planner.settings), np.random.default_rng(1)
    for pose in route[3:-15:7]:
        robot = tuple(pose + random.uniform(-wobble, wobble, 3))
        assert navigator.update(robot) is report
        path = navigator.path
        assert tuple(path[0]) == robot
        assert tuple(path[-1]) == GOAL
        assert steps(path).min() > 0.04
        assert steps(path).max() < 0.0501
        heading = np.arctan2(*np.diff(path[1:, 1::-1], axis=0).T)
        assert np.cos(heading - path[1:-1, 2]).min() > 0.95
        oracle.assert_valid_path(path)
    assert navigator.route is kept


def test_a_route_of_few_poses_is_kept_too():
    navigator = navigating(room(np.s_[:40, 50]), pose_spacing=2.0, **POINT_ROBOT)
    route, kept = navigator.path, navigator.route
    for share in np.linspace(0.1, 0.9, 9):
        navigator.update(tuple(route[0] + share * (route[1] - route[0])))
    assert navigator.route is kept


def test_a_path_past_the_limit_on_poses_is_refused_once():
    navigator = navigating(
        Grid(np.zeros((1, 9)), 1000.0), goal=(8500.0, 1.0, 0.0), pose_spacing=0.001
    )
    assert navigator.report.state is NodeState.BAD_REQUEST
    assert "limit" in navigator.report.message
    assert not navigator.wants_search


def test_a_blocked_route_is_repaired_then_withdrawn_then_back():
    navigator = navigating(room())
    assert change_map(navigator, room(PILLAR)).state is Status.OK
    assert is_detour(navigator.path)
    assert change_map(navigator, room(WALL)).state is Status.NO_PATH
    assert not len(navigator.path)
    assert not navigator.wants_search
    assert change_map(navigator, room()).state is Status.OK
    assert is_straight(navigator.path)


def test_an_obstacle_behind_the_robot_changes_nothing():
    navigator = navigating(room())
    kept = navigator.route
    change_map(navigator, room(PILLAR), robot=(7.0, 3.05, 0.0))
    assert navigator.route is kept
    assert is_straight(navigator.path)


def test_a_start_that_jitters_keeps_its_side_until_the_other_is_clearly_cheaper():
    data = np.zeros((21, 21), np.int8)
    data[8:13, 8:13] = 100
    navigator = navigating(Grid(data, 1.0), (2.5, 11.5, 0.0), (20.5, 10.5, 0.0), **POINT_ROBOT)

    def passes_above():
        return navigator.path[:, 1].max() >= 13

    for i, y in enumerate([9.5, 10.5, 11.5, 9.5] * 3):
        data[0, 0] = i  # Each change of the map brings a new search.
        change_map(navigator, Grid(data, 1.0), robot=(2.5, y, 0.0))
        assert passes_above()
    data[13:, 8:13] = 60
    change_map(navigator, Grid(data, 1.0), robot=(2.5, 9.5, 0.0))
    assert not passes_above()


@pytest.mark.parametrize(("margin", "switches"), [(0.05, False), (0.0, True)])
def test_switch_margin_says_what_is_clearly_cheaper(margin, switches):
    navigator = navigating(room(np.s_[30, 50]), switch_margin=margin)
    change_map(navigator, room())
    assert is_straight(navigator.path) == switches


def test_new_settings_replace_the_route_whatever_it_costs():
    navigator = navigating(room(np.s_[30, 50]))
    before = np.ptp(navigator.path[:, 1])
    retune(navigator, inflation_radius=0.0)
    navigator.settings_changed()
    navigator.update(START)
    assert np.ptp(navigator.path[:, 1]) < before - 0.2


def test_a_valid_path_survives_a_timeout_and_a_blocked_one_does_not():
    grid, start = serpentine(400), (1.0, 1.0, 0.0)
    navigator = navigating(grid, start, (1.0, 39.0, 0.0), incremental=False)
    path = navigator.path
    retune(navigator, deadline=1e-6)
    grid.data[399, 399] = 100
    assert change_map(navigator, grid, start).state is Status.TIMEOUT
    assert np.array_equal(navigator.path, path)

    row, col = map(int, grid.to_cells(*path[300, :2]))
    grid.data[row, col] = 100
    assert change_map(navigator, grid, start).state is Status.TIMEOUT
    assert not len(navigator.path)
    while navigator.wants_search:
        navigator.update(start)
    assert navigator.planner.first_invalid_pose(navigator.path) is None


def test_a_hurried_path_gives_way_to_the_final_one():
    data = np.where(np.random.default_rng(2).random((900, 900)) < 0.5, 0, 10).astype(np.int8)
    start, goal = (1.0, 1.0, 0.0), (88.0, 60.0, 0.0)
    navigator = navigating(Grid(data, 0.1), start, goal, deadline=0.002, switch_margin=1.0)
    bounds = set()
    while navigator.wants_search:
        bounds.add(navigator.update(start).plan.bound)
    assert any(1 < bound < np.inf for bound in bounds)
    assert navigator.report.plan.bound == 1
    assert np.array_equal(navigator.path, navigator.report.plan.poses)


def test_an_interrupted_search_leaves_no_old_path_and_resumes():
    navigator = navigating(room())
    navigator.set_goal((9.0, 5.0, 0.0))
    assert navigator.update(START, stop=lambda: True).state is NodeState.PLANNING
    assert not len(navigator.path)
    assert navigator.update(START).state is Status.OK


def test_arriving_needs_the_position_and_the_yaw():
    navigator = navigating(room(), goal=(9.05, 3.05, 3.1))
    assert navigator.update((8.8, 3.05, 3.1)).state is Status.OK
    for x in (9.0, 9.05, 9.1):
        assert navigator.update((x, 3.05, 0.0)).state is Status.OK
        assert tuple(navigator.path[-1]) == (9.05, 3.05, 3.1)
    assert navigator.update((9.0, 3.05, -3.1)).state is NodeState.GOAL_REACHED
    assert navigator.goal is None
    assert not len(navigator.path)
    assert navigator.update(START).state is NodeState.GOAL_REACHED


def test_with_a_controller_arriving_is_left_to_it():
    navigator = navigating(room(), start=GOAL, follow_path=True)
    assert navigator.update((9.0, 3.05, 0.0)).state is Status.OK
    assert len(navigator.path) == 2


def test_a_moved_goal_moves_back_when_freed_and_is_reached_where_it_was_moved_to():
    blocked = room(np.s_[30, 90])
    navigator = navigating(blocked, goal_tolerance=0.5, xy_goal_tolerance=0.05)
    moved = tuple(navigator.path[-1])
    assert np.hypot(moved[0] - GOAL[0], moved[1] - GOAL[1]) > 0.2
    change_map(navigator, room())
    assert tuple(navigator.path[-1]) == GOAL
    change_map(navigator, blocked)
    assert navigator.update(moved).state is NodeState.GOAL_REACHED


@pytest.mark.parametrize("jump", [(1.0, 3.25), (3.0, 3.25), (8.5, 3.25), (0.2, 2.85), (2.0, 0.5)])
def test_a_jump_on_a_route_that_doubles_back_never_crosses_the_wall(jump):
    grid = room(np.s_[30, :90])
    navigator = navigating(grid, (0.5, 2.85, 0.0), (0.5, 3.25, 0.0), **POINT_ROBOT)
    navigator.update((3.0, 2.9, 0.0))
    robot = (*jump, 0.0)
    navigator.update(robot)
    assert tuple(navigator.path[0]) == robot
    Oracle(grid, navigator.planner.settings).assert_valid_path(navigator.path)
    fresh = navigator.planner.plan_aside(robot, navigator.goal)
    assert steps(navigator.path).sum() < fresh.length + 0.5


def test_a_failed_goal_is_tried_again_only_when_the_robot_changes_cell():
    navigator = navigating(room(PILLAR), start=(5.05, 3.05, 0.0))
    report = navigator.report
    assert report.state is Status.START_OCCUPIED
    assert navigator.update((5.06, 3.05, 0.0)) is report
    assert navigator.update(START).state is Status.OK


def test_the_goal_stays_in_the_world_when_the_map_moves_or_grows():
    navigator = navigating(room(shape=(60, 50)))
    assert navigator.report.state is Status.GOAL_OUTSIDE_MAP
    for origin in [(0.0, 0.0, 0.0), (-0.23, 0.0, 0.0), (-0.2, -0.4, 0.05)]:
        assert change_map(navigator, room(origin=origin)).state is Status.OK
        assert tuple(navigator.path[-1]) == GOAL


@pytest.mark.parametrize("floor", [0, -1], ids=["free", "unknown"])
@pytest.mark.parametrize(("length", "box_at"), [(10, 4), (80, 4), (80, 41), (80, 77)])
def test_a_near_miss_makes_a_route_of_any_length_swerve(length, box_at, floor):
    grid = Grid(np.full((120, 20 * (length + 2)), floor, np.int8), 0.05)
    start = (1.025, 3.025, 0.0)
    navigator = navigating(grid, start, (1.025 + length, 3.025, 0.0))
    assert is_straight(navigator.path)
    grid.data[65:71, 20 * box_at : 20 * box_at + 6] = 100  # 0.225 m from the route.
    change_map(navigator, grid, start)
    beside_box = np.abs(navigator.path[:, 0] - box_at - 0.15) < 0.15
    assert 3.25 - navigator.path[beside_box, 1].max() > 0.45


def test_a_long_route_is_kept_when_another_is_only_a_little_shorter():
    start, goal = (1.05, 1.05, 0.0), (81.05, 1.05, 0.0)
    navigator = navigating(room(np.s_[:80, 410], shape=(120, 820)), start, goal)
    kept = navigator.route
    report = change_map(navigator, room(shape=(120, 820)), start)
    assert 1 < steps(kept.poses).sum() - report.plan.length < 3
    assert navigator.route is kept


def test_an_error_that_is_no_limit_is_not_blamed_on_the_request(monkeypatch):
    navigator = navigating(room())
    monkeypatch.setattr(navigator.planner, "plan", lambda *_, **__: int("a bug"))
    with pytest.raises(ValueError, match="a bug"):
        change_map(navigator, room(PILLAR))


def test_a_route_to_a_goal_that_has_crept_stays_until_it_is_replaced_and_ends_no_goal():
    navigator, crept = navigating(room()), (GOAL[0], GOAL[1] + 0.2, 0.0)
    navigator.set_goal(crept)
    assert navigator.update(START, stop=lambda: True).state is Status.OK
    assert tuple(navigator.path[-1]) == GOAL
    navigator.observe(GOAL)
    assert navigator.goal == crept
    navigator.update(START)
    assert tuple(navigator.path[-1]) == crept
