import numpy as np
import pytest
from scipy.spatial.transform import Rotation

from astar_planner.core.rigid_transforms import (
    matrix_from,
    matrix_from_pose,
    planar_pose,
    planar_poses,
)

POSES = np.random.default_rng(0).uniform(-3, 3, (20, 7))


def test_a_matrix_agrees_with_scipy_for_quaternions_of_any_length():
    for pose in POSES:
        matrix = matrix_from(pose[:3], pose[3:])
        assert matrix[:3, :3] == pytest.approx(Rotation.from_quat(pose[3:]).as_matrix())
        assert matrix[:, 3] == pytest.approx((*pose[:3], 1))


def test_many_poses_at_once_agree_with_one_at_a_time():
    poses = np.vstack((POSES, np.zeros(7), (0, 0, 0, 0, 0, 1e-200, 0)))
    transform = matrix_from(POSES[0, :3], POSES[0, 3:])
    singly = [planar_pose(transform @ matrix_from(pose[:3], pose[3:])) for pose in poses]
    assert planar_poses(poses, transform) == pytest.approx(np.array(singly))


def test_a_planar_pose_comes_back_from_its_matrix():
    assert planar_pose(matrix_from_pose((1.0, -2.0, -3.0))) == pytest.approx((1.0, -2.0, -3.0))
