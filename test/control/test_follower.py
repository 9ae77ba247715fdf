"""The follower on a simulated base, with a simulated laser. Shapely judges the gaps."""

from math import dist, pi, tau

import numpy as np
import pytest
from body_oracle import RECTANGLE, BodyOracle, wrapped
from driving import Drive, GridWorld, reading_of
from rooms import fill, planner_on, walled_room

from astar_planner import Settings
from astar_planner.control.follower import Follower, FollowerState
from astar_planner.control.velocity import CONTROL_PERIOD
from astar_planner.core.polyline import project_onto_path
from astar_planner.core.readings import Scan
from astar_planner.demo.base import Base

QUICK = {"max_linear_vel": 1.0, "deadline": 0.0}
TROLLEY = {"footprint": RECTANGLE, "allow_reversing": True}
CAR = TROLLEY | {"minimum_turning_radius": 0.8}
ROBOTS = pytest.mark.parametrize("robot", [{}, TROLLEY, CAR], ids=["round", "trolley", "car"])
DELAYS = pytest.mark.parametrize("delay", [0.0, 0.1])


def line(a, b, yaw=None):
    points = np.linspace(a, b, round(dist(a, b) / 0.05) + 1)
    path = np.column_stack((points, np.full(len(points), np.arctan2(b[1] - a[1], b[0] - a[0]))))
    path[-1, 2] = path[-1, 2] if yaw is None else yaw
    return path


def drive_along(path, floor=None, field=tau, delay=0.0, **changes):
    settings = Settings(**changes)
    world = GridWorld(floor or walled_room(), tuple(path[0]), settings, field)
    drive = Drive(world, settings, delay=delay)
    drive.follow(path)
    return drive


def state_of(drive):
    return drive.follower.report.state


def comes_to(state, drive, seconds):
    return drive.run(seconds, lambda: state_of(drive) is state and drive.commands[-1] is None)


def velocities(drive):
    return np.array([(0, 0), *(command or (0, 0) for command in drive.commands)])


def assert_within_limits(drive, settings):
    commands, slack = velocities(drive), 1 + 1e-9
    assert (
        abs(commands).max(axis=0)
        <= slack * np.array([settings.max_linear_vel, settings.max_angular_vel])
    ).all()
    changes = abs(np.diff(commands, axis=0)).max(axis=0) / CONTROL_PERIOD
    assert (
        changes <= slack * np.array([settings.max_linear_accel, settings.max_angular_accel])
    ).all()
    assert (
        abs(commands[:, 1]) * settings.minimum_turning_radius <= abs(commands[:, 0]) + 1e-9
    ).all()


@DELAYS
def test_it_arrives_without_overshoot_and_does_not_hunt_after_a_slip(delay):
    limits = {"max_linear_vel": 0.5, "max_linear_accel": 0.5, "xy_goal_tolerance": 0.05}
    drive = drive_along(line((2, 3), (5, 3), pi / 2), delay=delay, **limits)
    assert drive.run(20, lambda: drive.world.pose[2] > 0.7)
    assert max(x for x, _, _ in drive.trail) <= 5.005
    x, y, yaw = drive.world.pose
    drive.world.base.pose, turning_from = (x, y + 0.03, yaw), drive.ticks
    drive.follow([drive.world.pose, (5, 3, pi / 2)])  # As the planner would repeat it.
    assert comes_to(FollowerState.ARRIVED, drive, 5)
    linear, angular = velocities(drive)[turning_from:].T
    assert not linear.any()
    assert angular.min() >= 0
    assert drive.world.pose[2] == pytest.approx(pi / 2, abs=0.05)
    assert_within_limits(drive, Settings(**limits))


def test_it_returns_to_a_goal_that_it_has_slipped_far_from():
    drive = drive_along(line((4, 3), (5, 3), pi / 2), xy_goal_tolerance=0.05)
    assert drive.run(20, lambda: drive.world.pose[2] > 0.7)
    drive.world.base.pose = 5.1, 3.1, 0.7
    assert comes_to(FollowerState.ARRIVED, drive, 20)
    assert drive.world.pose == pytest.approx((5, 3, pi / 2), abs=0.05)


