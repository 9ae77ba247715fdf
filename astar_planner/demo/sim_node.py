"""The `sim_node` executable: a stand-in for a robot, with its laser, localisation and mapping."""

from array import array
from math import isfinite
from time import monotonic
from typing import Any

from diagnostic_msgs.msg import DiagnosticStatus, KeyValue
from geometry_msgs.msg import Point, PointStamped, PoseStamped, TransformStamped, Twist
from nav_msgs.msg import OccupancyGrid, Odometry, Path
from rcl_interfaces.msg import ParameterDescriptor
from rclpy.node import Node
from sensor_msgs.msg import LaserScan

from astar_planner.core.settings import Settings
from astar_planner.demo.map_and_endpoints import load_scenario
from astar_planner.demo.robot_settings import ROBOT_SETTINGS
from astar_planner.demo.simulation import Simulation
from astar_planner.maps.grid import Grid
from astar_planner.ros.message_conversions import (
    header_for,
    pose_from_msg,
    to_grid_msg,
    to_pose_msg,
)
from astar_planner.ros.optional_packages import tf2_ros
from astar_planner.ros.qos import LATCHED
from astar_planner.ros.run_node import run

_FRAME, _BASE = "map", Settings.robot_base_frame
_STEP_SECONDS, _STEPS_PER_SCAN = 0.025, 4
_LONGEST_STEP = 0.1  # A busy machine slows the world down, rather than making the robot jump.


