"""The planner node, beside a robot or a simulator."""

from launch import LaunchDescription
from launch.actions import DeclareLaunchArgument, OpaqueFunction
from launch.conditions import IfCondition
from launch.substitutions import LaunchConfiguration
from launch_ros.actions import Node
from launch_ros.substitutions import FindPackageShare

from astar_planner.files.parameter_file import NODE_NAME, read_parameters

CONFIG = [FindPackageShare("astar_planner"), "/config/"]


def generate_launch_description():
    return LaunchDescription(
        [
            DeclareLaunchArgument(
                "params_file", default_value=[*CONFIG, "planner.yaml"], description="Parameters."
            ),
            DeclareLaunchArgument(
                "namespace", default_value="", description="For the node, its topics and its TF."
            ),
            DeclareLaunchArgument(
                "map_topic", default_value="map", description="A map, or a Nav2 costmap."
            ),
            DeclareLaunchArgument(
                "use_sim_time", default_value="", description="true or false; overrides the file."
            ),
            DeclareLaunchArgument("rviz", default_value="false", description="Also start RViz."),
            OpaqueFunction(function=nodes),
        ]
    )


def nodes(context):
    arguments = context.launch_configurations
    file, namespace = arguments["params_file"], arguments["namespace"]
    clock = {}
    if arguments["use_sim_time"]:
        clock["use_sim_time"] = IfCondition(arguments["use_sim_time"]).evaluate(context)
    remappings = [("map", arguments["map_topic"]), ("/tf", "tf"), ("/tf_static", "tf_static")]
    planner = Node(
        package="astar_planner",
        executable="planner_node",
        name=NODE_NAME,
        namespace=namespace,
        parameters=[file, settings_in(file, namespace) | clock],
        remappings=remappings,
        output="screen",
    )
    rviz = Node(
        condition=IfCondition(LaunchConfiguration("rviz")),
        package="rviz2",
        executable="rviz2",
        namespace=namespace,
        arguments=["-d", [*CONFIG, "planner.rviz"]],
        parameters=[clock],
        remappings=[*remappings, ("map_updates", arguments["map_topic"] + "_updates")],
    )
    return [planner, rviz]


def settings_in(file, namespace):
    """Return the file's settings, or raise `ValueError` with what is wrong.

    ROS alone would drive on with the defaults if the file were missing, or if its section were
    headed `astar_planner:` while the node is in a namespace.
    """
    try:
        return read_parameters(file)
    except ValueError as fault:
        try:  # The file may be sound, but have a section for each robot.
            return read_parameters(file, f"{namespace}/{NODE_NAME}")
        except ValueError:
            raise fault from None
