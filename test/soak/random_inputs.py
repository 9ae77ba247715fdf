"""Everything that the soak sends to the node: maps, goals, settings and bad messages."""

import time
from collections import Counter, deque
from math import nan

import numpy as np
from ros_harness import wait_for

# isort: split
from geometry_msgs.msg import PoseStamped
from nav_msgs.msg import OccupancyGrid, Odometry, Path
from nav_msgs.srv import GetPlan
from rclpy.logging import LoggingSeverity
from rclpy.time import Time
from rosgraph_msgs.msg import Clock
from std_msgs.msg import Header

from astar_planner import Settings
from astar_planner.ros.message_conversions import poses_from_msg, to_grid_msg, to_pose_msg
from astar_planner.ros.optional_packages import map_msgs
from astar_planner.ros.qos import LATCHED
from soak.changing_map import ChangingMap
from soak.robot import Robot

TICK = 0.1
TUNINGS = {
    "algorithm": ["astar", "astar", "dijkstra", "greedy", "jps"],
    "heuristic": ["auto", "octile", "euclidean", "manhattan"],
    "weight": [1.0, 1.5, 3.0],
    "deadline": [0.005, 0.02, 0.1],
    "incremental": [True, True, False],
    "smooth": [True, True, False],
    "robot_radius": [0.15, 0.22, 0.3],
}
BAD_TUNINGS = [{"weight": 0.0}, {"heuristic": "octil"}, {"robot_radius": nan}, {"wieght": 2.0}]
TOPICS = {"map": OccupancyGrid, "odom": Odometry, "goal_pose": PoseStamped}


