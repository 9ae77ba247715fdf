"""The robot's outline, and the poses of a path at which pictures and RViz show it."""

from itertools import pairwise
from math import tau

import numpy as np
from numpy.typing import NDArray

from astar_planner.core.footprint import outline_of
from astar_planner.core.gears import leg_ends
from astar_planner.core.polyline import distances_along
from astar_planner.core.settings import RobotSettings
from astar_planner.core.types import Poses

_SIDES_OF_A_CIRCLE = 32
_SPACING_IN_BODY_LENGTHS, _LEAST_SPACING_METRES = 1.3, 0.5
_MOST_BETWEEN_CUSPS = 100
"""On a whole path. A longer one gets a wider spacing."""


def closed_outline(robot: RobotSettings) -> NDArray[np.float64]:
    """Return the x and y of each corner in the robot's frame, and of the first once more.

    Without headings it is the disc that was planned for, even if there is a footprint.
    """
    if robot.footprint and robot.has_headings:
        corners = outline_of(robot.footprint)
        return np.array([*corners, corners[0]])
    angles = np.linspace(0, tau, _SIDES_OF_A_CIRCLE + 1)
    radius = robot.circumscribed_radius
    return np.column_stack((radius * np.cos(angles), radius * np.sin(angles)))


def poses_to_show(poses: Poses, robot: RobotSettings) -> Poses:
    """Return both ends of each leg, and poses just over a body's length apart between them."""
    if len(poses) < 2:
        return poses
    along, ends = distances_along(poses), [len(poses) - 1]
    if robot.has_headings:  # Turning moves the corners too.
        turns = np.abs(np.diff(np.unwrap(poses[:, 2]), prepend=poses[0, 2]))
        along, ends = along + robot.circumscribed_radius * np.cumsum(turns), leg_ends(poses)
    spacing = _SPACING_IN_BODY_LENGTHS * float(np.ptp(closed_outline(robot)[:, 0]))
    spacing = max(spacing, _LEAST_SPACING_METRES, along[-1] / _MOST_BETWEEN_CUSPS)
    shown = {0, *ends}
    for first, last in pairwise([0, *ends]):
        # Counted back from the leg's end, so that they stay put while the robot uses up the path.
        wanted = np.arange(along[last] - spacing, along[first] + spacing / 2, -spacing)
        shown.update(np.searchsorted(along, wanted).tolist())
    return poses[sorted(shown)]
