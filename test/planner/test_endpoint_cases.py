"""Faults with starts, goals and changing maps that users of other planners report."""

import numpy as np
import pytest
from sketches import Trial, floor

from astar_planner import Grid, Status


def beside_a_wall(**settings):
    """The wall's face is at x = 0.5."""
    data = floor(40, 60, np.s_[:, 8:10])
    return Trial(data, 0.05, robot_radius=0.22, inflation_radius=0.7, **settings)


@pytest.mark.parametrize("smooth", [True, False])
def test_a_start_too_near_a_wall_is_led_out(smooth):
    trial = beside_a_wall(smooth=smooth)
    plan = trial.plan((0.6, 1.0), (2.5, 1.5))
    x = plan.poses[:, 0]
    assert x[0] == 0.6
    assert (np.diff(x[x < 0.72]) >= 0).all()
    assert "way out" in plan.message

    trial.patch(0, 40, np.full((40, 1), 100))
    assert 1.7 < x[trial.planner.first_invalid_pose(plan.poses)] < 1.9


def test_the_way_out_does_not_lead_through_a_narrow_gap():
    data = floor(40, 40, np.s_[:17, 20], np.s_[23:, 20])
    trial = Trial(data, 0.05, robot_radius=0.22)
    assert trial.plan((0.92, 1.0), (0.3, 1.0)).status is Status.OK
    assert trial.plan((0.92, 1.0), (1.7, 1.0)).status is Status.NO_PATH


def test_a_start_in_an_obstacle_or_deep_in_a_keepout():
    trial = beside_a_wall()
    assert trial.plan((0.49, 1.0), (2.5, 1.5)).status is Status.START_OCCUPIED
    trial.planner.set_keepout(Grid([[100]], 1.2, (0.9, 0.4, 0)))
    assert trial.plan((1.52, 1.02), (2.5, 1.5)).status is Status.START_OCCUPIED


@pytest.mark.parametrize("prepared", [True, False])
@pytest.mark.parametrize("goal_x", [0.45, 0.46])
def test_a_blocked_goal_moves_to_the_side_that_can_be_reached(prepared, goal_x):
    trial = Trial("....#.", 0.1, goal_tolerance=0.15)
    if prepared:
        trial.planner.prepare()
    plan = trial.plan((0.05, 0.05), (goal_x, 0.05, 1.0))
    assert plan.cells[-1].tolist() == [0, 3]
    assert plan.poses[-1, 2] == 1.0
    assert f"{goal_x - plan.poses[-1, 0]:.2f} m" in plan.message


def test_without_tolerance_a_blocked_goal_is_occupied():
    trial = Trial("....#.", 0.1, goal_tolerance=0)
    assert trial.between((0, 0), (0, 4)).status is Status.GOAL_OCCUPIED


@pytest.mark.parametrize("inside_first", [True, False])
def test_a_closed_ring_is_answered_without_flooding_the_map(inside_first):
    data = floor(2000, 2000, np.s_[980:1020, 980:1020])
    data[982:1018, 982:1018] = 0
    ends = [(1000, 1000), (5, 5)]
    plan = Trial(data, 0.05, robot_radius=0.22).between(*ends if inside_first else ends[::-1])
    assert plan.status is Status.NO_PATH
    assert plan.expansions < 100_000


def test_a_repair_beside_the_goal_does_not_loop():
    trial = Trial(floor(5, 5))
    trial.between((0, 0), (3, 4))
    trial.patch(2, 3, [[100]])
    assert trial.between((0, 0), (3, 4)).cost == pytest.approx(3 + 2 * 2**0.5, rel=1e-4)


def test_after_moves_and_walls_each_cost_equals_a_fresh_searchs():
    trial, goal = Trial(floor(40, 60)), (20, 55)
    robot = trial.between((20, 2), goal).cells[3]
    for wall in (floor(40, 1), floor(40, 1, np.s_[:30], np.s_[31:]), floor(40, 1)):
        trial.patch(0, 12, wall)
        plan, fresh = trial.between(robot, goal), Trial(trial.grid.data).between(robot, goal)
        assert plan.cost == fresh.cost


def test_freeing_one_obstacle_keeps_the_inflation_of_another():
    trial = Trial("..#..#...", robot_radius=2, unknown_cost=0)
    trial.patch(0, 2, [[0]])
    assert trial.planner.cost_grid().data.tolist() == [[0, 0, 0, 99, 99, 100, 99, 99, 0]]


def test_a_corridor_is_closed_and_then_opened():
    trial = Trial(floor(3, 30))
    first = trial.between((1, 0), (1, 29))
    trial.patch(0, 15, [[100]] * 3)
    assert trial.planner.first_invalid_pose(first.poses) is not None
    assert trial.between((1, 0), (1, 29)).status is Status.NO_PATH
    trial.patch(0, 15, [[0]] * 3)
    assert trial.between((1, 0), (1, 29)).cost == first.cost


@pytest.mark.parametrize("cols", [14, 10])
def test_the_goal_stays_in_the_world_when_the_map_moves(cols):
    trial, query = Trial(floor(10, 10), 0.1), ((0.15, 0.15), (0.65, 0.85))
    assert trial.plan(*query).cells[-1].tolist() == [8, 6]
    trial.set_map(Grid(floor(10, cols), 0.1, (-0.23, 0, 0)))
    plan = trial.plan(*query)
    assert (plan.cells[-1].tolist(), plan.poses[-1, :2].tolist()) == ([8, 8], [0.65, 0.85])


def test_the_map_grows_over_the_goal():
    trial = Trial(floor(5, 5))
    assert trial.between((0, 0), (2, 8)).status is Status.GOAL_OUTSIDE_MAP
    trial.set_map(Grid(floor(5, 10), 1.0))
    assert trial.between((0, 0), (2, 8)).status is Status.OK


def test_the_planner_keeps_its_own_copy_of_the_map():
    trial = Trial(floor(3, 5))
    trial.grid.data[:, 2] = 100
    assert trial.planner.plan((0.5, 0.5), (4.5, 0.5)).status is Status.OK
    assert trial.planner.set_map(trial.grid)
    assert not trial.planner.set_map(trial.grid)
    assert trial.between((0, 0), (0, 4)).status is Status.NO_PATH


def test_a_wider_robot_no_longer_fits_the_door():
    trial = Trial(floor(25, 25, np.s_[:10, 12], np.s_[15:, 12]), 0.1, robot_radius=0.22)
    plan = trial.between((12, 3), (12, 21))
    trial.planner.configure(trial.planner.settings.updated({"robot_radius": 0.35}))
    assert trial.planner.first_invalid_pose(plan.poses) is not None
    assert trial.between((12, 3), (12, 21)).status is Status.NO_PATH
