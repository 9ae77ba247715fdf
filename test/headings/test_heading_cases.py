"""Small worlds in which a footprint or a turning radius decides the answer."""

from math import cos, pi, radians, sin

import numpy as np
import pytest
from body_oracle import RECTANGLE, BodyOracle, between, steps_of
from rooms import CELL, fill, planner_on, walled_room

from astar_planner import Grid, Settings, Status, load_map

TROLLEY = {"footprint": RECTANGLE}
CAR = {"footprint": RECTANGLE, "minimum_turning_radius": 1.0}
REVERSING_CAR = CAR | {"allow_reversing": True}
ROBOTS = pytest.mark.parametrize(
    "robot", [TROLLEY, CAR, REVERSING_CAR], ids=["spot", "car", "reversing"]
)


def checked_plan(grid, start, goal, **settings):
    planner = planner_on(grid, **settings)
    plan = planner.plan(start, goal)
    BodyOracle(grid, planner.settings).assert_plan(plan, start, goal)
    assert planner.first_invalid_pose(plan.poses) is None
    return plan


def with_cell(x, y):
    return fill(walled_room(), (x, x + CELL), (y, y + CELL))


def test_an_obstacle_inside_the_outline_blocks_the_goal():
    plan = planner_on(with_cell(5.3, 3), **TROLLEY, goal_tolerance=0).plan((2, 3, 0), (5, 3, 0))
    assert plan.status is Status.GOAL_OCCUPIED
    assert "heading of 0.00" in plan.message


def test_a_blocked_goal_moves_to_the_nearest_pose_that_fits_and_keeps_its_yaw():
    plan = checked_plan(with_cell(5.4, 3), (2, 3, 0), (5, 3, 0), **TROLLEY)
    assert "blocked, so it was moved" in plan.message
    assert plan.poses[-1] == pytest.approx((4.87, 3, 0), abs=0.05)


def test_a_goal_in_a_hollow_pillar_moves_outside():
    grid = fill(fill(walled_room(), (4.3, 5.7), (2.5, 3.5)), (4.35, 5.65), (2.55, 3.45), 0)
    plan = checked_plan(grid, (2, 3, 0), (5, 3, 0), **TROLLEY, goal_tolerance=1)
    assert "shut in" in plan.message
    assert planner_on(grid, **TROLLEY).plan((2, 3, 0), (5, 3, 0)).status is Status.NO_PATH


def test_a_long_nose_does_not_turn_through_an_obstacle():
    nose, grid = [[1, 0.2], [1, -0.2], [-0.2, -0.2], [-0.2, 0.2]], with_cell(5.55, 3.55)
    turn = np.array([(5, 3, 0), (5, 3, pi / 2)])
    assert planner_on(grid, footprint=nose).first_invalid_pose(turn) == 1
    plan = checked_plan(grid, *map(tuple, turn), footprint=nose)
    in_place = plan.poses[np.hypot(*(plan.poses[:, :2] - (5, 3)).T) < 0.01]
    assert not ((in_place[:, 2] > radians(29)) & (in_place[:, 2] < radians(61))).any()


def aisle_at(degrees, has_way_round):
    """A wall 4 m thick through (7, 7), with an aisle of 0.8 m, and poses in the aisle's frame."""
    c, s = cos(radians(degrees)), sin(radians(degrees))
    y, x = (np.indices((440, 440)) + 0.5) * CELL - 7
    along, aside = c * x + s * y, c * y - s * x
    is_wall = (
        (abs(along) < 2) & (abs(aside) > 0.4) & ~(has_way_round & (aside > 9.2) & (aside < 11.2))
    )

    def pose(along, aside=0.0, turn=0.0):
        return 7 + c * along - s * aside, 7 + s * along + c * aside, radians(degrees) + turn

    return Grid(is_wall, CELL), pose


@ROBOTS
@pytest.mark.parametrize("has_way_round", [False, True])
@pytest.mark.parametrize("in_line", [True, False])
def test_a_narrow_aisle_is_driven_straight_through_at_every_angle(robot, has_way_round, in_line):
    for degrees in range(0, 46, 1 if in_line and has_way_round else 5):
        grid, pose = aisle_at(degrees, has_way_round)
        start, goal = (pose(-3.5), pose(3.5)) if in_line else (pose(-5, 1, 0.5), pose(5, -0.7, 0.3))
        plan = checked_plan(grid, start, goal, **robot)
        inside = plan.poses[np.hypot(*(plan.poses[:, :2] - 7).T) < 1.5]
        assert plan.length < 12, degrees
        assert np.ptp(inside[:, 2]) < (1e-6 if in_line else 0.12), degrees


