"""The planner and the follower together, with a noisy pose, a delay and unmapped boxes.

`make bench ROWS=tours` drives 20 goals for each robot on three public maps.
"""

import pytest
from driving import Drive, GridWorld
from rooms import fill, walled_room
from tours import Tour, settings_of

from astar_planner import Status, load_map


@pytest.mark.parametrize("robot", ["round", "trolley", "forklift"])
def test_every_goal_is_reached_with_no_collision(shared_maps, robot):
    tour = Tour(load_map(shared_maps / "ros/nav2_depot/depot.yaml"), settings_of(robot))
    arrived, gaps, boxes = zip(*(tour.visit() for _ in range(4)), strict=True)
    assert all(arrived)
    assert min(gaps) > 0.02
    assert sum(boxes) >= 3


@pytest.mark.parametrize("robot", ["round", "trolley"])
def test_a_door_that_the_laser_finds_shut_is_not_driven_into(robot):
    known = fill(fill(walled_room(), (7, 7.1), (0, 6)), (7, 7.1), (2.2, 3.8), 0)
    floor, settings = fill(walled_room(), (7, 7.1), (0, 6)), settings_of(robot)
    drive = Drive(GridWorld(floor, (1, 3, 0), settings), settings, known, delay=0.1)
    assert not drive.go_to((9, 3, 0), 8)
    assert drive.navigator.report.state is Status.NO_PATH
    assert 2 < drive.world.pose[0] < 6
    assert drive.commands[-1] is None
