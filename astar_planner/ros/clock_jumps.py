"""A simulation that restarts sets the clock back, and all that was stamped before is then void."""

from collections.abc import Callable
from typing import Any

from rclpy.clock import JumpThreshold
from rclpy.duration import Duration


def on_jump_back(node: Any, callback: Callable[[], None]) -> Any:
    """Return a handle, which the node must `unregister` before it is destroyed."""
    back = JumpThreshold(
        min_forward=None, min_backward=Duration(nanoseconds=-1), on_clock_change=True
    )
    return node.get_clock().create_jump_callback(back, post_callback=lambda _: callback())
