"""Sensors by plain geometry. A box is (x0, y0, x1, y1), or (x0, y0, z0, x1, y1, z1)."""

from math import tau

import numpy as np


def distances(origin, directions, boxes):
    """How far each ray runs until it meets a box, or inf."""
    if not len(boxes):
        return np.full(len(directions), np.inf)
    corners = np.reshape(boxes, (len(boxes), 2, 1, -1)) - np.asarray(origin)
    with np.errstate(divide="ignore", invalid="ignore"):
        crossings = corners / directions
    enters, leaves = crossings.min(axis=1).max(axis=2), crossings.max(axis=1).min(axis=2)
    return np.where((enters > 0) & (enters <= leaves), enters, np.inf).min(axis=0)


def scan(pose, boxes, beams=360, field=tau):
    """Return the keywords of `add_scan`."""
    first, step = -field / 2, field / beams
    angles = pose[2] + first + step * np.arange(beams)
    ranges = distances(pose[:2], np.column_stack((np.cos(angles), np.sin(angles))), boxes)
    return {
        "ranges": ranges,
        "angle_min": first,
        "angle_increment": step,
        "range_min": 0.1,
        "range_max": 12.0,
    }


def cloud(origin, yaw, boxes, columns=160, rows=120):
    """What a depth camera sees that looks a little down, with the floor. No return is NaN."""
    left, up = np.meshgrid(np.linspace(-0.8, 0.8, columns), np.linspace(-0.9, 0.3, rows))
    c, s, left = np.cos(yaw), np.sin(yaw), left.ravel()
    directions = np.column_stack((c - s * left, s + c * left, up.ravel()))
    depths = distances(origin, directions, [*boxes, (-1e3, -1e3, -1.0, 1e3, 1e3, 0.0)])
    return origin + directions * np.where(depths < 10, depths, np.nan)[:, None]


def walls(x0, y0, x1, y1):
    """Four boxes round a room of this inner size."""
    return [(x0 - 1, y0, x0, y1), (x1, y0, x1 + 1, y1), (x0, y0 - 1, x1, y0), (x0, y1, x1, y1 + 1)]
