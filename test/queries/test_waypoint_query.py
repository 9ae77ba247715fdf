import itertools
from unittest.mock import patch

import numpy as np
import pytest
from floors import GOAL, PILLAR, START, is_straight, room, serpentine, steps
from oracle import Oracle
from scipy import ndimage

from astar_planner import Grid, Plan, Planner, Settings, Status
from astar_planner.queries.waypoint_query import WaypointQuery

CORNER = (5.0, 5.0, 2.0)


def planner_on(grid, **settings):
    planner = Planner(Settings(**settings))
    planner.set_map(grid)
    return planner


def finish(query, planner, stop=lambda: False, **options):
    while (plan := query.advance(planner, stop, **options)) is None:
        pass
    return plan


def test_the_path_passes_each_waypoint_and_repeats_no_pose():
    planner, last = planner_on(room(PILLAR)), (*GOAL[:2], 1.0)
    plan = finish(WaypointQuery(START, [START, CORNER, CORNER, GOAL, last], 0.0), planner)
    assert (tuple(plan.poses[0]), tuple(plan.poses[-1])) == (START, last)
    assert (plan.poses[:, :2] == CORNER[:2]).all(axis=1).sum() == 1
    assert steps(plan.poses).min() > 0.04
    assert plan.length == pytest.approx(steps(plan.poses).sum())
    Oracle(planner.grid, planner.settings).assert_valid_path(plan.poses)


def test_a_failure_names_its_waypoint():
    plan = finish(WaypointQuery(START, [CORNER, CORNER, (50.0, 1.0, 0.0)], 0.0), planner_on(room()))
    assert plan.status is Status.GOAL_OUTSIDE_MAP
    assert plan.message.startswith("Waypoint 3 of 3")
    assert not len(plan.poses)


def test_only_a_query_that_may_takes_the_main_tree():
    planner = planner_on(room())
    planner.plan(START, CORNER)
    finish(WaypointQuery(START, [GOAL], 0.0), planner)
    finish(WaypointQuery(START, [CORNER, GOAL], 0.0), planner)
    assert planner.plan(START, CORNER).repaired
    finish(WaypointQuery(START, [GOAL], 0.0), planner, main_tree=True)
    assert planner.plan(START, GOAL).repaired


def test_a_stop_between_legs_loses_nothing():
    planner, query = planner_on(room()), WaypointQuery(START, [CORNER, GOAL], 0.0)
    assert query.advance(planner, lambda: True) is None
    assert np.array_equal(
        finish(query, planner).poses,
        finish(WaypointQuery(START, [CORNER, GOAL], 0.0), planner).poses,
    )


@pytest.mark.parametrize(("limit", "status"), [(60.0, Status.OK), (1e-4, Status.TIMEOUT)])
def test_a_query_outlasts_the_deadline_but_not_its_own_limit(limit, status):
    planner = planner_on(serpentine(600), deadline=1e-5)
    assert finish(WaypointQuery(START, [(1.0, 59.0, 0.0)], limit), planner).status is status


def test_a_waypoint_too_near_a_wall_to_drive_through_moves_within_its_cell():
    planner, tight = planner_on(room(PILLAR)), (4.59, 3.02, 0.0)
    assert planner.plan(START, tight).poses[-1, 0] == tight[0]
    poses = finish(WaypointQuery(START, [tight, CORNER, GOAL], 0.0), planner).poses
    assert planner.first_invalid_pose(poses) is None
    assert np.hypot(*(poses[:, :2] - tight[:2]).T).min() < 0.071
    assert (poses[:, :2] == CORNER[:2]).all(axis=1).any()


def rough_floor():
    """Its costs make the exact search far longer than a hurried one."""
    data = np.where(np.random.default_rng(2).random((900, 900)) < 0.5, 0, 10).astype(np.int8)
    return Grid(data, 0.1)


@pytest.mark.parametrize("between", [[], [(45.0, 80.0, 0.0)]], ids=["one leg", "two legs"])
def test_a_query_uses_its_allowance_to_reach_the_weight_asked_for(between):
    planner = planner_on(rough_floor(), deadline=0.002)
    query = WaypointQuery(START, [*between, (88.0, 60.0, 0.0)], 600.0)
    assert finish(query, planner).bound == 1


def hurry(planner, goal):
    """Leave a whole path in the main tree, from a search that is far from finished."""
    # Work drives this clock, so the search hurries on a machine of any speed.
    ticks = itertools.count()
    with patch("astar_planner.core.deadline.perf_counter", lambda: next(ticks) * 1e-5):
        while (plan := planner.plan(START, goal)).status is not Status.OK:
            pass
    assert plan.bound > 1


