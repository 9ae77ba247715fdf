"""The planner node beside Nav2, on its global costmap. Takes planner.launch.py's arguments too."""

from pathlib import Path

from launch import LaunchDescription
from launch.actions import DeclareLaunchArgument, GroupAction, IncludeLaunchDescription
from launch.launch_description_sources import PythonLaunchDescriptionSource
from launch_ros.actions import SetRemap
from launch_ros.substitutions import FindPackageShare


def generate_launch_description():
    planner = IncludeLaunchDescription(
        PythonLaunchDescriptionSource(str(Path(__file__).with_name("planner.launch.py")))
    )
    # RViz's click is Nav2's to act on, whatever the parameter file says. The rule names the
    # node, so that RViz keeps the topic.
    leave_goals_to_nav2 = SetRemap("astar_planner:goal_pose", "~/goal_pose")
    return LaunchDescription(
        [
            DeclareLaunchArgument(
                "params_file",
                default_value=[FindPackageShare("astar_planner"), "/config/nav2.yaml"],
                description="Parameters of the planner node.",
            ),
            DeclareLaunchArgument(
                "map_topic", default_value="global_costmap/costmap", description="Nav2's costmap."
            ),
            GroupAction([leave_goals_to_nav2, planner]),
        ]
    )
