"""Real ROS 2 nodes for tests and benchmarks, over real DDS, on this machine only.

Importing it skips the test module where rclpy is missing.
"""

import threading
import time
import uuid
from array import array
from contextlib import ExitStack, contextmanager
from functools import cache

import numpy as np
import pytest

from astar_planner.ros.local_discovery import isolate_discovery

isolate_discovery()
rclpy = pytest.importorskip("rclpy")

# ruff: noqa: E402
from diagnostic_msgs.msg import DiagnosticStatus
from floors import GOAL, START
from geometry_msgs.msg import PoseArray, PoseStamped, PoseWithCovarianceStamped
from nav_msgs.msg import OccupancyGrid, Odometry
from nav_msgs.msg import Path as PathMessage
from process import Process
from rcl_interfaces.srv import SetParametersAtomically
from rclpy.action import ActionClient
from rclpy.executors import SingleThreadedExecutor
from rclpy.node import Node
from rclpy.parameter import Parameter
from rclpy.qos import DurabilityPolicy, QoSProfile
from rosgraph_msgs.msg import Clock
from sensor_msgs.msg import LaserScan, PointCloud2, PointField
from waiting import PATIENCE, result, wait_for

from astar_planner import Planner
from astar_planner.ros.message_conversions import (
    header_for,
    poses_from_msg,
    to_grid_msg,
    to_pose_msg,
)
from astar_planner.ros.planner_node import PlannerNode
from astar_planner.ros.qos import LATCHED
from astar_planner.ros.run_node import spin_in_background

__all__ = [
    "PATIENCE",
    "Rig",
    "cloud_message",
    "context",
    "result",
    "scan_message",
    "wait_for",
]

_GLOBAL_TOPICS = ("tf", "tf_static", "clock", "diagnostics")


@cache
def context():
    shared = rclpy.Context()
    shared.init(args=[])
    return shared


def scan_message(scan, header, stamp=None):
    header.stamp = stamp or header.stamp
    return LaserScan(header=header, **scan | {"ranges": array("f", scan["ranges"])})


def cloud_message(points, header, kind="<f4", height=1, padding=0):
    """With an intensity before z, y and x, a gap after them, and `padding` after each row."""
    size, datatype = int(kind[-1]), PointField.FLOAT32 if kind[-1] == "4" else PointField.FLOAT64
    values = np.column_stack((np.ones(len(points)), np.fliplr(points), np.ones(len(points))))
    rows = np.pad(values.astype(kind).reshape(height, -1).view(np.uint8), ((0, 0), (0, padding)))
    return PointCloud2(
        header=header,
        height=height,
        width=len(points) // height,
        fields=[
            PointField(name=name, offset=i * size, datatype=datatype, count=1)
            for i, name in enumerate(("intensity", "z", "y", "x"))
        ],
        is_bigendian=kind[0] == ">",
        point_step=5 * size,
        row_step=rows.shape[1],
        data=rows.tobytes(),
    )