def test_at_the_time_limit_a_whole_path_is_returned_with_its_bound():
    planner, goal = planner_on(rough_floor(), deadline=1e-4), (88.0, 60.0, 0.0)
    hurry(planner, goal)
    planner.configure(Settings(deadline=60.0))
    plan = finish(WaypointQuery(START, [goal], 1e-6), planner, main_tree=True)
    assert plan.status is Status.OK
    assert 1 < plan.bound < np.inf
    assert tuple(plan.poses[-1]) == goal


def test_a_pause_for_other_work_is_no_reason_to_return_a_hurried_path():
    planner, goal = planner_on(rough_floor(), deadline=1e-4), (88.0, 60.0, 0.0)
    hurry(planner, goal)
    query = WaypointQuery(START, [goal], 600.0)
    assert query.advance(planner, lambda: True, main_tree=True) is None
    assert finish(query, planner, main_tree=True).bound == 1


@pytest.mark.parametrize("smooth", [True, False])
@pytest.mark.parametrize("count", [2, 5])
def test_waypoints_a_cell_apart_beside_obstacles_give_a_valid_path(count, smooth):
    random, data = np.random.default_rng(count), np.zeros((120, 200), np.int8)
    data[[0, -1]] = data[:, [0, -1]] = data[30:90, 98:102] = 100
    data[[25, 40, 95], 45:170:30] = 100  # Round a post, even a cell's centre can be too tight.
    planner = planner_on(Grid(data, 0.05), smooth=smooth)
    oracle, costs = Oracle(planner.grid, planner.settings), planner.cost_grid().data
    is_free = costs < 99
    beside = np.argwhere(is_free & ndimage.binary_dilation(~is_free, np.ones((3, 3))))
    for _ in range(250):
        cells = [random.choice(beside)]
        while len(cells) < count:
            cells.append(random.choice(beside[np.abs(beside - cells[-1]).max(axis=1) <= 1]))
        places = 0.05 * (np.array(cells) + random.random((count, 2)))[:, ::-1]
        waypoints = [*((x, y, 0.0) for x, y in places.tolist()), GOAL]
        # Every other query begins and ends beside the obstacle too.
        start, *waypoints = [START, *waypoints] if random.random() < 0.5 else waypoints[:-1]
        plan = finish(WaypointQuery(start, waypoints, 60.0), planner)
        assert plan.status is Status.OK, (start, waypoints, plan.message)
        assert planner.first_invalid_pose(plan.poses) is None, (start, waypoints)
        oracle.assert_valid_path(plan.poses)
        assert (tuple(plan.poses[0]), tuple(plan.poses[-1])) == (start, waypoints[-1])
        assert all(np.hypot(*(plan.poses[:, :2] - place).T).min() < 0.036 for place in places)


def test_a_leg_that_the_map_blocks_meanwhile_is_planned_again():
    planner, query = planner_on(room()), WaypointQuery(START, [GOAL, CORNER], 0.0)
    tree = planner.plan_aside(START, GOAL[:2])  # So the first leg needs no search, and is kept.
    assert is_straight(tree.poses)
    assert query.advance(planner, lambda: True) is None
    planner.set_map(room(PILLAR))
    assert planner.first_invalid_pose(finish(query, planner).poses) is None


def test_the_metres_of_unknown_space_add_up_over_the_legs():
    planner = planner_on(room(np.s_[:, 45:55], value=-1))
    plan = finish(WaypointQuery(START, [GOAL, START], 0.0), planner)
    assert plan.unknown_length == pytest.approx(2.0, abs=0.1)
    assert f"{plan.unknown_length:.2f} m of it lie in unknown space" in plan.message


def test_the_legs_share_the_time_and_hurry_once_half_of_it_has_gone(monkeypatch):
    planner, now, deadlines = planner_on(room()), [0.0], []

    def paused(*_, deadline, **__):
        deadlines.append(deadline)
        return Plan(Status.CANCELLED, "", unfinished=True)

    monkeypatch.setattr(planner, "plan_aside", paused)
    query = WaypointQuery(START, [CORNER, GOAL], 8.0, clock=lambda: now[0])
    for now[0] in (0.0, 2.0, 5.0):
        assert query.advance(planner, lambda: True) is None
    assert deadlines == [4.0, 3.0, 0.01]
    now[0] = 8.0
    assert query.advance(planner, lambda: True).status is Status.TIMEOUT