class RandomInputs:
    def __init__(self, rig, checker, random):
        self.rig, self.checker, self.random = rig, checker, random
        self.counts = Counter()
        self.map = ChangingMap(random)
        self.robot = Robot(self.map.crossing(), speed=1.0)
        self._began = time.monotonic()
        self._clock_offset = 1000.0
        self._gate_opens = self._gate_may_close = 0.0
        self._path = np.empty((0, 3))
        self._arrivals = deque()
        self._publishers = {}
        # Each volatile publisher would warn that it matches only one of two subscriptions.
        rig.node.get_logger().set_level(LoggingSeverity.ERROR)
        for topic in TOPICS:
            self._advertise(topic)
        rig.node.create_subscription(
            Path, "plan", lambda path: self._arrivals.append((self.now(), path)), 1000
        )
        checker.radii.add(0.0, Settings.robot_radius)
        self._chances = {
            self.move_a_crate: 0.4,
            self.resize_the_map: 0.1,
            self.send_a_burst_of_goals: 0.05,
            self.change_parameters: 0.05,
            self.send_a_bad_message: 0.1,
            self.ask_for_a_plan: 0.03,
            self.restart_a_publisher: 0.02,
            self.jump_the_clock: 0.02,
            self.close_the_gate: 0.02,
        }

    def now(self):
        return time.monotonic() - self._began

    def tick(self):
        if self.now() > self._gate_opens:
            self.map.gate = None
        self.robot.drive(TICK)
        self.rig.publisher(Clock, "clock").publish(Clock(clock=self._header().stamp))
        self._publishers["odom"].publish(self._odometry(self.robot.pose))
        self._send_map()
        for event, chance in self._chances.items():
            if self.random.random() < chance and event() is not False:
                self.counts[event.__name__.replace("_", " ")] += 1
        self._check()

    # Events. One that returns False did not take place.

    def move_a_crate(self):
        """The next map shows it too, but a patch brings it sooner."""
        rows, cols = self.map.move_a_crate(self.robot.pose, self._path)
        if map_msgs is not None:
            grid = self._sent.copy()
            grid.data[rows, cols] = 100
            self._note_map(grid)
            self.rig.send_patch(
                rows.start, cols.start, grid.data[rows, cols], header=self._header()
            )

    def resize_the_map(self):
        self.map.resize()

    def send_a_burst_of_goals(self):
        if self.checker.is_waiting:
            return False
        for _ in range(self.random.randint(1, 8)):
            goal = self._far_crossing()
            self.checker.goals.add(self.now(), goal)
            self._publishers["goal_pose"].publish(self._stamped(goal))
        self.checker.expect_answer(self.now(), goal)
        return True

    def change_parameters(self):
        names = self.random.sample(sorted(TUNINGS), 3)
        changes = {name: self.random.choice(TUNINGS[name]) for name in names}
        if "robot_radius" in changes:
            self.checker.radii.add(self.now(), changes["robot_radius"])
        assert self.rig.set_parameters(**changes).successful, changes
        bad = self.random.choice(BAD_TUNINGS)
        assert not self.rig.set_parameters(**bad).successful, bad

    def send_a_bad_message(self):
        """Each map is empty, so a node that took one would plan through the crates."""
        kind = self.random.choice(["length", "resolution", "value", "goal", "odom", "patch"])
        if kind == "goal":
            self._publishers["goal_pose"].publish(self._stamped((nan, 1.0, 0.0)))
        elif kind == "odom":
            self._publishers["odom"].publish(self._odometry((1.0, nan, 0.0)))
        elif kind == "patch" and map_msgs is not None:
            self.rig.send_patch(-5, 0, np.zeros((100, 100)), header=self._header())
        else:
            empty = self._sent.copy()
            empty.data[:] = 0
            message = to_grid_msg(empty, self._header())
            if kind == "length":
                message.data.pop()
            elif kind == "resolution":
                message.info.resolution = self.random.choice([0.0, -0.05, nan])
            else:
                message.data[0] = 127
            self._publishers["map"].publish(message)

    def ask_for_a_plan(self):
        start, goal = (self._stamped(self.map.crossing()) for _ in range(2))
        client = self.rig.client(GetPlan, "get_plan")
        self.rig.on_executor(client.call_async, GetPlan.Request(start=start, goal=goal))

    def restart_a_publisher(self):
        topic = self.random.choice(sorted(TOPICS))
        if topic == "goal_pose" and self.checker.is_waiting:
            return False  # The goal might be lost with its publisher.
        self.rig.node.destroy_publisher(self._publishers[topic])
        self._advertise(topic)
        return True

    def jump_the_clock(self):
        self._clock_offset = self.random.uniform(1.0, 2000.0) - self.now()

    def close_the_gate(self):
        if self.now() < self._gate_may_close:
            return False
        self.map.close_gate(self.robot.pose)
        self._gate_opens, self._gate_may_close = self.now() + 1.5, self.now() + 8.0
        return True

    # Plumbing.

    def _check(self):
        now = self.now()
        self.rig.paths.clear()
        del self.rig.statuses[:-1]
        while self._arrivals:
            arrived, message = self._arrivals.popleft()
            self._path = poses_from_msg(message)
            self.robot.follow(self._path)
            self.checker.take_path(arrived, self._path)
        self.checker.look(now)

    def _send_map(self):
        self._note_map(self.map.grid())
        self._publishers["map"].publish(to_grid_msg(self._sent, self._header()))
        self.counts["send a map"] += 1

    def _note_map(self, grid):
        self._sent = grid
        self.checker.maps.add(self.now(), grid)

    def _advertise(self, topic):
        qos = self.random.choice([LATCHED, 10]) if topic == "map" else 10
        publisher = self.rig.node.create_publisher(TOPICS[topic], topic, qos)
        wait_for(publisher.get_subscription_count, f"ear on {topic}")
        self._publishers[topic] = publisher

    def _far_crossing(self):
        """A goal that the robot already stands on would be reached without a path."""
        places = (self.map.crossing() for _ in range(1000))
        return next(place for place in places if abs(place[0] - self.robot.pose[0]) > 3.0)

    def _header(self):
        stamp = Time(nanoseconds=int(1e9 * (self.now() + self._clock_offset)))
        return Header(stamp=stamp.to_msg(), frame_id="map")

    def _stamped(self, pose):
        return PoseStamped(header=self._header(), pose=to_pose_msg(pose))

    def _odometry(self, pose):
        message = Odometry(header=self._header())
        message.pose.pose = to_pose_msg(pose)
        return message
