"""Faults of geometry and of cell values that users of other planners report."""

from math import cos, pi, sin

import numpy as np
import pytest
from sketches import Trial, floor

from astar_planner import Grid, Status, load_map

ROBOT = {"robot_radius": 0.22, "inflation_radius": 0.7}


def test_points_are_floored_into_cells_not_rounded_or_truncated():
    trial = Trial(floor(3, 4))
    assert trial.plan((0.9, 0.9), (2.5, 2.5)).cells[0].tolist() == [0, 0]
    assert trial.grid.to_world(0.5, 0.5) == (0.5, 0.5)
    for outside in [(-0.01, 0.2), (0.2, -1e-9), (4.0, 1), (1, 3.0), (1e9, 0)]:
        plans = trial.plan(outside, (1, 1)), trial.plan((1, 1), outside)
        assert [p.status for p in plans] == [Status.START_OUTSIDE_MAP, Status.GOAL_OUTSIDE_MAP]
        assert all("x from 0 to 4, y from 0 to 3" in plan.message for plan in plans)


def test_the_origins_yaw_turns_the_map():
    trial = Trial(floor(2, 3), origin=(0, 0, pi / 2))
    assert trial.grid.to_world(0.5, 2.5) == pytest.approx((-0.5, 2.5))
    plan = trial.plan((-0.5, 0.5), (-0.5, 2.5))
    assert plan.cells.tolist() == [[0, 0], [0, 1], [0, 2]]
    assert plan.poses[:, 2] == pytest.approx(pi / 2)


@pytest.mark.parametrize("smooth", [True, False])
@pytest.mark.parametrize("origin", [(0, 0, 0), (1.3, -1.7, 0.7)])
def test_the_ends_are_exactly_the_start_and_the_goal(smooth, origin):
    plan = Trial(floor(10, 10), 0.5, origin, smooth=smooth).plan((0.7, 0.3), (2.1, 2.1, 1.57))
    assert (plan.poses[0, :2].tolist(), plan.poses[-1].tolist()) == ([0.7, 0.3], [2.1, 2.1, 1.57])


def test_very_short_paths():
    trial = Trial(floor(5, 5))
    assert trial.between((3, 1), (0, 1)).poses[:, 2] == pytest.approx(-pi / 2)
    still = trial.plan((1.2, 1.3, 0.4), (1.2, 1.3, 2.0))
    assert (still.poses.tolist(), still.cost, still.length) == ([[1.2, 1.3, 2.0]], 0, 0)


@pytest.mark.parametrize("algorithm", ["astar", "dijkstra", "greedy", "jps"])
@pytest.mark.parametrize(
    ("data", "goal"),
    [(floor(5, 5, np.s_[:, 2]), (0, 4)), (floor(5, 5, np.s_[2]), (4, 0)), (".#/#.", (1, 1))],
)
def test_nothing_wraps_round_the_border_or_slips_between_corners(algorithm, data, goal):
    assert Trial(data, algorithm=algorithm).between((0, 0), goal).status is Status.NO_PATH


@pytest.mark.parametrize("smooth", [True, False])
@pytest.mark.parametrize("spacing", [0.05, 0.7, 1.3, 5])
def test_no_segment_clips_a_corner(smooth, spacing):
    plan = Trial(".#./.../...", smooth=smooth, pose_spacing=spacing).between((0, 0), (1, 2))
    assert plan.cost == pytest.approx(3)
    shares = np.linspace(0, 1, 1001)[:, None, None]
    x, y, _ = (plan.poses[:-1] + shares * np.diff(plan.poses, axis=0)).reshape(-1, 3).T
    assert not ((x >= 1) & (x <= 2) & (y <= 1)).any()


@pytest.mark.parametrize("text", [".#/#.", ".#/.."])
def test_a_single_diagonal_step_may_not_touch_a_corner_either(text):
    trial = Trial(text)
    assert trial.planner.first_invalid_pose([(0.5, 0.5), (1.5, 1.5)]) == 1
    plan = trial.between((0, 0), (1, 1))
    assert plan.status is Status.NO_PATH or plan.length > 2**0.5 + 1e-9


def test_a_pose_never_lands_on_the_corner_of_a_cell_that_is_too_near():
    trial = Trial("....../....##", 0.25, robot_radius=0.125)
    assert trial.between((1, 2), (0, 3)).status is Status.OK


