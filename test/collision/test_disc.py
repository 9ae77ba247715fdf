import numpy as np
import pytest
from oracle import Oracle
from random_worlds import PLAIN, random_grid, random_place, random_settings

from astar_planner import Grid, Planner, Settings, Status


def planner_on(rows, **settings):
    data = [[{".": 0, "#": 100, "?": -1}[cell] for cell in row] for row in rows]
    planner = Planner(Settings(**PLAIN | settings))
    planner.set_map(Grid(data, 1.0))
    return planner


@pytest.mark.parametrize("seed", range(40))
def test_the_judge_agrees_with_dense_sampling(seed):
    rng = np.random.default_rng(seed)
    grid = random_grid(rng, 24)
    settings = random_settings(rng, grid)
    oracle, planner = Oracle(grid, settings), Planner(settings)
    planner.set_map(grid)
    for _ in range(0 if oracle.blocked.all() else 15):
        line = np.array([random_place(rng, oracle), random_place(rng, oracle)])
        if planner.first_invalid_pose(line) is None:
            oracle.assert_valid_path(line)
            continue
        points = oracle.samples(line, per_cell=500)
        touches = oracle.blocked[tuple(points.astype(int).T)].any()
        assert touches or oracle.point_clearance(points).min() < settings.robot_radius + 1e-3


@pytest.mark.parametrize("seed", range(40))
def test_ways_out_are_valid_and_so_is_all_that_is_left_of_them(seed):
    rng = np.random.default_rng(seed)
    grid = random_grid(rng, 32)
    settings = random_settings(rng, grid, robot_radius=rng.uniform(0.6, 3) * grid.resolution)
    oracle, planner = Oracle(grid, settings), Planner(settings)
    planner.set_map(grid)
    too_near = oracle.blocked & ~oracle.obstacles
    for _ in range(4 if too_near.any() and not oracle.blocked.all() else 0):
        plan = planner.plan(random_place(rng, oracle, too_near), random_place(rng, oracle))
        if plan.status is Status.OK:
            oracle.assert_plan(plan)
            assert "way out" in plan.message
            for driven in range(min(len(plan.poses), 4)):
                assert planner.first_invalid_pose(plan.poses[driven:]) is None


def test_the_judge_names_the_first_pose_that_cannot_be_reached():
    planner = planner_on(["...#."])
    line = [(col + 0.5, 0.5) for col in range(5)]
    assert planner.first_invalid_pose(line[:3]) is None
    assert planner.first_invalid_pose(line) == 3
    assert planner.first_invalid_pose([line[0], line[4]]) == 1
    assert planner.first_invalid_pose(line[3:]) == 0
    assert planner.first_invalid_pose([line[0], (0.5, 1.5)]) == 1
    assert planner.first_invalid_pose([(-1, 0), line[0]]) == 0
    assert planner.first_invalid_pose([]) == 0


def test_the_disc_may_not_graze_an_obstacle_even_from_passable_cells():
    planner = planner_on([".....", "..#..", "....."], robot_radius=0.3)
    assert planner.first_invalid_pose([(0.5, 0.69), (4.5, 0.69)]) is None
    assert planner.first_invalid_pose([(0.5, 0.71), (4.5, 0.71)]) == 1


@pytest.mark.parametrize(
    ("line", "valid"),
    [
        ([(0.5, 1.5), (0.5, 5.5)], True),
        ([(0.5, 2.5), (0.5, 1.5), (0.5, 5.5)], False),  # Clearance falls.
        ([(0.5, 1.5), (9.5, 1.5), (9.5, 5.5)], False),  # Too long.
        ([(0.5, 1.5), (0.5, 2.5)], False),  # It never gets out.
        ([(0.5, 1.5), (0.5, 5.5), (0.5, 2.5), (0.5, 5.5)], False),  # It goes back in.
    ],
)
def test_what_makes_a_way_out_legal(line, valid):
    planner = planner_on(["#" * 10] + ["." * 10] * 6, robot_radius=2.0)
    assert (planner.first_invalid_pose(line) is None) == valid


def test_smoothing_keeps_a_berth_that_cost_nothing():
    data = np.zeros((60, 100), np.int8)
    planner = Planner(Settings(**PLAIN))
    planner.set_map(Grid(data, 1.0))
    ends = (5.5, 5.5), (94.5, 50.5)
    planner.plan(*ends)
    planner.patch_map(30, 50, [[100]])
    plan, oracle = planner.plan(*ends), Oracle(planner.grid, planner.settings)
    berth = oracle.clearance[tuple(plan.cells.T)].min()
    assert berth > 5
    assert oracle.point_clearance(oracle.samples(plan.poses)).min() > berth - 1


def test_the_judge_returns_for_a_pose_a_hair_past_a_cells_edge():
    planner = planner_on(["###" + "." * 9] * 12, robot_radius=2.0)
    assert planner.first_invalid_pose([(4.5, 5.5), (5.0000001, 5.5), (8, 5.5)]) is None