def test_a_route_that_crosses_itself_and_ends_where_it_began_is_driven_in_order():
    t = np.linspace(0, tau, 300)
    eight = np.column_stack(
        (
            5 + 2.5 * np.sin(t),
            3 + 1.2 * np.sin(2 * t),
            np.arctan2(2.4 * np.cos(2 * t), 2.5 * np.cos(t)),
        )
    )
    drive = drive_along(eight, **QUICK)
    assert comes_to(FollowerState.ARRIVED, drive, 60)
    trail = np.array(drive.trail)[:, :2]
    passes = [np.hypot(*(trail - place).T) for place in eight[[37, 112, 187, 262], :2]]
    assert max(map(np.min, passes)) < 0.05
    assert (np.diff([*map(np.argmin, passes)]) > 0).all()


@ROBOTS
@DELAYS
def test_it_keeps_to_a_planned_path_and_to_its_limits(robot, delay):
    bay = fill(fill(walled_room(), (0, 10), (4, 6)), (4.45, 5.55), (4, 5.9), 0)
    path = planner_on(bay, **robot).plan((1.5, 2, 0), (5, 5, -pi / 2)).poses
    drive, settings = (
        drive_along(path, bay, delay=delay, **robot, **QUICK),
        Settings(**robot, **QUICK),
    )
    assert comes_to(FollowerState.ARRIVED, drive, 60)
    assert max(project_onto_path(path, pose).offset for pose in drive.trail) < 0.06
    assert dist(drive.world.pose[:2], (5, 5)) < 0.05
    assert abs(wrapped(drive.world.pose[2] + pi / 2)) < 0.1
    assert (velocities(drive)[:, 0].min() < 0) == bool(robot)
    assert not BodyOracle(bay, settings).touches(np.array(drive.trail)).any()
    assert_within_limits(drive, settings)


def test_a_turn_on_the_spot_goes_the_way_that_was_planned():
    path = [(5, 3, wrapped(yaw)) for yaw in np.linspace(0, -1.5 * pi, 50)]
    drive = drive_along(path, **TROLLEY)
    assert comes_to(FollowerState.ARRIVED, drive, 15)
    assert velocities(drive)[:, 1].max() == 0
    assert drive.world.pose == pytest.approx((5, 3, pi / 2), abs=0.05)


def test_it_slows_in_a_narrow_place():
    door = fill(fill(walled_room(), (5, 6), (0, 6)), (5, 6), (2.7, 3.3), 0)
    drive = drive_along(line((1, 3), (9, 3)), door, **QUICK)
    assert comes_to(FollowerState.ARRIVED, drive, 30)
    speeds, xs = velocities(drive)[:, 0], np.array(drive.trail)[:, 0]
    assert speeds.max() == 1
    assert speeds[(xs > 5) & (xs < 6)].max() < 0.7


@ROBOTS
@DELAYS
@pytest.mark.parametrize("speed", [0.25, 2.0])
def test_it_stops_by_itself_for_a_box_just_beyond_its_braking_distance(robot, delay, speed):
    floor = walled_room(16, 6)
    drive = drive_along(line((1, 3), (15, 3)), floor, delay=delay, **robot, max_linear_vel=speed)
    drive.run(3)
    assert drive.world.base.linear == pytest.approx(speed)
    face = drive.world.pose[0] + (0.5 if robot else 0.22) + speed**2 / 2 + 0.3
    fill(floor, (face + 0.025, face + 0.4), (2.8, 3.2))
    assert comes_to(FollowerState.BLOCKED, drive, 3.9)
    assert not BodyOracle(floor, Settings(**robot)).touches(np.array(drive.trail)).any()
    floor.data[:] = walled_room(16, 6).data
    assert drive.run(1, lambda: drive.world.base.linear > 0.1)


def test_it_takes_a_gap_that_leaves_a_disc_millimetres_as_the_planner_may():
    door = fill(fill(walled_room(), (5, 5.2), (0, 6)), (5, 5.2), (2.8, 3.25), 0)
    drive = drive_along(line((4, 3.025), (6, 3.025)), door, **QUICK)
    assert comes_to(FollowerState.ARRIVED, drive, 15)
    assert not BodyOracle(door, Settings()).touches(np.array(drive.trail)).any()


