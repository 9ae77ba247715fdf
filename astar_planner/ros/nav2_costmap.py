"""Keep up with a Nav2 costmap by asking it for its grid after each of its updates.

Its topic lags by up to two updates, and the grid that is latched there may be of any age. But it
publishes the robot's footprint at the end of each update, and `get_costmap` has the newest grid.
"""

from math import inf
from time import monotonic
from typing import Any

import numpy as np
from geometry_msgs.msg import PolygonStamped
from rclpy.clock import Clock, ClockType

from astar_planner.maps.grid import Grid
from astar_planner.ros.message_conversions import grid_from_costmap_msg, seconds_from_msg
from astar_planner.ros.optional_packages import nav2_services
from astar_planner.ros.qos import NEWEST_OF_ANY_PUBLISHER
from astar_planner.ros.status_publisher import StatusPublisher
from astar_planner.runtime.frame_transformer import frame_name
from astar_planner.runtime.map_buffer import StampedGrid
from astar_planner.runtime.planner_runtime import PlannerRuntime

# Until a footprint has been heard, nothing says when to ask.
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
        self._poll = node.create_timer(_POLL_SECONDS, self._refresh, clock=steady)
        self._on_reply = status.refusing_bad("the costmap's grid", self._take_reply)
        self._call: Any = None
        self._called_at, self._behind_since, self._reads_left = -inf, inf, 0
        self._last_read: StampedGrid | None = None
        self._may_be_blank = False

    def destroy(self) -> None:
        self._drop_call()
        self._node.destroy_timer(self._poll)
        self._node.destroy_subscription(self._footprints)
        self._node.destroy_client(self._client)

    def put_published(self, published: StampedGrid) -> None:
        """Take a grid from the topic. It is used only if the service gives none."""
        self._may_be_blank = _is_blank(published.grid)
        is_behind = monotonic() - self._behind_since > _PATIENCE_SECONDS
        if is_behind or not self._client.service_is_ready():
            self._put(published)
        else:
            self._refresh()

    def _on_footprint(self, message: Any) -> None:
        self._poll.cancel()
        if self._last_read is not None:  # A grid that is still blank after an update is truly so.
            self._may_be_blank = _is_blank(self._last_read.grid)
        self._refresh()
        corners = [(point.x, point.y, point.z) for point in message.polygon.points]
        frame, stamp = frame_name(message.header.frame_id), seconds_from_msg(message.header.stamp)
        self._runtime.put_costmap_footprint(corners, frame, stamp)

    def _refresh(self) -> None:
        if not self._client.service_is_ready():
            return
        self._behind_since = min(self._behind_since, monotonic())
        self._reads_left = _MOST_READS_IN_A_ROW
        if monotonic() - self._called_at > _LOST_CALL_SECONDS:
            self._drop_call()
        if self._call is None:
            self._read()

    def _read(self) -> None:
        self._called_at, self._reads_left = monotonic(), self._reads_left - 1
        self._call = self._client.call_async(nav2_services.GetCostmap.Request())
        self._call.add_done_callback(self._on_reply)

    def _drop_call(self) -> None:
        if self._call is not None:
            self._client.remove_pending_request(self._call)
            self._call = None

    def _take_reply(self, call: Any) -> None:
        """Nav2 does not lock the grid for its service, so walls may be missing from a reply.

        During an update the grid is half drawn, so a change counts only when two reads agree.
        From a clear to the next update it is blank.
        """
        if call is not self._call:
            return
        self._call = None
        before, read = self._last_read, grid_from_costmap_msg(call.result().map)
        self._last_read = read
        is_confirmed = before is not None and _are_equal(before.grid, read.grid)
        was_updated_meanwhile = self._reads_left == _MOST_READS_IN_A_ROW
        if was_updated_meanwhile or (self._reads_left and not is_confirmed):
            self._read()
        if is_confirmed and (self._may_be_blank or not _is_blank(read.grid)):
            self._put(read)
            self._behind_since = inf

    def _put(self, costmap: StampedGrid) -> None:
        has_footprint = bool(self._node.count_publishers(self._footprints.topic_name))
        self._runtime.put_costmap(costmap, has_footprint)


def _is_blank(grid: Grid) -> bool:
    return bool(grid.data.min() == grid.data.max())


def _are_equal(one: Grid, other: Grid) -> bool:
    is_same_place = (one.resolution, one.origin) == (other.resolution, other.origin)
    return is_same_place and np.array_equal(one.data, other.data)