class Rig(ExitStack):
    """A namespace of its own, with a node that plays the robot and the user. Use it in `with`."""

    def __init__(self, node_name="astar_planner"):
        super().__init__()
        self._node_name = node_name
        self.namespace = f"/test_{uuid.uuid4().hex[:8]}"
        self.frame = "map"
        self._publishers, self._clients = {}, {}
        self.paths_read = 0
        self.node = self.spin(Node("tester", context=context(), cli_args=self.arguments()))
        self.paths = self.listen(PathMessage, "plan")
        history = QoSProfile(depth=1000, durability=DurabilityPolicy.TRANSIENT_LOCAL)
        self.statuses = self.listen(DiagnosticStatus, f"{node_name}/status", history)

    # Nodes.

    def arguments(self, *remappings):
        """ROS arguments that keep a node, its TF and its clock inside this rig's namespace."""
        rules = [f"__ns:={self.namespace}", *remappings, *(f"/{t}:={t}" for t in _GLOBAL_TOPICS)]
        return ["--ros-args", *(word for rule in rules for word in ("-r", rule))]

    def spin(self, node):
        executor = SingleThreadedExecutor(context=node.context)
        executor.add_node(node)
        self.callback(node.destroy_node)
        self.callback(spin_in_background(executor, node.get_logger()))
        return node

    def start_planner(self, *remappings, params_file=None, **settings):
        """Run the planner node in this process."""
        Planner()  # Compile now, if need be, rather than within a test's patience.
        overrides = [Parameter(name, value=value) for name, value in settings.items()]
        arguments = self.arguments(*remappings)
        arguments += ["--params-file", str(params_file)] if params_file else []
        self.planner = self.spin(
            PlannerNode(context=context(), cli_args=arguments, parameter_overrides=overrides)
        )
        self.wait_for_planner()
        return self.planner

    def start_process(self, *arguments, python=("-m", "astar_planner.ros.planner_main"), env=None):
        """Run the planner node, or another, as a child process with more ROS `arguments`."""
        Planner()
        process = Process(*python, *self.arguments(), *arguments, env=env)
        self.callback(process.close)
        return process

    @contextmanager
    def planner_paused(self):
        """Hold the executor of the planner in this process, so that messages queue up in DDS."""
        held, release = threading.Event(), threading.Event()
        self.planner.executor.create_task(lambda: held.set() or release.wait())
        wait_for(held.is_set)
        try:
            yield
        finally:
            release.set()

    def wait_for_planner(self):
        wait_for(lambda: self.statuses and self.node.count_publishers("plan"), "planner")

    def start_with(self, grid, **settings):
        self.start_planner(**settings)
        self.change_map(grid)

    def start_driving(self, grid, goal=GOAL, **settings):
        self.start_planner(**settings)
        return self.drive(grid, goal=goal)

    # Input.

    def drive(self, grid, start=START, goal=GOAL):
        """Send all that a path needs, and return the path."""
        self.send_map(grid)
        self.send_initial_pose(*start)
        self.send_goal(*goal)
        return self.next_path()

    def change_map(self, grid):
        """Send a map to the planner in this process, and wait until it has arrived."""
        version = self.planner.runtime.inputs.version
        self.send_map(grid)
        wait_for(lambda: self.planner.runtime.inputs.version > version, "map")

    def keep_sending(self, send):
        """Call `send` 50 times a second, until the returned function is called."""
        stopped = threading.Event()

        def repeat():
            while not stopped.wait(0.02):
                send()

        def stop():
            stopped.set()
            thread.join()

        thread = threading.Thread(target=repeat)
        thread.start()
        self.callback(stop)
        return stop

    def set_clock(self, seconds):
        """Set the simulated time of the planner in this process."""
        tick = Clock()
        tick.clock.sec = seconds
        stop = self.keep_sending(lambda: self.publisher(Clock, "clock").publish(tick))
        wait_for(lambda: self.planner.get_clock().now().nanoseconds == seconds * 10**9, "tick")
        stop()

    def publisher(self, kind, topic, qos=10, subscribers=1):
        if topic not in self._publishers:
            publisher = self._publishers[topic] = self.node.create_publisher(kind, topic, qos)
            wait_for(lambda: publisher.get_subscription_count() >= subscribers, f"ear on {topic}")
        return self._publishers[topic]

    def header(self, frame=None):
        return header_for(self.node, self.frame if frame is None else frame)

    def stamped(self, x, y, yaw=0.0, *, frame=None):
        return PoseStamped(header=self.header(frame), pose=to_pose_msg((x, y, yaw)))

    def send_map(self, grid, topic="map", *, frame=None):
        """`grid` is a Grid or a message."""
        if not isinstance(grid, OccupancyGrid):
            grid = to_grid_msg(grid, self.header(frame))
        self.publisher(OccupancyGrid, topic, LATCHED, subscribers=0).publish(grid)

    def send_patch(self, row, col, values, topic="map_updates", **overrides):
        kind = pytest.importorskip("map_msgs.msg").OccupancyGridUpdate
        height, width = np.shape(values)
        data = np.ravel(values).astype(int).tolist()
        fields = {"header": self.header(), "width": width, "height": height, "data": data}
        patch = kind(x=col, y=row, **fields | overrides)
        self.publisher(kind, topic, 1000).publish(patch)

    def send_goal(self, *pose, frame=None):
        self.publisher(PoseStamped, "goal_pose").publish(self.stamped(*pose, frame=frame))

    def send_waypoints(self, *poses, frame=None):
        poses = [self.stamped(*pose).pose for pose in poses]
        message = PoseArray(header=self.header(frame), poses=poses)
        self.publisher(PoseArray, "waypoints").publish(message)

    def send_initial_pose(self, *pose, frame=None):
        message = PoseWithCovarianceStamped(header=self.header(frame))
        message.pose.pose = self.stamped(*pose).pose
        self.publisher(PoseWithCovarianceStamped, "initialpose").publish(message)

    def send_odometry(self, *pose, frame=None, qos=10, stamp=None):
        message = Odometry(header=self.header(frame))
        message.header.stamp = stamp or message.header.stamp
        message.pose.pose = self.stamped(*pose).pose
        self.publisher(Odometry, "odom", qos).publish(message)

    def send_scan(self, scan, frame="base_link", *, topic="scan", stamp=None):
        """`scan` holds the keywords of `add_scan`."""
        self.publisher(LaserScan, topic).publish(scan_message(scan, self.header(frame), stamp))

    def client(self, kind, service):
        if service not in self._clients:
            self._clients[service] = self.node.create_client(kind, f"{self._node_name}/{service}")
            wait_for(self._clients[service].service_is_ready, service)
        return self._clients[service]

    def call(self, kind, service, **fields):
        is_first, client = service not in self._clients, self.client(kind, service)
        future = self.on_executor(client.call_async, kind.Request(**fields))
        if is_first:  # DDS drops the reply if the server has not yet discovered this client.
            again = time.monotonic() + PATIENCE / 3
            wait_for(lambda: future.done() or time.monotonic() > again)
            if not future.done():
                future = self.on_executor(client.call_async, kind.Request(**fields))
        return result(future)

    def action(self, kind, name):
        if name not in self._clients:
            self._clients[name] = ActionClient(self.node, kind, f"astar_planner/{name}")
            self.callback(self.on_executor, self._clients[name].destroy)
            wait_for(self._clients[name].server_is_ready, name)
        return self._clients[name]

    def on_executor(self, function, *arguments):
        """Some rclpy releases lose a reply that beats a call made from another thread."""
        return result(self.node.executor.create_task(function, *arguments))

    def set_parameters(self, **values):
        parameters = [Parameter(name, value=v).to_parameter_msg() for name, v in values.items()]
        reply = self.call(
            SetParametersAtomically, "set_parameters_atomically", parameters=parameters
        )
        return reply.result

    # Output.

    def listen(self, kind, topic, qos=1000):
        """Return a list that fills with the topic's messages."""
        messages = []
        self.node.create_subscription(kind, topic, lambda message: messages.append(message), qos)
        return messages

    def next_path(self, condition=len):
        """Return the first path after the last one returned whose N x 3 poses meet `condition`."""

        def found():
            while self.paths_read < len(self.paths):
                poses = poses_from_msg(self.paths[self.paths_read])
                self.paths_read += 1
                if condition(poses):
                    return [poses]
            return None

        return wait_for(found, lambda: f"such path (status: {self.status})")[0]

    def next_empty_path(self):
        self.next_path(lambda poses: not len(poses))

    @property
    def status(self):
        return self.statuses[-1].message if self.statuses else ""

    @property
    def values(self):
        return {pair.key: pair.value for pair in self.statuses[-1].values}

    def wait_for_state(self, state, *words):
        """Wait until the newest status is `state` and has all of `words`; return its message."""

        def found():
            status = self.status
            return status.startswith(f"{state}:") and all(w in status for w in words) and status

        return wait_for(found, lambda: f"{state} {words} (status: {self.status})")

    def wait_for_refusal(self, *words):
        wait_for(
            lambda: all(word in self.values["last_refusal"] for word in words),
            lambda: f"refusal with {words} (last: {self.values['last_refusal']})",
        )
