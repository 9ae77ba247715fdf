"""Between ROS message objects and the library's values. Malformed input raises `ValueError`."""

from array import array
from collections.abc import Sequence
from math import atan2, cos, hypot, isfinite, sin
from typing import Any, NamedTuple

import numpy as np
from geometry_msgs.msg import Point, PoseStamped, Quaternion
from geometry_msgs.msg import Pose as PoseMessage
from nav_msgs.msg import OccupancyGrid, Path
from numpy.typing import NDArray
from std_msgs.msg import Header

from astar_planner.core.limits import MAX_POSES
from astar_planner.core.types import Pose, Poses
from astar_planner.maps.grid import Grid, checked_pose, checked_poses

Matrix = NDArray[np.float64]
"""A 4 x 4 rigid transform."""


class Located(NamedTuple):
    """A pose in some frame. It stays three-dimensional, as that frame may be tilted."""

    matrix: Matrix
    frame: str
    """Empty for the map's frame."""
    stamp: float = 0.0

    @property
    def pose(self) -> Pose:
        return planar(self.matrix)


def frame_name(frame_id: str) -> str:
    """ROS 1 habits leave a leading slash, which tf2 refuses."""
    return frame_id.strip().lstrip("/")


def seconds_of(stamp: Any) -> float:
    return float(stamp.sec + stamp.nanosec * 1e-9)


def matrix_from(position: Sequence[float], quaternion: Sequence[float], name: str) -> Matrix:
    """The quaternion (x, y, z, w) need not be normalised; all zeros is no rotation."""
    checked_pose(position, name)
    norm = hypot(*quaternion)
    if not isfinite(norm):
        raise ValueError(f"{name} must have a finite orientation, not {tuple(quaternion)}")
    x, y, z, w = (part / (norm or 1.0) for part in quaternion)
    return np.array(
        (
            (1 - 2 * (y * y + z * z), 2 * (x * y - z * w), 2 * (x * z + y * w), position[0]),
            (2 * (x * y + z * w), 1 - 2 * (x * x + z * z), 2 * (y * z - x * w), position[1]),
            (2 * (x * z - y * w), 2 * (y * z + x * w), 1 - 2 * (x * x + y * y), position[2]),
            (0.0, 0.0, 0.0, 1.0),
        )
    )


def matrix_of(position: Any, orientation: Any, name: str) -> Matrix:
    p, q = position, orientation
    return matrix_from((p.x, p.y, p.z), (q.x, q.y, q.z, q.w), name)


def planar(matrix: Matrix) -> Pose:
    return float(matrix[0, 3]), float(matrix[1, 3]), atan2(matrix[1, 0], matrix[0, 0])


def located(header: Any, pose: Any, name: str) -> Located:
    matrix = matrix_of(pose.position, pose.orientation, name)
    return Located(matrix, frame_name(header.frame_id), seconds_of(header.stamp))


def pose_of(pose: Any) -> Pose:
    return planar(matrix_of(pose.position, pose.orientation, "the pose"))


def poses_of(path: Any) -> Poses:
    return np.array([pose_of(stamped.pose) for stamped in path.poses]).reshape(-1, 3)


def positions_of(path: Any) -> NDArray[np.float64]:
    """Return N x 3: x, y and z. Much quicker than `poses_of`."""
    if len(path.poses) > MAX_POSES:
        raise ValueError(f"the path has {len(path.poses):,} poses; the limit is {MAX_POSES:,}")
    points = (stamped.pose.position for stamped in path.poses)
    positions = np.array([(point.x, point.y, point.z) for point in points]).reshape(-1, 3)
    checked_poses(positions)
    return positions


def pose_message(pose: Sequence[float]) -> Any:
    x, y, yaw = map(float, pose)
    orientation = Quaternion(z=sin(yaw / 2), w=cos(yaw / 2))
    return PoseMessage(position=Point(x=x, y=y), orientation=orientation)


def grid_message(grid: Grid, header: Any) -> Any:
    message = OccupancyGrid(header=header)
    message.info.height, message.info.width = grid.data.shape
    message.info.resolution = grid.resolution
    message.info.origin = pose_message(grid.origin)
    message.data = array("b", grid.data.astype(np.int8, copy=False).tobytes())
    return message


def header_for(node: Any, frame: str) -> Any:
    return Header(stamp=node.get_clock().now().to_msg(), frame_id=frame)


def path_message(poses: Poses, header: Any) -> Any:
    """For services and actions, which cannot send bytes. Topics use `wire.path_bytes`.

    The constructors would take 17 times as long, so this fills the slots that they would fill.
    """
    half_yaws = poses[:, 2] / 2
    rows = np.column_stack((poses[:, :2], np.sin(half_yaws), np.cos(half_yaws)))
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
