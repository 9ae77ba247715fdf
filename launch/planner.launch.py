"""The planner node, beside a robot or a simulator. It starts nothing that moves the robot."""

from astar_planner.ros.launch_nodes import NodeMaker, describe


def generate_launch_description():
    return describe(NodeMaker.planner)
