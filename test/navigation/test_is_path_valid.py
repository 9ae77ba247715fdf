import numpy as np
import pytest
from floors import GOAL, PILLAR, START, room, through
from rooms import fill, walled_room

from astar_planner import Planner, Settings
from astar_planner.navigation.is_path_valid import invalid_poses_ahead

LINE = np.linspace(START, GOAL, 161)


def planner_on(grid, **settings):
    planner = Planner(Settings(deadline=0.0, **settings))
    planner.set_map(grid)
    return planner


def test_only_what_lies_ahead_of_the_robot_counts():
    planner = planner_on(room(PILLAR))
    for robot in (None, START, (3.0, 3.2, 0.0)):
        invalid = invalid_poses_ahead(planner, LINE, robot)
        assert invalid[0] == planner.first_invalid_pose(LINE)
    assert invalid_poses_ahead(planner, LINE, (7.0, 3.2, 0.0)) == []
    assert invalid_poses_ahead(planner, LINE[:0], START) == [0]


def test_a_lookahead_is_measured_from_the_robot():
    planner, robot = planner_on(room(PILLAR)), (3.0, 3.05, 0.0)
    assert invalid_poses_ahead(planner, LINE, robot, lookahead=1.0) == []
    first = planner.first_invalid_pose(LINE)
    assert invalid_poses_ahead(planner, LINE, robot, lookahead=2.0)[0] == first


def test_the_rest_of_a_long_step_counts_and_so_does_all_of_a_path_far_from_the_robot():
    planner, one_step = planner_on(room(np.s_[25:36, 70])), LINE[[0, -1]]
    assert invalid_poses_ahead(planner, one_step, (6.0, 3.0, 0.0)) == [1]
    assert invalid_poses_ahead(planner, one_step, (8.0, 3.0, 0.0)) == []
    assert invalid_poses_ahead(planner, LINE, (8.0, 5.5, 0.0))


def test_a_path_that_comes_back_past_the_robot_is_checked_on_its_way_out():
    there_and_back = np.concatenate([LINE, LINE[::-1] + np.array((0, 0.02, 0))])
    assert invalid_poses_ahead(planner_on(room(PILLAR)), there_and_back, (2.0, 3.07, 0.0))


def test_a_caller_may_be_stricter_about_costs_and_unknown_cells():
    costly = planner_on(room(PILLAR, value=50))
    unknown = planner_on(room(np.s_[30, 48:53], value=-1))  # Too thin to have a clearance cost.
    assert not invalid_poses_ahead(costly, LINE, None)
    assert invalid_poses_ahead(costly, LINE, None, max_cost=100)
    assert not invalid_poses_ahead(unknown, LINE, None, max_cost=100)
    assert invalid_poses_ahead(unknown, LINE, None, unknown_is_obstacle=True)


@pytest.mark.parametrize("spacing", [0.05, 100.0], ids=["dense", "corners only"])
@pytest.mark.parametrize("aside", [0.0, 0.08, 0.3, 0.9])
def test_where_a_path_crosses_itself_the_loop_is_not_skipped(spacing, aside):
    loop = through((1, 3), (6, 3), (6, 5), (4, 5), (4, 1), spacing=spacing)
    planner = planner_on(fill(walled_room(), (6.0, 6.05), (4.5, 4.55)))
    assert invalid_poses_ahead(planner, loop, (4.0, 3.0 + aside, 0.0))
    assert not invalid_poses_ahead(planner, loop, (4.0, 1.5, 0.0))


def test_nor_is_a_hairpin_of_two_long_steps():
    hairpin = through((1, 3), (9, 3), (1, 3.1), spacing=100.0)
    assert invalid_poses_ahead(planner_on(room(PILLAR)), hairpin, (2.0, 3.08, 0.0)) == [1]


@pytest.mark.parametrize(
    ("robot", "yaws"), [((2.0, 3.0), [3.1, -3.0, 1.0, 1.0]), ((3.0, 3.0), [-3.0, 1.0, 1.0])]
)
def test_the_robot_model_is_given_the_yaws_and_a_turn_on_the_spot(monkeypatch, robot, yaws):
    planner, checked = planner_on(room()), []
    monkeypatch.setattr(planner, "first_invalid_pose", checked.append)
    poses = np.array([(1, 3, 2.917), (3, 3, -3.0), (3, 3, 1.0), (3, 5, 1.0)])
    invalid_poses_ahead(planner, poses, (*robot, 0.0))
    assert checked[0][:, 2] == pytest.approx(yaws, abs=1e-3)
