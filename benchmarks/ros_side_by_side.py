"""The planner node in a process of its own, and a library planner that is given the same work."""

import os
import struct
from pathlib import Path
from queue import SimpleQueue
from time import perf_counter, sleep

import numpy as np
from ros_harness import PATIENCE, Rig

# isort: split
from geometry_msgs.msg import PoseStamped
from rclpy.serialization import serialize_message

from astar_planner import Status
from benchmarks.report import timed
from benchmarks.workloads import planner_on

NODE_SETTINGS = ("deadline:=0", "allow_unknown:=false", "max_planning_time:=0")


class SideBySide(Rig):
    """Times run from just before a message is sent until its answer reaches a callback here."""

    def __init__(self, grid):
        self._arrivals = SimpleQueue()
        super().__init__()
        self.grid, self.library = grid.copy(), planner_on(grid)
        self.random = np.random.default_rng(0)
        self._free = np.flatnonzero(self.library.cost_grid().data == 0)
        self.start = self._well_connected_place()

    def listen(self, kind, topic, qos=1000):
        if topic != "plan":
            return super().listen(kind, topic, qos)
        # Python takes longer to decode a path than the node takes to plan it.
        self.node.create_subscription(kind, topic, self.note_arrival, qos, raw=True)
        return []

    def note_arrival(self, message):
        self._arrivals.put((perf_counter(), message))

    def launch(self, settings=NODE_SETTINGS):
        """Start the node, with its map latched beforehand as on a robot."""
        self.send_map(self.grid)
        options = [word for setting in settings for word in ("-p", setting)]
        self.process = self.start_process(*options)
        self.send_initial_pose(*self.start)

    def settle(self):
        """Let the node and the library finish their idle work."""
        self.library.prepare()
        self.wait_for_planner()
        busy = -1.0
        while busy + 0.02 < (busy := self.cpu_seconds()):
            sleep(0.4)

    def cpu_seconds(self, process=None):
        pid = (process or self.process).popen.pid
        fields = Path(f"/proc/{pid}/stat").read_text().split(")")[-1].split()
        return (int(fields[11]) + int(fields[12])) / os.sysconf("SC_CLK_TCK")

    def goals(self, count, within=np.inf):
        """Return seeded places that can be reached, at most `within` metres from the start."""
        goals = []
        while len(goals) < count:
            goal = self._random_place()
            near = 3 < np.hypot(goal[0] - self.start[0], goal[1] - self.start[1]) <= within
            if near and self.library.plan_aside(self.start, goal).status is Status.OK:
                goals.append(goal)
        return goals

    def until(self, send, is_answer):
        """Return the seconds from `send()` to the first arrival that `is_answer`, and that."""
        while not self._arrivals.empty():
            self._arrivals.get()
        began = perf_counter()
        send()
        while True:
            arrived, message = self._arrivals.get(timeout=4 * PATIENCE)
            if is_answer(message):
                return arrived - began, message

    def until_path(self, topic, message, is_answer):
        """Publish `message`, and return the seconds until a path whose x and y `is_answer`."""
        publisher, data = self._publishers[topic], serialize_message(message)
        return self.until(
            lambda: publisher.publish(data),
            lambda path: isinstance(path, bytes) and is_answer(_positions(path)),
        )[0]

    def time_goal(self, goal):
        """Return the library's and the node's seconds for a new goal."""
        self.publisher(PoseStamped, "goal_pose")
        library, plan = timed(self.library.plan, self.start, goal)
        assert plan.status is Status.OK, plan.message
        self.plan = plan

        def ends_there(path):
            return len(path) and np.allclose(path[-1], plan.poses[-1, :2])

        return library, self.until_path("goal_pose", self.stamped(*goal), ends_there)

    def until_done(self, call):
        """Return the seconds until the future that `call()` returns is done, and its result."""

        def send():
            self.node.executor.create_task(lambda: call().add_done_callback(self.note_arrival))

        seconds, future = self.until(send, lambda arrival: not isinstance(arrival, bytes))
        return seconds, future.result()

    def _random_place(self):
        row, col = divmod(int(self.random.choice(self._free)), self.grid.data.shape[1])
        return (*self.grid.to_world(row + 0.5, col + 0.5), 0.0)

    def _well_connected_place(self):
        while True:
            place, *others = (self._random_place() for _ in range(3))
            if all(self.library.plan_aside(other, place).status is Status.OK for other in others):
                return place


def _positions(path):
    """Return x and y from a serialised Path in frame "map": each pose then takes 72 bytes."""
    (count,) = struct.unpack_from("<I", path, 20)
    return np.frombuffer(path, np.float64, 9 * count, 28 * bool(count)).reshape(-1, 9)[:, 2:4]
