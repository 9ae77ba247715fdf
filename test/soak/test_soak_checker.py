"""The soak's checks must notice each kind of fault that they are there for."""

from math import inf, nan, pi

import numpy as np
import pytest

from astar_planner import Grid, Settings
from soak.changing_map import cells_of
from soak.checks import FOLLOWER, NODES, PLANNER, Checks
from soak.clearing_checker import ClearingChecker
from soak.command_checker import CommandChecker
from soak.errand import Errand
from soak.lidars import LASER, LIDAR, is_in_plain_view
from soak.memory_checker import MemoryChecker
from soak.path_checker import PathChecker
from soak.refusal_checker import RefusalChecker
from soak.unmapped_boxes import Box

START, GOAL = (0.5, 1.0, 0.0), (3.5, 1.0, 0.0)
PATH = np.linspace(START, GOAL, 61)
WIDE = "[[0.2, 0.45], [0.2, -0.45], [-0.2, -0.45], [-0.2, 0.45]]"
AHEAD, STILL = (0.2, 0.0, 0.0), (0.0, 0.0, 0.0)


def floor(where=np.s_[:0], value=100):
    data = np.zeros((20, 40), np.int8)
    data[where] = value
    return Grid(data, 0.1)


WALL = np.s_[:, 20]


def only_fault(checker):
    (fault,) = checker.faults
    return fault


# Paths.


@pytest.fixture
def checker():
    checker, errand = PathChecker(lateness=1.0), Errand(GOAL)
    checker.maps.add(0.0, floor())
    checker.bodies.add(0.0, Settings())
    checker.errands.add(0.0, errand)
    checker.expect_answer(0.0, errand)
    return checker


def test_a_path_may_cross_a_wall_that_the_node_has_hardly_heard_of(checker):
    checker.maps.add(2.0, floor(WALL))
    checker.take_path(2.5, PATH)
    checker.take_path(2.6, PATH[:0])
    checker.look(60.0)
    assert not checker.faults
    assert +checker.checked == {"paths for a disc": 1, "withdrawals": 1, "goals answered": 1}


def test_a_path_through_an_older_wall_is_a_fault(checker):
    checker.maps.add(2.0, floor(WALL))
    checker.maps.add(4.0, floor())
    checker.take_path(3.5, PATH)
    assert "invalid path was published" in only_fault(checker)


def test_a_blocked_path_that_stands_is_a_fault(checker):
    checker.take_path(1.0, PATH)
    checker.maps.add(2.0, floor(WALL))
    checker.look(3.5)
    assert "invalid path was left standing" in only_fault(checker)


def test_a_path_to_a_replaced_goal_and_silence_on_the_new_one_are_faults(checker):
    errand = Errand((1.0, 1.0))
    checker.errands.add(1.0, errand)
    checker.expect_answer(1.0, errand)
    checker.take_path(2.5, PATH)
    assert "does not end at the goal" in only_fault(checker)
    checker.look(7.0)
    assert "got no path" in checker.faults[-1]


def test_a_path_that_outlives_a_cancel_is_a_fault(checker):
    checker.take_path(1.0, PATH)
    checker.errands.add(1.0, None)
    checker.look(2.5)
    assert "does not end at the goal was left standing" in only_fault(checker)


def test_a_path_off_the_map_is_a_fault_for_every_body(checker):
    checker.maps.add(0.0, Grid(np.zeros((20, 30), np.int8), 0.1))
    checker.bodies.add(1.5, Settings(footprint=WIDE))
    checker.take_path(2.0, PATH)
    assert "['the path leaves the map']" in only_fault(checker)


def test_a_footprint_that_touches_what_the_disc_clears_is_a_fault(checker):
    checker.maps.add(0.0, floor(np.s_[14, 20]))
    checker.bodies.add(2.0, Settings(footprint=WIDE))
    checker.take_path(2.5, PATH)
    assert not checker.faults
    checker.take_path(3.5, PATH)
    assert "the body touches an obstacle" in only_fault(checker)


