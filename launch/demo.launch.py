"""The planner, the follower, a simulated robot and RViz. Takes planner.launch.py's arguments."""

from ament_index_python import get_packages_with_prefixes
from launch.actions import DeclareLaunchArgument
from launch.substitutions import LaunchConfiguration
from launch_ros.parameter_descriptions import ParameterValue

from astar_planner.demo.robot_settings import ROBOT_SETTINGS
from astar_planner.ros.launch_nodes import CONFIG, NodeMaker, describe


def generate_launch_description():
    has_rviz = "rviz2" in get_packages_with_prefixes()
    arguments = (
        DeclareLaunchArgument(
            "map", default_value="", description="A map file; by default a built-in one."
        ),
        DeclareLaunchArgument(
            "explore", default_value="false", description="Start with an unknown map."
        ),
        DeclareLaunchArgument(
            "params_file",
            default_value=[*CONFIG, "demo.yaml"],
            description="The parameter file, which also describes the simulated robot.",
        ),
        DeclareLaunchArgument("rviz", default_value=str(has_rviz), description="Also start RViz."),
    )
    return describe(NodeMaker.planner, NodeMaker.follower, simulator, before=arguments)


def simulator(maker):
    robot = {
        name: value for name, value in maker.follower_parameters().items() if name in ROBOT_SETTINGS
    }
    scenario = {
        "map": ParameterValue(LaunchConfiguration("map"), value_type=str),
        "explore": ParameterValue(LaunchConfiguration("explore"), value_type=bool),
        "send_goal": True,
    }
    return maker.node("sim_node", "sim", robot | scenario)
