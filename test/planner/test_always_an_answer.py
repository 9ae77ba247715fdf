"""A search ends, whatever keeps changing. These tests count work, on a clock that work drives."""

from itertools import count

import numpy as np
import pytest

from astar_planner import Grid, Planner, Settings, Status, load_map

SLICES_PER_CALL = 8


@pytest.fixture(autouse=True)
def work_clock(monkeypatch):
    """Each look at the clock takes one slice's time, so a deadline is a fixed amount of work."""
    ticks = count()
    monkeypatch.setattr("astar_planner.core.deadline.perf_counter", lambda: next(ticks) * 3e-4)


def planner_on(grid, **settings):
    planner = Planner(Settings(deadline=SLICES_PER_CALL * 3e-4, **settings))
    planner.set_map(grid)
    return planner


def calls_until_a_path(planner, query_for, most=2000):
    """`query_for(call)` may change the map, and returns the start and the goal."""
    for call in range(1, most + 1):
        start, goal = query_for(call)
        plan = planner.plan(start, goal)
        if plan.status is not Status.TIMEOUT:
            assert plan.status is Status.OK, plan.message
            assert planner.first_invalid_pose(plan.poses) is None
            assert tuple(plan.poses[0, :2]) == start
            assert np.hypot(*(plan.poses[-1, :2] - goal)) <= planner.settings.goal_tolerance
            return call
    pytest.fail(f"no path in {most} calls")


@pytest.fixture(scope="module")
def maze(shared_maps):
    data = load_map(shared_maps / "movingai/maze512-32-0.map").data
    return Grid(data.repeat(8, 0).repeat(8, 1)), (7.0, 7.0), (190.0, 190.0)


SEARCHES = [
    {},
    {"heuristic": "octile"},
    {"incremental": False},
    {"algorithm": "dijkstra"},
    {"algorithm": "jps"},
]


@pytest.mark.parametrize("settings", SEARCHES, ids=str)
def test_on_a_large_maze_that_never_keeps_still(maze, settings):
    grid, start, goal = maze
    if settings.get("algorithm") == "jps":  # It is slow where walls have a clearance cost.
        settings = settings | {"inflation_radius": 0}
    planner = planner_on(grid, **settings)
    quiet = calls_until_a_path(planner, lambda _: (start, goal))
    assert quiet > 5
    row, col = (int(at) for at in grid.to_cells(*goal))

    def a_distant_cell_flips(call):
        planner.patch_map(row - 40, col + 5, [[5 * (call % 2)]])
        return start, goal

    def the_pose_flips(call):
        return (start[0] + 0.06 * (call % 2), start[1]), goal

    def an_obstacle_blinks_by_the_goal(call):
        planner.patch_map(row - 14, col - 2, np.full((4, 4), 100 * (call % 2)))
        return start, goal

    for disturbance in (a_distant_cell_flips, the_pose_flips, an_obstacle_blinks_by_the_goal):
        planner = planner_on(grid, **settings)
        calls_until_a_path(planner, disturbance, most=2 * quiet + 1)


def test_a_goal_that_creeps(shared_maps):
    grid = load_map(shared_maps / "formats/big_office.yaml")
    start, goal = (20.0, 5.0), (-1.8, 23.8)
    quiet = calls_until_a_path(planner_on(grid), lambda _: (start, goal))
    planner = planner_on(grid)
    for lap in range(5):
        calls_until_a_path(
            planner,
            lambda call, lap=lap: (start, (goal[0] + 0.02 * (call + lap), goal[1])),
            2 * quiet + 1,
        )


def test_a_blocked_goal_on_a_thin_wall_with_a_far_patch_before_each_call():
    data = np.zeros((4000, 4000), np.int8)
    data[100:3000, 2000] = 100
    planner = planner_on(Grid(data), goal_tolerance=0.3)

    def query(call):
        planner.patch_map(3900, 50, np.full((3, 3), 100 * (call % 2)))
        return (90.0, 50.0), (100.02, 50.0)

    assert calls_until_a_path(planner, query, most=40) > 1
    assert calls_until_a_path(planner, query, most=2)


def test_a_blocked_goal_on_a_thin_wall_while_every_row_keeps_changing():
    data = np.zeros((3000, 3000), np.int8)
    data[100:2000, 2000] = 100
    planner = planner_on(Grid(data), goal_tolerance=0.3)

    def query(call):
        planner.patch_map(0, 50, np.full((3000, 1), 100 * (call % 2)))
        return (99.0, 50.0), (100.02, 50.0)

    assert calls_until_a_path(planner, query, most=20) > 1


def test_an_obstacle_on_the_place_that_the_robot_has_left(maze):
    grid, start, goal = maze
    start = (start[0] + 170, start[1] + 150)
    quiet = calls_until_a_path(planner_on(grid, heuristic="octile"), lambda _: (start, goal))
    planner = planner_on(grid, heuristic="octile")
    assert planner.plan(start, goal).status is Status.TIMEOUT
    planner.patch_map(*(int(at) for at in grid.to_cells(*start)), [[100]])
    calls_until_a_path(planner, lambda _: ((start[0] + 0.5, start[1]), goal), most=quiet + 2)


def test_a_goal_on_which_a_wide_obstacle_blinks(maze):
    grid, start, goal = maze
    quiet = calls_until_a_path(planner_on(grid), lambda _: (start, goal))
    planner = planner_on(grid, goal_tolerance=1.0)
    row, col = (int(at) for at in grid.to_cells(*goal))

    def query(call):
        planner.patch_map(row - 8, col - 8, np.full((17, 17), 100 * (call % 2)))
        return start, goal

    calls_until_a_path(planner, query, most=3 * quiet)


def test_no_path_is_an_answer_too():
    data = np.zeros((3000, 3000), np.int8)
    data[:, 1500] = 100
    planner = planner_on(Grid(data), heuristic="octile", robot_radius=0)
    for call in range(200):
        planner.patch_map(1000, 2500, np.full((4, 4), 100 * (call % 2)))
        if (plan := planner.plan((10, 50), (125.5, 50))).status is not Status.TIMEOUT:
            break
    assert plan.status is Status.NO_PATH
