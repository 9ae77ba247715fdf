"""The node with the real tf2_ros."""

import math
from collections import deque

import numpy as np
import pytest
from ros_harness import wait_for

tf2_ros = pytest.importorskip("tf2_ros")

# ruff: noqa: E402
from builtin_interfaces.msg import Time
from diagnostic_msgs.msg import DiagnosticStatus
from floors import GOAL, START, is_detour, is_straight, room
from geometry_msgs.msg import PoseStamped, Quaternion, TransformStamped, Vector3
from oracle import Oracle
from sensors import scan, walls

from astar_planner import Grid, Settings
from astar_planner.maps.marks import load_marks_kernels
from astar_planner.ros.message_conversions import seconds_from_msg, to_pose_msg


def link(rig, parent, child, x, y, yaw=0.0, stamp=None):
    transform = TransformStamped(header=rig.header(parent), child_frame_id=child)
    transform.header.stamp = stamp or transform.header.stamp
    transform.transform.translation = Vector3(x=float(x), y=float(y))
    transform.transform.rotation = to_pose_msg((x, y, yaw)).orientation
    return transform


@pytest.fixture
def tf(rig):
    return tf2_ros.TransformBroadcaster(rig.node)


@pytest.fixture
def static_tf(rig):
    return tf2_ros.StaticTransformBroadcaster(rig.node)


def starts_at(*pose):
    return lambda path: len(path) and path[0] == pytest.approx(pose)


def test_tf_wins_and_when_it_stops_the_path_goes(rig, tf, static_tf):
    rig.start_driving(room(), robot_base_frame="/body", transform_tolerance=0.5)
    static_tf.sendTransform(link(rig, "map", "odom", 2, 1, math.pi / 2))
    stop = rig.keep_sending(lambda: tf.sendTransform(link(rig, "odom", "body", 1, 0)))
    rig.next_path(starts_at(2, 2, math.pi / 2))
    stop()
    rig.next_empty_path()
    rig.wait_for_state("TF_ERROR", "'body'", "'map'", "old")
    rig.send_goal(5.0, 5.0)
    assert not len(rig.next_path(lambda _: True))
    rig.keep_sending(lambda: tf.sendTransform(link(rig, "odom", "body", 2, 0)))
    rig.next_path(starts_at(2, 3, math.pi / 2))


def test_static_transforms_alone_never_go_stale(rig, static_tf):
    old = Time(sec=rig.header().stamp.sec - 30)
    static_tf.sendTransform(link(rig, "map", "base_link", 2, 2, stamp=old))
    rig.start_planner()
    rig.send_map(room())
    rig.send_goal(*GOAL)
    rig.next_path(starts_at(2, 2, 0))


def test_odometry_is_placed_through_tf(rig, static_tf):
    static_tf.sendTransform(link(rig, "map", "odom", 2, 1))
    rig.start_planner()
    rig.send_map(room())
    rig.send_goal(*GOAL)
    rig.keep_sending(lambda: rig.send_odometry(1.0, 1.0, frame="odom"))
    rig.next_path(starts_at(3, 2, 0))


def test_a_goal_in_odom_is_transformed_once(rig, tf):
    rig.start_planner(use_sim_time=True)
    rig.send_map(room())

    def at(seconds, drift):
        rig.set_clock(seconds)
        now = Time(sec=seconds)
        links = [link(rig, "map", "odom", drift, 0, stamp=now)]
        links.append(link(rig, "odom", "base_link", 1, 1, stamp=now))
        return rig.keep_sending(lambda: tf.sendTransform(links))

    rig.send_goal(7.0, 3.0, frame="odom")
    rig.wait_for_state("TF_ERROR", "'odom'", "'map'")
    stop = at(100, drift=1)
    assert rig.next_path(starts_at(2, 1, 0))[-1] == pytest.approx((8, 3, 0))
    stop()
    at(115, drift=2)
    assert rig.next_path(starts_at(3, 1, 0))[-1] == pytest.approx((8, 3, 0))


def test_a_goal_in_a_cameras_tilted_frame(rig, static_tf):
    camera = link(rig, "map", "optical", 1, 1)
    camera.transform.rotation = Quaternion(x=-0.5, y=0.5, z=-0.5, w=0.5)
    static_tf.sendTransform(camera)
    rig.start_driving(room())
    goal = rig.stamped(-1.0, 0.0, frame="optical")
    goal.pose.position.z = 4.0
    rig.publisher(PoseStamped, "goal_pose").publish(goal)
    rig.next_path(lambda path: len(path) and path[-1, :2] == pytest.approx((5, 2)))


def test_simulated_time_restarts_with_the_robot_elsewhere(rig, tf):
    rig.start_planner(use_sim_time=True)
    rig.set_clock(100)
    rig.send_map(room())
    rig.send_goal(*GOAL)
    before = link(rig, "map", "base_link", 2, 2, stamp=Time(sec=100))
    rig.keep_sending(lambda: tf.sendTransform(before))  # And it straggles on after the restart.
    rig.next_path(starts_at(2, 2, 0))
    rig.set_clock(0)
    rig.wait_for_state("TF_ERROR", "future")
    after = link(rig, "map", "base_link", 5, 5, stamp=Time(nanosec=1))
    rig.keep_sending(lambda: tf.sendTransform(after))
    rig.next_path(starts_at(5, 5, 0))


