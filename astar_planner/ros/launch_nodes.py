"""The arguments and the nodes that the launch files share."""

from collections.abc import Callable, Mapping
from functools import partial
from typing import Any

from ament_index_python import get_package_prefix
from launch import LaunchDescription
from launch.actions import DeclareLaunchArgument, GroupAction, OpaqueFunction
from launch.conditions import IfCondition
from launch_ros.actions import Node
from launch_ros.substitutions import FindPackageShare
from launch_ros.utilities import prefix_namespace

from astar_planner.files.parameter_file import (
    FOLLOWER_NAME,
    NODE_NAME,
    read_follower_parameters,
    read_node_parameters,
)

CONFIG = [FindPackageShare("astar_planner"), "/config/"]


class NodeMaker:
    """Makes nodes with the namespace, the remappings and the parameters that the arguments give."""

    def __init__(self, context: Any) -> None:
        self._arguments = arguments = context.launch_configurations
        self.wants_rviz = IfCondition(arguments["rviz"]).evaluate(context)
        self._clock = {}
        if arguments["use_sim_time"]:
            self._clock["use_sim_time"] = IfCondition(arguments["use_sim_time"]).evaluate(context)
        self._namespace = prefix_namespace(arguments.get("ros_namespace"), arguments["namespace"])
        # Nodes get the file's values instead of the file. ROS would run on the defaults if the
        # file were missing or its section lacked the namespace, and cannot parse some Nav2 files.
        self._parameters = read_node_parameters(
            arguments["params_file"], self._namespace, self._clock
        )
        self._remappings = [
            ("map", arguments["map_topic"]),
            ("/tf", "tf"),
            ("/tf_static", "tf_static"),
        ]

    def planner(self) -> Any:
        return self.node("planner_node", NODE_NAME, self._parameters)

    def follower(self) -> Any:
        return self.node("follower_node", FOLLOWER_NAME, self.follower_parameters())

    def follower_parameters(self) -> dict[str, Any]:
        own = read_follower_parameters(self._arguments["params_file"], self._namespace)
        return self._parameters | own | self._clock

    def rviz(self) -> Any:
        # Raise now if it is missing. A launch that fails later leaves the nodes before it running.
        get_package_prefix("rviz2")
        return Node(
            package="rviz2",
            executable="rviz2",
            namespace=self._arguments["namespace"],
            arguments=["-d", [*CONFIG, "planner.rviz"]],
            parameters=[self._clock],
            remappings=[
                *self._remappings,
                ("map_updates", self._arguments["map_topic"] + "_updates"),
            ],
        )

    def node(self, executable: str, name: str, parameters: Mapping[str, Any]) -> Any:
        return Node(
            package="astar_planner",
            executable=executable,
            name=name,
            namespace=self._arguments["namespace"],
            parameters=[parameters],
            remappings=self._remappings,
            output="screen",
        )


def describe(*nodes: Callable[[NodeMaker], Any], before: tuple[Any, ...] = ()) -> Any:
    """Return a launch of `nodes` and RViz. An argument declared `before` gives another default."""
    actions = [
        *before,
        DeclareLaunchArgument(
            "params_file",
            default_value=[*CONFIG, "planner.yaml"],
            description="The planner's parameter file, or Nav2's.",
        ),
        DeclareLaunchArgument(
            "namespace", default_value="", description="For the nodes, their topics and their TF."
        ),
        DeclareLaunchArgument(
            "map_topic", default_value="map", description="A map, or a Nav2 costmap."
        ),
        DeclareLaunchArgument(
            "use_sim_time", default_value="", description="true or false; overrides the file."
        ),
        DeclareLaunchArgument("rviz", default_value="false", description="Also start RViz."),
        OpaqueFunction(function=partial(_make, nodes)),
    ]
    # The group keeps these defaults from launch files that are included later, such as Nav2's.
    return LaunchDescription([GroupAction(actions)])


def _make(nodes: tuple[Callable[[NodeMaker], Any], ...], context: Any) -> list[Any]:
    maker = NodeMaker(context)
    return [make(maker) for make in nodes] + ([maker.rviz()] if maker.wants_rviz else [])
