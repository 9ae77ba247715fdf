"""ROS packages that the node can do without. Each name is None where its package is missing."""

from importlib import import_module
from typing import Any


def _module(name: str) -> Any:
    try:
        return import_module(name)
    except ModuleNotFoundError:
        return None


tf2_ros = _module("tf2_ros")
map_msgs = _module("map_msgs.msg")
bond_msgs = _module("bond.msg")
nav2_actions = _module("nav2_msgs.action")
nav2_services = _module("nav2_msgs.srv")


def describe_missing() -> str:
    """Say what is off for want of a package, or nothing."""
    needs = (
        (nav2_actions, "nav2_msgs", "the compute_path actions, is_path_valid and follow_path"),
        (map_msgs, "map_msgs", "map patches"),
        (tf2_ros, "tf2_ros", "TF poses and goals in other frames"),
    )
    return " ".join(f"Without {name}, {off} are off." for found, name, off in needs if not found)
