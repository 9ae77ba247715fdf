"""Landmarks, regions and jumps: they must speed searches up and never mislead them."""

import itertools

import numpy as np
import pytest
from oracle import Oracle
from random_worlds import PLAIN, assert_right_answer
from scipy import ndimage

from astar_planner import Grid, Planner, Settings, Status
from astar_planner.maps.costmap import Costmap
from astar_planner.maps.regions import Regions
from astar_planner.maps.weight_grid import Box, whole

START, GOAL = (20.5, 35.5), (40.5, 35.5)


def prepared(side=60, **settings):
    data = np.zeros((40, side), np.int8)
    data[3:, 30] = 100
    planner = Planner(Settings(**PLAIN | settings))
    planner.set_map(Grid(data, 1.0))
    assert planner.prepare()
    return planner


def is_prepared(planner):
    return planner.prepare(stop=lambda: True)


def assert_exact(planner):
    oracle = Oracle(planner.grid, planner.settings)
    for start, goal in ((START, GOAL), ((2.5, 38.5), (58.5, 20.5))):
        assert_right_answer(oracle, planner.plan(start, goal), start, goal)


@pytest.mark.parametrize("algorithm", ["astar", "jps"])
def test_landmarks_are_dropped_when_a_cost_falls_below_theirs(algorithm):
    planner = prepared(algorithm=algorithm)
    planner.patch_map(25, 30, [[0]])
    assert not is_prepared(planner)
    assert_exact(planner)
    assert planner.prepare()
    assert_exact(planner)


def test_obstacles_that_come_and_go_cost_no_rebuild():
    planner, unprepared = (
        prepared(heuristic="landmarks", incremental=False),
        prepared(heuristic="octile"),
    )
    planner.patch_map(25, 30, [[0]])
    planner.prepare()
    planner.patch_map(25, 30, [[100]])
    planner.patch_map(10, 30, [[0]])
    planner.prepare()
    landmarks = planner._model.precomputed.landmarks
    for row, col, value in [(25, 30, 0), (10, 30, 100), (5, 5, 100), (5, 5, 0), (25, 30, 100)]:
        planner.patch_map(row, col, [[value]])
        planner.prepare()
        assert planner._model.precomputed.landmarks is landmarks
        assert_exact(planner)
    assert planner.plan(START, GOAL).expansions < unprepared.plan(START, GOAL).expansions


def test_landmarks_are_renewed_once_much_has_been_added():
    planner = prepared(side=1200)
    landmarks = planner._model.precomputed.landmarks
    planner.patch_map(0, 0, np.full((1, 1200), 100))
    assert planner._model.precomputed.landmarks is landmarks
    planner.prepare()
    assert planner._model.precomputed.landmarks is not landmarks


@pytest.mark.parametrize("slices", [1, 2, 3, 5, 9])
def test_the_map_may_change_while_landmarks_are_being_built(slices):
    planner = prepared()
    planner.patch_map(35, 30, [[0]])
    polls = itertools.count()
    assert not planner.prepare(stop=lambda: next(polls) >= slices)
    planner.patch_map(35, 30, [[100]])
    planner.patch_map(20, 30, [[0]])
    assert planner.prepare()
    assert_exact(planner)


@pytest.mark.parametrize("seed", range(10))
def test_regions_equal_scipys(seed):
    rng = np.random.default_rng(seed)
    free = rng.random(rng.integers(1, 40, 2)) < 0.6
    weights = Costmap(Grid(np.where(free, 0, 100), 1.0), Settings(**PLAIN), {}).weights
    regions, (labels, count) = Regions(weights, whole(weights)).finished(), ndimage.label(free)
    cells = [tuple(cell) for cell in np.argwhere(free).tolist()]
    pairs = {(regions.label(cell), labels[cell]) for cell in cells}
    assert len(pairs) == len(dict(pairs)) == count

    box = Box(0, 0, 1, 1).grown(12, weights)
    part = Regions(weights, box).finished()
    for cell, other in itertools.product(filter(box.holds, cells[::7]), cells[::11]):
        assert not (part.separate(cell, other) and labels[cell] == labels[other])


@pytest.mark.parametrize(("ring", "share_flooded"), [(20, 0.3), (150, 0.4)])
def test_a_walled_in_start_is_answered_without_a_flood(ring, share_flooded):
    data = np.zeros((450, 450), np.int8)
    data[ring, : ring + 1] = data[: ring + 1, ring] = 100
    planner = Planner(Settings(**PLAIN))
    planner.set_map(Grid(data, 1.0))
    ends = (5.5, 5.5), (400.5, 400.5)
    plan = planner.plan(*ends)
    assert plan.status is Status.NO_PATH
    assert plan.expansions < share_flooded * data.size
    if ring > 128:  # The whole map's regions are known now.
        assert planner.plan(*ends[::-1]).expansions == 0


@pytest.mark.parametrize("seed", range(3))
def test_long_jumps_stay_right_as_the_map_changes(seed):
    rng = np.random.default_rng(seed)
    data = np.zeros((7, 700), np.int8) if seed % 2 else np.zeros((700, 7), np.int8)
    planner = Planner(Settings(**PLAIN, algorithm="jps", smooth=False, pose_spacing=1.0))
    planner.set_map(Grid(data, 1.0))
    start, goal = (0.5, 0.5), (data.shape[1] - 0.5, data.shape[0] - 0.5)
    assert planner.plan(start, goal).expansions < 10
    for _ in range(5):
        row, col = rng.integers(1, np.array(data.shape) - 5)
        planner.patch_map(row, col, np.full((5, 5), rng.choice([100, 40])))
        oracle = Oracle(planner.grid, planner.settings)
        assert_right_answer(oracle, planner.plan(start, goal), start, goal)