def test_it_waits_before_an_obstacle_without_twitching():
    drive = drive_along(
        line((3, 3), (8, 3)), fill(walled_room(), (5, 5.2), (0, 6)), **QUICK, max_linear_accel=4.0
    )
    assert drive.run(5, lambda: state_of(drive) is FollowerState.BLOCKED)
    since = drive.ticks
    drive.run(3)
    assert not velocities(drive)[since:].any()


def test_it_does_not_turn_its_corner_into_what_the_map_lacks():
    floor = fill(walled_room(), (5, 5.05), (3.45, 3.5))
    drive = drive_along(
        [(5, 3, yaw) for yaw in np.linspace(0, pi / 2, 17)], floor, footprint=RECTANGLE
    )
    assert comes_to(FollowerState.STUCK, drive, 10)
    assert (
        not BodyOracle(floor, Settings(footprint=RECTANGLE, footprint_padding=0))
        .touches(np.array(drive.trail))
        .any()
    )


@pytest.mark.parametrize(
    "field, behind, changes, backs_off",
    [
        (tau, False, {}, True),
        (tau, False, TROLLEY, True),
        (1.5 * pi, False, {}, False),
        (tau, True, {}, False),
        (tau, False, {"footprint": RECTANGLE}, False),
    ],
    ids=["round", "trolley", "blind behind", "a box behind", "no reversing"],
)
def test_with_no_progress_it_backs_off_only_where_that_is_seen_to_be_safe(
    field, behind, changes, backs_off
):
    floor = fill(walled_room(), (5, 5.2), (0, 6))
    drive = drive_along(line((4, 3), (8, 3)), floor, field, **changes)
    assert comes_to(FollowerState.BLOCKED, drive, 6)
    if behind:
        fill(floor, (3.9, 4.1), (2.9, 3.1))
    assert comes_to(FollowerState.STUCK, drive, 40)
    assert (velocities(drive)[:, 0].min() < 0) == backs_off
    drive.run(3)
    assert drive.commands[-60:] == [None] * 60
    fill(floor, (5, 5.2), (1, 5), 0)
    assert comes_to(FollowerState.ARRIVED, drive, 30)


def commands_of(follower, ticks, pose=(2, 3, 0), readings=()):
    return [follower.step(tick * CONTROL_PERIOD, pose, readings) for tick in ticks]


def test_wheels_that_get_nowhere_stop_until_there_is_another_goal():
    follower = Follower(Settings(scan_topics=[]))
    for second in range(8):
        follower.set_path(line((2, 3), (8, 3)), second)
        commands = commands_of(follower, range(20 * second, 20 * second + 20))
    assert (follower.report.state, commands) == (FollowerState.STUCK, [None] * 20)
    follower.set_path(line((2, 3), (5, 3)), 8)
    assert commands_of(follower, [160])[0].linear > 0


@pytest.mark.parametrize("is_withdrawn, state", [(True, "IDLE"), (False, "STALE_PATH")])
def test_without_a_fresh_path_it_brakes_says_zero_and_falls_silent(is_withdrawn, state):
    follower = Follower(Settings())
    assert commands_of(follower, [0]) == [None]
    follower.set_path(line((2, 3), (8, 3)), 0)
    assert commands_of(follower, range(1, 41))[-1].linear == 0.25
    if is_withdrawn:
        follower.set_path(np.empty((0, 3)), 2)
    commands = commands_of(follower, range(41, 60))
    assert [command.linear for command in commands[:7]] == pytest.approx(
        [0.2, 0.15, 0.1, 0.05, 0, 0, 0]
    )
    assert (commands[8:], follower.report.state.name) == ([None] * 11, state)


def test_something_too_close_for_the_laser_to_measure_stops_it():
    follower, world = Follower(Settings()), GridWorld(walled_room(), (2, 3, 0), Settings())
    scan = world.scan()._replace(range_min=0.225)
    scan.ranges[170:190] = -np.inf
    follower.set_path(line((2, 3), (8, 3)), 0)
    assert (
        commands_of(follower, range(20), readings=[reading_of(scan, (2, 3, 0), 0)]) == [None] * 20
    )


