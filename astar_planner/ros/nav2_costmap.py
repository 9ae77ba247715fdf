"""Keep up with a Nav2 costmap by asking it for its grid after each of its updates.

Its topic lags by up to two updates, and the grid that is latched there may be of any age. But it
publishes the robot's footprint at the end of each update, and `get_costmap` has the newest grid.
"""

from functools import partial
from math import inf
from time import monotonic
from typing import Any

from geometry_msgs.msg import PolygonStamped
from rclpy.clock import Clock, ClockType

from astar_planner.maps.grid import Grid
from astar_planner.maps.nav2_scale import as_published
from astar_planner.ros.message_conversions import (
    as_written,
    check_length,
    pose_from_msg,
    seconds_from_msg,
)
from astar_planner.ros.optional_packages import nav2_services
from astar_planner.ros.qos import NEWEST_OF_ANY_PUBLISHER
from astar_planner.ros.status_publisher import StatusPublisher
from astar_planner.runtime.costmap_reads import CostmapReads
from astar_planner.runtime.frame_transformer import frame_name
from astar_planner.runtime.map_buffer import Patch, StampedGrid
from astar_planner.runtime.planner_runtime import PlannerRuntime

# The node polls while it is behind, and while no footprints say when to ask.
_POLL_SECONDS = 0.1
# If the service has given no usable grid for this long, the topic's grids are used.
_PATIENCE_SECONDS = 0.5
_LOST_CALL_SECONDS = 2.0
_MOST_READS_IN_A_ROW = 3


class Nav2Costmap:
    """It runs on the executor's thread. `topic` is the full name of the costmap's topic."""

    def __init__(
        self, node: Any, topic: str, runtime: PlannerRuntime, status: StatusPublisher
    ) -> None:
        self._node, self._runtime = node, runtime
        namespace = topic.removesuffix("/costmap")
        self._client = node.create_client(nav2_services.GetCostmap, f"{namespace}/get_costmap")
        on_footprint = status.refusing_bad("the costmap's footprint", self._on_footprint)
        self._footprints = node.create_subscription(
            PolygonStamped,
            f"{namespace}/published_footprint",
            on_footprint,
            NEWEST_OF_ANY_PUBLISHER,
        )
        steady = Clock(clock_type=ClockType.STEADY_TIME)
        poll = partial(status.refusing_bad("the costmap's grid", Nav2Costmap._on_poll), self)
        self._poll = node.create_timer(_POLL_SECONDS, poll, clock=steady)
        self._on_reply = status.refusing_bad("the costmap's grid", self._take_reply)
        self._call: Any = None
        self._called_at, self._behind_since, self._reads_left = -inf, inf, 0
        self._was_updated_during_call = False
        self._reads = CostmapReads()
        self._unused: StampedGrid | None = None
        self._unused_patches: list[Patch] = []
        """The topic's newest grid and the patches since, in case the service fails."""
        self._has_heard_footprint = self._footprint_since_topic = False

    def destroy(self) -> None:
        self._drop_call()
        self._node.destroy_timer(self._poll)
        self._node.destroy_subscription(self._footprints)
        self._node.destroy_client(self._client)
        # Its callbacks refer to this object, so only a rare full collection will free it.
        self._reads.last, self._unused, self._unused_patches = None, None, []

    def put_map(self, published: StampedGrid) -> None:
        """Take a grid from the topic. It is used only if the service gives none."""
        if not self._is_nav2():
            self._runtime.put_costmap(published, has_footprint=False)
            return
        self._reads.note_published(published.grid)
        self._unused, self._unused_patches = published, []
        self._note_topic()

    def put_patch(self, patch: Patch) -> None:
        if not self._is_nav2():
            self._runtime.inputs.put_patch(patch)
            return
        self._unused_patches.append(patch)
        self._note_topic()

    def _note_topic(self) -> None:
        """A footprint comes before each grid or patch, but it may have been lost on the way."""
        if not self._footprint_since_topic and self._poll.is_canceled():
            self._poll.reset()
        self._footprint_since_topic = False
        self._fall_back_on_topic()

    def _is_nav2(self) -> bool:
        """Other programs may name a topic `costmap` too."""
        return self._has_footprint() or bool(self._client.service_is_ready())

    def _has_footprint(self) -> bool:
        return bool(self._node.count_publishers(self._footprints.topic_name))

    def _is_behind(self) -> bool:
        return monotonic() - self._behind_since > _PATIENCE_SECONDS

    def _on_footprint(self, message: Any) -> None:
        self._has_heard_footprint = self._footprint_since_topic = True
        if self._poll.is_canceled():
            self._poll.reset()
        self._reads.note_update()
        self._refresh()
        corners = [(point.x, point.y) for point in message.polygon.points]
        frame, stamp = frame_name(message.header.frame_id), seconds_from_msg(message.header.stamp)
        self._runtime.put_costmap_footprint(corners, frame, stamp)

    def _on_poll(self) -> None:
        if self._call is None or monotonic() - self._called_at > _LOST_CALL_SECONDS:
            self._refresh()
        self._fall_back_on_topic()

    def _refresh(self) -> None:
        if not self._is_nav2():
            return
        self._behind_since = min(self._behind_since, monotonic())
        self._reads_left, self._was_updated_during_call = _MOST_READS_IN_A_ROW, True
        if monotonic() - self._called_at > _LOST_CALL_SECONDS:
            self._drop_call()
        if self._call is None and self._client.service_is_ready():
            self._read()
        self._fall_back_on_topic()

    def _fall_back_on_topic(self) -> None:
        if not self._is_behind():
            return
        published, self._unused = self._unused, None
        if published is not None:
            self._put_unless_cleared(published)
        while self._unused_patches:
            self._runtime.inputs.put_patch(self._unused_patches.pop(0))

    def _read(self) -> None:
        self._called_at, self._reads_left = monotonic(), self._reads_left - 1
        self._was_updated_during_call = False
        self._call = self._client.call_async(nav2_services.GetCostmap.Request())
        self._call.add_done_callback(self._on_reply)

    def _drop_call(self) -> None:
        if self._call is not None:
            self._client.remove_pending_request(self._call)
            self._call = None

    def _take_reply(self, call: Any) -> None:
        if call is not self._call:
            return
        self._call = None
        read = _grid_from(call.result().map)
        is_confirmed = self._reads.confirms(read.grid)
        if self._was_updated_during_call or (self._reads_left and not is_confirmed):
            self._read()
        if is_confirmed:
            self._behind_since, self._unused, self._unused_patches = inf, None, []
            if self._has_heard_footprint and self._call is None:
                self._poll.cancel()
            self._put_unless_cleared(read)

    def _put_unless_cleared(self, costmap: StampedGrid) -> None:
        if self._reads.believes(costmap.grid):
            self._runtime.put_costmap(costmap, self._has_footprint())


def _grid_from(costmap: Any) -> StampedGrid:
    """Turn a nav2_msgs/Costmap into the grid that the costmap's topic would carry."""
    header, layout = costmap.header, costmap.metadata
    check_length(len(costmap.data), layout.size_y, layout.size_x, "the costmap")
    cells = as_published(bytes(costmap.data)).reshape(layout.size_y, layout.size_x)
    grid = Grid(cells, as_written(layout.resolution), pose_from_msg(layout.origin))
    return StampedGrid(grid, frame_name(header.frame_id), seconds_from_msg(header.stamp))
