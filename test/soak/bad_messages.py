"""Malformed messages. A node that took one would plan through crates, or to the wrong place."""

from math import inf, nan

import numpy as np
from ros_harness import cloud_message, scan_message

# isort: split
from sensors import scan
from std_msgs.msg import Header

from astar_planner import Grid
from astar_planner.ros.cdr import path_bytes
from astar_planner.ros.message_conversions import to_grid_msg
from astar_planner.ros.optional_packages import map_msgs
from soak.checks import FOLLOWER, NODES, PLANNER


def send_one(link, random, refusals, grid):
    """`grid` is the newest map."""
    send, words, nodes = random.choice(_KINDS)
    for node in nodes:
        refusals.expect(node, words)
    send(link, random, grid)


def _map(link, random, grid):
    link.send("map", _spoilt(grid, 0, link, random))


def _cost_mask(link, random, grid):
    link.send("keepout_filter_mask", _spoilt(grid, 100, link, random))


def _spoilt(grid, value, link, random):
    filled = Grid(np.full_like(grid.data, value), grid.resolution, grid.origin)
    message, flaw = to_grid_msg(filled, link.header()), random.randrange(3)
    if flaw == 0:
        message.data.pop()
    elif flaw == 1:
        message.info.resolution = random.choice([0.0, -0.05, nan])
    else:
        message.data[0] = 127
    return message


def _patch(link, *_):
    link.rig.send_patch(-5, 0, np.zeros((100, 100)), header=link.header())


def _goal(link, *_):
    link.send("goal_pose", link.stamped((nan, 1.0, 0.0)))


def _waypoints(link, random, _):
    place = (2.0, 2.0, 0.0)
    poses = random.choice([[], [(4.0, inf, 0.0), place], [place] * 1001])
    link.send("waypoints", link.pose_array(poses))


def _odometry(link, *_):
    link.send("odom", link.odometry((1.0, nan, 0.0)))


def _scan(link, random, _):
    ring = scan((0.0, 0.0, 0.0), []) | {"ranges": np.ones(360)}
    flaws = [{"angle_min": nan}, {"angle_increment": 0.0}, {"range_min": 20.0}]
    flaw = random.choice([*flaws, {"ranges": np.ones(100_001)}])
    link.send("scan", scan_message(ring | flaw, link.header("base_link")))


def _cloud(link, random, _):
    message = cloud_message(np.tile((1.0, 0.0, 0.0), (10, 1)), link.header("base_link"))
    flaws = [("width", 11), ("width", 2**31), ("point_step", 8), ("fields", [])]
    setattr(message, *random.choice(flaws))
    link.send("points", message)


def _path(link, random, _):
    """Its stamp is 0, which tells it from the planner's."""
    frame, last = random.choice([("", 2.0), ("map", nan), ("map", 1e300)])
    poses = np.array([(1.0, 2.0, 0.0), (last, 2.0, 0.0)])
    link.send("plan", path_bytes(poses, Header(frame_id=frame)))


_KINDS = [
    (_map, "Refused a map:", [PLANNER]),
    (_cost_mask, "Refused a cost mask", [PLANNER]),
    *[(_patch, "Refused a map patch", [PLANNER])] * (map_msgs is not None),
    (_goal, "Refused a goal", [PLANNER]),
    (_waypoints, "Refused waypoints", [PLANNER]),
    (_odometry, "Refused odometry", NODES),
    (_scan, "Refused the sensor on 'scan'", NODES),
    (_cloud, "Refused the sensor on 'points'", NODES),
    (_path, "Refused a path", [FOLLOWER]),
]
