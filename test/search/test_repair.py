import os

import numpy as np
import pytest
from oracle import Oracle
from random_worlds import (
    PLAIN,
    assert_right_answer,
    random_block,
    random_grid,
    random_place,
    random_settings,
)

from astar_planner import Grid, Planner, Settings, Status

WORLDS = int(os.environ.get("ASTAR_PLANNER_WORLDS", "8"))
CHANGES_PER_WORLD = 20
SEARCHES = {
    "astar": {},
    "dijkstra": {"algorithm": "dijkstra"},
    "landmarks": {"heuristic": "landmarks"},
    "hierarchical": {"heuristic": "hierarchical"},
    "weighted hierarchical": {"heuristic": "hierarchical", "weight": 1.1},
    "interrupted hierarchical": {"heuristic": "hierarchical", "deadline": 1e-9},
    "weighted": {"weight": 1.5},
    "manhattan": {"heuristic": "manhattan"},
    "greedy": {"algorithm": "greedy"},
    "jps": {"algorithm": "jps"},
    "interrupted": {"deadline": 1e-9},
}


def change_map(rng, planner, grid):
    row, col, values = random_block(rng, grid.data.shape, 5)
    grid.data[row : row + len(values), col : col + values.shape[1]] = values
    if rng.integers(2):
        planner.patch_map(row, col, values)
    else:
        planner.set_map(grid)


@pytest.mark.parametrize("name", SEARCHES)
def test_each_repair_equals_a_fresh_search(name):
    repairs = 0
    for seed in range(WORLDS):
        rng = np.random.default_rng([seed, len(name)])
        grid = random_grid(rng)
        settings = random_settings(rng, grid, **SEARCHES[name])
        oracle, planner, plan = Oracle(grid, settings), Planner(settings), None
        planner.set_map(grid)
        start, goal = random_place(rng, oracle), random_place(rng, oracle)
        for _ in range(CHANGES_PER_WORLD if goal else 0):
            kind = rng.choice(["map", "map", "map", "move", "jump"])
            if rng.random() < 0.1:
                planner.prepare()
            if kind == "map":
                change_map(rng, planner, grid)
                oracle = Oracle(grid, settings)
            if kind == "move" and plan and len(plan.cells):
                start = oracle.centre(plan.cells[min(3, len(plan.cells) - 1)])
            if oracle.blocked.all():
                break
            if kind == "jump" or oracle.blocked[oracle.cell(start)]:
                start = random_place(rng, oracle)
            if oracle.blocked[oracle.cell(goal)]:
                goal = random_place(rng, oracle)

            plan = planner.plan(start, goal)
            if planner.unfinished and rng.integers(2):
                continue  # The next change meets a half-done repair.
            while planner.unfinished:
                plan = planner.plan(start, goal)
            repairs += plan.repaired
            assert_right_answer(oracle, plan, start, goal)
            if plan.bound == 1:
                fresh = Planner(
                    settings.updated(
                        {"deadline": 0, "heuristic": "auto", "weight": 1, "algorithm": "astar"}
                    )
                )
                fresh.set_map(grid)
                assert plan.cost == fresh.plan(start, goal).cost
    assert name == "jps" or repairs > WORLDS * CHANGES_PER_WORLD / 4


def test_a_search_that_presses_on_does_not_enter_ground_that_became_blocked():
    data = np.zeros((900, 900), np.int8)
    data[120:780, 450] = 100
    planner = Planner(Settings(**PLAIN | {"allow_unknown": False}))
    planner.set_map(Grid(data, 1.0))
    polls, start, goal = iter([False, False, True]), (440.5, 20.5), (480.5, 450.5)
    assert planner.plan((5.5, 450.5), goal, stop=lambda: next(polls)).status is Status.CANCELLED
    planner.patch_map(455, 0, np.full((445, 900), -1))
    planner.patch_map(447, 2, np.pad(np.zeros((5, 5), int), 1, constant_values=100))
    plan = planner.plan(start, goal)
    assert_right_answer(Oracle(planner.grid, planner.settings), plan, start, goal)
    assert plan.expansions < data.size * 0.6


@pytest.fixture
def hall():
    data = np.zeros((120, 160), np.int8)
    data[20:, 80] = 100
    planner = Planner(Settings(**PLAIN))
    planner.set_map(Grid(data, 1.0))
    return planner, (10.5, 100.5), (150.5, 100.5)


def test_a_small_change_costs_a_small_repair(hall):
    planner, start, goal = hall
    first = planner.plan(start, goal)
    planner.patch_map(*first.cells[5], [[100]])
    repair = planner.plan(start, goal)
    assert repair.repaired
    assert 0 < repair.expansions < first.expansions / 5


def test_moving_along_the_path_costs_no_search(hall):
    planner, start, goal = hall
    row, col = planner.plan(start, goal).cells[40]
    assert planner.plan((col + 0.5, row + 0.5), goal).expansions == 0


@pytest.mark.parametrize("cells_from_goal", [0, 3])
def test_a_change_that_cuts_off_most_of_the_tree_is_searched_anew(hall, cells_from_goal):
    planner, start, goal = hall
    planner.plan(start, goal)
    planner.patch_map(0, 150 - cells_from_goal, np.full((120, 1), 10))
    plan = planner.plan(start, goal)
    assert not plan.repaired
    assert_right_answer(Oracle(planner.grid, planner.settings), plan, start, goal)


def test_incremental_off_searches_anew(hall):
    planner, start, goal = hall
    planner.configure(planner.settings.updated({"incremental": False}))
    first = planner.plan(start, goal)
    assert planner.plan(start, goal).expansions == first.expansions
    planner.patch_map(0, 0, [[100]])
    plan = planner.plan(start, goal)
    assert (plan.status, plan.repaired) == (Status.OK, False)


def test_changes_far_from_the_tree_leave_it_alone(hall):
    planner, start, _ = hall
    goal = (20.5, 100.5)
    planner.plan(start, goal)
    for i in range(60):
        planner.patch_map(0, 100, np.full((60, 60), 10 + i % 2))
    plan = planner.plan(start, goal)
    assert (plan.repaired, plan.expansions) == (True, 0)
