"""The planner node, a simulated robot and RViz. Takes planner.launch.py's arguments too."""

from pathlib import Path

from ament_index_python import get_packages_with_prefixes
from launch import LaunchDescription
from launch.actions import DeclareLaunchArgument, GroupAction, IncludeLaunchDescription
from launch.launch_description_sources import PythonLaunchDescriptionSource
from launch.substitutions import LaunchConfiguration
from launch_ros.actions import Node
from launch_ros.parameter_descriptions import ParameterValue


def generate_launch_description():
    has_rviz = "rviz2" in get_packages_with_prefixes()
    simulator = Node(
        package="astar_planner",
        executable="sim_node",
        namespace=LaunchConfiguration("namespace", default=""),
        parameters=[
            {
                "map": ParameterValue(LaunchConfiguration("map"), value_type=str),
                "explore": ParameterValue(LaunchConfiguration("explore"), value_type=bool),
                "send_goal": True,
            }
        ],
        remappings=[("map", LaunchConfiguration("map_topic", default="map")), ("/tf", "tf")],
        output="screen",
    )
    actions = [
        DeclareLaunchArgument(
            "map", default_value="", description="A map file; by default a built-in office."
        ),
        DeclareLaunchArgument(
            "explore", default_value="false", description="Start with an unknown map."
        ),
        DeclareLaunchArgument("rviz", default_value=str(has_rviz), description="Also start RViz."),
        IncludeLaunchDescription(
            PythonLaunchDescriptionSource(str(Path(__file__).with_name("planner.launch.py")))
        ),
        simulator,
    ]
    # The group keeps these defaults from launch files that are included later.
    return LaunchDescription([GroupAction(actions)])
