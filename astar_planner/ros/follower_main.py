"""The `follower_node` executable. The node itself is in `follower_node.py`."""

from typing import Any

from astar_planner.ros.run_node import run


def main() -> None:
    run(_make_node)


def _make_node() -> Any:
    # Imported late, so that Ctrl-C is already handled while ROS loads.
    from astar_planner.ros.follower_node import FollowerNode

    return FollowerNode()


if __name__ == "__main__":
    main()
