"""How long a scan and a cloud take to enter the costs, while the robot drives among new boxes."""

from math import tau

import numpy as np
from sensors import cloud, distances

from benchmarks import workloads
from benchmarks.report import Row, print_table, timed

BEAMS, CAMERA_HEIGHT = 1080, 0.8
FAN = {"angle_min": -tau / 2, "angle_increment": tau / BEAMS, "range_min": 0.1, "range_max": 12.0}
_BODIES = {"disc": "", "footprint": "[[0.45, 0.3], [0.45, -0.3], [-0.45, -0.3], [-0.45, 0.3]]"}


def ranges_at(grid, pose, boxes, rng):
    """What a laser with 5 mm of noise sees of the map and of `boxes`, out to 6 m."""
    angles = pose[2] + FAN["angle_min"] + FAN["angle_increment"] * np.arange(BEAMS)
    directions = np.column_stack((np.cos(angles), np.sin(angles)))
    steps = np.arange(0.1, 6.0, 0.02)
    rows, cols = grid.to_cells(*(pose[i] + directions[:, i, None] * steps for i in range(2)))
    height, width = grid.data.shape
    walls = (
        grid.data[rows.astype(int).clip(0, height - 1), cols.astype(int).clip(0, width - 1)] > 50
    )
    ranges = np.where(walls.any(axis=1), steps[walls.argmax(axis=1)], np.inf)
    return np.minimum(ranges, distances(pose[:2], directions, boxes)) + rng.normal(0, 0.005, BEAMS)


def route_and_boxes(grid):
    """Poses 0.1 m apart, and a box beside every twentieth."""
    planner = workloads.planner_on(grid)
    routes = [planner.plan(*ends).poses for ends in workloads.world_queries(grid, 5)]
    poses = max(routes, key=len)[:600:2]
    sides = [(x - 1.2 * np.sin(yaw), y + 1.2 * np.cos(yaw)) for x, y, yaw in poses[::20]]
    return poses, [(x - 0.25, y - 0.25, x + 0.25, y + 0.25) for x, y in sides]


def sensors():
    lines = []
    for name, grid in workloads.the_maps().items():
        rng, (poses, boxes) = np.random.default_rng(0), route_and_boxes(grid)
        scans = [ranges_at(grid, pose, boxes, rng) for pose in poses]
        clouds = [_cloud_at(pose, boxes) for pose in poses[:40:4]]
        for body, footprint in _BODIES.items():
            planner = workloads.planner_on(grid, footprint=footprint, allow_unknown=True)
            planner.plan(poses[0], poses[-1])
            driving = [
                timed(planner.add_scan, pose, ranges, **FAN, stamp=i / 10)
                for i, (pose, ranges) in enumerate(zip(poses, scans, strict=True))
            ]
            same = [timed(planner.add_scan, poses[-1], scans[-1], **FAN, stamp=30) for _ in poses]
            planner.clear_obstacles()
            seen = [timed(planner.add_points, *arguments) for arguments in clouds]
            changing = [[seconds for seconds, changed in run if changed] for run in (driving, seen)]
            figures = np.median(same, axis=0)[0], *map(np.median, changing)
            lines.append([f"{name:.14}, {body}", *(1e3 * float(figure) for figure in figures)])
    print_table("Sensors", ["median ms", "same scan", "new scan", "new cloud"], lines)
    for work, column, most in (
        ("A scan of 1,080 beams", 2, 1),
        ("A cloud of 300,000 points", 3, 10),
    ):
        worst = max(line[column] for line in lines)
        yield Row(
            f"{work} that changes costs, worst map", f"{worst:.2f} ms", f"< {most} ms", worst < most
        )


def _cloud_at(pose, boxes):
    origin = (*pose[:2], CAMERA_HEIGHT)
    near = [(*box[:2], 0, *box[2:], 1) for box in boxes if np.hypot(*(box[:2] - pose[:2])) < 6]
    return origin, cloud(origin, pose[2], near, 640, 469).astype(np.float32)
