from itertools import count, repeat
from math import inf, pi

import numpy as np
import pytest
from floors import GOAL, START, WALL, room, serpentine
from oracle import ROUNDING, Oracle
from random_worlds import random_grid, random_place, random_settings
from rooms import fill, planner_on, walled_room

from astar_planner import Planner, Status
from astar_planner.queries import nearest_goal

OFF_MAP = (1e4, -1e4)


def world(seed, **fixed):
    rng = np.random.default_rng(seed)
    grid = random_grid(rng)
    planner = Planner(random_settings(rng, grid, **fixed))
    planner.set_map(grid)
    return rng, planner, Oracle(grid, planner.settings)


def oracle_table(oracle, starts, goals):
    def row(start):
        costs = oracle.costs_from(oracle.cell(start))
        return [inf if goal == OFF_MAP else costs[oracle.cell(goal)] for goal in goals]

    return np.array([[inf] * len(goals) if start == OFF_MAP else row(start) for start in starts])


def places(rng, oracle, number):
    drawn = [random_place(rng, oracle) for _ in range(number)]
    return [*filter(None, drawn), OFF_MAP, drawn[0] or OFF_MAP]


@pytest.mark.parametrize("seed", range(60))
def test_tables_and_nearest_goals_equal_the_oracles(seed, monkeypatch):
    if seed % 4 < 2:  # These maps are too small to need the coarse bound.
        monkeypatch.setattr(nearest_goal, "_PLAIN_EXPANSIONS", 0)
    rng, planner, oracle = world(seed, algorithm=("astar", "jps", "greedy")[seed % 3], weight=3)
    starts, goals = (places(rng, oracle, rng.integers(1, 7)) for _ in range(2))
    expected = oracle_table(oracle, starts, goals)
    assert planner.costs(starts, goals) == pytest.approx(expected, rel=ROUNDING)
    if seed % 2:
        planner.prepare()
    for start, costs in zip(starts, expected, strict=True):
        plan = planner.plan_to_nearest(start, goals)
        if costs.min() == inf:
            assert (plan.status is not Status.OK, plan.goal_index) == (True, None)
            continue
        oracle.assert_plan(plan, costs.min())
        assert (plan.bound, tuple(plan.poses[-1, :2])) == (1, goals[plan.goal_index])
        assert plan.goal_index == goals.index(goals[plan.goal_index])


@pytest.mark.parametrize("seed", range(60))
def test_blocked_and_shut_in_places_follow_the_rules_of_plan(seed):
    rng, planner, oracle = world(seed)
    cell, anywhere = oracle.grid.resolution, np.ones_like(oracle.blocked)
    planner.configure(planner.settings.updated({"goal_tolerance": cell * rng.choice([0, 1.5, 4])}))
    starts = [random_place(rng, oracle, anywhere) for _ in range(rng.integers(2, 9))]
    goals = [tuple(start + rng.uniform(-3, 3, 2) * cell) for start in starts[:2]]
    goals += [random_place(rng, oracle, anywhere) for _ in range(3)]
    expected = np.array([[planner.plan(start, goal).cost for goal in goals] for start in starts])
    assert planner.costs(starts, goals) == pytest.approx(expected)
    nearest = [planner.plan_to_nearest(start, goals).cost for start in starts]
    assert nearest == pytest.approx(expected.min(axis=1))


def test_a_start_between_a_pocket_and_the_open_floor_reaches_goals_in_both():
    planner, ring = planner_on(room(), robot_radius=0, goal_tolerance=0), room(np.s_[26:35, 26:35])
    ring.data[29:32, 29:32] = 0
    planner.set_keepout(ring)
    start, goals = (3.25, 3.05), [(3.05, 3.05), (6.0, 3.0)]
    expected = [planner.plan(start, goal).cost for goal in goals]
    assert max(expected) < inf
    assert planner.costs([start], goals)[0] == pytest.approx(expected)
    assert planner.plan_to_nearest(start, goals).cost == pytest.approx(min(expected))


def test_a_thousand_places():
    rng, planner = np.random.default_rng(0), planner_on(room(WALL, np.s_[10:, 20]))
    oracle = Oracle(planner.grid, planner.settings)
    planner.configure(planner.settings.updated({"goal_tolerance": 0}))
    many = places(rng, oracle, 998)
    table = planner.costs(many, many)
    assert np.array_equal(table, table.T)
    np.testing.assert_allclose(table[::20], oracle_table(oracle, many[::20], many), rtol=ROUNDING)
    assert planner.plan_to_nearest(many[5], many[6:]).cost == pytest.approx(table[5, 6:].min())


