"""The planner node, beside a robot or a simulator."""

from launch import LaunchDescription
from launch.actions import DeclareLaunchArgument, GroupAction, OpaqueFunction
from launch.conditions import IfCondition
from launch.substitutions import LaunchConfiguration
from launch_ros.actions import Node
from launch_ros.substitutions import FindPackageShare
from launch_ros.utilities import prefix_namespace

from astar_planner.files.parameter_file import NODE_NAME, read_node_parameters

CONFIG = [FindPackageShare("astar_planner"), "/config/"]


def generate_launch_description():
    actions = [
        DeclareLaunchArgument(
            "params_file",
            default_value=[*CONFIG, "planner.yaml"],
            description="The planner's parameter file, or Nav2's.",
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
    # The group keeps these defaults from launch files that are included later, such as Nav2's.
    return LaunchDescription([GroupAction(actions)])


def nodes(context):
    arguments = context.launch_configurations
    namespace = arguments["namespace"]
    clock = {}
    if arguments["use_sim_time"]:
        clock["use_sim_time"] = IfCondition(arguments["use_sim_time"]).evaluate(context)
    # The node gets the file's values instead of the file. ROS would run on the defaults if the
    # file were missing or its section lacked the namespace, and it cannot parse some Nav2 files.
    full_namespace = prefix_namespace(arguments.get("ros_namespace"), namespace)
    parameters = read_node_parameters(arguments["params_file"], full_namespace, clock)
    remappings = [("map", arguments["map_topic"]), ("/tf", "tf"), ("/tf_static", "tf_static")]
    planner = Node(
        package="astar_planner",
        executable="planner_node",
        name=NODE_NAME,
        namespace=namespace,
        parameters=[parameters],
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