@pytest.mark.parametrize("degrees", range(0, 360, 23))
def test_an_empty_floor_gives_an_even_straight_line(degrees):
    angle, start = np.radians(degrees), np.array([3.013, 2.98])
    goal = start + 1.9 * np.array([cos(angle), sin(angle)])
    poses = Trial(floor(120, 120), 0.05, **ROBOT).plan(start, goal).poses
    assert poses[:, :2] == pytest.approx(np.linspace(start, goal, len(poses)))
    assert np.cos(poses[:, 2] - angle) == pytest.approx(1)


def test_the_path_keeps_to_the_middle_of_a_corridor():
    data = 100 - floor(100, 100, np.s_[5:25, 5:95], np.s_[5:95, 75:95])
    trial = Trial(data, 0.05, robot_radius=0.25, inflation_radius=0.7)
    poses = trial.plan((0.8, 0.75), (4.25, 4.2)).poses
    assert trial.oracle.point_clearance(trial.oracle.points(poses)).min() > 0.4


@pytest.mark.parametrize(("door", "status"), [(1, Status.NO_PATH), (3, Status.OK)])
def test_a_robot_does_not_fit_a_door_narrower_than_itself(door, status):
    data = floor(9, 9, np.s_[:3, 4], np.s_[3 + door :, 4])
    assert Trial(data, 0.25, **ROBOT).between((4, 1), (4, 7)).status is status


def test_a_long_corridor():
    plan = Trial(floor(5, 2000), pose_spacing=1).between((2, 0), (2, 1999))
    assert plan.cost == pytest.approx(1999)


def test_a_long_maze(shared_maps):
    data = load_map(shared_maps / "movingai/maze512-1-0.map").data
    first, *_, last = np.argwhere(data == 0).tolist()
    assert Trial(data, pose_spacing=0.5).between(first, last).cost > 2000


@pytest.mark.parametrize(
    ("map_type", "value", "extra_cost"),
    [
        ("occupancy", 50, 2 * 0.5),
        ("occupancy", 51, None),
        ("occupancy", 55, None),
        ("occupancy", 64, None),
        ("occupancy", 70, None),
        ("costmap", 70, 2 * (1 + 69 * 251 / 97) / 252),
        ("costmap", 98, 2),
        ("costmap", 99, None),
    ],
)
def test_a_walls_value(map_type, value, extra_cost):
    trial = Trial(floor(3, 5, np.s_[:, 2], value=value), map_type=map_type)
    plan = trial.between((1, 0), (1, 4))
    if extra_cost is None:
        assert plan.status is Status.NO_PATH
    else:
        assert plan.cost == pytest.approx(4 + extra_cost, rel=0.005)


def test_unknown_cells():
    assert Trial("..??..").between((0, 0), (0, 5)).cost == pytest.approx(203)
    priced = Trial("..??..", unknown_cost=126).between((0, 0), (0, 5))
    assert (priced.cost, priced.unknown_length) == pytest.approx((7, 2))
    assert Trial("..??..", allow_unknown=False).between((0, 0), (0, 5)).status is Status.NO_PATH
    trial = Trial("..??../......")
    assert (trial.grid.data[tuple(trial.between((0, 0), (0, 5)).cells.T)] == 0).all()


@pytest.mark.parametrize("map_type", ["occupancy", "costmap"])
@pytest.mark.parametrize(
    "mask",
    [  # Each covers x from 1.8 to 2.4, and y up to 1.8.
        Grid(floor(8, 4, np.s_[:7, 1:3]), 0.3, (1.5, -0.3, 0)),
        Grid(np.full((30, 100), 100), 0.02, (2.4, -0.2, pi / 2)),
    ],
)
def test_the_robots_body_stays_out_of_a_keepout_with_its_own_geometry(map_type, mask):
    trial = Trial(floor(30, 40), 0.1, map_type=map_type, robot_radius=0.22)
    assert trial.planner.set_keepout(mask)
    x, y, _ = trial.planner.plan((0.55, 0.55), (3.55, 0.55)).poses.T
    gaps = np.hypot(np.maximum(abs(x - 2.1) - 0.3, 0), np.maximum(y - 1.8, 0))
    assert 0.22 < gaps.min() < 0.45
    assert trial.planner.set_keepout(None)
    assert trial.plan((0.55, 0.55), (3.55, 0.55)).length == pytest.approx(3)
