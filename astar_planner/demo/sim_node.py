"""The `sim_node` executable: a stand-in for a robot, its localisation and its mapping."""

from typing import Any

from diagnostic_msgs.msg import DiagnosticStatus, KeyValue
from geometry_msgs.msg import PoseStamped, TransformStamped
from nav_msgs.msg import OccupancyGrid, Odometry, Path
from rcl_interfaces.msg import ParameterDescriptor
from rclpy.node import Node

from astar_planner.core.settings import Settings
from astar_planner.demo.map_and_endpoints import load_scenario
from astar_planner.demo.robot_in_world import Simulation
from astar_planner.maps.grid import Grid
from astar_planner.ros.message_conversions import (
    header_for,
    pose_from_msg,
    poses_from_msg,
    to_grid_msg,
    to_pose_msg,
)
from astar_planner.ros.optional_packages import tf2_ros
from astar_planner.ros.qos import LATCHED
from astar_planner.ros.run_node import run

_FRAME = "map"
_STEP_SECONDS = 0.02


class SimNode(Node):
    """Publishes `map`, `odom` and TF, and follows `plan`. `options` are those of any rclpy node.

    `~/world` is the truth, hidden boxes included, `~/errand` is a goal worth driving to, and
    `~/status` turns to ERROR at a collision.
    """

    def __init__(self, **options: Any) -> None:
        super().__init__("sim", **options)
        radius = self._number("robot_radius", Settings.robot_radius, "Metres.")
        map_file = self._parameter("map", "", "A map file; empty is the built-in office.")
        floor, start, goal = load_scenario(map_file, radius)
        self._simulation = Simulation(
            floor,
            start,
            robot_radius=radius,
            speed=self._number("speed", 1.0, "Metres per second."),
            sensor_range=self._number("sensor_range", 3.0, "Metres."),
            surprises=int(self._number("surprises", 4, "Boxes hidden on the way to each goal.")),
            explore=self._parameter("explore", False, "Start with an unknown map, which grows."),
        )
        self._map = self.create_publisher(OccupancyGrid, "map", LATCHED)
        self._truth = self.create_publisher(OccupancyGrid, "~/world", LATCHED)
        self._status = self.create_publisher(DiagnosticStatus, "~/status", LATCHED)
        self._odometry = self.create_publisher(Odometry, "odom", 10)
        self._tf = tf2_ros and tf2_ros.TransformBroadcaster(self)
        self.create_subscription(Path, "plan", self._on_path, 1)
        self.create_subscription(PoseStamped, "goal_pose", self._on_goal, 10)
        self.create_timer(_STEP_SECONDS, self._step)
        far_goal = PoseStamped(header=header_for(self, _FRAME), pose=to_pose_msg(goal))
        self.create_publisher(PoseStamped, "~/errand", LATCHED).publish(far_goal)
        self._goal_timer = None
        if self._parameter("send_goal", False, "Send ~/errand as a goal, like a click in RViz."):
            goals = self.create_publisher(PoseStamped, "goal_pose", 1)
            # Repeated until the first path comes, as the planner may not be listening yet.
            self._goal_timer = self.create_timer(1.0, lambda: goals.publish(far_goal))
        self._publish_world()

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
            self._simulation.set_goal(*pose_from_msg(message.pose)[:2])
        except ValueError as error:
            self.get_logger().warning(f"Refused a goal: {error}")
        else:
            self._publish_world()

    def _on_path(self, message: Any) -> None:
        try:
            path = poses_from_msg(message)
        except ValueError as error:
            self.get_logger().warning(f"Refused a path: {error}")
            return
        if len(path) and self._goal_timer is not None:
            self._goal_timer.cancel()
        if self._simulation.follow(path):
            self._publish_grid(self._truth, self._simulation.world.truth)

    def _step(self) -> None:
        had_collided = self._simulation.collided
        if self._simulation.step(_STEP_SECONDS):
            self._publish_grid(self._map, self._simulation.world.map())
            self._publish_status()
        if self._simulation.collided and not had_collided:
            self.get_logger().error(self._publish_status())
        self._publish_pose()

    def _publish_world(self) -> None:
        self._publish_grid(self._map, self._simulation.world.map())
        self._publish_grid(self._truth, self._simulation.world.truth)
        self._publish_status()

    def _publish_grid(self, publisher: Any, grid: Grid) -> None:
        publisher.publish(to_grid_msg(grid, header_for(self, _FRAME)))

    def _publish_status(self) -> str:
        level, message = DiagnosticStatus.OK, "No collision."
        if self._simulation.collided:
            x, y, _ = self._simulation.robot.pose
            level, message = DiagnosticStatus.ERROR, f"The robot collided at ({x:.2f}, {y:.2f})."
        surprises = KeyValue(key="surprises", value=str(self._simulation.hidden_obstacles.seen))
        name = self.get_fully_qualified_name()
        self._status.publish(
            DiagnosticStatus(level=level, name=name, message=message, values=[surprises])
        )
        return message

    def _publish_pose(self) -> None:
        """Localisation is perfect, so odometry is in the map's frame."""
        header, base = header_for(self, _FRAME), Settings.robot_base_frame
        odometry = Odometry(header=header, child_frame_id=base)
        odometry.pose.pose = pose = to_pose_msg(self._simulation.robot.pose)
        self._odometry.publish(odometry)
        if self._tf is not None:
            link = TransformStamped(header=header, child_frame_id=base)
            link.transform.translation.x = pose.position.x
            link.transform.translation.y = pose.position.y
            link.transform.rotation = pose.orientation
            self._tf.sendTransform(link)


def main() -> None:
    run(SimNode)


if __name__ == "__main__":
    main()
