from copy import deepcopy

import numpy as np
import pytest
from floors import GOAL, START, WALL, is_straight, room
from oracle import Oracle
from random_worlds import (
    assert_right_answer,
    random_block,
    random_grid,
    random_place,
    random_settings,
)
from rooms import planner_on

from astar_planner import Grid, Planner, Status


@pytest.mark.parametrize("seed", range(40))
def test_paths_under_changing_cost_masks_equal_the_oracles(seed):
    rng = np.random.default_rng(seed)
    grid = random_grid(rng)
    planner, mask = Planner(random_settings(rng, grid)), np.zeros_like(grid.data)
    planner.set_map(grid)
    goal = random_place(rng, Oracle(grid, planner.settings))
    for _ in range(3):
        for _ in range(4):
            row, col, values = random_block(rng, mask.shape, 16)
            value = rng.choice([values[0, 0], rng.integers(2, 100)])
            mask[row : row + len(values), col : col + values.shape[1]] = value
        planner.set_cost_mask(Grid(mask, grid.resolution, grid.origin))
        oracle = Oracle(grid, planner.settings, cost_mask=mask)
        if (start := random_place(rng, oracle)) and not oracle.blocked[oracle.cell(goal)]:
            assert_right_answer(oracle, planner.plan(start, goal), start, goal)
    planner.set_cost_mask(None)
    plain = Planner(planner.settings)
    plain.set_map(grid)
    assert np.array_equal(planner.cost_grid().data, plain.cost_grid().data)


def test_only_100_is_a_keepout_and_the_costs_are_nav2s():
    planner = planner_on(room())
    for value, cost in ((10, 25), (60, 152), (99, 251), (100, 254)):
        assert planner.set_cost_mask(room(WALL, value=value))
        assert deepcopy(planner).cell_costs([(5.05, 3)]) == [cost]
        assert (planner.plan(START, GOAL).status is Status.OK) == (value < 100)
    assert not planner.set_cost_mask(room(WALL))


def test_the_smoothed_path_keeps_to_a_lane_and_the_keepout_mask_still_holds():
    planner, mask = planner_on(room()), room(np.s_[:, 15:85], value=90)
    assert is_straight(planner.plan(START, GOAL).poses)
    mask.data[42:48] = 0
    planner.set_cost_mask(mask)
    x, y, _ = planner.plan(START, GOAL).poses.T
    assert (abs(y[(x > 2) & (x < 8)] - 4.5) <= 0.3).all()
    planner.set_keepout(room(WALL))
    assert planner.plan(START, GOAL).status is Status.NO_PATH
