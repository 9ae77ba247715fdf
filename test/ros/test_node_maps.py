"""Maps, patches and masks as they really arrive."""

import math
import time
from array import array

import numpy as np
import pytest
from ros_harness import wait_for

# isort: split
from floors import GOAL, PILLAR, START, WALL, is_detour, is_straight, room, room_with_door
from nav_msgs.msg import OccupancyGrid
from oracle import Oracle
from rclpy.qos import qos_profile_sensor_data

from astar_planner import Grid, Settings
from astar_planner.ros.message_conversions import poses_from_msg, to_grid_msg
from astar_planner.ros.qos import LATCHED

BLOCK = np.full((11, 5), 100)
"""As a patch at (25, 48), it is PILLAR."""


def test_a_map_that_was_latched_before_the_node_started(rig):
    rig.send_map(room(PILLAR))
    rig.start_planner()
    rig.send_initial_pose(*START)
    rig.send_goal(*GOAL)
    assert is_detour(rig.next_path())


@pytest.mark.parametrize("qos", [1, qos_profile_sensor_data], ids=["reliable", "best effort"])
def test_a_volatile_publisher(rig, qos):
    rig.start_planner()
    rig.publisher(OccupancyGrid, "map", qos)
    rig.keep_sending(lambda: rig.send_map(room(PILLAR)))
    assert is_detour(rig.drive(room(PILLAR)))


def test_a_map_that_comes_again_after_another_is_no_duplicate(rig):
    closed = to_grid_msg(room(WALL), rig.header())
    rig.send_map(closed)
    rig.start_planner()
    wait_for(lambda: rig.planner.runtime.inputs.frame)
    volatile = rig.node.create_publisher(OccupancyGrid, "map", 1)
    wait_for(volatile.get_subscription_count)
    rig.send_initial_pose(*START)
    rig.send_goal(*GOAL)
    for message, state in [(to_grid_msg(room(), rig.header()), "OK"), (closed, "NO_PATH")]:
        volatile.publish(message)
        rig.wait_for_state(state)


def test_large_latched_maps_travel_once_and_a_volatile_publisher_is_still_heard(rig):
    rig.start_driving(room(shape=(1100, 1000)))
    wait_for(lambda: rig.node.count_subscribers("map") == 1)
    rig.send_map(room(PILLAR, shape=(1100, 1000)))
    rig.next_path(is_detour)
    volatile = rig.node.create_publisher(OccupancyGrid, "map", 1)
    wait_for(volatile.get_subscription_count)
    for grid, state in [(room(WALL, shape=(1100, 1000)), "NO_PATH"), (room(), "OK")]:
        volatile.publish(to_grid_msg(grid, rig.header()))
        rig.wait_for_state(state)


def test_a_latched_map_counts_once_and_the_same_bytes_again_undo_a_patch(rig):
    rig.start_planner()
    rig.publisher(OccupancyGrid, "map", qos=LATCHED, subscribers=2)
    message = to_grid_msg(room(), rig.header())
    rig.drive(message)
    rig.send_patch(0, 50, np.full((60, 1), 100))
    rig.next_empty_path()
    assert rig.planner.runtime.inputs.version == 2
    rig.send_map(message)
    rig.next_path(is_straight)


def test_a_burst_of_patches_is_applied_whole_and_in_order(rig):
    rig.start_driving(room())
    for row in range(60):
        rig.send_patch(row, 50, [[100]])
    rig.wait_for_state("NO_PATH")
    for _ in range(20):
        rig.send_patch(0, 50, np.full((60, 1), 100))
        rig.send_patch(40, 50, np.zeros((15, 1)))
    rig.send_patch(0, 0, [[101]])
    rig.wait_for_refusal("101")
    cells = rig.planner.runtime.worker.call(
        lambda state: state.planner.grid.data.copy(), urgent=True
    )
    assert np.array_equal(cells.result(), room(np.s_[:40, 50], np.s_[55:, 50]).data)
    rig.wait_for_state("OK")


def test_a_patch_that_overtakes_its_map_is_not_lost(rig):
    rig.start_planner()
    older = to_grid_msg(room(), rig.header())
    rig.send_patch(25, 48, BLOCK)
    rig.wait_for_refusal("no map")
    assert is_detour(rig.drive(older))


