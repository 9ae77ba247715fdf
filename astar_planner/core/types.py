"""The names for places and paths that every layer uses."""

import numpy as np
from numpy.typing import NDArray

Pose = tuple[float, float, float]
"""x and y in metres, and the yaw in radians."""
OptionalYawPose = tuple[float, float, float | None]
"""A start or a goal. With no yaw, the robot may face any way there."""
Poses = NDArray[np.float64]
"""A path: one row of x, y and yaw for each pose."""

Cell = tuple[int, int]
"""A row and a column."""
Point = tuple[float, float]
"""A row and a column in fractions of a cell. A cell's centre is at + 0.5."""

NO_POSES: Poses = np.empty((0, 3))
SAME_PLACE = 1e-6
"""Two poses that are closer than this many metres are at the same place."""
