"""Where the robot and the goal are, without TF."""

import math

import pytest
from ros_harness import wait_for

# isort: split
from builtin_interfaces.msg import Time
from floors import GOAL, START, room
from geometry_msgs.msg import PoseStamped, Quaternion
from rclpy.qos import qos_profile_sensor_data

from astar_planner.ros.optional_packages import tf2_ros


def starts_at(x):
    return lambda path: len(path) and path[0, 0] == x


@pytest.mark.parametrize("qos", [10, qos_profile_sensor_data], ids=["reliable", "best effort"])
def test_odometry_of_either_kind(rig, qos):
    rig.start_planner(transform_tolerance=60)
    rig.send_map(room())
    rig.send_goal(*GOAL)
    rig.keep_sending(lambda: rig.send_odometry(2.0, 2.0, qos=qos))
    rig.next_path(starts_at(2.0))


def test_odometry_in_another_frame_is_no_map_position(rig):
    rig.start_planner()
    rig.send_map(room())
    rig.send_goal(*GOAL)
    rig.keep_sending(lambda: rig.send_odometry(2.0, 2.0, frame="odom"))
    rig.wait_for_state("TF_ERROR", "'odom'", "'map'")
    rig.send_initial_pose(*START)
    assert tuple(rig.next_path()[0]) == START


def test_stale_odometry_stops_the_robot_and_the_initial_pose_does_not_take_over(rig):
    rig.start_driving(room(), transform_tolerance=0.5)
    stop = rig.keep_sending(lambda: rig.send_odometry(2.0, 2.0))
    rig.next_path(starts_at(2.0))
    stop()
    rig.next_empty_path()
    rig.wait_for_state("TF_ERROR", "odometry", "transform_tolerance")
    assert rig.set_parameters(pose_source="initialpose").successful
    rig.next_path(starts_at(START[0]))


def test_odometry_that_was_already_old_when_it_came(rig):
    rig.start_planner()
    rig.send_map(room())
    rig.send_goal(*GOAL)
    rig.keep_sending(lambda: rig.send_odometry(2.0, 2.0, stamp=Time(sec=12)))
    rig.wait_for_state("TF_ERROR", "use_sim_time")
    assert not any(path.poses for path in rig.paths)


def test_pose_source_tf_says_what_is_missing(rig):
    rig.start_driving(room())
    assert rig.set_parameters(pose_source="tf").successful
    rig.next_empty_path()
    rig.wait_for_state("TF_ERROR", "'base_link'", "'map'", "" if tf2_ros else "tf2_ros")


def test_simulated_time_that_pauses_and_restarts(rig):
    rig.start_planner(use_sim_time=True)
    rig.set_clock(100)
    rig.send_map(room())
    rig.send_goal(*GOAL)  # Stamped with wall time, as RViz may.
    stop = rig.keep_sending(lambda: rig.send_odometry(2.0, 2.0, stamp=Time(sec=100)))
    rig.next_path(starts_at(2.0))
    stop()
    for _ in range(2):  # While the clock stands still, the pose stays fresh and the path repeats.
        assert len(rig.next_path(lambda _: True))
    assert rig.paths[-1].header.stamp.sec == 100
    rig.set_clock(0)
    rig.next_empty_path()
    rig.keep_sending(lambda: rig.send_odometry(5.0, 5.0, stamp=Time()))
    rig.next_path(starts_at(5.0))


def test_malformed_poses_are_refused_and_the_goal_stays(rig):
    rig.start_driving(room())
    for bad, cause in [
        ((math.nan, 1.0), "nan"),
        ((1.0, math.inf), "inf"),
        ((1e300, 1.0), "1e+300"),
    ]:
        rig.send_goal(*bad)
        rig.wait_for_refusal("a goal", cause)
        rig.send_initial_pose(*bad)
        rig.wait_for_refusal("an initial pose", cause)
        stop = rig.keep_sending(lambda bad=bad: rig.send_odometry(*bad))
        rig.wait_for_refusal("odometry", cause)
        stop()
    rig.send_goal(1.0, 1.0, math.nan)
    rig.wait_for_refusal("orientation")
    count = len(rig.paths)
    wait_for(lambda: len(rig.paths) > count)
    rig.paths_read = count
    path = rig.next_path(lambda _: True)
    assert (tuple(path[0]), tuple(path[-1])) == (START, GOAL)


def test_odd_but_ordinary_goals(rig):
    rig.start_driving(room())
    for x, (z, w), yaw in [(3, (0, 0), 0), (4, (5, 5), math.pi / 2), (5, (1e-200, 0), math.pi)]:
        goal = rig.stamped(x, 5.0, frame="")
        goal.pose.orientation = Quaternion(z=float(z), w=float(w))
        rig.publisher(PoseStamped, "goal_pose").publish(goal)
        path = rig.next_path(lambda path, x=x: x in path[-1:, 0])
        assert math.cos(path[-1, 2] - yaw) == pytest.approx(1)


def test_goal_pose_can_be_left_to_nav2(rig):
    rig.start_planner(use_goal_pose=False)
    wait_for(lambda: rig.node.count_subscribers("initialpose"))
    assert not rig.node.count_subscribers("goal_pose")
