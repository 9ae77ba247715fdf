"""The node that sends the demo's goal, and records what the planner and the robot do."""

from math import dist
from statistics import median
from typing import Any

import numpy as np
from diagnostic_msgs.msg import DiagnosticStatus
from geometry_msgs.msg import PointStamped, PoseStamped
from nav_msgs.msg import OccupancyGrid, Odometry, Path
from rclpy.node import Node
from rclpy.qos import DurabilityPolicy, QoSProfile
from sensor_msgs.msg import LaserScan

from astar_planner.control.follower import FollowerState
from astar_planner.core.readings import Scan
from astar_planner.core.types import NO_POSES, Point, Pose
from astar_planner.demo.animation import Snapshot
from astar_planner.maps.grid import Grid
from astar_planner.navigation.status_report import NodeState
from astar_planner.ros.cdr import read_grid, read_path
from astar_planner.ros.message_conversions import pose_from_msg, seconds_from_msg
from astar_planner.ros.qos import LATCHED
from astar_planner.ros.sensor_messages import read_scan

_EVERY_STATUS = QoSProfile(depth=100, durability=DurabilityPolicy.TRANSIENT_LOCAL)
_POSES_AT_REST = 8


class RecorderNode(Node):
    def __init__(self, goal_tolerance: float) -> None:
        super().__init__("recorder")
        self._goal_tolerance = goal_tolerance
        self.snapshots: list[Snapshot] = []
        self.goal: Pose | None = None
        self.planner_status = "The planner has said nothing."
        self.follower_status = "The follower has said nothing."
        self.collision = ""
        self._grids: dict[str, Grid] = {}
        self._trail: list[Pose] = []
        self._pose_by_stamp: dict[float, Pose] = {}
        self._person: Point | None = None
        self._path = NO_POSES
        self._searches: list[dict[str, str]] = []
        self._boxes = "0"
        for topic in ("map", "sim/world"):
            self._watch_grid(topic)
        self._goals = self.create_publisher(PoseStamped, "goal_pose", 1)
        self._far_goal: Any = None
        self.create_subscription(PoseStamped, "sim/errand", self._on_far_goal, LATCHED)
        self.create_subscription(Odometry, "odom", self._on_odometry, 100)
        self.create_subscription(Path, "plan", self._on_path, 1, raw=True)
        self.create_subscription(LaserScan, "scan", self._on_scan, 1, raw=True)
        self.create_subscription(PointStamped, "sim/person", self._on_person, 1)
        self.create_subscription(
            DiagnosticStatus, "astar_follower/status", self._on_follower_status, LATCHED
        )
        self.create_subscription(DiagnosticStatus, "sim/status", self._on_sim_status, LATCHED)
        self.create_subscription(
            DiagnosticStatus, "astar_planner/status", self._on_planner_status, _EVERY_STATUS
        )
        self._starter = self.create_timer(0.2, self._send_goal_when_ready)

    @property
    def arrived(self) -> bool:
        """Whether the planner says so, the robot has come to rest, and the odometry agrees."""
        return (
            self._trail[-_POSES_AT_REST:] == self._trail[-1:] * _POSES_AT_REST
            and self.planner_status.startswith(NodeState.GOAL_REACHED.name)
            and self.goal is not None
            and bool(self._trail)
            and dist(self._trail[-1][:2], self.goal[:2]) <= self._goal_tolerance
        )

    def summary(self) -> str:
        steps = np.diff(np.reshape(self._trail, (-1, 3))[:, :2], axis=0)
        lines = [f"Driven:     {np.hypot(*steps.T).sum():.1f} m", f"Surprises:  {self._boxes}"]
        for name, repaired in (("New plans:", "false"), ("Repairs:", "true")):
            searches = [search for search in self._searches if search["repaired"] == repaired]
            lines.append(
                f"{name:<12}{len(searches)}" + (f", median {_ms(searches)}" if searches else "")
            )
        return "\n".join(lines)

    def _watch_grid(self, topic: str) -> None:
        def keep(message: bytes) -> None:
            self._grids[topic] = read_grid(message, topic).grid

        self.create_subscription(OccupancyGrid, topic, keep, LATCHED, raw=True)

    def _send_goal_when_ready(self) -> None:
        """Discovery can take seconds, and the film should not begin with the robot half way."""
        hears_robot = self._far_goal is not None and self._trail and len(self._grids) == 2
        planner_is_ready = self.planner_status.startswith(NodeState.IDLE.name)
        follower_is_ready = self.follower_status.startswith(FollowerState.IDLE.name)
        are_ready = hears_robot and planner_is_ready and follower_is_ready
        if are_ready and self._goals.get_subscription_count() >= 2:
            self._starter.cancel()
            self.goal = pose_from_msg(self._far_goal.pose)
            self._goals.publish(self._far_goal)

    def _on_far_goal(self, message: Any) -> None:
        self._far_goal = message

    def _on_odometry(self, message: Any) -> None:
        self._trail.append(pose_from_msg(message.pose.pose))
        self._pose_by_stamp[seconds_from_msg(message.header.stamp)] = self._trail[-1]

    def _on_path(self, message: bytes) -> None:
        self._path = read_path(message)[0]

    def _on_person(self, message: Any) -> None:
        self._person = message.point.x, message.point.y

    def _on_scan(self, message: bytes) -> None:
        """Each scan makes a snapshot for the film, once there has been a search."""
        scan, _, stamp = read_scan(message)
        if self._searches and (pose := self._pose_by_stamp.get(stamp)) and isinstance(scan, Scan):
            last = self._searches[-1]
            kind = "Repair" if last["repaired"] == "true" else "New search"
            caption = f"{kind}: {_ms([last])}, {int(last['expansions']):,} expansions"
            known, truth = self._grids["map"], self._grids["sim/world"]
            self.snapshots.append(
                Snapshot(stamp, pose, scan, self._person, known, truth, self._path, caption)
            )

    def _on_follower_status(self, status: Any) -> None:
        self.follower_status = status.message

    def _on_sim_status(self, status: Any) -> None:
        self._boxes = _values(status)["surprises"]
        if status.level == DiagnosticStatus.ERROR:
            self.collision = status.message

    def _on_planner_status(self, status: Any) -> None:
        self.planner_status = status.message
        search = _values(status)
        if float(search["time"]) and search not in self._searches[-1:]:
            self._searches.append(search)


def _values(status: Any) -> dict[str, str]:
    return {pair.key: pair.value for pair in status.values}


def _ms(searches: list[dict[str, str]]) -> str:
    return f"{1e3 * median(float(search['time']) for search in searches):.1f} ms"