class SimNode(Node):
    """Publishes `map`, `odom`, TF and `scan`, and takes `cmd_vel`. `options` are any rclpy node's.

    `~/world` is the truth with its boxes, `~/person` is where the person is, `~/errand` is a goal
    worth driving to, and `~/status` turns to ERROR at a collision.
    """

    def __init__(self, **options: Any) -> None:
        super().__init__("sim", **options)
        robot = Settings().updated({name: self._setting(name) for name in ROBOT_SETTINGS})
        map_file = self._parameter("map", "", "A map file; empty is a built-in one.")
        floor, start, goal = load_scenario(map_file, robot)
        self._simulation = Simulation(
            floor,
            start,
            robot,
            sensor_range=self._number("sensor_range", 3.0, "Metres out to which the map grows."),
            surprises=int(self._number("surprises", 4, "Boxes hidden on the way to each goal.")),
            person=self._parameter("person", True, "A person walks across the way to each goal."),
            explore=self._parameter("explore", False, "Start with an unknown map, which grows."),
        )
        errand = PoseStamped(header=header_for(self, _FRAME), pose=to_pose_msg(goal))
        self._simulation.set_goal(pose_from_msg(errand.pose))
        self._map = self.create_publisher(OccupancyGrid, "map", LATCHED)
        self._truth = self.create_publisher(OccupancyGrid, "~/world", LATCHED)
        self._person = self.create_publisher(PointStamped, "~/person", 1)
        self._status = self.create_publisher(DiagnosticStatus, "~/status", LATCHED)
        self._odometry = self.create_publisher(Odometry, "odom", 10)
        self._scan = self.create_publisher(LaserScan, "scan", 1)
        self._tf = tf2_ros and tf2_ros.TransformBroadcaster(self)
        self.create_subscription(Twist, "cmd_vel", self._on_command, 1)
        self.create_subscription(PoseStamped, "goal_pose", self._on_goal, 10)
        self._steps, self._stepped_at = 0, monotonic()
        self.create_timer(_STEP_SECONDS, self._step)
        self.create_publisher(PoseStamped, "~/errand", LATCHED).publish(errand)
        if self._parameter("send_goal", False, "Send ~/errand as a goal, like a click in RViz."):
            goals = self.create_publisher(PoseStamped, "goal_pose", 1)
            # Repeated until the planner answers, as it may not be listening yet.
            timer = self.create_timer(1.0, lambda: goals.publish(errand))
            self.create_subscription(Path, "plan", lambda _: timer.cancel(), 1, raw=True)
        self._publish_world()

    def _setting(self, name: str) -> Any:
        default = getattr(Settings, name)
        return self._parameter(name, default, "As in the planner.", dynamic_typing=True)

    def _parameter(self, name: str, default: Any, description: str, **more: bool) -> Any:
        descriptor = ParameterDescriptor(description=description, read_only=True, **more)
        return self.declare_parameter(name, default, descriptor).value

    def _number(self, name: str, default: float, description: str) -> float:
        value = self._parameter(name, default, description, dynamic_typing=True)
        if type(value) not in (int, float) or not 0 <= value <= 1000:
            raise ValueError(f"{name} must be a number from 0 to 1000, not {value!r}")
        return float(value)

    def _on_goal(self, message: Any) -> None:
        try:
            self._simulation.set_goal(pose_from_msg(message.pose))
        except ValueError as error:
            self.get_logger().warning(f"Refused a goal: {error}")
        else:
            self._publish_world()

    def _on_command(self, twist: Any) -> None:
        if isfinite(twist.linear.x + twist.angular.z):
            self._simulation.base.command(twist.linear.x, twist.angular.z)
        else:
            self.get_logger().warning("Refused a velocity that is not finite.", once=True)

    def _step(self) -> None:
        simulation, had_collided = self._simulation, self._simulation.collided
        before, self._stepped_at = self._stepped_at, monotonic()
        header = header_for(self, _FRAME)
        if simulation.step(min(self._stepped_at - before, _LONGEST_STEP)):
            self._publish_grid(self._map, simulation.world.map())
        if simulation.collided and not had_collided:
            self.get_logger().error(self._publish_status())
        self._publish_pose(header)
        self._steps += 1
        if self._steps % _STEPS_PER_SCAN == 0:
            self._publish_scan(header.stamp)
            if person := simulation.hidden.person:
                x, y = person.place
                self._person.publish(PointStamped(header=header, point=Point(x=x, y=y)))

    def _publish_scan(self, stamp: Any) -> None:
        scan = self._simulation.scan()
        message = LaserScan(**scan._asdict() | {"ranges": array("f", scan.ranges)})
        message.header.stamp, message.header.frame_id = stamp, _BASE
        message.angle_max = scan.angle_min + scan.angle_increment * (len(scan.ranges) - 1)
        self._scan.publish(message)

    def _publish_world(self) -> None:
        self._publish_grid(self._map, self._simulation.world.map())
        self._publish_grid(self._truth, self._simulation.world.truth)
        self._publish_status()

    def _publish_grid(self, publisher: Any, grid: Grid) -> None:
        publisher.publish(to_grid_msg(grid, header_for(self, _FRAME)))

    def _publish_status(self) -> str:
        level, message = DiagnosticStatus.OK, "No collision."
        if self._simulation.collided:
            x, y, _ = self._simulation.base.pose
            level, message = DiagnosticStatus.ERROR, f"The robot collided at ({x:.2f}, {y:.2f})."
        surprises = KeyValue(key="surprises", value=str(len(self._simulation.hidden.boxes)))
        name = self.get_fully_qualified_name()
        self._status.publish(
            DiagnosticStatus(level=level, name=name, message=message, values=[surprises])
        )
        return message

    def _publish_pose(self, header: Any) -> None:
        """Localisation is perfect, so odometry is in the map's frame."""
        odometry = Odometry(header=header, child_frame_id=_BASE)
        odometry.pose.pose = pose = to_pose_msg(self._simulation.base.pose)
        self._odometry.publish(odometry)
        if self._tf is not None:
            link = TransformStamped(header=header, child_frame_id=_BASE)
            link.transform.translation.x = pose.position.x
            link.transform.translation.y = pose.position.y
            link.transform.rotation = pose.orientation
            self._tf.sendTransform(link)


def main() -> None:
    run(SimNode)


if __name__ == "__main__":
    main()
