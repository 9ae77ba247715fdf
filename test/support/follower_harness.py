"""The follower node beside a simulated base, over real DDS. The test plays the planner."""

import time

import numpy as np
from floors import through
from ros_harness import Rig, rclpy, wait_for

# isort: split
from geometry_msgs.msg import Twist
from nav_msgs.msg import Path
from rclpy.parameter import Parameter
from sensors import scan

from astar_planner import Settings
from astar_planner.demo.base import Base
from astar_planner.ros.cdr import path_bytes
from astar_planner.ros.follower_node import FollowerNode

AHEAD = through((0, 0), (20, 0))
QUICK = {"max_linear_vel": 1.0, "max_linear_accel": 4.0, "sensor_timeout": 0.5}


class FollowerRig(Rig):
    """Remove a name from `sending` to silence the path, the odometry or the laser."""

    def __init__(self):
        super().__init__("astar_follower")
        self.base, self.boxes, self.path = Base((0.0, 0.0, 0.0), Settings(**QUICK)), [], AHEAD
        self.sending, self.commands = {"path", "odom", "scan"}, []
        self.laser_frame, self.send_pose = "base_link", self.send_odometry
        self._ticks, self._ticked_at = 0, time.monotonic()

    def start_follower(self, **settings):
        """It gets a context of its own, as one context cannot have two types on a topic."""
        overrides = [Parameter(name, value=value) for name, value in (QUICK | settings).items()]
        own = self.new_context()
        self.follower = self.spin(
            FollowerNode(context=own, cli_args=self.arguments(), parameter_overrides=overrides)
        )

    def start_follower_process(self, *arguments, **options):
        module = ("-m", "astar_planner.ros.follower_main")
        return self.start_process(*arguments, **{"python": module} | options)

    def new_context(self):
        new = rclpy.Context()
        new.init(args=[])
        self.callback(new.shutdown)
        return new

    def start_robot(self, kind=Twist):
        """With no `kind`, nothing subscribes to cmd_vel yet."""
        if kind:
            self.connect_base(kind)
        self.keep_sending(self._tick)

    def connect_base(self, kind):
        def obey(message):
            twist = getattr(message, "twist", message)
            self.commands.append((twist.linear.x, twist.angular.z))
            self.base.command(*self.commands[-1])

        return self.node.create_subscription(kind, "cmd_vel", obey, 100)

    def get_going(self, **settings):
        self.start_follower(**settings)
        self.start_robot()
        self.wait_until_moving()

    def wait_until_moving(self):
        wait_for(lambda: self.base.linear > 0.2, lambda: f"motion (status: {self.status})")

    def wait_until_silent(self):
        """The last command is zero, and no more come."""

        def is_silent():
            count = len(self.commands)
            time.sleep(0.25)
            return len(self.commands) == count

        wait_for(is_silent, "silence")
        assert self.commands[-1] == (0, 0)

    def send_path(self, poses, header=None):
        message = path_bytes(np.array(poses, float), header or self.header())
        self.publisher(Path, "plan").publish(message)

    def _tick(self):
        before, self._ticked_at = self._ticked_at, time.monotonic()
        self.base.step(min(self._ticked_at - before, 0.1))
        self._ticks, pose, stamp = self._ticks + 1, self.base.pose, self.header().stamp
        if "odom" in self.sending:
            self.send_pose(*pose, stamp=stamp)
        if "scan" in self.sending and self._ticks % 3 == 0:
            self.send_scan(self.scan_from(pose), self.laser_frame, stamp=stamp)
        if "path" in self.sending and self._ticks % 10 == 0:
            # The planner too cuts off what has been driven.
            nearest = np.hypot(*(self.path[:, :2] - pose[:2]).T).argmin()
            self.send_path(self.path[nearest:])

    def scan_from(self, pose):
        return scan(pose, self.boxes)
