"""`~/bottleneck`: the place where the way is too narrow, for RViz."""

from math import isfinite
from threading import Lock
from typing import Any

from geometry_msgs.msg import Vector3
from std_msgs.msg import ColorRGBA
from visualization_msgs.msg import Marker, MarkerArray

from astar_planner.core.plan import Bottleneck
from astar_planner.ros.message_conversions import header_for, to_pose_msg
from astar_planner.ros.qos import LATCHED

_COLOUR = ColorRGBA(r=0.9, g=0.32, b=0.0, a=0.8)
_DISC_HEIGHT, _TEXT_HEIGHT, _TEXT_ABOVE = 0.05, 0.3, 0.5


class BottleneckMarkers:
    """Safe to call from any thread."""

    def __init__(self, node: Any) -> None:
        self._node, self._lock = node, Lock()
        self._publisher = node.create_publisher(MarkerArray, "~/bottleneck", LATCHED)
        self._shown: tuple[Bottleneck | None, str] = None, ""

    def show(self, bottleneck: Bottleneck | None, frame: str) -> None:
        """Show the disc that just fits, with its width. None clears them."""
        with self._lock:
            frame = frame or self._shown[1]
            if (bottleneck, frame) == self._shown:
                return
            self._shown, header = (bottleneck, frame), header_for(self._node, frame)
            markers = [Marker(header=header, action=Marker.DELETEALL)]
            if bottleneck is not None and isfinite(bottleneck.radius):
                markers += _disc_and_label(bottleneck, header)
            self._publisher.publish(MarkerArray(markers=markers))


def _disc_and_label(bottleneck: Bottleneck, header: Any) -> list[Any]:
    def marker(number: int, **own: Any) -> Any:
        pose = to_pose_msg((bottleneck.x, bottleneck.y, 0.0))
        return Marker(header=header, ns="bottleneck", id=number, pose=pose, color=_COLOUR, **own)

    width = 2 * bottleneck.radius
    disc = marker(0, type=Marker.CYLINDER, scale=Vector3(x=width, y=width, z=_DISC_HEIGHT))
    label = marker(
        1, type=Marker.TEXT_VIEW_FACING, scale=Vector3(z=_TEXT_HEIGHT), text=f"{width:.2f}m"
    )
    label.pose.position.z = _TEXT_ABOVE
    return [disc, label]
