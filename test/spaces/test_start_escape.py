"""Starts that are blocked, and goals that are shut in."""

import numpy as np
import pytest
from oracle import Oracle
from rooms import checked_plan, fill, planner_on, walled_room

from astar_planner import Grid, Status, load_map

START, GOAL = (2.025, 3.025), (8.0, 3.0)
SPECKS = {"under the centre": [(60, 40)], "four posts": [(58, 38), (58, 42), (62, 38), (62, 42)]}


def as_nav2_costmap(grid):
    inflated = planner_on(grid).cost_grid()
    return Grid(inflated.data.copy(), grid.resolution)


@pytest.mark.parametrize("map_type", ["occupancy", "costmap"])
@pytest.mark.parametrize("specks", SPECKS)
def test_the_way_out_ignores_specks_under_the_robots_body(specks, map_type):
    grid = walled_room()
    grid.data[tuple(np.transpose(SPECKS[specks]))] = 100
    grid = as_nav2_costmap(grid) if map_type == "costmap" else grid
    plan = checked_plan(grid, START, GOAL, map_type=map_type)
    assert "way out" in plan.message

    planner = planner_on(grid, map_type=map_type)
    assert all(planner.first_invalid_pose(plan.poses[driven:]) is None for driven in range(12))
    assert planner.first_invalid_pose([(1.0, START[1]), GOAL]) == 1, "others must still avoid them"


def test_what_joins_a_wall_or_sticks_out_is_never_ignored():
    in_wall = fill(walled_room(), (2, 2.05), (0, 6))
    assert checked_plan(in_wall, START, GOAL).status is Status.START_OCCUPIED
    diagonal = walled_room()
    diagonal.data[np.arange(50, 70), np.arange(30, 50)] = 100
    assert checked_plan(diagonal, START, GOAL).status is Status.START_OCCUPIED
    beside_wall = fill(walled_room(), (2.15, 2.2), (0, 6))
    beside_wall.data[60, 40] = 100
    assert checked_plan(beside_wall, START, GOAL).status is Status.NO_PATH
    assert checked_plan(beside_wall, START, (1.0, 1.0)).status is Status.OK


def with_keepout(grid, mask):
    planner = planner_on(grid)
    planner.set_keepout(mask)
    return planner, Oracle(grid, planner.settings, mask.data == 100)


@pytest.mark.parametrize(
    ("depth", "status"), [(0.02, "OK"), (0.48, "OK"), (0.53, "START_OCCUPIED")]
)
def test_a_start_in_a_keepout_is_led_out_the_shortest_way(depth, status):
    planner, oracle = with_keepout(
        walled_room(), fill(Grid(np.zeros((120, 200), np.int8)), (2, 4), (1.5, 4.5))
    )
    plan = planner.plan((2 + depth, 3.025), GOAL)
    assert plan.status.name == status
    if status == "OK":
        oracle.assert_plan(plan)
        assert np.hypot(*(plan.poses[round(depth / 0.05), :2] - (2, 3.025))) < 0.05
        assert all(planner.first_invalid_pose(plan.poses[driven:]) is None for driven in range(20))
    else:
        assert "more than 0.5 m from its edge" in plan.message


def test_no_path_goes_on_through_a_thin_keepout_or_out_of_one_through_a_wall():
    mask = fill(Grid(np.zeros((120, 200), np.int8)), (2, 2.3), (0, 6))
    planner, _ = with_keepout(walled_room(), mask)
    assert planner.first_invalid_pose([START, GOAL]) == 1
    assert planner.plan(START, GOAL).status is Status.NO_PATH

    planner, oracle = with_keepout(fill(walled_room(), (1.95, 2), (0, 6)), mask)
    assert planner.plan(START, (1.0, 1.0)).status is Status.NO_PATH
    oracle.assert_plan(planner.plan(START, GOAL))


def test_a_start_one_cell_inside_the_depots_keepout(shared_maps):
    planner = planner_on(load_map(shared_maps / "ros/nav2_depot/depot.yaml"))
    planner.set_keepout(load_map(next(shared_maps.glob("ros/nav2_depot_keepout/*.yaml"))))
    assert planner.cell_costs([(19.725, 2.425)]) == [254]
    plan = planner.plan((19.725, 2.425), (3.0, 8.0))
    assert plan.status is Status.OK, plan.message
    assert planner.first_invalid_pose(plan.poses) is None
    assert (planner.cell_costs(plan.poses) == 254).sum() <= 2


def test_the_way_out_does_not_end_in_a_pocket(shared_maps):
    grid = load_map(next(shared_maps.glob("ros/aws_warehouse_005/*.yaml")))
    plan = checked_plan(grid, (4.875, 4.825), (-1.775, -9.875))
    assert plan.status is Status.OK, plan.message


@pytest.mark.parametrize("prepared", [True, False])
def test_a_goal_in_a_hollow_pillar_moves_as_for_a_solid_one(prepared):
    solid = fill(walled_room(), (4.6, 5.4), (2.6, 3.4))
    expected = checked_plan(solid, START, (5.01, 3.02), goal_tolerance=1.0)
    planner = planner_on(fill(solid, (4.65, 5.35), (2.65, 3.35), 0), goal_tolerance=1.0)
    if prepared:
        planner.prepare()
    plan = planner.plan(START, (5.01, 3.02))
    assert np.array_equal(plan.poses[-1], expected.poses[-1])
    assert "shut in" in plan.message
    assert planner.plan(START, (5.01, 3.02)).expansions == 0
    assert planner.plan(START, (5.01, 3.02), goal_tolerance=0.25).status is Status.NO_PATH

    planner.patch_map(52, 92, np.zeros((16, 1)))
    assert tuple(planner.plan(START, (5.01, 3.02)).poses[-1, :2]) == (5.01, 3.02)