@ROBOTS
def test_it_docks_beside_a_rack(shared_maps, robot):
    grid = load_map(next((shared_maps / "ros/nav2_warehouse").glob("*.yaml")))
    checked_plan(grid, (2, -6, 0), (-0.5, -12, 1.57), **robot)


def test_a_goal_just_beside_the_way_ahead_takes_no_loop():
    query = walled_room(), (5, 3, 0), (5.3, 3.05, 0)
    plan = checked_plan(*query, minimum_turning_radius=1, xy_goal_tolerance=0.1)
    assert plan.poses[-1] == pytest.approx((5.3, 3, 0))
    assert plan.length == pytest.approx(0.3)
    assert "within the goal's tolerances" in plan.message
    exact = checked_plan(
        *query, minimum_turning_radius=1, xy_goal_tolerance=0, yaw_goal_tolerance=0
    )
    assert exact.length == pytest.approx(6.6, abs=0.1)


@pytest.mark.parametrize("behind, length, gears", [(0.5, 0.5, {-1}), (6, 6 + 2 * pi, {1})])
def test_reversing_is_weighed_against_turning_round(behind, length, gears):
    car = {"minimum_turning_radius": 1, "allow_reversing": True, "reverse_penalty": 3}
    plan = checked_plan(walled_room(20, 12), (13, 6, 0), (13 - behind, 6, 0), **car)
    assert plan.length == pytest.approx(length, abs=0.01)
    assert set(np.sign(steps_of(plan.poses)[0])) == gears


@ROBOTS
@pytest.mark.parametrize("yaws", [(3, 3), (2, 3), (3, 2), (2, 2)])
def test_ends_in_line_are_joined_by_a_straight_line(robot, yaws):
    planner = planner_on(walled_room(12, 12), **robot)
    for yaw in np.arange(-3.1, 3.1, 0.37):
        goal = 6 + 4 * cos(yaw), 6 + 4 * sin(yaw), yaw
        plan = planner.plan((6, 6, yaw)[: yaws[0]], goal[: yaws[1]])
        assert (plan.length, plan.cost, plan.bound) == pytest.approx((4, 4, 1))
        assert plan.poses[:, 2] == pytest.approx(yaw)
        assert steps_of(plan.poses)[0] == pytest.approx(0.05)


def test_a_heading_that_cannot_be_driven_into_is_refused_at_once():
    plan = planner_on(walled_room(), **CAR).plan((7, 3, 0), (0.7, 3, 0))
    assert plan.status is Status.NO_PATH
    assert "goal (0.70, 3.00) at a heading of 0.00 rad" in plan.message
    assert plan.expansions < 20_000
    assert checked_plan(walled_room(), (7, 3, 0), (0.7, 3, 0), **REVERSING_CAR)


def test_a_car_that_faces_a_wall_and_cannot_reverse_is_told_so():
    plan = planner_on(walled_room(), **CAR).plan((9.2, 3, 0), (3, 3, pi))
    assert plan.status is Status.NO_PATH
    assert "from the start" in plan.message and "allow_reversing off" in plan.message


@ROBOTS
def test_a_robot_parks_close_beside_a_long_wall_and_leaves_it(robot):
    beside, away = (6, 0.37, 0), (6, 4, pi)
    for query in ((beside, away), (away, beside)):
        checked_plan(walled_room(12, 6), *query, **robot, goal_tolerance=0, xy_goal_tolerance=0)


def test_a_concave_body_closes_round_a_post():
    fork = [
        [0.8, 0.3],
        [0.8, 0.15],
        [0.1, 0.15],
        [0.1, -0.15],
        [0.8, -0.15],
        [0.8, -0.3],
        [-0.3, -0.3],
        [-0.3, 0.3],
    ]
    plan = checked_plan(with_cell(7.4, 3), (2, 1.5, 1), (7, 3.025, 0), footprint=fork)
    assert "moved" not in plan.message


def test_a_body_need_not_hold_the_origin():
    trailer = [[-0.2, 0.2], [-0.2, -0.2], [-0.9, -0.2], [-0.9, 0.2]]
    checked_plan(fill(walled_room(), (5, 5.2), (0, 4)), (2, 1.5, 0), (8, 1.5, 0), footprint=trailer)


