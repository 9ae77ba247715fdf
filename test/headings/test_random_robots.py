"""Random bodies on random maps, checked by Shapely."""

import os
from collections import Counter
from itertools import pairwise

import numpy as np
import pytest
from body_oracle import BodyOracle, between, steps_of
from random_robots import (
    cluttered_floor,
    free_poses,
    random_drive,
    random_robot,
    tunnel_round,
)

from astar_planner import Planner, Status

WORLDS, QUERIES = int(os.environ.get("ASTAR_PLANNER_ROBOTS", 105)), 20


def planner_for(grid, settings):
    planner = Planner(settings)
    planner.set_map(grid)
    return planner


def test_every_path_is_clear_and_drivable():
    outcomes = Counter()
    for seed in range(WORLDS):
        rng = np.random.default_rng(seed)
        settings, grid = random_robot(rng), cluttered_floor(rng)
        planner, oracle = planner_for(grid, settings), BodyOracle(grid, settings)
        poses = free_poses(rng, grid, settings, QUERIES + 1)
        for start, goal in pairwise(poses):
            start, goal = (pose[: rng.choice([2, 3, 3, 3])] for pose in (start, goal))
            plan = planner.plan(start, goal)
            outcomes[plan.status] += 1
            if plan.status is Status.OK:
                oracle.assert_plan(plan, start, goal)
                assert planner.first_invalid_pose(plan.poses) is None, seed
    assert set(outcomes) <= {Status.OK, Status.NO_PATH}
    assert outcomes[Status.OK] > 0.85 * WORLDS * QUERIES


@pytest.mark.parametrize("seed", range(WORLDS // 4))
def test_a_tunnel_that_the_robot_has_dug_is_found_and_the_bound_is_true(seed):
    rng = np.random.default_rng(seed)
    settings = random_robot(rng, xy_goal_tolerance=0.0, yaw_goal_tolerance=0.0, goal_tolerance=0.0)
    drive = random_drive(rng, settings)
    grid = tunnel_round(drive, settings, spare=0.04)
    planner, start, goal = planner_for(grid, settings), tuple(drive[0]), tuple(drive[-1])
    plan = planner.plan(start, goal)
    BodyOracle(grid, settings).assert_plan(plan, start, goal)
    assert plan.cost / plan.bound <= planner.path_cost(drive)
    assert plan.length <= 1.1 * abs(steps_of(drive)[0]).sum() + 0.5


@pytest.mark.parametrize("seed", range(WORLDS // 8))
def test_the_check_of_a_path_agrees_with_shapely(seed):
    rng = np.random.default_rng(seed)
    settings, grid = random_robot(rng), cluttered_floor(rng)
    planner, oracle = planner_for(grid, settings), BodyOracle(grid, settings)
    origin = BodyOracle(grid, settings.updated({"footprint": "", "robot_radius": 0.08}))
    verdicts = set()
    for start in free_poses(rng, grid, settings, 120):
        step = np.array([start, start + rng.normal(0, [0.3, 0.3, 1.0]).clip(-3, 3)])
        is_valid, swept = planner.first_invalid_pose(step) is None, between(step, 150)
        verdicts.add(is_valid)
        if is_valid:
            assert not oracle.touches(swept, -1e-9).any()
        elif planner.path_cost(step) < np.inf:  # The padding's corners are square, not round.
            slack = 0.42 * settings.footprint_padding + 0.01
            assert oracle.touches(swept, slack).any() or origin.touches(swept).any()
    assert verdicts == {True, False}


@pytest.mark.parametrize("seed", range(WORLDS // 8))
def test_paths_stay_right_while_the_map_changes_and_the_robot_drives(seed):
    rng = np.random.default_rng(seed)
    settings, grid = random_robot(rng), cluttered_floor(rng)
    planner, (start, goal) = planner_for(grid, settings), free_poses(rng, grid, settings, 2)
    for _ in range(8):
        calls = iter(range(rng.integers(1, 12)))
        planner.plan(start, goal, stop=lambda calls=calls: next(calls, None) is None)
        row, col = (rng.integers(0, size - 8) for size in grid.data.shape)
        planner.patch_map(row, col, np.full(rng.integers(1, 8, 2), rng.choice([0, 100])))
        plan = planner.plan(start, goal)
        fresh = planner_for(planner.grid, settings).plan(start, goal)
        assert plan.status is fresh.status
        if plan.status is Status.OK:
            assert planner.first_invalid_pose(plan.poses) is None
            if "way out" not in plan.message:
                BodyOracle(planner.grid, settings).assert_plan(plan, start, goal)
            assert steps_of(plan.poses)[2].max(initial=0) < 1e-5
            start = tuple(plan.poses[len(plan.poses) // 5])
