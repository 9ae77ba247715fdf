"""Nav2's own servers with their sample parameters, round a simulated robot with a laser.

Importing it skips the test module where Nav2 is not installed.
"""

import tempfile
import threading
import time
from contextlib import contextmanager
from math import cos, sin
from pathlib import Path

import pytest
import yaml
from process import Process
from ros_harness import Rig, result, scan_message, wait_for

from astar_planner import Planner, Settings
from astar_planner.demo.base import Base
from astar_planner.demo.laser import laser_scan
from astar_planner.demo.true_body import TrueBody
from astar_planner.ros.message_conversions import poses_from_msg, to_pose_msg

SERVERS = {
    "controller_server": "nav2_controller",
    "planner_server": "nav2_planner",
    "behavior_server": "nav2_behaviors",
    "bt_navigator": "nav2_bt_navigator",
    "lifecycle_manager": "nav2_lifecycle_manager",
}
PURSUIT = "nav2_regulated_pure_pursuit_controller"
INSTALLED = pytest.importorskip("ament_index_python").get_packages_with_prefixes()
for package in (*SERVERS.values(), PURSUIT, "nav2_navfn_planner", "nav2_bringup"):
    if package not in INSTALLED:
        pytest.skip(f"{package} is not installed", allow_module_level=True)

# ruff: noqa: E402
import tf2_ros
from action_msgs.msg import GoalStatus
from geometry_msgs.msg import TransformStamped, Twist
from nav2_msgs.action import ComputePathToPose, NavigateThroughPoses, NavigateToPose
from nav_msgs.msg import Odometry
from rclpy.action import ActionClient
from sensor_msgs.msg import LaserScan

ROOT = Path(__file__).parents[2]
OURS, NAVFN = "astar_planner/compute_path_to_pose", "compute_path_to_pose"
_STEP_SECONDS, _SECONDS_TO_START = 0.05, 60
_BASE = Settings(max_linear_accel=2.5, max_angular_accel=3.2)  # Nav2's sample limits.


def sample_parameters(controller="pursuit"):
    """Return Nav2's sample file as one dictionary of parameters for each node."""
    file = Path(INSTALLED["nav2_bringup"], "share/nav2_bringup/params/nav2_params.yaml")
    nodes = {}
    for name, section in yaml.safe_load(file.read_text()).items():
        nodes[name] = section.get(name, section)["ros__parameters"]
    for name in ("controller_server", "behavior_server"):
        nodes[name]["enable_stamped_cmd_vel"] = False
    # On a busy machine Nav2's own servers miss its 20 ms, which ends a goal with any planner.
    nodes["bt_navigator"]["default_server_timeout"] = 500
    if controller == "pursuit":
        plugin = f"{PURSUIT}::RegulatedPurePursuitController"
        nodes["controller_server"]["FollowPath"] = {"plugin": plugin}
    return nodes


