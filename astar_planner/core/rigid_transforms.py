"""Quaternions, yaws and rigid transforms. A quaternion is (x, y, z, w), as in ROS."""

from collections.abc import Sequence
from math import atan2, hypot
from typing import Any

import numpy as np
from numpy.typing import NDArray

from astar_planner.core.types import Pose, Poses

Matrix = NDArray[np.float64]
"""A 4 x 4 rigid transform."""
Poses3D = NDArray[np.float64]
"""One row for each pose: its x, y and z, and then its quaternion."""

IDENTITY: Matrix = np.eye(4)


def quaternion_z_w(yaw: Any) -> tuple[Any, Any]:
    """Return z and w of the quaternion for a yaw, or for an array of yaws. Its x and y are 0."""
    return np.sin(yaw / 2), np.cos(yaw / 2)


def matrix_from(position: Sequence[float], quaternion: Sequence[float]) -> Matrix:
    """The quaternion need not be normalised, and one that is all zeros means no rotation."""
    norm = hypot(*quaternion) or 1.0
    axes = _rotated_axes(*(part / norm for part in quaternion))
    return np.array((*zip(*axes, position, strict=True), (0.0, 0.0, 0.0, 1.0)))


def matrix_from_pose(pose: Pose) -> Matrix:
    x, y, yaw = pose
    return matrix_from((x, y, 0.0), (0.0, 0.0, *quaternion_z_w(yaw)))


def planar_pose(matrix: Matrix) -> Pose:
    """Return x, y and yaw, as seen from above."""
    return float(matrix[0, 3]), float(matrix[1, 3]), atan2(matrix[1, 0], matrix[0, 0])


def planar_poses(poses: Poses3D, transform: Matrix = IDENTITY) -> Poses:
    """Apply `transform` to each pose, and return the results as `planar_pose` would."""
    quaternions = poses[:, 3:].T
    norms = np.hypot.reduce(quaternions, axis=0)
    forward, _, _ = _rotated_axes(*(quaternions / np.where(norms > 0, norms, 1.0)))
    rotation = transform[:2, :3]
    dx, dy = rotation @ np.array(forward)
    return np.column_stack((poses[:, :3] @ rotation.T + transform[:2, 3], np.arctan2(dy, dx)))


def _rotated_axes(x: Any, y: Any, z: Any, w: Any) -> tuple[tuple[Any, Any, Any], ...]:
    """Return where a unit quaternion turns the x, y and z axes. Its parts may be arrays."""
    return (
        (1 - 2 * (y * y + z * z), 2 * (x * y + z * w), 2 * (x * z - y * w)),
        (2 * (x * y - z * w), 1 - 2 * (x * x + z * z), 2 * (y * z + x * w)),
        (2 * (x * z + y * w), 2 * (y * z - x * w), 1 - 2 * (x * x + y * y)),
    )
