"""The RViz configuration against the running nodes: topics, their QoS and the frame."""

from pathlib import Path

import yaml
from ros_harness import Rig, wait_for

# isort: split
from geometry_msgs.msg import PoseStamped, PoseWithCovarianceStamped
from nav_msgs.msg import OccupancyGrid, Odometry
from nav_msgs.msg import Path as PathMessage
from rclpy.qos import DurabilityPolicy, QoSProfile, ReliabilityPolicy
from visualization_msgs.msg import MarkerArray

RVIZ = yaml.safe_load((Path(__file__).parents[2] / "config/planner.rviz").read_text())
MANAGER = RVIZ["Visualization Manager"]
TYPES = {
    "Map": OccupancyGrid,
    "MarkerArray": MarkerArray,
    "Path": PathMessage,
    "Odometry": Odometry,
    "SetGoal": PoseStamped,
    "SetInitialPose": PoseWithCovarianceStamped,
}


def topics(section):
    """Yield the name, message type and QoS of each display's or tool's topic."""
    for part in MANAGER[section]:
        if topic := part.get("Topic"):
            reliability, durability = (
                topic[f"{policy} Policy"].upper().replace(" ", "_")
                for policy in ("Reliability", "Durability")
            )
            qos = QoSProfile(
                depth=topic["Depth"],
                reliability=ReliabilityPolicy[reliability],
                durability=DurabilityPolicy[durability],
            )
            yield topic["Value"], TYPES[part["Class"].split("/")[1]], qos


def test_every_display_gets_messages_and_every_tool_is_heard():
    with Rig() as rig:
        rig.start_planner()
        rig.start_process(python=("-m", "astar_planner.demo.sim_node"))
        shown = {name: rig.listen(kind, name, qos) for name, kind, qos in topics("Displays")}
        assert {"map", "plan", "odom"} <= set(shown)
        frame = MANAGER["Global Options"]["Fixed Frame"]

        # The goal tool has two listeners, the planner and the simulator.
        listeners = {"initialpose": 1, "goal_pose": 2}
        for name, kind, qos in topics("Tools"):
            rig.publisher(kind, name, qos, subscribers=listeners.pop(name))
        assert not listeners
        rig.send_goal(18.5, 10.5, frame=frame)
        rig.wait_for_state("OK")

        wait_for(lambda: all(shown.values()), lambda: [n for n in shown if not shown[n]])
        firsts = [getattr(first, "markers", [first])[0] for first, *_ in shown.values()]
        assert {message.header.frame_id for message in firsts} == {frame}
        (axes,) = (part for part in MANAGER["Displays"] if part["Class"].endswith("/Axes"))
        assert axes["Reference Frame"] == shown["odom"][0].child_frame_id
