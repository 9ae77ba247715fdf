"""Convert between ROS messages and the library's values. Malformed input raises `ValueError`."""

from array import array
from collections.abc import Sequence
from math import hypot, isfinite
from typing import Any

import numpy as np
from geometry_msgs.msg import Point, PoseStamped, Quaternion
from geometry_msgs.msg import Pose as PoseMessage
from nav_msgs.msg import OccupancyGrid, Path
from std_msgs.msg import Header

from astar_planner.core.limits import MAX_POSES
from astar_planner.core.rigid_transforms import (
    Matrix,
    Poses3D,
    matrix_from,
    planar_pose,
    planar_poses,
    quaternion_z_w,
)
from astar_planner.core.types import Pose, Poses
from astar_planner.maps.grid import Grid, check_size, checked_pose, checked_poses
from astar_planner.runtime.frame_transformer import StampedPose, frame_name


def seconds_from_msg(stamp: Any) -> float:
    return float(stamp.sec + stamp.nanosec * 1e-9)


def checked_matrix(position: Sequence[float], quaternion: Sequence[float], name: str) -> Matrix:
    checked_pose(position, name)
    if not isfinite(hypot(*quaternion)):
        raise ValueError(f"{name} must have a finite orientation, not {tuple(quaternion)}")
    return matrix_from(position, quaternion)


def matrix_from_msg(position: Any, orientation: Any, name: str) -> Matrix:
    p, q = position, orientation
    return checked_matrix((p.x, p.y, p.z), (q.x, q.y, q.z, q.w), name)


def stamped_pose_from_msg(header: Any, pose: Any, name: str) -> StampedPose:
    matrix = matrix_from_msg(pose.position, pose.orientation, name)
    return StampedPose(matrix, frame_name(header.frame_id), seconds_from_msg(header.stamp))


def pose_from_msg(pose: Any) -> Pose:
    return planar_pose(matrix_from_msg(pose.position, pose.orientation, "the pose"))


def poses_from_msg(path: Any) -> Poses:
    return planar_poses(poses_3d_from_msg(path))


def poses_3d_from_msg(path: Any) -> Poses3D:
    if len(path.poses) > MAX_POSES:
        raise ValueError(f"the path has {len(path.poses):,} poses; the limit is {MAX_POSES:,}")
    parts = ((stamped.pose.position, stamped.pose.orientation) for stamped in path.poses)
    poses = np.array([(p.x, p.y, p.z, q.x, q.y, q.z, q.w) for p, q in parts])
    return checked_poses_3d(poses.reshape(-1, 7))


def checked_poses_3d(poses: Poses3D) -> Poses3D:
    checked_poses(poses[:, :3])
    if not np.isfinite(poses).all():
        raise ValueError("a path's orientations must be finite")
    return poses


def as_written(number: float) -> float:
    """The shortest decimal of a 32-bit float is what its author wrote: 0.05, say."""
    return float(str(np.float32(number)))


def check_length(length: int, rows: int, cols: int, name: str) -> None:
    check_size(rows, cols, name)
    if length != rows * cols:
        raise ValueError(
            f"{name} has {length} values in its data, but its size of {cols} x {rows} cells "
            f"needs a length of {rows * cols}"
        )


def to_pose_msg(pose: Sequence[float]) -> Any:
    x, y, yaw = map(float, pose)
    z, w = map(float, quaternion_z_w(yaw))
    return PoseMessage(position=Point(x=x, y=y), orientation=Quaternion(z=z, w=w))


def to_grid_msg(grid: Grid, header: Any) -> Any:
    message = OccupancyGrid(header=header)
    message.info.height, message.info.width = grid.data.shape
    message.info.resolution = grid.resolution
    message.info.origin = to_pose_msg(grid.origin)
    message.data = array("b", grid.data.astype(np.int8, copy=False).tobytes())
    return message


def header_for(node: Any, frame: str) -> Any:
    return Header(stamp=node.get_clock().now().to_msg(), frame_id=frame)


def to_path_msg(poses: Poses, header: Any) -> Any:
    """For the goal of an action. Topics use `cdr.path_bytes`, and replies `reply_with_poses`.

    The constructors would take 17 times as long, so this fills the slots that they would fill.
    """
    rows = np.column_stack((poses[:, :2], *quaternion_z_w(poses[:, 2])))
    blank, has_check_flag = object.__new__, "_check_fields" in Point.__slots__
    path = Path(header=header)
    append = path.poses.append
    for x, y, z, w in rows.tolist():
        point, turn = blank(Point), blank(Quaternion)
        pose, stamped = blank(PoseMessage), blank(PoseStamped)
        point._x, point._y, point._z = x, y, 0.0
        turn._x, turn._y, turn._z, turn._w = 0.0, 0.0, z, w
        pose._position, pose._orientation = point, turn
        stamped._header, stamped._pose = header, pose
        if has_check_flag:
            point._check_fields = turn._check_fields = False
            pose._check_fields = stamped._check_fields = False
        append(stamped)
    return path
