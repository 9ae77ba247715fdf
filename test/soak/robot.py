"""A point that slides along the newest path, so that the node's start keeps moving."""

import numpy as np

from astar_planner.core.polyline import distances_along, positions_at, project_onto_path


class Robot:
    def __init__(self, pose, speed):
        self.pose, self._speed, self._path = tuple(pose), speed, np.empty((0, 3))

    def follow(self, poses):
        self._path = poses

    def drive(self, seconds):
        if len(self._path) < 2:
            return
        along = distances_along(self._path)
        segment, share, _ = project_onto_path(self._path, self.pose[:2])
        ahead = np.interp(segment + share, range(len(along)), along) + self._speed * seconds
        x, y = positions_at(np.array([ahead]), along, self._path)[0].tolist()
        self.pose = x, y, float(np.interp(ahead, along, np.unwrap(self._path[:, 2])))
