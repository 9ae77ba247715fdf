"""The planner and the follower, which drives the robot. Takes planner.launch.py's arguments."""

from astar_planner.ros.launch_nodes import NodeMaker, describe


def generate_launch_description():
    return describe(NodeMaker.planner, NodeMaker.follower)
