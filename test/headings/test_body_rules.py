"""Unknown space, masks, Nav2's costmaps and blocked starts, for a body of any shape."""

from math import pi

import numpy as np
import pytest
from body_oracle import RECTANGLE, BodyOracle, assert_drivable, between
from rooms import CELL, fill, planner_on, walled_room

from astar_planner import Grid, Settings, Status
from astar_planner.spaces.watchdog_path_check import is_blocked_on

TROLLEY = {"footprint": RECTANGLE}
CAR = TROLLEY | {"minimum_turning_radius": 0.8, "allow_reversing": True}
ROBOTS = pytest.mark.parametrize("robot", [TROLLEY, CAR], ids=["spot", "car"])


def touches(plan, grid, cells, robot):
    return BodyOracle(grid, Settings(**robot), cells).touches(between(plan.poses))


def empty_mask():
    return Grid(np.zeros((120, 200), np.int8), CELL)


@ROBOTS
@pytest.mark.parametrize("allow_unknown", [True, False])
def test_the_whole_body_keeps_to_a_known_way(robot, allow_unknown):
    grid = fill(walled_room(), (5, 5.2), (0, 4.5), -1)
    grid.data[100:104:2, 90:110:4] = -1  # Specks do not close the way.
    plan = planner_on(grid, **robot, allow_unknown=allow_unknown).plan((3, 1, 0), (7, 1, 0))
    assert (plan.status, plan.unknown_length) == (Status.OK, 0)
    assert not touches(plan, grid, fill(walled_room(), (5, 5.2), (0, 4.5)).data > 0, robot).any()


@ROBOTS
def test_unknown_space_is_a_last_resort_or_forbidden(robot):
    grid = fill(walled_room(), (5, 5.5), (0.05, 5.95), -1)
    plan = planner_on(grid, **robot).plan((3, 1, 0), (7, 2, 0))
    assert plan.unknown_length == pytest.approx(0.5, abs=0.05)
    assert "unknown space" in plan.message and "overhangs" in plan.message
    forbidden = planner_on(grid, **robot, allow_unknown=False).plan((3, 1, 0), (7, 2, 0))
    assert forbidden.status is Status.NO_PATH


def test_the_body_may_overhang_the_edge_only_if_unknown_space_is_allowed():
    grid, query = walled_room(), ((3, 3, 0), (9.7, 3, 0))
    grid.data[:] = 0
    assert "overhangs" in planner_on(grid, **TROLLEY).plan(*query).message
    plan = planner_on(grid, **TROLLEY, allow_unknown=False).plan(*query)
    assert plan.poses[-1, 0] == pytest.approx(9.46, abs=0.03)


@ROBOTS
@pytest.mark.parametrize("is_costmap", [False, True])
def test_the_body_stays_out_of_obstacles_and_keepouts(robot, is_costmap):
    grid, mask = fill(walled_room(), (3, 3.2), (0, 4)), fill(empty_mask(), (6.5, 6.6), (2, 6))
    given = planner_on(grid, robot_radius=0.3).cost_grid() if is_costmap else grid
    planner = planner_on(given, **robot, map_type="costmap" if is_costmap else "auto")
    planner.set_keepout(mask)
    plan = planner.plan((1.5, 1, pi / 2), (8.5, 5, pi / 2))
    assert plan.status is Status.OK
    assert not touches(plan, grid, (grid.data == 100) | (mask.data == 100), robot).any()
    nose_in_wall = [(2, 1, 0), (2.55, 1, 0)]
    assert planner.first_invalid_pose(nose_in_wall) == 1
    masks = {"keepout mask": mask} if mask else {}
    assert is_blocked_on(given, masks, planner.settings, np.array(nose_in_wall))
    assert not is_blocked_on(given, masks, planner.settings, plan.poses)


def test_positions_alone_are_checked_as_a_forward_drive():
    planner = planner_on(fill(walled_room(), (5, 5.05), (3.4, 3.45)), **TROLLEY)
    assert planner.first_invalid_pose([(2, 3), (8, 3)]) is None
    assert planner.first_invalid_pose([(5, 1), (5, 3)]) == 1
    assert planner.first_invalid_pose([(2, 3, pi / 2), (8, 3, pi / 2)]) == 1


