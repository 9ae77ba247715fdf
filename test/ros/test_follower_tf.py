"""The follower node with the real tf2_ros."""

from math import cos, dist, pi, sin

import pytest
from ros_harness import wait_for

tf2_ros = pytest.importorskip("tf2_ros")

# ruff: noqa: E402
from floors import through
from sensors import scan
from test_node_tf import link


@pytest.fixture
def static_tf(robot):
    """The robot's pose goes out as TF, from odom to base_link, and not as odometry."""
    tf = tf2_ros.TransformBroadcaster(robot.node)
    robot.send_pose = lambda *pose, stamp: tf.sendTransform(
        link(robot, "odom", "base_link", *pose, stamp=stamp)
    )
    return tf2_ros.StaticTransformBroadcaster(robot.node)


def test_it_follows_a_path_in_the_map_and_stops_when_tf_does(robot, static_tf):
    static_tf.sendTransform(link(robot, "map", "odom", 2, 1, pi / 2))
    robot.path = through((2, 1), (2, 3)) + (0, 0, pi / 2)  # noqa: RUF005
    robot.sending.remove("path")
    robot.start_follower(transform_tolerance=0.3, max_linear_vel=0.8)
    robot.start_robot()
    robot.keep_sending(lambda: robot.send_path(robot.path[round(robot.base.pose[0] / 0.05) :]))
    robot.wait_until_moving()
    robot.sending.remove("odom")
    robot.wait_for_state("WAITING_FOR_POSE", "'base_link'", "'map'", "old")
    robot.wait_until_silent()
    robot.sending.add("odom")
    robot.wait_for_state("ARRIVED")
    assert dist(robot.base.pose[:2], (2, 0)) < 0.15


def test_a_laser_is_placed_by_its_mount_and_is_waited_for_without_one(robot, static_tf):
    def from_the_mount(pose):
        x, y, yaw = pose
        return scan((x - 0.2 * cos(yaw), y - 0.2 * sin(yaw), yaw + pi), robot.boxes)

    robot.frame, robot.laser_frame, robot.scan_from = "odom", "laser", from_the_mount
    robot.boxes = [(1.0, -0.3, 1.5, 0.3)]
    robot.start_follower()
    robot.start_robot()
    robot.wait_for_state("WAITING_FOR_SENSOR", "'laser'", "transform")
    assert not robot.commands
    static_tf.sendTransform(link(robot, "base_link", "laser", -0.2, 0, pi))
    robot.wait_until_moving()
    wait_for(lambda: robot.base.linear < 0.02)
    assert 0.4 < robot.base.pose[0] < 1.0 - 0.22
