"""The error for a Python without Numba, which rosdep cannot install on most releases."""

import sys
from collections.abc import Iterator
from contextlib import contextmanager


class MissingNumbaError(ModuleNotFoundError, ValueError):
    """It is a `ValueError` too, so that the executables print it as one line."""


@contextmanager
def needing_numba() -> Iterator[None]:
    try:
        yield
    except ModuleNotFoundError as error:
        if error.name != "numba":
            raise
        raise MissingNumbaError(
            f"astar_planner needs Numba, and {sys.executable} has none. In a ROS 2 workspace, "
            "build with `python3 src/astar_planner/scripts/build_workspace.py` instead of "
            "`colcon build`. Elsewhere, install astar_planner with pip.",
            name="numba",
        ) from None
