"""The follower node drives a simulated base. The tests play the planner."""

import signal
from itertools import pairwise
from math import dist, nan

import numpy as np
import pytest
from ros_harness import PATIENCE, wait_for

# isort: split
from builtin_interfaces.msg import Time
from floors import through
from follower_harness import AHEAD
from geometry_msgs.msg import Twist, TwistStamped
from rclpy.node import Node
from rosgraph_msgs.msg import Clock


def test_it_drives_to_the_end_and_falls_silent(robot):
    robot.path = through((0, 0.1), (0.8, 0.1))
    robot.get_going()
    robot.wait_for_state("ARRIVED")
    robot.wait_until_silent()
    assert dist(robot.base.pose[:2], (0.8, 0.1)) < 0.15
    assert max(linear for linear, _ in robot.commands) <= 1.0


def test_it_commands_20_times_in_each_second_of_its_clock(robot):
    robot.start_follower(use_sim_time=True, scan_topics=[""], transform_tolerance=5.0)
    messages, clock = robot.listen(TwistStamped, "cmd_vel"), robot.publisher(Clock, "clock")
    ticks = iter(range(10**9, 10**12, 10**7))

    def tick():
        stamp = Time(**dict(zip(("sec", "nanosec"), divmod(next(ticks), 10**9), strict=True)))
        clock.publish(Clock(clock=stamp))
        robot.send_odometry(0, 0)
        robot.send_path(AHEAD[:40])

    robot.keep_sending(tick)
    wait_for(lambda: len(messages) > 10, lambda: robot.status)
    stamps = [each.header.stamp.sec + each.header.stamp.nanosec / 1e9 for each in messages]
    assert np.median(np.diff(stamps)) == pytest.approx(0.05, abs=0.011)
    assert messages[0].header.frame_id == "base_link"


def test_whatever_falls_silent_it_stops_says_which_and_drives_on_after(robot):
    robot.get_going(transform_tolerance=0.4, sensor_timeout=0.7)
    for name, *status in (
        ("scan", "WAITING_FOR_SENSOR", "'scan'", "silent"),
        ("odom", "WAITING_FOR_POSE", "odometry", "old"),
        ("path", "STALE_PATH", "2 s"),
    ):
        robot.sending.remove(name)
        robot.wait_for_state(*status)
        robot.wait_until_silent()
        robot.sending.add(name)
        robot.wait_until_moving()
    is_stale = ["odometry in" in status.message for status in robot.statuses]
    assert (True, True) not in pairwise(is_stale), "it is said once, and not at each step"


def test_an_empty_or_bad_path_stops_it(robot):
    # The rig would take seconds to turn the longest path into objects.
    own = next(each for each in robot.node.subscriptions if each.topic_name.endswith("/plan"))
    robot.on_executor(robot.node.destroy_subscription, own)
    robot.get_going()
    old = robot.header()
    old.stamp.sec -= 60
    for poses, header, *words in (
        (AHEAD[:0], None),
        ([(0, 0, 0), (nan, 0, 0)], None, "a path", "finite"),
        (AHEAD[[0] * 100_001], None, "100,001 poses", "limit"),
        (AHEAD, robot.header(""), "frame_id"),
        (AHEAD, old, "s old", "use_sim_time"),
    ):
        robot.wait_until_moving()
        robot.sending.remove("path")
        wait_for(lambda count=len(robot.commands): len(robot.commands) > count + 1)  # noqa: B008
        robot.send_path(poses, header)
        robot.wait_for_state("IDLE", "no path")
        robot.wait_for_refusal(*words)
        robot.wait_until_silent()
        robot.sending.add("path")


