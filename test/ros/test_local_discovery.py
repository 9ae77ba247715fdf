"""The demo's `cmd_vel` must not reach a robot that runs on the same computer."""

import os
from unittest.mock import patch

from ros_harness import Rig

from astar_planner.ros.local_discovery import isolate_discovery


def domains_chosen(users_domain):
    """The choice depends on the process's id, so try a whole round of them."""
    chosen = set()
    for process_id in range(100):
        with (
            patch.dict(os.environ, ROS_DOMAIN_ID=users_domain),
            patch("os.getpid", return_value=process_id),
        ):
            isolate_discovery()
            chosen.add(int(os.environ["ROS_DOMAIN_ID"]))
    return chosen


def test_neither_the_users_domain_nor_that_of_a_running_node_is_chosen():
    with Rig() as rig:
        running, chosen = rig.node.context.get_domain_id(), domains_chosen("30")
    assert len(chosen) > 50
    assert not chosen & {0, 30, running}