def test_no_places_at_all():
    planner = planner_on(room())
    assert planner.costs([], [GOAL]).shape == (0, 1)
    assert planner.costs(np.array([START]), np.empty((0, 2))).shape == (1, 0)
    assert planner.plan_to_nearest(START, []).status is Status.NO_PATH


@pytest.mark.parametrize(
    ("goals", "status"),
    [
        ([OFF_MAP, OFF_MAP], Status.GOAL_OUTSIDE_MAP),
        ([(5.05, 3.0)], Status.GOAL_OCCUPIED),
        ([OFF_MAP, GOAL], Status.NO_PATH),
    ],
)
def test_with_no_reachable_goal_the_status_is_that_of_all_of_them(goals, status):
    planner = planner_on(room(WALL), goal_tolerance=0)
    assert planner.plan_to_nearest(START, goals).status is status
    assert planner.plan_to_nearest(OFF_MAP, goals).status is Status.START_OUTSIDE_MAP


@pytest.mark.parametrize(
    ("starts", "goals", "cause"),
    [
        (repeat(START), [GOAL], "more than 10,000 starts"),
        ([START] * 2001, [GOAL] * 2000, "limit of 4,000,000"),
        (START, [GOAL], r"starts\[0\] must be \(x, y\)"),
        ([START], [GOAL, (1, np.nan)], r"goals\[1\] must be finite"),
        ([START], None, "a list of places"),
    ],
)
def test_bad_places_are_refused(starts, goals, cause):
    with pytest.raises(ValueError, match=cause):
        planner_on(room()).costs(starts, goals)


def test_a_table_ignores_the_deadline_searches_the_shorter_side_and_can_be_stopped():
    planner, done = planner_on(serpentine(200), deadline=1e-6), []
    starts, goals = [(x, 1.0) for x in (1, 2, 3, 4)], [(1.0, 19.0), (5.0, 19.0)]
    table = planner.costs(starts, goals, progress=lambda *counts: done.append(counts))
    assert np.isfinite(table).all()
    assert done == [(1, 2), (2, 2)]
    done.clear()
    stopped = planner.costs(starts, goals, stop=lambda: done, progress=lambda *c: done.append(c))
    assert np.array_equal(stopped[:, 0], table[:, 0])
    assert np.isnan(stopped[:, 1]).all()


def test_the_search_for_the_nearest_carries_on_and_sees_changes_of_the_map():
    planner, goals = planner_on(serpentine(200)), [(1.0, 19.0), (15.0, 19.0)]
    expected = planner.costs([START], goals).min()
    assert planner.plan_to_nearest(START, goals, stop=lambda: True).status is Status.CANCELLED
    for calls in count():
        if not (plan := planner.plan_to_nearest(START, goals, deadline=1e-6)).unfinished:
            break
        assert calls < 1000
    assert (calls > 1, plan.repaired, plan.cost) == (True, True, pytest.approx(expected))
    planner.plan_to_nearest(START, goals, deadline=1e-6)
    planner.patch_map(100, 0, np.full((1, 200), 100))
    assert planner.plan_to_nearest(START, goals).status is Status.NO_PATH


def test_far_goals_behind_a_wall_are_found_without_flooding_the_room_as_a_door_comes_and_goes():
    planner = planner_on(fill(walled_room(30, 30), (5, 5.2), (0, 28)))
    start, goals = (3, 2), [(x, y) for x in (8, 9, 10) for y in (2, 3, 4)]
    for door in (100, 0, 100):
        planner.patch_map(400, 100, np.full((40, 4), door))
        plan, costs = planner.plan_to_nearest(start, goals), planner.costs([start], goals)[0]
        assert (plan.goal_index, plan.cost) == (costs.argmin(), pytest.approx(costs.min()))
        assert plan.expansions < planner.grid.data.size / 4


def test_with_headings_the_nearest_goal_is_the_cheapest_to_drive_to():
    planner = planner_on(fill(walled_room(14, 10), (9, 9.1), (0, 10)), minimum_turning_radius=1)
    start, goals = (4, 5, 0), [(3, 5, 0), (12, 5), OFF_MAP, (7, 6), (2, 8, pi)]
    costs = [planner.plan(start, goal).cost for goal in goals]
    plan = planner.plan_to_nearest(start, goals)
    assert (plan.goal_index, plan.cost) == (3, pytest.approx(min(costs), rel=0.02))
    assert planner.plan_to_nearest(start, goals[1:3]).status is Status.NO_PATH
    with pytest.raises(ValueError, match="motion_model"):
        planner.costs([start], goals)