def test_a_keepout_mask_in_another_frame_stops_the_robot_until_it_can_be_placed(rig, static_tf):
    rig.start_driving(room())
    rig.send_map(Grid([[100, 100]], 0.5), "keepout_mask", frame="site")
    rig.next_empty_path()
    rig.wait_for_state("TF_ERROR", "keepout", "'site'")
    static_tf.sendTransform(link(rig, "map", "site", 5, 2.5, math.pi / 2))
    path = rig.next_path()
    assert is_detour(path)
    Oracle(room((slice(25, 35), slice(45, 50))), Settings()).assert_valid_path(path)


def test_when_the_maps_frame_changes_the_goal_follows_through_tf(rig, static_tf):
    static_tf.sendTransform(link(rig, "floor2", "map", 0, 1))
    rig.start_driving(room())
    rig.send_map(room(), frame="floor2")
    path = rig.next_path(starts_at(START[0], START[1] + 1, 0))
    assert path[-1] == pytest.approx((GOAL[0], GOAL[1] + 1, 0))
    wait_for(lambda: rig.paths[-1].header.frame_id == "floor2")


def test_a_mask_follows_a_jump_of_the_localisation(rig, tf):
    rig.frame, jump = "odom", [0.0]
    rig.keep_sending(lambda: tf.sendTransform(link(rig, "map", "odom", 0, jump[0])))
    rig.start_planner()
    rig.send_map(Grid([[100]], 1.0, (4.5, 4.0, 0.0)), "keepout_mask", frame="map")
    assert is_straight(rig.drive(room()))
    jump[0] = 1.5
    Oracle(room(np.s_[25:35, 45:55]), Settings()).assert_valid_path(rig.next_path(is_detour))


def test_an_initial_pose_that_stands_in_for_a_missing_frame_is_warned_of(rig, tf):
    rig.start_driving(room())
    rig.keep_sending(lambda: tf.sendTransform(link(rig, "map", "base_footprint", 2, 2)))
    rig.wait_for_state("OK", "'base_link'", "'base_footprint'")
    assert rig.statuses[-1].level == DiagnosticStatus.WARN
    assert rig.set_parameters(robot_base_frame="base_footprint").successful
    rig.next_path(starts_at(2, 2, 0))
    wait_for(lambda: rig.statuses[-1].level == DiagnosticStatus.OK)


def test_a_goal_on_the_floor_above_is_not_on_this_map(rig, static_tf):
    upstairs = link(rig, "map", "floor2", 0, 0)
    upstairs.transform.translation.z = 4.0
    static_tf.sendTransform(upstairs)
    rig.start_driving(room())
    rig.send_goal(*START, frame="floor2")
    rig.wait_for_state("GOAL_OUTSIDE_MAP", "not on this map", "4.0 m above")
    rig.next_empty_path()


def marks_of(rig):
    return rig.planner.runtime.inputs.marks_in("map")


@pytest.mark.parametrize("turn", [Quaternion(z=1.0, w=0.0), Quaternion(y=1.0, w=0.0)])
def test_a_laser_that_is_set_back_and_faces_the_rear_upright_or_upside_down(rig, static_tf, turn):
    load_marks_kernels()
    mount = link(rig, "base_link", "laser", -0.3, 0)
    mount.transform.rotation = turn
    static_tf.sendTransform([link(rig, "map", "base_link", 5, 3), mount])
    rig.start_with(room())
    seen = scan((4.7, 3, math.pi), [(2.8, 3.8, 3.0, 4.0)], 181, math.pi)
    if turn.y:  # Upside down, its beams go round the other way.
        seen |= {"angle_min": -seen["angle_min"], "angle_increment": -seen["angle_increment"]}
    stop = rig.keep_sending(lambda: rig.send_scan(seen, "laser"))
    wait_for(lambda: len(marks_of(rig)))
    assert np.abs(marks_of(rig) - (2.9, 3.9)).max() < 0.101
    stop()
    # Only the beams on the box's side measure anything, so they must be the ones that clear it.
    seen["ranges"] = np.where(np.arange(181) < 90, np.inf, np.nan)
    rig.keep_sending(lambda: rig.send_scan(seen, "laser"))
    wait_for(lambda: not len(marks_of(rig)))


@pytest.mark.parametrize("late", ["scans", "tf"])
def test_a_spinning_robot_smears_no_walls_when_scans_or_tf_come_late(rig, tf, static_tf, late):
    load_marks_kernels()
    static_tf.sendTransform([link(rig, "map", "odom", 5, 3), link(rig, "base_link", "laser", 0, 0)])
    rig.start_with(room())
    stamps, began = deque(maxlen=6), seconds_from_msg(rig.header().stamp)

    def spin():
        stamps.append(rig.header().stamp)
        of_tf, of_scan = (stamps[0], stamps[-1]) if late == "tf" else (stamps[-1], stamps[0])
        yaw = seconds_from_msg(of_tf) - began
        tf.sendTransform(link(rig, "odom", "base_link", 0, 0, yaw, stamp=of_tf))
        pose = (5, 3, seconds_from_msg(of_scan) - began)
        rig.send_scan(scan(pose, walls(3.05, 1.05, 6.95, 4.95), 90, 1.0), "laser", stamp=of_scan)

    rig.keep_sending(spin)
    wait_for(lambda: len(marks_of(rig)) > 40)
    assert np.abs(marks_of(rig) - (5, 3)).max(axis=1) == pytest.approx(1.95, abs=0.001)