@pytest.mark.parametrize("ranges", [[], [np.nan] * 9, [0.0] * 9])
def test_a_blind_laser_is_no_laser(ranges):
    follower, scan = Follower(Settings()), Scan(np.array(ranges), -1.0, 0.25, 0.05, 5.0)
    follower.set_path(line((2, 3), (8, 3)), 0)
    assert commands_of(follower, range(5), readings=[reading_of(scan, (2, 3, 0), 0)]) == [None] * 5
    assert follower.report.state is FollowerState.WAITING_FOR_SENSOR


@pytest.mark.parametrize(
    "robot, path",
    [({}, line((2, 5), (8, 5))), (CAR, line((2, 3), (2, 5)) * (1, 1, 0))],
    ids=["far", "sideways"],
)
def test_a_path_that_cannot_be_followed_from_here_turns_no_wheel(robot, path):
    follower = Follower(Settings(**robot))
    follower.set_path(path, 0)
    assert commands_of(follower, range(5)) == [None] * 5
    assert follower.report.state is FollowerState.BAD_PATH


def test_a_car_near_its_goal_drives_on_until_its_yaw_is_right():
    car = {"minimum_turning_radius": 0.3, "allow_reversing": True}
    drive = drive_along(
        planner_on(walled_room(), **car).plan((3, 3, 0), (3.1, 3.03, 0.35)).poses, **car
    )
    assert comes_to(FollowerState.ARRIVED, drive, 10)
    assert drive.world.pose[2] == pytest.approx(0.35, abs=0.25)


def test_an_obstacle_that_only_grazes_the_path_is_waited_for():
    floor = fill(walled_room(), (5, 5.3), (3.2, 3.5))
    drive = drive_along(line((4.3, 3), (6, 3)), floor, field=1.5 * pi)
    assert comes_to(FollowerState.STUCK, drive, 15)
    fill(floor, (5, 5.3), (3.2, 3.5), 0)
    assert comes_to(FollowerState.ARRIVED, drive, 15)


@pytest.mark.parametrize("corners", [[(1, 1), (3, 1), (1, 1)], [(1, 1), (4, 1), (4, 2), (1, 2)]])
def test_a_disc_keeps_to_a_path_of_bare_corners(corners):
    path = np.column_stack((corners, np.zeros(len(corners))))
    drive = drive_along(path, **QUICK)
    assert comes_to(FollowerState.ARRIVED, drive, 40)
    assert max(project_onto_path(path, pose).offset for pose in drive.trail) < 0.08
    assert max(x for x, _, _ in drive.trail) > corners[1][0] - 0.08


def test_a_pose_that_comes_late_is_carried_forward():
    settings = Settings(max_linear_vel=0.5, max_linear_accel=0.5, scan_topics=[])
    follower, base, trail = Follower(settings), Base((2, 3, 0), settings), [(2, 3, 0)] * 11
    follower.set_path(line((2, 3), (5, 3), pi / 2), 0)
    for now in np.arange(300) * CONTROL_PERIOD:
        follower._path_stamp = now
        base.command(*follower.step(now, trail[-11], pose_stamp=now - 0.5) or (0, 0))
        base.step(CONTROL_PERIOD)
        trail.append(base.pose)
    assert np.max(trail, axis=0)[::2] == pytest.approx((5, pi / 2), abs=0.05)


def test_a_turning_radius_that_is_set_during_a_turn_makes_no_lurch():
    drive = drive_along([(5, 3, 0), (5, 3, 3)])
    drive.run(1)
    drive.follower.configure(Settings(minimum_turning_radius=0.8))
    drive.run(1)
    assert not velocities(drive)[:, 0].any()


@ROBOTS
@pytest.mark.filterwarnings("error")
def test_an_odd_path_gives_a_finite_command_within_the_limits(robot):
    ahead = line((0, 0), (1, 0))
    for path, moves in (
        (ahead[:1], False),
        (ahead * 1e-300, False),
        (ahead + 1e8, False),
        (ahead[[0, -1]] * 1e9, True),
        (np.repeat(ahead, 2, axis=0), True),
        (np.tile(ahead[:2], (500, 1)), True),
    ):
        follower = Follower(Settings(**robot))
        follower.set_path(path, 0.0)
        commands = [follower.step(i * CONTROL_PERIOD, (0, 0, 0)) or (0, 0) for i in range(10)]
        assert (np.abs(commands) <= (Settings.max_linear_vel, Settings.max_angular_vel)).all()
        assert np.any(commands) == moves