def way_out(grid, start, robot, mask=None):
    planner = planner_on(grid, **robot)
    planner.set_keepout(mask)
    plan = planner.plan(start, (2, 4, pi))
    if plan.status is Status.OK:
        assert "way out" in plan.message
        assert tuple(plan.poses[0]) == start
        assert_drivable(plan.poses, planner.settings)
        assert planner.first_invalid_pose(plan.poses) is None
    return plan


@ROBOTS
def test_a_start_with_the_padding_on_a_wall_leaves_without_touching_it(robot):
    plan = way_out(walled_room(), (5, 0.356, 0), robot)
    assert not touches(plan, walled_room(), None, robot | {"footprint_padding": 0}).any()


def test_a_robot_parked_along_a_wall_gets_away_at_any_gap():
    planner = planner_on(walled_room(16, 6), **TROLLEY)
    for gap in (0.002, 0.007, 0.01, 0.011, 0.0125, 0.013, 0.0135, 0.02):
        plan = planner.plan((2, 0.35 + gap, 0), (2, 4, pi))
        assert plan.status is Status.OK, gap
        assert planner.first_invalid_pose(plan.poses) is None, gap


def test_a_robot_wedged_in_a_door_leaves_it_on_the_side_of_the_goal():
    door = fill(fill(walled_room(), (5, 5.05), (0, 6)), (5, 5.05), (2.25, 2.75), 0)
    planner = planner_on(door, **TROLLEY, allow_reversing=True)
    for x in (2, 8):
        assert planner.plan((4.98, 2.5, 0), (x, 2.5, 0)).status is Status.OK


def test_an_end_with_no_yaw_finds_the_few_headings_that_fit():
    y, x = (np.indices((200, 200)) + 0.5) * 0.01 - 1
    slot = Grid(abs(np.cos(0.1) * y - np.sin(0.1) * x) > 0.33, 0.01)
    plan = planner_on(slot, **TROLLEY, goal_tolerance=0).plan((1, 1), (1, 1))
    assert (plan.status, plan.length) == (Status.OK, 0)
    assert np.tan(plan.poses[:, 2]) == pytest.approx(0.1, abs=0.03)


def test_a_nose_in_a_wall_backs_out_or_is_refused():
    grid = fill(walled_room(), (7, 7.05), (0, 6))
    assert way_out(grid, (6.55, 3, 0), CAR).poses[:, 0].max() == 6.55
    refused = way_out(grid, (6.55, 3, 0), TROLLEY)
    assert refused.status is Status.START_OCCUPIED
    assert "allow_reversing off" in refused.message
    through = np.column_stack((np.linspace(6.55, 7.95, 29), np.full(29, 3), np.zeros(29)))
    assert planner_on(grid, **CAR).first_invalid_pose(through) == 1


@ROBOTS
def test_a_start_in_a_wall_is_refused(robot):
    plan = way_out(fill(walled_room(), (7, 7.05), (0, 6)), (7.02, 3, 0), robot)
    assert plan.status is Status.START_OCCUPIED


@ROBOTS
def test_specks_under_the_body_are_left_behind_but_no_other_obstacle_is_touched(robot):
    post = fill(walled_room(), (5.9, 5.95), (3.2, 3.25))
    grid = Grid(post.data.copy(), CELL)
    grid.data[[60, 56, 63], [100, 94, 106]] = 100
    plan = way_out(grid, (5, 3, 0), robot)
    assert not touches(plan, post, None, robot).any()


def test_a_keepout_is_left_by_the_shortest_way_if_the_robot_is_not_deep_in_it():
    mask = fill(empty_mask(), (5, 9), (0, 6))
    assert way_out(walled_room(), (5.2, 3, 0), CAR, mask).poses[:, 0].max() == 5.2
    assert way_out(walled_room(), (6, 3, 0), CAR, mask).status is Status.START_OCCUPIED
