import numpy as np
import pytest
from oracle import ROUNDING, Oracle
from random_worlds import random_block, random_grid, random_place, random_settings

from astar_planner import Planner
from benchmarks.textbook_dstar_lite import TextbookDStarLite


@pytest.mark.parametrize("seed", range(10))
def test_branch_cutting_repairs_to_the_same_cost_as_the_textbook(seed):
    rng = np.random.default_rng(seed)
    grid = random_grid(rng)
    settings = random_settings(rng, grid, connectivity=8, robot_radius=0.0)
    oracle, planner = Oracle(grid, settings), Planner(settings)
    planner.set_map(grid)
    goal = random_place(rng, oracle)
    textbook = TextbookDStarLite(oracle.weights, oracle.cell(goal))
    for _ in range(15):
        start = random_place(rng, oracle)
        expected = textbook.cost_from(oracle.cell(start)) * grid.resolution
        assert planner.plan(start, goal).cost == pytest.approx(expected, rel=ROUNDING)
        planner.patch_map(*random_block(rng, grid.data.shape, 4))
        oracle = Oracle(planner.grid, settings)
        if oracle.blocked[oracle.cell(goal)]:
            break
        textbook.change(oracle.weights)