def test_a_turn_on_the_spot_is_a_fault_only_for_a_car(checker):
    turning = np.vstack((np.linspace((*START[:2], 1.0), START, 11), PATH[1:]))
    checker.bodies.add(0.0, Settings(footprint=WIDE))
    checker.take_path(1.5, turning)
    assert not checker.faults
    checker.bodies.add(2.0, Settings(footprint=WIDE, minimum_turning_radius=0.3))
    checker.take_path(3.5, turning)
    assert "the body cannot drive it" in only_fault(checker)


@pytest.mark.parametrize("footprint", ["", WIDE])
def test_a_path_may_cross_a_slow_zone_but_no_keepout(checker, footprint):
    checker.bodies.add(0.0, Settings(footprint=footprint))
    checker.masks.add(0.0, Grid([[99]], 0.5, (2.0, 0.75, 0.0)))
    checker.take_path(1.5, PATH)
    assert not checker.faults
    checker.masks.add(2.0, Grid([[100]], 0.5, (2.0, 0.75, 0.0)))
    checker.take_path(3.5, PATH)
    assert "invalid path" in only_fault(checker)


@pytest.mark.parametrize(("footprint", "y"), [("", 1.1), (WIDE, 1.3)])
def test_a_path_over_what_a_sensor_keeps_seeing_is_a_fault(checker, footprint, y):
    checker.bodies.add(0.0, Settings(footprint=footprint))
    checker.hits["scan"].add(0.0, np.array([(2.0, 1.5)]))
    checker.hits["points"].add(2.0, np.array([(2.0, y)]))
    checker.take_path(2.5, PATH)
    assert not checker.faults
    checker.take_path(3.5, PATH)
    assert "runs over what 'points' sees" in only_fault(checker)


@pytest.mark.parametrize("waypoints", [[(1.0, 1.5)], [(3.0, 1.0), (1.0, 1.0)]])
def test_a_path_must_pass_in_order_the_waypoints_that_the_robot_has_not(checker, waypoints):
    errand = Errand(*waypoints, GOAL)
    checker.errands.add(0.0, errand)
    errand.note_robot((0.0, 0.0))
    checker.take_path(1.5, PATH)
    assert "misses a waypoint" in only_fault(checker)
    errand.note_robot(waypoints[0])
    checker.take_path(1.6, PATH)
    assert len(checker.faults) == 1


# Commands.


@pytest.fixture
def commands():
    commands = CommandChecker(lateness=1.0)
    commands.settings.add(0.0, Settings(minimum_turning_radius=0.1))
    commands.take_path(0.0, PATH)
    return commands


@pytest.mark.parametrize(
    ("linear", "angular", "words"),
    [
        ((nan, 0, 0), STILL, "not finite"),
        (AHEAD, (0, 0, inf), "not finite"),
        ((0, 0.1, 0), STILL, "wheeled base"),
        ((-0.26, 0, 0), STILL, "too fast"),
        (AHEAD, (0, 0, -1.01), "too fast"),
        ((0.05, 0, 0), (0, 0, 0.6), "too tightly"),
    ],
)
def test_a_command_past_the_limits_is_a_fault(commands, linear, angular, words):
    commands.take_command(1.0, (0.25, 0, 0), (0, 0, 1.0))
    commands.take_command(1.0, linear, angular)
    assert words in only_fault(commands)


def test_a_lower_limit_holds_once_there_was_time_to_brake(commands):
    commands.settings.add(5.0, Settings(max_linear_vel=0.1))
    commands.take_command(6.5, AHEAD, STILL)
    assert not commands.faults
    commands.take_command(7.5, AHEAD, STILL)
    assert "too fast" in only_fault(commands)


def test_motion_after_the_path_has_been_empty_for_a_moment_is_a_fault(commands):
    commands.take_path(5.0, PATH[:0])
    commands.take_command(5.5, AHEAD, STILL)
    commands.take_command(6.0, STILL, STILL)
    commands.take_path(7.0, PATH[:0])
    commands.look(7.5)
    assert (commands.faults, commands.checked["stops for an empty path"]) == ([], 1)
    commands.take_command(7.6, AHEAD, STILL)
    assert "path is empty" in only_fault(commands)


