import itertools
import os

import numpy as np
import pytest
from floors import serpentine
from oracle import Oracle
from random_worlds import PLAIN, assert_right_answer, random_grid, random_place, random_settings
from rooms import planner_on

from astar_planner import Grid, Planner, Settings, Status

WORLDS = int(os.environ.get("ASTAR_PLANNER_WORLDS", "25"))
SEARCHES = {
    "astar": ({}, 1),
    "dijkstra": ({"algorithm": "dijkstra", "weight": 3.0}, 1),
    "jps": ({"algorithm": "jps"}, 1),
    "landmarks": ({"heuristic": "landmarks"}, 1),
    "jps with landmarks": ({"algorithm": "jps", "heuristic": "landmarks"}, 1),
    "hierarchical": ({"heuristic": "hierarchical"}, 1),
    "weighted hierarchical": ({"heuristic": "hierarchical", "weight": 1.05}, 1.05),
    "heavily weighted hierarchical": ({"heuristic": "hierarchical", "weight": 3.0}, 3),
    "weighted octile": ({"heuristic": "octile", "weight": 1.5}, 1.5),
    "octile": ({"heuristic": "octile"}, 1),
    "euclidean": ({"heuristic": "euclidean"}, 1),
    "chebyshev": ({"heuristic": "chebyshev"}, 1),
    "manhattan": ({"heuristic": "manhattan"}, 1.4143),
    "barely weighted": ({"weight": 1.02}, 1.02),
    "weighted": ({"weight": 1.3}, 1.3),
    "weighted landmarks": ({"weight": 1.3, "heuristic": "landmarks"}, 1.3),
    "weighted jps": ({"weight": 2.0, "algorithm": "jps", "heuristic": "manhattan"}, 1),
    "heavily weighted": ({"weight": 1000.0}, 1000),
    "greedy": ({"algorithm": "greedy"}, np.inf),
}


@pytest.mark.parametrize("name", SEARCHES)
def test_random_worlds_agree_with_the_oracle(name):
    fixed, promised = SEARCHES[name]
    for seed in range(WORLDS):
        rng = np.random.default_rng([seed, len(name)])
        grid = random_grid(rng)
        settings = random_settings(rng, grid, **fixed)
        oracle, planner = Oracle(grid, settings), Planner(settings)
        planner.set_map(grid)
        for _ in range(0 if oracle.blocked.all() else 3):
            start, goal = random_place(rng, oracle), random_place(rng, oracle)
            plan = planner.plan(start, goal)
            assert_right_answer(oracle, plan, start, goal)
            if plan.status is Status.OK:
                assert 1 <= plan.bound <= promised
                assert planner.first_invalid_pose(plan.poses) is None


