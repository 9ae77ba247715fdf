"""The topics for RViz: `~/costmap`, `~/explored`, the markers and `~/requested_plan`.

Each costs next to nothing until someone subscribes to it.
"""

from collections.abc import Callable
from concurrent.futures import Future
from typing import Any

from nav_msgs.msg import OccupancyGrid, Path

from astar_planner.core.types import Poses
from astar_planner.maps.grid import Grid
from astar_planner.ros.bottleneck_markers import BottleneckMarkers
from astar_planner.ros.cdr import path_bytes
from astar_planner.ros.footprint_markers import FootprintMarkers
from astar_planner.ros.message_conversions import header_for, to_grid_msg
from astar_planner.ros.qos import LATCHED
from astar_planner.ros.status_publisher import StatusPublisher
from astar_planner.runtime.planner_runtime import PlannerRuntime
from astar_planner.runtime.planner_updater import PlannerUpdater


class DebugTopics:
    def __init__(self, node: Any, runtime: PlannerRuntime, status: StatusPublisher) -> None:
        # An action's result must not go out on `plan`, or a robot that follows it would drive off.
        self._requested = node.create_publisher(Path, "~/requested_plan", 1)
        self.footprints = FootprintMarkers(node, runtime)
        self.bottleneck = BottleneckMarkers(node)
        self._grids = (
            _GridTopic(
                node,
                runtime,
                "~/costmap",
                draw=lambda state: state.planner.cost_grid(),
                depends_on=lambda state: state.cost_changes,
            ),
            _GridTopic(
                node,
                runtime,
                "~/explored",
                draw=lambda state: state.planner.explored_grid(),
                depends_on=lambda state: (state.cost_changes, status.report),
            ),
        )

    def show_requested_path(self, poses: Poses, header: Any) -> None:
        if self._requested.get_subscription_count():
            self._requested.publish(path_bytes(poses, header))

    def refresh(self) -> None:
        for topic in self._grids:
            topic.refresh()


class _GridTopic:
    """Publishes a grid when the value of `depends_on` changes, and for each new subscriber."""

    def __init__(
        self,
        node: Any,
        runtime: PlannerRuntime,
        topic: str,
        draw: Callable[[PlannerUpdater], Grid],
        depends_on: Callable[[PlannerUpdater], object],
    ) -> None:
        self._node, self._runtime, self._draw, self._depends_on = node, runtime, draw, depends_on
        self._publisher = node.create_publisher(OccupancyGrid, topic, LATCHED)
        self._subscribers = 0
        self._drawn_for: object = None
        self._drawing: Future[None] | None = None

    def refresh(self) -> None:
        before, self._subscribers = self._subscribers, self._publisher.get_subscription_count()
        if self._subscribers > before:  # A volatile subscriber does not get the latched grid.
            self._drawn_for = None
        if self._subscribers and (self._drawing is None or self._drawing.done()):
            self._drawing = self._runtime.worker.call(self._publish, urgent=False)

    def _publish(self, state: PlannerUpdater) -> None:
        if (current := self._depends_on(state)) != self._drawn_for:
            self._drawn_for = current
            header = header_for(self._node, state.frame)
            self._publisher.publish(to_grid_msg(self._draw(state), header))
