"""A goal, with the waypoints that lead to it."""

from math import dist

import numpy as np

# Metres. The node lets the robot pass a waypoint a little before it, and beside it.
_PASSES_WITHIN = 0.7
_MOST_MISS = 0.06


class Errand:
    def __init__(self, *places):
        *self.waypoints_left, self.goal = places

    def note_robot(self, pose):
        if self.waypoints_left and dist(pose[:2], self.waypoints_left[0][:2]) < _PASSES_WITHIN:
            del self.waypoints_left[0]

    def is_end_of(self, poses):
        return dist(poses[-1, :2], self.goal[:2]) < 1e-6

    def has_waypoints_on(self, poses):
        for waypoint in self.waypoints_left:
            is_near = np.hypot(*(poses[:, :2] - waypoint[:2]).T) < _MOST_MISS
            if not is_near.any():
                return False
            poses = poses[is_near.argmax() :]
        return True
