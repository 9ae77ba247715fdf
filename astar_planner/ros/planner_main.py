"""The `planner_node` executable. The node itself is in `planner_node.py`."""

import gc
from typing import Any

from astar_planner.ros.run_node import run


def main() -> None:
    run(_make_node)


def _make_node() -> Any:
    # Imported late, so that Ctrl-C is already handled while ROS and Numba load.
    from astar_planner.ros.planner_node import PlannerNode

    # Numba leaves so many objects that each full collection of them would stall every callback.
    return PlannerNode(on_kernels_loaded=gc.freeze)


if __name__ == "__main__":
    main()
