"""Topics that are only for looking at, and cost nothing until someone subscribes."""

from collections.abc import Callable
from concurrent.futures import Future
from typing import TYPE_CHECKING, Any

from nav_msgs.msg import OccupancyGrid, Path

from astar_planner.core.types import Poses
from astar_planner.maps.grid import Grid
from astar_planner.ros.conversions import grid_message, header_for
from astar_planner.ros.qos import LATCHED
from astar_planner.ros.wire import path_bytes
from astar_planner.ros.workbench import Workbench

if TYPE_CHECKING:
    from astar_planner.ros.planner_node import PlannerNode


class Views:
    def __init__(self, node: "PlannerNode") -> None:
        # Not on `plan`: a robot that follows that topic would drive off on someone's question.
        self._requested = node.create_publisher(Path, "~/requested_plan", 1)
        self._grids = (
            _GridView(
                node,
                "~/costmap",
                draw=lambda bench: bench.planner.cost_grid(),
                edition=lambda bench: bench.cost_changes,
            ),
            _GridView(
                node,
                "~/explored",
                draw=lambda bench: bench.planner.explored_grid(),
                edition=lambda bench: (bench.cost_changes, node.status.report),
            ),
        )

    def show_requested_path(self, poses: Poses, header: Any) -> None:
        if self._requested.get_subscription_count():
            self._requested.publish(path_bytes(poses, header))

    def refresh(self) -> None:
        for view in self._grids:
            view.refresh()


class _GridView:
    """Published again when `edition` changes, or for a newcomer who missed the latched grid."""

    def __init__(
        self,
        node: "PlannerNode",
        topic: str,
        draw: Callable[[Workbench], Grid],
        edition: Callable[[Workbench], object],
    ) -> None:
        self._node, self._draw, self._edition = node, draw, edition
        self._publisher = node.create_publisher(OccupancyGrid, topic, LATCHED)
        self._watchers = 0
        self._shown: object = None
        self._drawing: Future[None] | None = None

    def refresh(self) -> None:
        before, self._watchers = self._watchers, self._publisher.get_subscription_count()
        if self._watchers > before:
            self._shown = None
        if self._watchers and (self._drawing is None or self._drawing.done()):
            self._drawing = self._node.worker.call(self._publish, urgent=False)

    def _publish(self, bench: Workbench) -> None:
        if (edition := self._edition(bench)) != self._shown:
            self._shown = edition
            header = header_for(self._node, bench.frame)
            self._publisher.publish(grid_message(self._draw(bench), header))
