"""`~/footprints`: the robot's outline along the published path, for RViz."""

from typing import Any

from geometry_msgs.msg import Point, Vector3
from std_msgs.msg import ColorRGBA
from visualization_msgs.msg import Marker, MarkerArray

from astar_planner.core.body_along_path import closed_outline, poses_to_show
from astar_planner.ros.message_conversions import header_for, to_pose_msg
from astar_planner.runtime.planner_runtime import PlannerRuntime

_COLOUR = ColorRGBA(r=0.08, g=0.4, b=0.85, a=0.8)
_LINE_METRES = 0.02


class FootprintMarkers:
    """The markers are made on the executor's thread, so that they never hold up a path."""

    def __init__(self, node: Any, runtime: PlannerRuntime) -> None:
        self._node, self._runtime = node, runtime
        self._publisher = node.create_publisher(MarkerArray, "~/footprints", 1)
        self._trigger = node.create_guard_condition(self._publish)

    def update(self) -> None:
        """Call this, from any thread, when a path has been published."""
        if self._publisher.get_subscription_count():
            self._trigger.trigger()

    def _publish(self) -> None:
        path, settings = self._runtime.path_machine.published, self._runtime.inputs.settings
        header = header_for(self._node, path.frame)
        corners = [Point(x=x, y=y) for x, y in closed_outline(settings).tolist()]
        outlines = [
            Marker(
                header=header,
                ns="footprints",  # RViz complains if one shares its name and id with DELETEALL.
                id=number,
                type=Marker.LINE_STRIP,
                pose=to_pose_msg(pose),
                scale=Vector3(x=_LINE_METRES),
                color=_COLOUR,
                points=corners,
            )
            for number, pose in enumerate(poses_to_show(path.poses, settings).tolist())
        ]
        delete_old = Marker(header=header, action=Marker.DELETEALL)
        self._publisher.publish(MarkerArray(markers=[delete_old, *outlines]))
