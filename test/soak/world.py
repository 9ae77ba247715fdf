"""The yard and the robot in it: the steady streams to the nodes, and what comes back."""

import numpy as np
from ros_harness import cloud_message, scan_message

from astar_planner import Settings
from astar_planner.ros.cdr import Reader, read_grid, read_path
from astar_planner.ros.message_conversions import to_grid_msg
from soak.changing_map import ChangingMap, square
from soak.checks import PLANNER
from soak.lidars import LASER, LIDAR, is_in_plain_view
from soak.robot import Robot
from soak.tunings import AT_START
from soak.unmapped_boxes import UnmappedBoxes

TICK = 0.1


class World:
    def __init__(self, link, checks, random):
        self.link, self.checks = link, checks
        self.map, self.boxes = ChangingMap(random), UnmappedBoxes(random, checks.clearing)
        self.robot = Robot(self.map.crossing(), Settings(**AT_START))
        self.path = np.empty((0, 3))
        self._ticks = 0

    def send_streams(self):
        self._ticks += 1
        self._move_the_robot()
        self.link.tick_the_clock()
        self.link.send("odom", self.link.odometry(self.robot.pose))
        self._send_scan()
        if self._ticks % 2:
            self._send_cloud()
        self.note_map(self.map.grid())
        self.link.send("map", to_grid_msg(self.sent_map, self.link.header()))

    def note_map(self, grid):
        self.sent_map = grid
        self.checks.paths.maps.add(self.link.now(), grid)

    def take_answers(self):
        now, checks = self.link.now(), self.checks
        for _ in range(len(self.link.heard)):
            arrived, topic, message = self.link.heard.popleft()
            node, _, name = topic.rpartition("/")
            if name == "plan" and Reader(message).header()[0]:  # The soak's own have no stamp.
                self.path = read_path(message)[0]
                checks.paths.take_path(arrived, self.path)
                checks.commands.take_path(arrived, self.path)
            elif name == "cmd_vel":
                linear, angular = ((v.x, v.y, v.z) for v in (message.linear, message.angular))
                checks.commands.take_command(arrived, linear, angular)
                self.robot.command(*np.nan_to_num((linear[0], angular[2])).tolist())
            elif name == "costmap":
                checks.clearing.take_costmap(arrived, read_grid(message, "the costmap").grid)
            elif name == "status":
                values = {pair.key: pair.value for pair in message.values}
                if node == PLANNER:
                    checks.paths.states[message.message.partition(":")[0]] += 1
                checks.refusals.take_refusal(node, values["last_refusal"])
        checks.paths.look(now)
        checks.commands.look(now)

    def _move_the_robot(self):
        self.robot.step(TICK)
        solids = map(square, self.map.crates | self.map.keepouts)
        self.robot.keep_clear_of([*solids, *(box.outline() for box in self.boxes.standing)])
        now, paths = self.link.now(), self.checks.paths
        for errand in filter(None, paths.errands.in_force(now - paths.lateness, now)):
            errand.note_robot(self.robot.pose)

    def _send_scan(self):
        first, second = LASER.angles[:2].tolist()
        scan = {"angle_min": first, "angle_increment": second - first, "range_max": 12.0}
        scan["ranges"] = self._look(LASER)
        self.link.send("scan", scan_message(scan, self.link.header("base_link")))

    def _send_cloud(self):
        points = LIDAR.points(self._look(LIDAR))
        self.link.send("points", cloud_message(points, self.link.header("base_link")))

    def _look(self, sensor):
        """Return the ranges, and tell the checks what the planner should make of them."""
        now, scene = self.link.now(), (self.robot.pose, self.map.crates, self.boxes.standing)
        ranges, hits = sensor.look(*scene)
        self.checks.paths.hits[sensor.topic].add(now, hits)
        for box in self.boxes.gone:
            if box.topic == sensor.topic:
                self.checks.clearing.note_gone(now, box, is_in_plain_view(box, *scene))
        return ranges
