"""Keeping up with a costmap, against a real node that publishes and serves one as Nav2 does."""

import weakref
from array import array
from types import SimpleNamespace

import numpy as np
import pytest
from ros_harness import result, wait_for

nav2_services = pytest.importorskip("nav2_msgs.srv")

# ruff: noqa: E402
from floors import GOAL, PILLAR, START, WALL, is_detour, is_straight, room
from garbage import no_collection
from geometry_msgs.msg import Point32, PolygonStamped
from nav2_msgs.action import ComputePathToPose
from nav_msgs.srv import GetPlan

from astar_planner.core.footprint import outline_of
from astar_planner.ros.message_conversions import poses_from_msg

CORNER = np.s_[0, 0]


class Costmap:
    """Its topic has only the first grid. `half_drawn` grids are served once each."""

    def __init__(self, rig, grid):
        self.rig, self.grid, self.half_drawn, self.reads = rig, grid, [], 0
        self._service = rig.node.create_service(
            nav2_services.GetCostmap, "global/get_costmap", self._serve
        )
        self._footprints = rig.node.create_publisher(
            PolygonStamped, "global/published_footprint", 1
        )
        rig.send_map(grid, "global/costmap")

    def update(self, grid, corners=((0.2, 0.2), (-0.2, 0.2), (0.0, -0.2))):
        """Change the grid, and wait until it has been read."""
        wait_for(self._footprints.get_subscription_count)
        self.grid, reads = grid, self.reads
        footprint = PolygonStamped(header=self.rig.header())
        footprint.polygon.points = [Point32(x=x, y=y) for x, y in corners]
        self._footprints.publish(footprint)
        wait_for(lambda: self.reads > reads)

    def lose_replies(self):
        self._service.send_response = lambda *_: None

    def _serve(self, _, reply):
        grid = self.half_drawn.pop() if self.half_drawn else self.grid
        reply.map.header, layout = self.rig.header(), reply.map.metadata
        (layout.size_y, layout.size_x), layout.resolution = grid.data.shape, grid.resolution
        costs = np.select([grid.data == 100, grid.data == -1], [254, 255], 0).astype(np.uint8)
        reply.map.data = array("B", costs.tobytes())
        self.reads += 1
        return reply


def start(rig, grid, **settings):
    costmap = Costmap(rig, grid)
    rig.start_planner("map:=global/costmap", **settings)
    return costmap


def ask(rig, goal=GOAL):
    """Return the future of the result."""
    request = ComputePathToPose.Goal(
        start=rig.stamped(*START), goal=rig.stamped(*goal), use_start=True
    )
    client = rig.action(ComputePathToPose, "compute_path_to_pose")
    handle = result(rig.on_executor(client.send_goal_async, request))
    return rig.on_executor(handle.get_result_async)


def path_for(rig):
    return poses_from_msg(result(ask(rig)).result.path)


def test_a_node_that_starts_late_plans_on_the_newest_grid_and_not_the_latched_one(rig):
    costmap = Costmap(rig, room(CORNER))
    costmap.grid = room(PILLAR)
    rig.start_planner("map:=global/costmap")
    rig.send_initial_pose(*START)
    rig.send_goal(*GOAL)
    assert is_detour(rig.next_path())


def test_each_update_is_fetched_though_nothing_is_published(rig):
    costmap = start(rig, room(CORNER))
    costmap.update(room(CORNER))
    rig.send_initial_pose(*START)
    rig.send_goal(*GOAL)
    assert is_straight(rig.next_path())
    costmap.update(room(PILLAR))
    rig.next_path(is_detour)


def test_a_grid_that_is_half_drawn_or_just_cleared_is_never_planned_on(rig):
    costmap = start(rig, room(WALL))
    costmap.update(room(WALL))
    rig.send_initial_pose(*START)
    rig.send_goal(*GOAL)
    rig.wait_for_state("NO_PATH")
    costmap.half_drawn = [room(CORNER)]
    costmap.update(room(WALL))
    wait_for(lambda: not costmap.half_drawn)
    reads, cleared = costmap.reads, room(np.s_[:], value=-1)
    costmap.update(cleared)
    wait_for(lambda: costmap.reads >= reads + 2)
    rig.send_map(cleared, "global/costmap")
    rig.send_patch(0, 0, cleared.data, "global/costmap_updates")
    costmap.update(cleared)
    rig.paths_read = len(rig.paths)
    assert not any(path.poses for path in rig.paths)
    costmap.grid = room(PILLAR)
    stop = rig.keep_sending(lambda: costmap.update(room(PILLAR)))
    assert is_detour(rig.next_path())
    stop()