@pytest.mark.parametrize(
    "footprint, cause",
    [
        ("[[0, 0], [1, 1]]", "at least 3 different corners"),
        ([[0, 0], [1, 1], [0, 0], [1, 1]], "no area"),
        ("[[0, 0], [1, 1], [2, 2]]", "no area"),
        ([[0, 0], [1, float("nan")], [1, 0]], "finite"),
        ("[[0, 0], [1, nan], [1, 0]]", "finite"),
        ("[[0, 0], [1, 1e999], [1, 0]]", "finite"),
        ("[[0, 0], [1, 1], [1, 0], [0, 1]]", "edges cross"),
        ("[[0, 0], [2, 0], [1, 0], [1, 1]]", "edges cross"),
        ("[[0, 0], [1, 1], [2, 0], [2, 2], [1, 1], [0, 2]]", "edges cross"),
        ("[[0, 0, 0], [1, 1, 0], [1, 0, 0]]", "pairs"),
        ("[[0, 0], [1, 1], [1, 0]", "pairs"),
        ("[[0, 0], [1001, 0], [0, 1]]", "within 1000 m"),
        ("0.5", "pairs"),
        (None, "pairs"),
        (["01", "10", "11"], "pairs"),
        ([[cos(i / 40), sin(i / 40)] for i in range(200)], "the limit is 128"),
    ],
)
def test_a_bad_footprint_is_refused_with_the_cause(footprint, cause):
    with pytest.raises(ValueError, match=f"footprint.*{cause}"):
        Settings(footprint=footprint)


@pytest.mark.parametrize(
    "footprint",
    [
        " [ [.5, 0.3],\n [5e-1, -0.3], [-0.5,-0.3], [-0.5, +0.3], ] ",
        np.array(RECTANGLE[::-1]),
        [*RECTANGLE, RECTANGLE[0]],
        [(0.5, 0.3), (0.5, 0), (0.5, -0.3), (-0.5, -0.3), (-0.5, 0.3)],
    ],
)
def test_a_footprint_may_be_written_in_any_usual_way(footprint):
    query = fill(walled_room(), (5, 5.2), (0, 4)), (2, 1.5, 0), (8, 1.5, 0)
    cost = checked_plan(*query, **TROLLEY).cost
    assert planner_on(query[0], footprint=footprint).plan(*query[1:]).cost == pytest.approx(cost)
    assert not Settings(footprint="[]").has_headings


def test_on_the_grid_a_footprint_is_its_circumscribed_disc():
    door = fill(fill(walled_room(), (5, 5.1), (0, 6)), (5, 5.1), (2.5, 3.5), 0)
    plan = planner_on(door, **TROLLEY, motion_model="grid").plan((2, 3), (8, 3))
    assert plan.status is Status.NO_PATH
    assert "disc of radius 0.593" in plan.message
    checked_plan(door, (2, 3), (8, 3), **TROLLEY)


@ROBOTS
def test_a_near_miss_on_a_long_route_is_swerved_round(robot):
    grid = fill(walled_room(84, 6), (5, 5.3), (3.35, 3.6))
    plan = checked_plan(grid, (2, 3, 0), (82, 3, 0), **robot)
    assert BodyOracle(grid, Settings(**robot)).gaps(between(plan.poses)).min() > 0.15


def test_a_robot_that_turns_on_the_spot_rounds_its_corners():
    plan = checked_plan(fill(walled_room(), (5, 5.2), (0, 4)), (2, 1, 0), (8, 1, 0), **TROLLEY)
    lengths = np.trim_zeros(steps_of(plan.poses)[0])
    assert lengths.min() > 0.024
    assert np.median(lengths) > 0.045


def test_a_path_has_a_pose_at_each_cusp():
    bay = fill(fill(walled_room(), (0, 10), (4, 6)), (4.5, 5.5), (4, 5.9), 0)
    plan = checked_plan(bay, (2, 2, 0), (5, 5, -pi / 2), **REVERSING_CAR)
    lengths, _, slips = steps_of(plan.poses)
    assert np.sign(lengths[[0, -1]]).tolist() == [1, -1]
    assert np.count_nonzero(np.diff(np.sign(lengths))) == 1
    assert slips.max() < 1e-6
