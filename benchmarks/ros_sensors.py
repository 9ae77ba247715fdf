"""The node with a laser, in a process of its own: how soon it reacts, and what it costs."""

from time import perf_counter, sleep

import numpy as np

from benchmarks import workloads
from benchmarks.report import Row
from benchmarks.ros_side_by_side import SideBySide
from benchmarks.sensors import FAN, ranges_at, route_and_boxes

# isort: split
from ros_harness import scan_message

# isort: split
from geometry_msgs.msg import PoseStamped
from sensor_msgs.msg import LaserScan

_SECONDS_OF_DRIVING, _SPEED, _ODOMETRY_PER_SCAN = 20, 0.5, 3


def sensor_rows(name, grid):
    with SideBySide(grid) as pair:
        pair.launch()
        pair.settle()
        median = 1e3 * np.median([reaction(pair, goal) for goal in pair.goals(30)])
        yield Row(f"Blocking scan to new Path, {name}", f"{median:.2f} ms", "< 10 ms", median < 10)
    with SideBySide(grid) as pair:
        pair.launch(settings=())
        pair.settle()
        share = 100 * load_while_driving(pair)
        yield Row(f"CPU driving with a 10 Hz laser, {name}", f"{share:.1f} %", "< 10 %", share < 10)


def reaction(pair, goal):
    """A box of 0.4 m appears on the path, 2 m ahead."""

    def scan_of(boxes):
        pair.send_odometry(*pair.start, stamp=(header := pair.header("base_link")).stamp)
        ranges = ranges_at(pair.grid, pair.start, boxes, pair.random)
        sleep(0.02)
        return scan_message(FAN | {"ranges": ranges}, header)

    publisher = pair.publisher(LaserScan, "scan")
    pair.publisher(PoseStamped, "goal_pose")
    for _ in range(3):
        publisher.publish(scan_of([]))
        sleep(0.1)
    pair.until_path("goal_pose", pair.stamped(*goal), lambda path: _ends_near(path, goal))
    x, y, _ = pair.library.plan(pair.start, goal).poses[40]
    for _ in range(3):
        publisher.publish(scan_of([]))
        sleep(0.1)
    blocking = scan_of([(x - 0.2, y - 0.2, x + 0.2, y + 0.2)])
    return pair.until_path(
        "scan", blocking, lambda path: len(path) and np.hypot(*(path - (x, y)).T).min() > 0.2
    )


def _ends_near(path, goal):
    return len(path) and np.allclose(path[-1], goal[:2])


def load_while_driving(pair):
    """The share of a core, with default settings and odometry at 30 Hz, among unmapped boxes."""
    route, boxes = route_and_boxes(pair.grid)
    along = np.arange(0, _SECONDS_OF_DRIVING * _SPEED, _SPEED / 10 / _ODOMETRY_PER_SCAN) / 0.1
    route[:, 2] = np.unwrap(route[:, 2])
    poses = np.column_stack([np.interp(along, range(len(route)), column) for column in route.T])
    scans = [ranges_at(pair.grid, pose, boxes, pair.random) for pose in poses[::_ODOMETRY_PER_SCAN]]
    for _ in range(10):
        pair.send_odometry(*poses[0], stamp=(stamp := pair.header().stamp))
        pair.send_scan(FAN | {"ranges": scans[0]}, stamp=stamp)
        sleep(0.1)
    pair.send_goal(*route[-1])
    before, began = pair.cpu_seconds(), perf_counter()
    for i, pose in enumerate(poses):
        sleep(max(began + i / 10 / _ODOMETRY_PER_SCAN - perf_counter(), 0))
        pair.send_odometry(*pose, stamp=(stamp := pair.header().stamp))
        if i % _ODOMETRY_PER_SCAN == 0:
            pair.send_scan(FAN | {"ranges": scans[i // _ODOMETRY_PER_SCAN]}, stamp=stamp)
    assert pair.status.startswith("OK"), pair.status
    return (pair.cpu_seconds() - before) / (perf_counter() - began)


if __name__ == "__main__":
    print(*sensor_rows(*list(workloads.the_maps().items())[1]), sep="\n")