class Nav2Rig(Rig):
    """`floor` is the map. `truth` is the floor with the boxes that only the laser sees."""

    def __init__(self, floor, start, robot=None):
        super().__init__()
        self.floor, self.truth, self.laser_range = floor, floor.copy(), 12.0
        robot = _BASE.updated(robot or {})
        self.base, self.collided, self._body = Base(start, robot), False, TrueBody(robot)
        self._tf = tf2_ros.TransformBroadcaster(self.node)
        self._scans = self.node.create_publisher(LaserScan, "scan", 1)
        self._odometry = self.node.create_publisher(Odometry, "odom", 1)
        self.node.create_subscription(
            Twist, "cmd_vel", lambda twist: self.base.command(twist.linear.x, twist.angular.z), 1
        )
        self.send_map(floor)
        self.servers, self._stopping = {}, threading.Event()
        thread = threading.Thread(target=self._simulate)
        thread.start()
        self.callback(thread.join)
        self.callback(self._stopping.set)

    def start_ours(self, *settings):
        """As nav2.launch.py does."""
        options = [word for setting in settings for word in ("-p", setting)]
        self.ours = self.start_process(
            *("-r", "map:=global_costmap/costmap", "--params-file", ROOT / "config/nav2.yaml"),
            *options,
        )
        self.wait_for_planner()

    def start_nav2(self, parameters, servers=tuple(SERVERS)[:-1], *, our_trees=False):
        """The lifecycle manager brings up `servers`, of which one may be `astar_planner`."""
        Planner()
        if our_trees:
            parameters["bt_navigator"]["wait_for_service_timeout"] = 10_000  # As in docs/nav2.md.
            for goal in ("to_pose", "through_poses"):
                tree = str(ROOT / f"behavior_trees/navigate_{goal}.xml")
                parameters["bt_navigator"][f"default_nav_{goal}_bt_xml"] = tree
        parameters["lifecycle_manager"] = {"autostart": True, "node_names": list(servers)}
        file = self.enter_context(tempfile.NamedTemporaryFile("w", suffix=".yaml"))  # noqa: SIM115
        sections = {
            f"/**/{name}": {"ros__parameters": values} for name, values in parameters.items()
        }
        yaml.safe_dump(sections, file)
        file.flush()
        topics = ("scan", "odom", "map", "tf", "tf_static")
        arguments = self.arguments(*(f"/{topic}:={self.namespace}/{topic}" for topic in topics))
        for name in (name for name in SERVERS if name in (*servers, "lifecycle_manager")):
            program = Path(INSTALLED[SERVERS[name]], "lib", SERVERS[name], name)
            self.servers[name] = Process(*arguments, "--params-file", file.name, program=program)
            self.callback(self.servers[name].close)
        manager = self.servers["lifecycle_manager"]
        wait_for(lambda: "nodes are active" in manager.output, self.logs, _SECONDS_TO_START)
        time.sleep(1.2)  # A new TF listener has no pose until the dated transform's time has come.

    def logs(self):
        return "".join(f"\n{name}:\n{each.output[-2000:]}" for name, each in self.servers.items())

    # The world.

    def put_box(self, x, y, length=0.4, width=0.4):
        """Its sides lie along the map's axes."""
        (top, left), (bottom, right) = (
            map(round, self.floor.to_cells(x + side * length, y + side * width))
            for side in (-0.5, 0.5)
        )
        self.truth.data[top:bottom, left:right] = 100

    def remove_boxes(self):
        self.truth = self.floor.copy()

    @contextmanager
    def box_ahead(self, metres):
        x, y, yaw = self.base.pose
        self.put_box(x + metres * cos(yaw), y + metres * sin(yaw))
        yield
        self.remove_boxes()

    def _simulate(self):
        steps, before = 0, time.monotonic()
        while not self._stopping.wait(_STEP_SECONDS):
            seconds, before = -before + (now := time.monotonic()), now
            self.base.step(seconds)
            self.collided |= self._body.touches(self.truth, self.base.pose)
            self._publish_pose(stamp := self.header().stamp)
            if (steps := steps + 1) % 2:
                scan = laser_scan(self.truth, self.base.pose, 360, self.laser_range)
                fields = scan._replace(ranges=scan.ranges + 0.002)._asdict()
                self._scans.publish(scan_message(fields, self.header("base_link"), stamp))

    def _publish_pose(self, stamp):
        pose, odometry = to_pose_msg(self.base.pose), Odometry(header=self.header("odom"))
        odometry.pose.pose, twist = pose, odometry.twist.twist
        twist.linear.x, twist.angular.z = self.base.linear, self.base.angular
        self._odometry.publish(odometry)
        drift = TransformStamped(header=self.header("map"), child_frame_id="odom")
        drift.header.stamp.sec += 1  # As AMCL dates it.
        robot = TransformStamped(header=self.header("odom"), child_frame_id="base_link")
        robot.header.stamp, robot.transform.rotation = stamp, pose.orientation
        robot.transform.translation.x, robot.transform.translation.y = self.base.pose[:2]
        self._tf.sendTransform([drift, robot])

    # Nav2's actions.

    def send(self, kind, name, goal):
        """Return the future of the goal's result."""
        if name not in self._clients:
            self._clients[name] = self.on_executor(ActionClient, self.node, kind, name)
            self.callback(self.on_executor, self._clients[name].destroy)
            wait_for(self._clients[name].server_is_ready, name)
        handle = result(self.on_executor(self._clients[name].send_goal_async, goal))
        assert handle.accepted
        return self.on_executor(handle.get_result_async)

    def compute_path(self, server, *goal):
        request = ComputePathToPose.Goal(goal=self.stamped(*goal), planner_id="GridBased")
        return poses_from_msg(result(self.send(ComputePathToPose, server, request)).result.path)

    def navigate(self, *goal):
        request = NavigateToPose.Goal(pose=self.stamped(*goal))
        return self.send(NavigateToPose, "navigate_to_pose", request)

    def navigate_through(self, *places):
        request = NavigateThroughPoses.Goal()
        getattr(request.poses, "goals", request.poses).extend(self.stamped(*p) for p in places)
        return self.send(NavigateThroughPoses, "navigate_through_poses", request)

    def succeeds(self, navigation, seconds=120):
        """Wait for the end. Return whether Nav2 reports success, and the robot hit nothing."""
        ends = time.monotonic() + seconds
        wait_for(lambda: navigation.done() or time.monotonic() > ends, seconds=2 * seconds)
        is_done = navigation.done() and navigation.result().status == GoalStatus.STATUS_SUCCEEDED
        return is_done and not self.collided
