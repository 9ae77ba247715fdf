"""An independent check of a path with headings, by Shapely's exact geometry, in metres."""

from ast import literal_eval

import numpy as np
import pytest
from scipy.ndimage import minimum_filter

from astar_planner import Status

shapely = pytest.importorskip("shapely", minversion="2", reason="shapely 2 is not installed")

RECTANGLE = [[0.5, 0.3], [0.5, -0.3], [-0.5, -0.3], [-0.5, 0.3]]


def wrapped(angle):
    return (angle + np.pi) % (2 * np.pi) - np.pi


def steps_of(poses):
    """Return each step's length, negative in reverse, its turn, and how far it slips sideways.

    Along an arc or a straight, the direction of travel lies between the yaws at the step's ends.
    """
    (dx, dy), turns = np.diff(poses[:, :2], axis=0).T, wrapped(np.diff(poses[:, 2]))
    off = wrapped(np.arctan2(dy, dx) - poses[:-1, 2] - turns / 2)
    lengths = np.hypot(dx, dy) * np.where(abs(off) > np.pi / 2, -1, 1)
    beyond = np.minimum(abs(off), np.pi - abs(off)) - abs(turns) / 2
    return lengths, turns, abs(lengths) * np.maximum(beyond, 0)


def assert_drivable(poses, settings):
    lengths, turns, slips = steps_of(poses)
    assert slips.max(initial=0) < 1e-5
    assert settings.allow_reversing or lengths.min(initial=0) > -1e-6
    tightest_chords = 2 * settings.minimum_turning_radius * np.sin(abs(turns) / 2)
    assert (abs(lengths) >= 0.997 * tightest_chords - 1e-6).all()
    assert abs(lengths).max(initial=0) <= settings.pose_spacing + 1e-6
    assert abs(turns).max(initial=0) <= 0.251


def between(poses, parts=4):
    """Return the poses with more in between, as a controller would interpolate them."""
    poses = np.column_stack((poses[:, :2], np.unwrap(poses[:, 2])))
    at = np.linspace(0, len(poses) - 1, parts * (len(poses) - 1) + 1)
    return np.column_stack([np.interp(at, np.arange(len(poses)), column) for column in poses.T])


def bodies_at(poses, settings):
    """Return the shapes, and the distance that each must keep."""
    poses = np.atleast_2d(poses)
    if not settings.footprint:
        return shapely.points(poses[:, :2]), settings.robot_radius
    x, y = np.transpose(literal_eval(settings.footprint))
    c, s = np.cos(poses[:, 2:]), np.sin(poses[:, 2:])
    corners = np.stack((poses[:, :1] + c * x - s * y, poses[:, 1:2] + s * x + c * y), axis=-1)
    return shapely.polygons(corners), settings.footprint_padding


def squares_of(grid, cells):
    (rows, cols), (x, y, yaw) = np.nonzero(cells), grid.origin
    across = (cols[:, None] + [0, 1, 1, 0]) * grid.resolution
    up = (rows[:, None] + [0, 0, 1, 1]) * grid.resolution
    c, s = np.cos(yaw), np.sin(yaw)
    return shapely.polygons(np.stack((x + c * across - s * up, y + s * across + c * up), axis=-1))


class BodyOracle:
    def __init__(self, grid, settings, obstacles=None):
        obstacles = grid.data >= settings.occupied_threshold if obstacles is None else obstacles
        # No path gets to the inside of a thick wall without touching its outer 0.25 m.
        obstacles = obstacles & ~minimum_filter(obstacles, 2 * round(0.25 / grid.resolution) + 1)
        self._settings, self._squares = settings, shapely.STRtree(squares_of(grid, obstacles))

    def gaps(self, poses, within=1.0):
        """The distance from each padded body to the nearest obstacle, up to `within`."""
        bodies, padding = bodies_at(poses, self._settings)
        (which, _), distances = self._squares.query_nearest(
            bodies, max_distance=within + padding, return_distance=True, all_matches=False
        )
        gaps = np.full(len(bodies), within)
        gaps[which] = distances - padding
        return gaps

    def touches(self, poses, margin=0.0):
        """Whether each padded body is within `margin` of an obstacle."""
        bodies, padding = bodies_at(poses, self._settings)
        which, _ = self._squares.query(bodies, "dwithin", distance=max(padding + margin, 0.0))
        return np.isin(np.arange(len(bodies)), which)

    def assert_path(self, poses):
        assert_drivable(poses, self._settings)
        assert not self.touches(between(poses)).any()

    def assert_plan(self, plan, start, goal):
        assert plan.status is Status.OK, plan.message
        self.assert_path(plan.poses)
        assert tuple(plan.poses[0, : len(start)]) == tuple(start)
        miss = np.hypot(*(plan.poses[-1, :2] - goal[:2]))
        error = abs(wrapped(plan.poses[-1, 2] - goal[2])) if len(goal) == 3 else 0.0
        if "saves a loop" in plan.message:
            assert miss <= self._settings.xy_goal_tolerance + 1e-9
            assert error <= self._settings.yaw_goal_tolerance + 1e-9
        elif "was moved" in plan.message:
            assert (miss <= self._settings.goal_tolerance + 1e-5, error) == (True, 0)
        else:
            assert (miss, error) == (0, 0)
        assert plan.length == pytest.approx(abs(steps_of(plan.poses)[0]).sum())
        assert plan.length <= plan.cost + 1e-6
        assert plan.bound >= 1
