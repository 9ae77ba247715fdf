"""Make readings from the arguments of `Planner.add_scan` and `Planner.add_points`."""

from time import time
from typing import Any

from numpy.typing import ArrayLike

from astar_planner.core.readings import Reading, Scan, checked_cloud, finite_number
from astar_planner.core.rigid_transforms import IDENTITY, Matrix, matrix_from_pose
from astar_planner.maps.grid import checked_pose


def scan_reading(scan: Scan, pose: Any, robot: Any = None, stamp: float | None = None) -> Reading:
    sensor = matrix_from_pose(_three_numbers(pose, "the laser's pose", "(x, y, yaw)"))
    return Reading(scan, sensor, sensor if robot is None else _robot(robot), _stamp(stamp))


def cloud_reading(
    points: ArrayLike, origin: Any, robot: Any = None, stamp: float | None = None
) -> Reading:
    origin = _three_numbers(origin, "the cloud's origin", "(x, y, z)")
    robot = _robot(origin[:2] if robot is None else robot)
    return Reading(checked_cloud(points, origin), IDENTITY, robot, _stamp(stamp))


def _three_numbers(value: Any, name: str, form: str) -> tuple[float, float, float]:
    x, y, third = checked_pose(value, name)
    if third is None:
        raise ValueError(f"{name} must be {form}, not {value!r:.80}")
    return x, y, third


def _robot(pose: Any) -> Matrix:
    x, y, yaw = checked_pose(pose, "the robot's pose")
    return matrix_from_pose((x, y, yaw or 0.0))


def _stamp(stamp: float | None) -> float:
    return time() if stamp is None else finite_number(stamp, "the stamp")
