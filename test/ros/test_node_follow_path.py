"""`follow_path`, against a real action server that stands in for Nav2's controller."""

import pytest
from ros_harness import result, wait_for

nav2 = pytest.importorskip("nav2_msgs.action")

# ruff: noqa: E402
from action_msgs.srv import CancelGoal
from floors import GOAL, PILLAR, START, WALL, is_detour, is_straight, room
from nav2_msgs.srv import ClearEntireCostmap
from rclpy.action import ActionServer, CancelResponse, GoalResponse
from rclpy.callback_groups import ReentrantCallbackGroup
from rclpy.task import Future
from std_srvs.srv import Trigger

from astar_planner.ros.message_conversions import poses_from_msg


class ControllerServer:
    """As in Nav2, a new goal aborts the running one."""

    def __init__(self, rig):
        self.rig, self.accepts = rig, True
        self.goals, self.endings, self._running = [], [], None
        server = ActionServer(
            rig.node,
            nav2.FollowPath,
            "follow_path",
            self._execute,
            callback_group=ReentrantCallbackGroup(),
            goal_callback=lambda _: GoalResponse.ACCEPT if self.accepts else GoalResponse.REJECT,
            cancel_callback=self._cancel,
        )
        rig.callback(rig.on_executor, server.destroy)

    def path(self, number):
        wait_for(lambda: len(self.goals) >= number, f"path number {number}")
        return poses_from_msg(self.goals[number - 1].path)

    def end(self, how):
        self.rig.on_executor(self._end, how)

    def wait_for_cancellation(self, count=1):
        wait_for(lambda: self.endings.count("canceled") == count, "cancellation")

    def _cancel(self, handle):
        if self.goals and handle.request is self.goals[-1]:
            self._end("canceled")
        return CancelResponse.ACCEPT

    def _end(self, how):
        if self._running is not None and not self._running.done():
            self._running.set_result(how)
            self.rig.node.executor.wake()

    async def _execute(self, handle):
        self._end("abort")
        self._running = ending = Future(executor=self.rig.node.executor)
        self.goals.append(handle.request)
        if handle.is_cancel_requested:
            self._end("canceled")
        how = await ending
        getattr(handle, how)()
        self.endings.append(how)
        return nav2.FollowPath.Result()


@pytest.fixture
def controller(rig):
    return ControllerServer(rig)


def test_it_is_sent_a_path_a_replacement_and_cancellations(rig, controller):
    rig.start_driving(room(), follow_path=True, controller_id="Pursuit", goal_checker_id="Exact")
    assert is_straight(controller.path(1))
    sent = controller.goals[0]
    assert (sent.controller_id, sent.goal_checker_id) == ("Pursuit", "Exact")
    assert sent.path.header.frame_id == "map"
    rig.paths_read = len(rig.paths)
    rig.next_path()  # A repeat is not sent on.
    rig.send_map(room(PILLAR))
    assert is_detour(controller.path(2))
    rig.wait_for_state("OK")

    cancelled = controller.endings.count("canceled")
    rig.send_map(room(WALL))
    controller.wait_for_cancellation(cancelled + 1)
    rig.send_map(room())
    assert is_straight(controller.path(3))
    rig.call(Trigger, "cancel")
    controller.wait_for_cancellation(cancelled + 2)
    assert len(controller.goals) == 3


def test_its_result_decides_when_the_goal_is_reached(rig, controller):
    rig.start_driving(room(), follow_path=True)
    controller.path(1)
    rig.send_initial_pose(*GOAL)
    rig.next_path(lambda path: len(path) == 1)
    rig.wait_for_state("OK")
    controller.end("succeed")
    rig.wait_for_state("GOAL_REACHED", "controller")
    rig.next_empty_path()


def test_one_that_is_missing_rejects_or_aborts_shows_in_the_status(rig):
    rig.start_driving(room(), follow_path=True)
    rig.wait_for_state("CONTROLLER_ERROR", "no controller server", "/follow_path")
    controller = rig.on_executor(ControllerServer, rig)
    controller.accepts = False
    rig.wait_for_state("CONTROLLER_ERROR", "rejected")
    controller.accepts = True
    rig.wait_for_state("OK")
    controller.path(1)
    controller.end("abort")
    wait_for(lambda: any("aborted" in status.message for status in rig.statuses))
    assert is_straight(controller.path(2)), "the same route is sent again"
    rig.wait_for_state("OK")


def test_if_it_keeps_aborting_its_costmap_is_cleared(rig, controller):
    clears, name = [], "local_costmap/clear_entirely_local_costmap"
    rig.node.create_service(ClearEntireCostmap, name, lambda _, reply: clears.append(1) or reply)
    rig.start_driving(room(), follow_path=True)
    rig.keep_sending(lambda: controller.end("abort"))
    wait_for(lambda: clears)
    assert len(controller.goals) > 1


def test_a_path_that_someone_else_cancels_is_not_sent_again(rig, controller):
    rig.start_driving(room(), follow_path=True)
    controller.path(1)
    operator = rig.node.create_client(CancelGoal, "follow_path/_action/cancel_goal")
    wait_for(operator.service_is_ready)
    result(rig.on_executor(operator.call_async, CancelGoal.Request()))
    rig.wait_for_state("CONTROLLER_ERROR", "cancelled")
    rig.paths_read = len(rig.paths)
    rig.next_path()
    rig.send_goal(5.0, 5.0)
    assert tuple(controller.path(2)[-1]) == (5.0, 5.0, 0.0)


def test_one_that_restarts_is_sent_the_path_again(rig, controller):
    rig.start_driving(room(), follow_path=True)
    controller.path(1)
    # To DDS, a server that has crashed is still there when its successor starts.
    successor = rig.on_executor(ControllerServer, rig)
    assert is_straight(successor.path(1))


def test_it_is_off_by_default_and_follows_the_parameter_and_the_lifecycle(rig, controller):
    rig.start_driving(room())
    assert not controller.goals
    assert rig.set_parameters(follow_path=True).successful
    controller.path(1)
    assert rig.set_parameters(follow_path=False).successful
    controller.wait_for_cancellation()
    assert rig.set_parameters(follow_path=True).successful
    wait_for(lambda: len(controller.goals) > len(controller.endings))
    result(rig.planner.executor.create_task(rig.planner.trigger_deactivate))
    controller.wait_for_cancellation(2)


def test_ctrl_c_stops_the_controller(rig, controller):
    process = rig.start_process("-p", "follow_path:=true")
    rig.wait_for_planner()
    rig.drive(room())
    controller.path(1)
    assert process.stop() == 0
    controller.wait_for_cancellation()
    assert "Traceback" not in process.output


def test_a_round_trip_is_sent_a_leg_at_a_time_and_ends_only_after_the_last(rig, controller):
    rig.start_with(room(), follow_path=True)
    rig.send_initial_pose(*START)
    rig.send_waypoints(GOAL, START)
    assert controller.path(1)[-1, :2] == pytest.approx(GOAL[:2])
    rig.send_initial_pose(GOAL[0] - 0.22, GOAL[1])  # Near enough for the controller alone.
    rig.next_path(lambda poses: len(poses) and poses[0, 0] > 8)
    controller.end("succeed")
    assert controller.path(2)[-1, :2] == pytest.approx(START[:2])
    rig.wait_for_state("OK", "1 of 2")
    controller.end("succeed")
    rig.wait_for_state("GOAL_REACHED")