def test_falling_silent_without_a_zero_is_a_fault(commands):
    commands.take_command(4.0, AHEAD, STILL)
    commands.take_path(5.0, PATH[:0])
    commands.look(7.5)
    assert "path is empty" in only_fault(commands)


# Sensors.

BOX = Box((2.5, 1.0), "points")


def test_only_the_lidar_sees_a_low_box_and_neither_sees_through_a_crate():
    robot = (*START[:2], pi / 3)
    assert not len(LASER.look(robot, [], [BOX])[1])
    for sensor, box in ((LIDAR, BOX), (LASER, BOX._replace(topic="scan"))):
        assert sensor.look(robot, [], [box])[1][:, 0].min() == pytest.approx(2.3)
        assert not len(sensor.look(robot, [(1.5, 1.0)], [box])[1])
    assert is_in_plain_view(BOX, robot, [], [])
    assert not is_in_plain_view(BOX, robot, [(1.5, 1.0)], [])


@pytest.mark.parametrize(
    ("is_in_view", "stays", "faults", "cleared"),
    [(True, True, 1, 1), (True, False, 0, 1), (False, True, 0, 0)],
)
def test_marks_that_stay_in_plain_view_are_a_fault(is_in_view, stays, faults, cleared):
    clearing, marked = ClearingChecker(lateness=1.0), floor(cells_of(floor(), BOX.outline()))
    clearing.note_standing(BOX)
    for now in np.arange(1.0, 3.0, 0.1):
        clearing.note_gone(now, BOX, is_in_view)
        clearing.take_costmap(now, marked)
    clearing.take_costmap(5.0, marked if stays else floor())
    assert len(clearing.faults) == faults
    assert clearing.checked["places cleared by 'points'"] == cleared


# The processes.


def test_a_kind_of_bad_message_that_a_node_never_names_is_a_fault():
    refusals = RefusalChecker()
    for node in NODES * 5:
        refusals.expect(node, "Refused odometry")
    refusals.take_refusal(PLANNER, "Refused odometry: it must be finite")
    refusals.take_refusal(FOLLOWER, "Refused a path: it has no frame_id")
    assert f"{FOLLOWER} never refused" in only_fault(refusals)


@pytest.mark.parametrize(("leak", "faults"), [(0.0, 0), (0.02, 1)])
def test_a_leak_is_a_fault_but_warming_up_and_ups_and_downs_are_not(leak, faults):
    memory = MemoryChecker(PLANNER)
    for now in range(600):
        memory.add(now, 60 + min(now, 40) + 30 * (now % 7 == 0) + leak * now)
    assert len(memory.faults) == faults


@pytest.fixture
def checks():
    checks = Checks(lateness=1.0)
    for memory in checks.memory.values():
        for now in range(10):
            memory.add(now, 100.0)
    return checks


@pytest.mark.parametrize(
    ("code", "output"), [(-11, "IDLE"), (0, "IDLE\nTraceback"), (0, "INTERNAL_ERROR: KeyError")]
)
def test_a_node_that_fails_is_a_fault(checks, code, output):
    checks.take_exit(PLANNER, 0, "IDLE")
    checks.take_exit(FOLLOWER, code, output)
    assert f"{FOLLOWER} failed" in checks.faults[0]
    assert checks.faults[0].endswith(output.splitlines()[-1])


def test_a_case_that_never_came_up_is_a_fault(checks):
    assert "the run had no paths for a car" in checks.faults
    checks.paths.checked["paths for a car"] += 1
    assert "the run had no paths for a car" not in checks.faults


def test_the_faults_of_every_checker_are_reported(checks):
    for name in ("paths", "commands", "clearing"):
        getattr(checks, name).faults.append(name)
    for _ in range(5):
        checks.refusals.expect(PLANNER, "Refused a goal")
    for memory in checks.memory.values():
        memory.add(12.0, 200.0)
        memory.add(15.0, 200.0)
    faults = [fault for fault in checks.faults if not fault.startswith("the run had no")]
    assert len(faults) == 6
