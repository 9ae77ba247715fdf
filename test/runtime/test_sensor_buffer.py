from math import nan, pi

import numpy as np
import pytest
from runtime_harness import TransformTable, stamped

from astar_planner import Settings
from astar_planner.core.readings import checked_cloud, checked_scan
from astar_planner.core.rigid_transforms import matrix_from
from astar_planner.maps.grid import Grid
from astar_planner.maps.marks import Marks
from astar_planner.runtime.frame_transformer import FrameTransformer
from astar_planner.runtime.sensor_buffer import SensorBuffer, SensorMessage

AHEAD = checked_scan([2.0], 0.0, 0.0)


@pytest.fixture
def tf():
    return TransformTable()


@pytest.fixture
def buffer(tf):
    return SensorBuffer(FrameTransformer(tf, 1.0), Settings())


def hits(buffer):
    return buffer.place("map")["scan"].hit_points(buffer.settings)[:2].T


def test_a_scan_waits_for_the_odometry_of_its_stamp(tf, buffer):
    buffer.placement.put_odometry(stamped(1, 1, 3.0, stamp=99.8), "base_footprint")
    buffer.put("scan", SensorMessage(AHEAD, "base_footprint", 99.9))
    buffer.put("scan", SensorMessage(AHEAD, "base_footprint", 100.1))
    assert (buffer.place("map"), buffer.warning) == ({}, "")
    buffer.placement.put_odometry(stamped(1, 3, 2 * pi - 3.0, stamp=100.0), "base_footprint")
    assert hits(buffer) == pytest.approx(np.array([(-1, 2)]))
    assert (buffer.place("map"), buffer.is_waiting) == ({}, True)


def test_a_fast_sensor_is_placed_although_tf_lags_by_more_messages_than_are_held(tf, buffer):
    for i in range(100):
        buffer.put("scan", SensorMessage(AHEAD, "base_link", 99.9 + i / 1000))
    tf.link("map", "base_link", 1, 1, stamp=99.9)
    assert hits(buffer) == pytest.approx(np.array([(3, 1)]))


def test_it_says_which_sensor_fails_and_how(tf, buffer):
    def reasons():
        buffer.place("map")
        return buffer.reason_to_stop(needs_all=False), buffer.reason_to_stop(needs_all=True)

    tf.link("map", "base_link", 1, 1)
    assert reasons() == ("", "Waiting for the sensor on 'scan'.")
    buffer.put("scan", SensorMessage(AHEAD, "laser", tf.time))
    tf.time += 0.6
    assert reasons() == ("", buffer.warning)
    assert "'scan' cannot be used: there is no transform from 'laser'" in buffer.warning
    buffer.put("scan", SensorMessage(AHEAD, "base_link", tf.time))
    assert (*reasons(), buffer.warning) == ("", "", "")
    tf.time += 1.1
    assert all("'scan' has been silent" in reason for reason in reasons())
    buffer.refuse("scan", "it is cut short")
    assert all(reason.endswith("it is cut short.") for reason in reasons())
    buffer.put("scan", SensorMessage(AHEAD, "base_link", 5.0))
    tf.time += 0.6
    assert all("use_sim_time" in reason for reason in reasons())
    buffer.configure(Settings(scan_topics=[]))
    assert reasons() == ("", "")


def test_a_cloud_in_the_maps_frame_is_seen_from_the_robot(tf, buffer):
    tf.link("map", "base_link", 50, 50, z=3.0)
    buffer.put("scan", SensorMessage(checked_cloud([(52, 50, 3.5), (51, 50, 3.0)]), "map", 0.0))
    assert hits(buffer) == pytest.approx(np.array([(52, 50)]))


def test_a_laser_clears_only_at_its_own_height_and_a_tilted_one_does_not_mark_the_floor(tf, buffer):
    marks, grid = Marks(), Grid(np.zeros((1, 1)))
    tf.link("map", "base_link", 0, 0)

    def count_after(length, frame):
        scan = checked_scan([nan, length, nan], -0.01, 0.01)
        buffer.put("scan", SensorMessage(scan, frame, 0.0))
        marks.add(buffer.place("map")["scan"], grid, buffer.settings)
        return len(marks.points)

    for frame, z in (("low", 0.1), ("rear", 0.12), ("high", 0.8)):
        tf.link("base_link", frame, 0, 0, z=z)
    assert [count_after(2, "low"), count_after(9, "high"), count_after(9, "rear")] == [1, 1, 0]
    down = matrix_from((0, 0, 1), (0, np.sin(pi / 12), 0, np.cos(pi / 12)))
    tf._links["base_link", "tilted"] = down, 0.0
    assert [count_after(length, "tilted") for length in (2.0, 1.5, 2.0)] == [0, 1, 0]
