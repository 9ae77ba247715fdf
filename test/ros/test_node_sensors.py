"""The node with a laser and a depth camera, placed by odometry alone."""

from math import nan

import numpy as np
import pytest
from ros_harness import cloud_message, scan_message, wait_for

# isort: split
from diagnostic_msgs.msg import DiagnosticStatus
from floors import GOAL, START, is_detour, is_straight, room
from rclpy.serialization import serialize_message
from sensor_msgs.msg import LaserScan, PointCloud2, PointField
from sensors import scan
from std_msgs.msg import Header
from std_srvs.srv import Trigger

from astar_planner.maps.marks import load_marks_kernels
from astar_planner.ros.qos import NEWEST_OF_ANY_PUBLISHER
from astar_planner.ros.sensor_messages import read_cloud, read_scan

BOX = (3.0, 2.5, 3.4, 3.6)


def drive(rig, **settings):
    load_marks_kernels()
    rig.start_planner(**settings)
    rig.keep_sending(lambda: rig.send_odometry(*START))
    rig.send_map(room())
    rig.send_goal(*GOAL)
    rig.next_path(is_straight)


@pytest.mark.parametrize(("kind", "height", "padding"), [("<f4", 1, 0), (">f8", 2, 3)])
def test_a_cloud_with_nans_padding_and_more_fields_is_read_correctly(kind, height, padding):
    points = np.arange(18.0).reshape(6, 3)
    points[2] = nan
    message = cloud_message(points, Header(frame_id="/eye"), kind, height, padding)
    cloud, frame, _ = read_cloud(serialize_message(message))
    assert frame == "eye"
    assert np.array_equal(cloud.points, points, equal_nan=True)


@pytest.mark.parametrize(
    ("changes", "words"),
    [
        ({"width": 3}, "cannot hold"),
        ({"height": 2, "row_step": 0}, "cannot hold"),
        ({"point_step": 8}, "past its point_step"),
        ({"fields": []}, "no field 'x'"),
        ({"fields": [PointField(name="x", datatype=9)]}, "known datatype"),
        ({"fields": [PointField()] * 1001}, "the limit is 1,000"),
        ({"width": 2**31}, "limit"),
    ],
)
def test_a_malformed_cloud_is_refused(changes, words):
    message = cloud_message(np.ones((2, 3)), Header())
    for name, value in changes.items():
        setattr(message, name, value)
    with pytest.raises(ValueError, match=words):
        read_cloud(serialize_message(message))


def test_a_sensors_message_that_is_cut_short_or_past_the_limit_is_refused():
    sent = scan(START, [])
    for read, message in (
        (read_scan, scan_message(sent, Header())),
        (read_cloud, cloud_message(np.ones((20, 3)), Header())),
    ):
        with pytest.raises(ValueError, match="cut short"):
            read(serialize_message(message)[:-50])
    with pytest.raises(ValueError, match="the limit is 100,000"):
        read_scan(serialize_message(scan_message(sent | {"ranges": [1.0] * 100_001}, Header())))


def test_a_scan_is_read_correctly():
    sent = scan(START, [BOX])
    data = read_scan(serialize_message(scan_message(sent, Header(frame_id="laser")))).data
    for name, value in sent.items():
        assert getattr(data, name) == pytest.approx(value)


def test_the_path_goes_round_what_the_laser_sees_and_goes_when_it_is_silent(rig):
    drive(rig, sensor_timeout=0.4)
    rig.publisher(LaserScan, "scan", NEWEST_OF_ANY_PUBLISHER)
    stop = rig.keep_sending(lambda: rig.send_scan(scan(START, [BOX])))
    rig.next_path(is_detour)
    stop()
    rig.next_empty_path()
    rig.wait_for_state("SENSOR_ERROR", "'scan'", "silent")
    assert rig.statuses[-1].level == DiagnosticStatus.ERROR
    assert rig.call(Trigger, "clear_obstacles").success
    rig.keep_sending(lambda: rig.send_scan(scan(START, []) | {"ranges": [nan]}))
    assert is_straight(rig.next_path())


def test_a_sensor_that_cannot_be_placed_or_is_malformed_shows_in_the_status(rig):
    drive(rig, sensor_timeout=0.4)
    stop = rig.keep_sending(lambda: rig.send_scan(scan(START, [BOX]), "laser"))
    rig.wait_for_state("OK", "'scan' cannot be used", "'laser' to 'base_link'")
    assert rig.statuses[-1].level == DiagnosticStatus.WARN
    stop()
    rig.send_scan(scan(START, []) | {"angle_min": nan})
    rig.wait_for_refusal("'scan'", "angle_min")
    rig.keep_sending(lambda: rig.send_scan(scan(START, [])))
    wait_for(lambda: rig.statuses[-1].level == DiagnosticStatus.OK)


def test_the_topics_can_change_while_the_node_runs(rig):
    drive(rig)
    assert rig.set_parameters(scan_topics=[], cloud_topics=["depth/points"]).successful
    wait_for(lambda: not rig.planner.count_subscribers("scan"))
    points = [(2.0, y, 0.3) for y in np.arange(-0.6, 0.6, 0.05)]
    publisher = rig.publisher(PointCloud2, "depth/points")
    rig.keep_sending(lambda: publisher.publish(cloud_message(points, rig.header("base_link"))))
    rig.next_path(is_detour)
    assert not rig.set_parameters(scan_topics=["no topic"]).successful
    assert rig.set_parameters(cloud_topics=[""]).successful
    rig.next_path(is_straight)
    assert rig.set_parameters(scan_topics=["odom"]).successful
    rig.wait_for_refusal("'odom'", "another type")


@pytest.mark.parametrize("settings", [{"map_type": "costmap"}, {"pose_source": "initialpose"}])
def test_no_sensor_is_read_on_a_costmap_or_with_an_initialpose(rig, settings):
    node = rig.start_planner()
    wait_for(lambda: node.count_subscribers("scan"))
    assert rig.set_parameters(**settings).successful
    wait_for(lambda: not node.count_subscribers("scan"))


def test_an_empty_list_in_a_parameter_file_means_no_sensor(rig, tmp_path):
    file = tmp_path / "params.yaml"
    file.write_text("/**:\n  ros__parameters:\n    scan_topics: []\n    cloud_topics: [points]\n")
    settings = rig.start_planner(params_file=file).runtime.inputs.settings
    assert (settings.scan_topics, settings.cloud_topics) == ((), ("points",))
