"""Limit DDS discovery to this machine, so that demos and tests never reach a real robot."""

import os
from pathlib import Path

# Domain 0 is where most robots are, and the ports of those past 101 may belong to other programs.
_DOMAINS = range(1, 101)
# Each DDS domain has a block of UDP ports, and each of its processes listens on some of them.
_FIRST_PORT, _PORTS_PER_DOMAIN = 7400, 250


def isolate_discovery() -> None:
    """Confine nodes made from now on, in child processes too, to this machine and a new domain."""
    # This machine may be a robot's own computer.
    own = os.environ.get("ROS_DOMAIN_ID", "").strip().lstrip("0")
    free = [domain for domain in _unused_domains() if str(domain) != own]
    if not free:
        raise OSError(f"every ROS domain from {_DOMAINS[0]} to {_DOMAINS[-1]} is in use")
    os.environ["ROS_DOMAIN_ID"] = str(free[os.getpid() % len(free)])
    os.environ["ROS_AUTOMATIC_DISCOVERY_RANGE"] = "LOCALHOST"
    if os.environ.get("ROS_DISTRO") == "humble":
        os.environ["ROS_LOCALHOST_ONLY"] = "1"
    for variable in ("ROS_STATIC_PEERS", "ROS_DISCOVERY_SERVER"):
        os.environ.pop(variable, None)


def _unused_domains() -> list[int]:
    tables = [table.read_text().splitlines()[1:] for table in Path("/proc/net").glob("udp*")]
    ports = {int(row.split()[1].rpartition(":")[2], 16) for rows in tables for row in rows}
    used = {(port - _FIRST_PORT) // _PORTS_PER_DOMAIN for port in ports}
    return [domain for domain in _DOMAINS if domain not in used]
