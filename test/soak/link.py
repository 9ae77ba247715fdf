"""The soak's end of ROS: its clock, its publishers, and what it hears from the nodes."""

import time
from collections import deque

from ros_harness import result, wait_for

# isort: split
from diagnostic_msgs.msg import DiagnosticStatus
from geometry_msgs.msg import PoseArray, PoseStamped, Twist
from nav_msgs.msg import OccupancyGrid, Odometry, Path
from rcl_interfaces.srv import SetParametersAtomically
from rclpy.logging import LoggingSeverity
from rclpy.parameter import Parameter
from rclpy.time import Time
from rosgraph_msgs.msg import Clock
from sensor_msgs.msg import LaserScan, PointCloud2
from std_msgs.msg import Header

from astar_planner.ros.message_conversions import to_pose_msg
from astar_planner.ros.qos import LATCHED
from soak.checks import NODES, PLANNER

TOPICS = {
    "map": OccupancyGrid,
    "keepout_filter_mask": OccupancyGrid,
    "odom": Odometry,
    "scan": LaserScan,
    "points": PointCloud2,
    "goal_pose": PoseStamped,
    "waypoints": PoseArray,
}


class Link:
    def __init__(self, rig):
        self.rig = rig
        self.heard = deque()
        """The time, the topic and the message of all that has arrived. Paths and maps are bytes."""
        self._began, self._clock_offset = time.monotonic(), 1000.0
        self._stamp, self._publishers = Time().to_msg(), {}
        node = rig.node
        # Each volatile publisher would warn that it matches only one of two subscriptions.
        node.get_logger().set_level(LoggingSeverity.ERROR)
        for subscription in list(node.subscriptions):  # The rig's own keep every message.
            rig.on_executor(node.destroy_subscription, subscription)
        self._listen(Path, "plan", 1000, raw=True)
        self._listen(Twist, "cmd_vel", 1000)
        self._listen(OccupancyGrid, f"{PLANNER}/costmap", LATCHED, raw=True)
        self._setters = {}
        for name in NODES:
            self._listen(DiagnosticStatus, f"{name}/status", 1000)
            service = f"{name}/set_parameters_atomically"
            self._setters[name] = node.create_client(SetParametersAtomically, service)
            wait_for(self._setters[name].service_is_ready, service)
        for topic in TOPICS:
            self.advertise(topic, LATCHED if TOPICS[topic] is OccupancyGrid else 10)
        self._publishers["clock"] = rig.publisher(Clock, "clock", subscribers=len(NODES))
        self._publishers["plan"] = rig.publisher(Path, "plan")
        self._began = time.monotonic()

    def now(self):
        return time.monotonic() - self._began

    def tick_the_clock(self):
        self._stamp = Time(nanoseconds=int(1e9 * (self.now() + self._clock_offset))).to_msg()
        self.send("clock", Clock(clock=self._stamp))

    def set_the_clock(self, seconds):
        self._clock_offset = seconds - self.now()

    def advertise(self, topic, qos):
        if topic in self._publishers:
            self.rig.node.destroy_publisher(self._publishers[topic])
        publisher = self.rig.node.create_publisher(TOPICS[topic], topic, qos)
        wait_for(publisher.get_subscription_count, f"ear on {topic}")
        self._publishers[topic] = publisher

    def send(self, topic, message):
        self._publishers[topic].publish(message)

    def set_parameters(self, changes):
        """Set them on both nodes, and return whether each took them."""
        parameters = [Parameter(name, value=v).to_parameter_msg() for name, v in changes.items()]
        request = SetParametersAtomically.Request(parameters=parameters)
        replies = [
            self.rig.on_executor(each.call_async, request) for each in self._setters.values()
        ]
        return [result(reply).result.successful for reply in replies]

    def header(self, frame="map"):
        return Header(stamp=self._stamp, frame_id=frame)

    def stamped(self, pose):
        return PoseStamped(header=self.header(), pose=to_pose_msg(pose))

    def pose_array(self, poses):
        return PoseArray(header=self.header(), poses=[*map(to_pose_msg, poses)])

    def odometry(self, pose):
        message = Odometry(header=self.header())
        message.pose.pose = to_pose_msg(pose)
        return message

    def _listen(self, kind, topic, qos, **options):
        def note(message):
            self.heard.append((self.now(), topic, message))

        self.rig.node.create_subscription(kind, topic, note, qos, **options)