def test_a_costmap_that_stays_blank_is_believed(rig):
    costmap = start(rig, room(WALL))
    rig.send_initial_pose(*START)
    rig.send_goal(*GOAL)
    rig.wait_for_state("NO_PATH")
    stop = rig.keep_sending(lambda: costmap.update(room()))
    assert is_straight(rig.next_path())
    stop()


def test_after_a_malformed_reply_the_last_grid_stays_and_the_topic_serves(rig):
    costmap = start(rig, room(PILLAR))
    wait_for(lambda: is_detour(path_for(rig)))
    costmap.update(SimpleNamespace(data=room(CORNER).data, resolution=float("nan")))
    rig.wait_for_refusal("costmap's grid", "resolution")
    assert is_detour(path_for(rig))
    rig.keep_sending(lambda: rig.send_map(room(CORNER), "global/costmap"))
    wait_for(lambda: is_straight(path_for(rig)))


def start_up_to_date(rig):
    """Return once the node has stopped polling, and so relies on the footprints."""
    costmap = start(rig, room(CORNER))
    rig.wait_for_state("IDLE")
    costmap.update(room(CORNER, (1, 1)))
    wait_for(lambda: rig.planner.runtime.inputs.newest_map.grid.data[1, 1])
    wait_for(rig.planner._costmap._poll.is_canceled)
    return costmap


@pytest.mark.parametrize("is_patch", [True, False])
def test_the_first_update_that_the_service_does_not_answer_comes_from_the_topic(rig, is_patch):
    costmap = start_up_to_date(rig)
    costmap.lose_replies()
    costmap.update(room(WALL))
    if is_patch:
        rig.send_patch(0, 50, np.full((60, 1), 100), "global/costmap_updates")
    else:
        rig.send_map(room(WALL), "global/costmap")
    wait_for(lambda: not len(path_for(rig)))


def test_a_published_grid_counts_though_its_footprint_was_lost(rig):
    costmap = start_up_to_date(rig)
    rig.send_map(costmap.grid, "global/costmap")
    wait_for(lambda: not rig.planner._costmap._footprint_since_topic)
    costmap.grid = room(WALL)
    rig.send_map(costmap.grid, "global/costmap")
    wait_for(lambda: not len(path_for(rig)))


def test_cleaning_up_frees_the_grids_without_the_garbage_collector(rig):
    start_up_to_date(rig)
    with no_collection():
        grid = weakref.ref(rig.planner._costmap._reads.last)
        for step in ("deactivate", "cleanup", "configure"):
            result(rig.planner.executor.create_task(getattr(rig.planner, f"trigger_{step}")))
        wait_for(lambda: grid() is None)


@pytest.mark.parametrize("tolerance, code", [(0.2, 208), (0.0, 206)])
def test_a_blocked_goal_has_the_code_that_navfn_gives(rig, tolerance, code):
    start(rig, room(PILLAR), goal_tolerance=tolerance)
    rig.wait_for_state("IDLE")
    assert result(ask(rig, (5.05, 3.05))).result.error_code == code


def test_the_retry_of_a_failure_waits_for_the_cleared_costmap(rig):
    costmap = start(rig, room(WALL))
    rig.wait_for_state("IDLE")
    costmap.update(room(WALL, CORNER))
    wait_for(lambda: rig.planner.runtime.inputs.newest_map.grid.data[CORNER])
    assert not len(path_for(rig))
    retry = ask(rig)
    other = rig.call(GetPlan, "get_plan", start=rig.stamped(*START), goal=rig.stamped(2.0, 2.0))
    assert other.plan.poses and not retry.done()
    costmap.update(room(CORNER))
    assert is_straight(poses_from_msg(result(retry).result.path))


def test_with_headings_and_no_footprint_the_costmaps_is_used(rig):
    tf2_ros = pytest.importorskip("tf2_ros")
    from geometry_msgs.msg import TransformStamped

    costmap = start(rig, room(CORNER), motion_model="lattice")
    rig.wait_for_state("WAITING_FOR_MAP", "published_footprint")
    robot = TransformStamped(header=rig.header(), child_frame_id="base_link")
    robot.transform.translation.x = 1.0
    tf2_ros.StaticTransformBroadcaster(rig.node).sendTransform(robot)
    triangle = (1.5, 0.0), (0.8, 0.2), (0.8, -0.2)
    wait_for(lambda: costmap.update(room(CORNER), triangle) or rig.status.startswith("IDLE"))
    costmap.update(room(WALL), ((500.0, 500.0), (-500.0, 500.0), (0.0, -500.0)))
    rig.wait_for_refusal("costmap's footprint")
    wait_for(lambda: rig.planner.runtime.inputs.newest_map.grid.data[WALL].all())
    footprint = rig.planner.runtime.inputs.settings.footprint
    assert outline_of(footprint) == ((0.5, 0.0), (-0.2, 0.2), (-0.2, -0.2))
