"""The hand-written encodings against rclpy's own."""

import struct

import numpy as np
import pytest
import ros_harness  # noqa: F401
from builtin_interfaces.msg import Time
from geometry_msgs.msg import PoseStamped
from nav_msgs.msg import Path
from rclpy.serialization import deserialize_message, serialize_message
from std_msgs.msg import Header

from astar_planner import Grid
from astar_planner.ros.cdr import path_bytes, read_grid, read_patch, read_path
from astar_planner.ros.message_conversions import (
    poses_from_msg,
    to_grid_msg,
    to_path_msg,
    to_pose_msg,
)
from astar_planner.ros.path_reply import reply_with_poses

# Each length of name pads differently.
HEADERS = [
    Header(stamp=Time(sec=7, nanosec=500_000_000), frame_id=frame)
    for frame in [*("abcdefgh"[:length] for length in range(9)), "étage"]
]


@pytest.mark.parametrize("count", [0, 1, 2, 50])
def test_paths(count):
    poses = np.random.default_rng(count).uniform(-3, 3, (count, 3))
    for header in HEADERS:
        message = deserialize_message(path_bytes(poses, header), Path)
        assert poses_from_msg(message) == pytest.approx(poses)
        assert all(part.header == header for part in (message, *message.poses))
        quick = to_path_msg(poses, header)
        assert quick == message == deserialize_message(serialize_message(quick), Path)


@pytest.mark.parametrize("count", [0, 1, 2, 50])
def test_a_reply_with_poses_is_sent_as_the_same_message_of_objects_would_be(count):
    kind = pytest.importorskip("nav2_msgs.action").ComputePathToPose.Impl.GetResultService.Response
    poses = np.random.default_rng(count).uniform(-3, 3, (count, 3))
    for header in (*HEADERS, Header()):
        expected, reply = kind(status=4), kind(status=4)
        for result in (expected.result, reply.result):
            result.path.header, result.planning_time.nanosec = header, 1234
        expected.result.path = to_path_msg(poses, header)
        sent = serialize_message(reply_with_poses(reply, reply.result.path, poses))
        assert deserialize_message(sent, kind) == expected


def test_a_quickly_built_pose_is_a_whole_message_object():
    stamped = to_path_msg(np.array([[1.0, 2.0, 0.0]]), HEADERS[3]).poses[0]
    assert repr(stamped) == repr(PoseStamped(header=HEADERS[3], pose=to_pose_msg((1, 2, 0))))


def test_maps():
    grid = Grid(np.arange(-1, 20).reshape(3, 7), 0.05, (1.5, -2.5, 0.3))
    for header in HEADERS:
        read, frame, stamp = read_grid(serialize_message(to_grid_msg(grid, header)), "the map")
        assert (frame, stamp, read.resolution) == (header.frame_id, 7.5, 0.05)
        assert read.origin == pytest.approx(grid.origin)
        assert np.array_equal(read.data, grid.data)


def test_patches():
    kind = pytest.importorskip("map_msgs.msg").OccupancyGridUpdate
    for header in HEADERS:
        message = kind(header=header, x=4, y=9, width=3, height=1, data=[-1, 0, 100])
        patch = read_patch(serialize_message(message))
        assert (patch.row, patch.col, patch.frame) == (9, 4, header.frame_id)
        assert patch.values.tolist() == [[-1, 0, 100]]


def test_a_big_endian_message_and_one_cut_short():
    message = bytes(4) + struct.pack(">iII4siiIII2b", 1, 0, 4, b"map", 4, 9, 2, 1, 2, 5, 6)
    patch = read_patch(message)
    assert (patch.row, patch.col, patch.values.tolist()) == (9, 4, [[5, 6]])
    with pytest.raises(ValueError, match="cut short"):
        read_patch(message[:-1])


@pytest.mark.parametrize("count", [0, 1, 2, 3, 50])
@pytest.mark.parametrize("frames", [["map"], [""], ["", "map", "a_longer_frame"], ["abc", "xyz"]])
def test_paths_are_read_whatever_headers_their_poses_have(count, frames):
    poses = np.random.default_rng(count).uniform(-3, 3, (count, 3))
    for header in HEADERS[1:]:
        message = Path(header=header)
        for i, pose in enumerate(poses):
            own = Header(frame_id=frames[i // 2 % len(frames)])
            message.poses.append(PoseStamped(header=own, pose=to_pose_msg(pose)))
        read, frame, stamp = read_path(serialize_message(message))
        assert (frame, stamp) == (header.frame_id, 7.5)
        assert read == pytest.approx(poses)
    with pytest.raises(ValueError, match="cut short"):
        read_path(path_bytes(poses, header)[:-1])