def test_bad_patches_are_refused_and_a_good_one_works(rig):
    rig.start_driving(room())
    for row, col, overrides, cause in [
        (55, 48, {}, "outside the map"),
        (25, -1, {}, "column -1"),
        (25, 48, {"width": 6}, "length"),
        (25, 48, {"width": 0}, "empty"),
        (25, 48, {"data": [-2] * 55}, "value -2"),
        (25, 48, {"header": rig.header("odom")}, "frame 'odom'"),
    ]:
        rig.send_patch(row, col, BLOCK, **overrides)
        rig.wait_for_refusal("patch", cause)
    assert all(is_straight(poses_from_msg(path)) for path in rig.paths[rig.paths_read :])
    rig.send_patch(25, 48, BLOCK)
    rig.next_path(is_detour)


@pytest.mark.parametrize("topic", ["map", "keepout_mask"])
def test_bad_grids_are_refused_and_the_last_good_one_stays(rig, topic):
    rig.start_driving(room())
    for field, value, cause in [
        ("info.resolution", 0.0, "not 0.0"),
        ("info.resolution", -0.1, "not -0.1"),
        ("info.resolution", math.nan, "not nan"),
        ("info.width", 99, "length"),
        ("info.width", 0, "empty"),
        ("info.width", 4_000_000_000, "limit"),
        ("info.origin.position.x", math.inf, "finite"),
        ("info.origin.orientation.z", math.nan, "orientation"),
        ("data", array("b", [101] * 6000), "value 101"),
        ("data", array("b", [-128] * 6000), "value -128"),
    ]:
        message = part = to_grid_msg(room(WALL), rig.header())
        *owners, name = field.split(".")
        for owner in owners:
            part = getattr(part, owner)
        setattr(part, name, value)
        rig.send_map(message, topic)
        rig.wait_for_refusal(cause)
    assert all(path.poses for path in rig.paths[rig.paths_read :])
    rig.send_map(room(PILLAR), topic)
    rig.next_path(is_detour)


def test_a_map_too_fine_for_the_radius_is_refused(rig):
    rig.start_driving(room())
    rig.send_map(Grid(room().data, 0.0005))
    rig.wait_for_refusal("inflation_radius", "limit")
    rig.send_goal(9.0, 5.0)
    rig.next_path(is_detour)


def test_a_one_cell_map(rig):
    rig.start_planner()
    path = rig.drive(Grid([[0]], 1.0), start=(0.1, 0.1, 0.0), goal=(0.9, 0.9, 0.0))
    assert path[-1] == pytest.approx((0.9, 0.9, 0.0))


@pytest.mark.parametrize(
    ("topic", "value", "state"),
    [("map", 70, "NO_PATH"), ("global/costmap", 98, "OK"), ("global/costmap", 99, "NO_PATH")],
)
def test_a_topic_named_costmap_is_read_as_one_and_so_are_its_patches(rig, topic, value, state):
    rig.start_planner(f"map:={topic}")
    rig.send_map(room(WALL, value=value), topic)
    rig.send_initial_pose(*START)
    rig.send_goal(*GOAL)
    rig.wait_for_state(state)
    rig.send_patch(0, 10, np.full((60, 1), 100), f"{topic}_updates")
    rig.wait_for_state("START_OCCUPIED")


def test_a_keepout_mask_of_its_own_size_keeps_the_robots_body_out(rig):
    rig.start_driving(room())
    rig.send_map(Grid([[100], [100]], 0.5, (4.5, 2.5, 0.0)), "keepout_mask")
    kept_out = room(np.s_[25:35, 45:50])
    Oracle(kept_out, Settings()).assert_valid_path(rig.next_path(is_detour))
    rig.send_map(room(shape=(70, 120)))  # The mask outlives the map.
    rig.send_goal(8.0, 3.0)
    Oracle(kept_out, Settings()).assert_valid_path(rig.next_path(lambda p: 8.0 in p[-1:, 0]))


