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
    # Nav2 handles RViz's goals, so the planner must not take them, whatever its parameters say.
    # The rule names the planner node, so that RViz still publishes on goal_pose.
    leave_goals_to_nav2 = SetRemap("astar_planner:goal_pose", "~/goal_pose")
    actions = [
        DeclareLaunchArgument(
            "params_file",
            default_value=[FindPackageShare("astar_planner"), "/config/nav2.yaml"],
            description="The planner's parameter file, or Nav2's.",
        ),
        DeclareLaunchArgument(
            "map_topic", default_value="global_costmap/costmap", description="Nav2's costmap."
        ),
        leave_goals_to_nav2,
        planner,
    ]
    # The group keeps the defaults and the remapping from launch files that are included later.
    return LaunchDescription([GroupAction(actions)])