def test_it_never_starts_without_its_laser_or_a_pose_that_follows_the_robot(robot):
    robot.sending = {"path", "scan"}
    robot.start_follower()
    robot.start_robot()
    assert not robot.node.count_subscribers(f"{robot.namespace}/initialpose")
    robot.wait_for_state("WAITING_FOR_POSE", "TF", "odom")
    robot.send_odometry(nan, 0)
    robot.wait_for_refusal("odometry", "finite")
    assert robot.set_parameters(pose_source="initialpose").successful
    robot.sending = {"path", "odom"}
    robot.wait_for_state("WAITING_FOR_POSE", "initialpose")
    assert robot.set_parameters(pose_source="auto", scan_topics=["front"]).successful
    robot.wait_for_state("WAITING_FOR_SENSOR", "'front'")
    assert robot.set_parameters(scan_topics=[""], follow_path=True).successful
    robot.wait_for_state("IDLE", "follow_path")
    assert not robot.commands
    assert robot.set_parameters(follow_path=False).successful
    robot.wait_until_moving()


def test_it_stops_for_a_box_though_the_planner_is_frozen(robot):
    robot.get_going(max_linear_vel=0.5, max_linear_accel=1.0)
    wait_for(lambda: robot.base.linear > 0.49)
    robot.sending.remove("path")
    face = robot.base.pose[0] + 0.22 + 0.5**2 / 2 + 0.3
    robot.boxes = [(face, -0.3, face + 0.5, 0.3)]
    robot.wait_for_state("STALE_PATH")
    robot.wait_until_silent()
    assert robot.base.pose[0] + 0.22 < face  # Without a laser, it would have driven a metre.


def test_the_type_follows_subscribers_that_come_late(robot):
    robot.start_follower()
    robot.start_robot(None)
    for kind in (TwistStamped, Twist):
        robot.wait_for_state("WAITING_FOR_BASE", "Nothing subscribes")
        robot.base.linear = 0.0
        base = robot.on_executor(robot.connect_base, kind)
        robot.wait_until_moving()
        if kind is TwistStamped:
            robot.on_executor(robot.node.destroy_subscription, base)
            robot.base.command(0.0, 0.0)

    other = robot.spin(Node("other", context=robot.new_context(), cli_args=robot.arguments()))
    other.create_subscription(TwistStamped, "cmd_vel", lambda _: None, 1)
    robot.wait_for_state("WAITING_FOR_BASE", "Both", "cmd_vel_type")
    robot.wait_until_silent()
    assert robot.set_parameters(cmd_vel_type="twist").successful
    robot.wait_until_moving()


def test_bad_settings_are_refused_and_a_wrong_type_leaves_the_base_at_rest(robot):
    robot.get_going()
    assert "max_linear_vel" in robot.set_parameters(max_linear_vel=-1.0).reason
    assert "'max_linear_vel'" in robot.set_parameters(max_liner_vel=1.0).reason
    assert robot.set_parameters(max_linear_vel=0.125).successful
    wait_for(lambda: robot.commands[-2:] == [pytest.approx((0.125, 0), abs=1e-6)] * 2)
    assert robot.set_parameters(cmd_vel_type="twist_stamped").successful
    robot.wait_for_state("WAITING_FOR_BASE", "twist_stamped", "takes Twist")
    robot.wait_until_silent()


# With weak brakes it cannot stop in the time that a process has to end.
@pytest.mark.parametrize(("number", "braking"), [(signal.SIGINT, 4.0), (signal.SIGTERM, 0.01)])
def test_a_signal_leaves_zero_as_the_last_command_and_no_kernel_is_loaded(robot, number, braking):
    program = (
        "import sys; sys.modules['numba'] = None;"
        "from astar_planner.ros.follower_main import main; main()"
    )
    process = robot.start_follower_process(python=("-c", program))
    wait_for(lambda: robot.statuses, lambda: process.output)
    robot.start_robot()
    robot.wait_until_moving()
    assert robot.set_parameters(max_linear_accel=braking).successful
    assert process.stop(number) == 0
    robot.wait_until_silent()
    assert "Traceback" not in process.output


def test_a_bad_setting_at_start_up_is_one_line(robot):
    process = robot.start_follower_process("-p", "cmd_vel_type:=twisted")
    assert process.popen.wait(PATIENCE) == 2
    assert "cmd_vel_type must be one of" in process.output
    assert "Traceback" not in process.output