def test_the_goal_stays_in_the_world_as_the_map_grows_and_moves(rig):
    rig.start_planner()
    rig.send_map(room(shape=(60, 50)))
    rig.send_initial_pose(*START)
    rig.send_goal(*GOAL)
    rig.wait_for_state("GOAL_OUTSIDE_MAP")
    rig.send_map(room(shape=(60, 140), origin=(-0.23, 0.0, 0.0)))
    assert tuple(rig.next_path()[-1]) == GOAL
    moved = room(PILLAR, shape=(60, 140), origin=(-0.5, -0.3, 0.04))
    rig.send_map(moved)
    path = rig.next_path(is_detour)
    assert tuple(path[-1]) == GOAL
    Oracle(moved, Settings()).assert_valid_path(path)


def test_two_map_sizes_that_alternate_do_not_starve_the_path(rig):
    # Each map closes the other's door, so each path belongs to exactly one of them.
    maps = [room(np.s_[:45, 50]), room(np.s_[15:, 50], shape=(300, 400), origin=(-0.23, 0.0, 0.0))]
    rig.start_driving(maps[1])
    deadline, turn = time.monotonic() + 30, 0
    while sum(bool(path.poses) for path in rig.paths) < 12:
        assert time.monotonic() < deadline
        rig.send_map(maps[turn % 2])
        turn += 1
        time.sleep(0.03)
    oracles = [Oracle(grid, Settings()) for grid in maps]
    for path in filter(len, map(poses_from_msg, list(rig.paths))):
        oracles[int(path[:, 1].max() < 4)].assert_valid_path(path)


def test_every_path_and_pose_carries_the_maps_frame_and_a_stamp(rig):
    rig.frame = "floor2"
    rig.start_planner()
    rig.send_map(room())
    rig.send_initial_pose(*START, frame="")
    rig.send_goal(*GOAL, frame="/floor2")
    rig.next_path()
    rig.send_map(room(WALL), frame="/floor2")
    rig.next_empty_path()
    for header in [part.header for path in list(rig.paths) for part in (path, *path.poses)]:
        assert header.frame_id == "floor2"
        assert header.stamp.sec == pytest.approx(time.time(), abs=120)


def test_a_map_in_another_frame_takes_the_path_away(rig):
    rig.start_driving(room())
    rig.send_map(room(), frame="floor3")
    rig.next_empty_path()
    rig.wait_for_state("TF_ERROR", "'map'", "'floor3'")
    rig.send_initial_pose(*START, frame="floor3")
    rig.send_goal(*GOAL, frame="floor3")
    rig.next_path()
    wait_for(lambda: rig.paths[-1].header.frame_id == "floor3")


def test_a_wider_robot_loses_its_path_through_the_door(rig):
    rig.start_driving(room_with_door(5))
    assert rig.set_parameters(robot_radius=0.35).successful
    rig.next_empty_path()
    rig.wait_for_state("NO_PATH")
    assert rig.set_parameters(robot_radius=0.22).successful
    rig.next_path()


@pytest.mark.parametrize("topic", ["map", "keepout_mask", "keepout_filter_mask"])
def test_a_grid_of_zeros_and_ones_is_refused_and_the_last_good_one_stays(rig, topic):
    rig.start_driving(room())
    rig.send_map(room(PILLAR), topic)
    rig.next_path(is_detour)
    rig.send_map(room(WALL, value=1), topic)
    rig.wait_for_refusal("highest value", "is 1")
    rig.send_goal(8.0, 3.05)
    assert is_detour(rig.next_path(lambda path: 8.0 in path[-1:, 0]))


@pytest.mark.parametrize("topic", ["keepout_mask", "keepout_filter_mask"])
def test_a_malformed_mask_does_not_displace_the_good_one_just_before_it(rig, topic):
    rig.start_driving(room())
    publisher = rig.publisher(OccupancyGrid, topic, subscribers=1)
    good, bad = (to_grid_msg(room(PILLAR), rig.header()) for _ in range(2))
    bad.info.width += 1
    with rig.planner_paused():
        publisher.publish(good)
        publisher.publish(bad)
        publisher.wait_for_all_acked()
    rig.wait_for_refusal("mask")
    rig.next_path(is_detour)
