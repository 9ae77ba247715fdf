from math import dist, pi

import numpy as np
import pytest
from driving import Drive, GridWorld
from floors import GOAL, PILLAR, START, room
from rooms import fill, planner_on, walled_room

from astar_planner import Settings
from astar_planner.navigation.navigator import Navigator
from astar_planner.navigation.status_report import NodeState

TRIPS = {
    "there and back": [(7, 3, 0)],
    "a figure of eight": [(8, 4.5, 0), (8, 1.5, 0), (3, 4.5, 0), (3, 1.5, 0)],
    "twice past the goal": [(6, 3, 0), (2, 3, 0), (6, 4, 0)],
}
ROBOTS = {
    "disc": {},
    "trolley": {"footprint": "[[0.4, 0.25], [0.4, -0.25], [-0.4, -0.25], [-0.4, 0.25]]"},
    "car": {"minimum_turning_radius": 0.6},
    "reversing car": {"minimum_turning_radius": 0.6, "allow_reversing": True},
}


@pytest.mark.parametrize("trip", TRIPS)
@pytest.mark.parametrize("robot", ROBOTS)
def test_the_robot_drives_all_of_a_round_trip_in_order(robot, trip):
    settings, home = Settings(deadline=0, max_linear_vel=1.0, **ROBOTS[robot]), (2.0, 3.0, 0.0)
    floor = fill(walled_room(), (4.3, 4.6), (2.9, 3.2))  # The map lacks this box.
    drive = Drive(GridWorld(floor, home, settings), settings, walled_room(), noise=0.005)
    assert drive.go_to((*home[:2], pi), 120, TRIPS[trip])
    trail = iter(drive.trail)
    for waypoint in (*TRIPS[trip], home):
        assert any(dist(pose[:2], waypoint[:2]) < 0.3 for pose in trail), waypoint


def navigator_through(*via, goal=START):
    navigator = Navigator(planner_on(room()))
    navigator.set_goal(goal, via)
    navigator.update(START)
    return navigator


def test_a_later_waypoint_or_the_goal_counts_for_nothing_before_its_turn():
    navigator = navigator_through(GOAL, (3.05, 3.05, 0.0))
    for x in (1.05, 3.05, 8.6, 3.05, 1.05):
        assert navigator.update((x, 3.05, 0.0)).state is not NodeState.GOAL_REACHED
        assert (navigator.itinerary.passed, navigator.path[:, 0].max()) == (0, GOAL[0])


def test_waypoints_that_the_robot_drove_through_between_two_poses_are_passed():
    navigator = navigator_through(*((x, 3.05, 0.0) for x in (2.0, 2.05, 2.1, 3.0, 6.0)), goal=GOAL)
    navigator.update((4.0, 3.05, 0.0))
    assert (navigator.itinerary.passed, navigator.path[:, 0].min()) == (4, 4.0)


def test_only_the_robots_own_leg_and_a_blocked_one_are_searched_again():
    navigator = navigator_through(
        (1.05, 5.05, 0.0), (1.05, 3.05, 0.0), GOAL, goal=(9.05, 5.05, 0.0)
    )
    planner, asked = navigator.planner, []
    plan = planner.plan
    planner.plan = lambda *ends, **options: asked.append(ends[1]) or plan(*ends, **options)
    planner.set_map(room(PILLAR))
    navigator.map_changed()
    navigator.update(START)
    assert asked == [(1.05, 5.05), GOAL[:2]]
    assert planner.first_invalid_pose(navigator.path) is None
    assert np.array_equal(navigator.path[-1], navigator.goal)


@pytest.mark.parametrize("robot", [{}, {"motion_model": "lattice"}], ids=["disc", "headings"])
def test_the_way_back_to_the_route_does_not_cut_past_the_next_waypoint(robot):
    navigator = Navigator(planner_on(walled_room(), **robot))
    navigator.set_goal((9.0, 3.0, 0.0), [(3.0, 3.0, 0.0)])
    navigator.update((1.0, 3.0, 0.0))
    navigator.observe((2.1, 3.4, 0.0))
    assert np.hypot(*(navigator.path[:, :2] - (3.0, 3.0)).T).min() < 1e-6