def cluttered(side, seed=0, **settings):
    data = np.where(np.random.default_rng(seed).random((side, side)) < 0.2, 100, 0)
    data[:3, :3] = data[-3:, -3:] = 0
    data[side // 2, side // 5 :] = 100
    planner = Planner(Settings(**PLAIN | settings))
    planner.set_map(Grid(data, 1.0))
    return planner, (0.5, 0.5), (side - 0.5, side - 0.5)


def test_better_guidance_expands_fewer_cells():
    counts = []
    for settings in (
        {"algorithm": "dijkstra"},
        {"heuristic": "chebyshev"},
        {"heuristic": "euclidean"},
        {"heuristic": "octile"},
        {"heuristic": "landmarks"},
    ):
        planner, start, goal = cluttered(60, **settings)
        counts.append(planner.plan(start, (goal[0] - 1, goal[1] - 2)).expansions)
    assert counts == sorted(set(counts), reverse=True)


def test_open_floor_is_crossed_without_a_flood():
    planner = Planner(Settings(deadline=0))
    planner.set_map(Grid(np.zeros((100, 200), np.int8)))
    plan = planner.plan((0.8, 0.8), (9.2, 4.2))
    assert plan.expansions <= 2 * len(plan.cells)


@pytest.mark.parametrize("algorithm", ["astar", "jps", "dijkstra"])
def test_a_search_cut_short_carries_on_to_the_optimum(algorithm):
    planner, start, goal = cluttered(120, deadline=1e-9, algorithm=algorithm, incremental=False)
    oracle = Oracle(planner.grid, planner.settings)
    plans = [planner.plan(start, goal)]
    assert plans[0].status is Status.TIMEOUT
    while planner.unfinished:
        plans.append(planner.plan(start, goal))
        assert len(plans) < 1000
    for plan in plans:
        if plan.status is Status.TIMEOUT:
            assert len(plan.poses) == len(plan.cells) == 0
        else:
            assert_right_answer(oracle, plan, start, goal)
    assert plans[-1].bound == 1


def test_running_out_of_time_raises_the_weight_and_then_lowers_it(monkeypatch):
    ticks = iter(range(10**6))
    monkeypatch.setattr("astar_planner.core.deadline.perf_counter", lambda: next(ticks) * 3e-4)
    planner, start, goal = planner_on(serpentine(400), deadline=0.003), (1.0, 0.5), (10.0, 19.5)
    oracle = Oracle(planner.grid, planner.settings)
    bounds = []
    while not bounds or planner.unfinished:
        plan = planner.plan(start, goal)
        if plan.status is Status.OK:
            assert_right_answer(oracle, plan, start, goal)
        bounds.append(plan.bound)
    assert bounds == sorted(bounds, reverse=True)
    assert any(bounds[-1] < bound < np.inf for bound in bounds)
    assert bounds[-1] == 1


def test_a_cancelled_search_keeps_its_work():
    planner, start, goal = cluttered(300)
    whole = planner.plan_aside(start, goal)
    polls = iter([False, False, True])
    first = planner.plan(start, goal, stop=lambda: next(polls))
    rest = planner.plan(start, goal)
    assert first.status is Status.CANCELLED
    assert 0 < first.expansions < whole.expansions == first.expansions + rest.expansions
    assert rest.cost == whole.cost


def test_planning_aside_leaves_the_active_tree_alone():
    planner, start, goal = cluttered(40)
    planner.plan(start, goal)
    assert planner.plan_aside(goal, start).status is Status.OK
    again = planner.plan(start, goal)
    assert (again.repaired, again.expansions) == (True, 0)


@pytest.mark.parametrize("weight", [1.0, 2.0])
def test_a_long_costly_maze_overflows_nothing(weight):
    data = np.full((601, 600), -1, np.int8)
    data[1::4, :-1] = data[3::4, 1:] = 100
    settings = Settings(**PLAIN, cost_travel_multiplier=100, pose_spacing=1.0, weight=weight)
    planner = Planner(settings)
    planner.set_map(Grid(data, 1.0))
    plan = planner.plan((0.5, 0.5), (599.5, 600.5))
    assert plan.cost == pytest.approx(100 * (301 * 599 + 600))


def test_old_searches_never_leak_into_new_ones(monkeypatch):
    planner, start, goal = cluttered(20)
    cost = planner.plan(start, goal).cost
    # So few bits that the costs' zero and the passes' stamps both run out and start again.
    monkeypatch.setattr("astar_planner.search.tree._LOWEST_ZERO", -(2**22))
    for _ in range(6):
        assert planner.plan(goal, start).cost == planner.plan(start, goal).cost == cost
    monkeypatch.setattr("astar_planner.search.tree.LAST_PASS", 3)
    planner.configure(planner.settings.updated({"weight": 2.0}))
    plans = [planner.plan((0.5 + i % 2, 0.5), goal) for i in range(8)]
    assert all(plan.repaired for plan in plans[1:])
    assert all(plan.cost <= plan.bound * cost for plan in plans[::2])


@pytest.mark.parametrize("weight", [1.1, 2.0])
def test_cells_that_wait_for_the_next_pass_do_not_stall_this_one(weight):
    data = np.random.default_rng(0).choice([0, 0, -1, 30], (30, 30)).repeat(10, 0).repeat(10, 1)
    data[30::60, :-5] = data[60::60, 5:] = 100
    planner = Planner(Settings(**PLAIN, cost_travel_multiplier=100, weight=weight))
    planner.set_map(Grid(data, 1.0))
    slices, ends = itertools.count(), ((0.5, 0.5), (299.5, 299.5))
    plan = planner.plan(*ends, stop=lambda: next(slices) > 20_000)
    assert_right_answer(Oracle(planner.grid, planner.settings), plan, *ends)
