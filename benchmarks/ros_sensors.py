"""The node with a laser, in a process of its own: how soon it reacts, and what it costs."""

from time import perf_counter, sleep

import numpy as np

from astar_planner import Settings
from astar_planner.demo.base import Base
from benchmarks import workloads
from benchmarks.report import Row
from benchmarks.ros_side_by_side import SideBySide
from benchmarks.sensors import FAN, ranges_at, route_and_boxes

# isort: split
from ros_harness import scan_message

# isort: split
from geometry_msgs.msg import PoseStamped, Twist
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
    yield both_nodes_row(name, grid)


def both_nodes_row(name, grid):
    with SideBySide(grid) as pair:
        pair.launch(settings=())
        pair.settle()
        planner, follower = 100 * loads_in_a_closed_loop(pair)
    figure, total = f"{planner:.1f} + {follower:.1f} %", planner + follower
    return Row(f"CPU of planner + follower, driving, {name}", figure, "< 20 %", total < 20)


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


def loads_in_a_closed_loop(pair):
    """The planner's and the follower's share of a core, while they drive a base as above."""
    route, boxes = route_and_boxes(pair.grid)
    base, period = Base(tuple(route[0]), Settings()), 1 / 10 / _ODOMETRY_PER_SCAN
    pair.node.create_subscription(
        Twist, "cmd_vel", lambda twist: base.command(twist.linear.x, twist.angular.z), 1
    )
    follower = pair.start_process(
        "-p", f"max_linear_vel:={_SPEED}", python=("-m", "astar_planner.ros.follower_main")
    )

    def run(seconds):
        began = perf_counter()
        for i in range(round(seconds / period)):
            sleep(max(began + i * period - perf_counter(), 0))
            base.step(period)
            pair.send_odometry(*base.pose, stamp=(stamp := pair.header().stamp))
            if i % _ODOMETRY_PER_SCAN == 0:
                ranges = ranges_at(pair.grid, base.pose, boxes, pair.random)
                pair.send_scan(FAN | {"ranges": ranges}, stamp=stamp)
        return perf_counter() - began

    def cpu_seconds():
        return np.array([pair.cpu_seconds(), pair.cpu_seconds(follower)])

    while not pair.node.count_publishers(f"{pair.namespace}/cmd_vel"):
        run(1)
    run(1)
    pair.send_goal(*route[-1])
    before, seconds = cpu_seconds(), run(_SECONDS_OF_DRIVING)
    assert base.odometer > 0.7 * _SPEED * _SECONDS_OF_DRIVING, follower.output
    return (cpu_seconds() - before) / seconds


if __name__ == "__main__":
    print(*sensor_rows(*list(workloads.the_maps().items())[1]), sep="\n")
