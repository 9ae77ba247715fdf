"""Limit DDS discovery to this machine, so that demos and tests never reach a real robot."""

import os


def isolate_discovery() -> None:
    """Confine nodes made from now on, in child processes too, to this machine and a new domain."""
    os.environ["ROS_DOMAIN_ID"] = str(1 + os.getpid() % 100)  # Domain 0 is where robots are.
    os.environ["ROS_AUTOMATIC_DISCOVERY_RANGE"] = "LOCALHOST"
    if os.environ.get("ROS_DISTRO") == "humble":
        os.environ["ROS_LOCALHOST_ONLY"] = "1"
    for variable in ("ROS_STATIC_PEERS", "ROS_DISCOVERY_SERVER"):
        os.environ.pop(variable, None)
