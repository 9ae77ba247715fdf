"""The node's runtime with its real threads, but with no ROS round it."""

from floors import GOAL, START
from waiting import result, wait_for

from astar_planner import Planner, Settings
from astar_planner.core.readings import checked_scan
from astar_planner.core.rigid_transforms import matrix_from, quaternion_z_w
from astar_planner.runtime.frame_transformer import StampedPose
from astar_planner.runtime.map_buffer import StampedGrid
from astar_planner.runtime.plan_request import PlanRequest
from astar_planner.runtime.planner_runtime import PlannerRuntime
from astar_planner.runtime.sensor_buffer import SensorMessage


def stamped(x, y, yaw=0.0, *, z=0.0, frame="", stamp=0.0):
    return StampedPose(matrix_from((x, y, z), (0.0, 0.0, *quaternion_z_w(yaw))), frame, stamp)


class TransformTable:
    """A `TransformTree` that knows only the direct links that it is given."""

    def __init__(self):
        self.time, self._links = 100.0, {}

    def link(self, target, source, *pose, z=0.0, stamp=0.0):
        self._links = self._links | {(target, source): (stamped(*pose, z=z).matrix, stamp)}

    @property
    def frames(self):
        return frozenset(frame for link in self._links for frame in link)

    def now(self):
        return self.time

    def newest(self, target, source):
        return self._links[target, source]

    def at(self, target, source, stamp):
        matrix, own_stamp = self._links.get((target, source), (None, None))
        return matrix if own_stamp == stamp else None

    def clear(self):
        self._links = {link: value for link, value in self._links.items() if not value[1]}


class Recorder:
    """Keeps all the outputs of a runtime or a state machine."""

    def __init__(self):
        self.paths, self.reports, self.warnings, self.errors = [], [], [], []
        self.publish_path, self.publish_report = self.paths.append, self.reports.append
        self.sensor_warnings = [""]
        self.publish_sensor_warning = self.sensor_warnings.append
        self.log_warning, self.log_error = self.warnings.append, self.errors.append


class RuntimeRig(Recorder):
    def __init__(self):
        super().__init__()
        self.tf, self.runtime, self.loads = TransformTable(), None, []
        self._paths_read = 0

    def start(self, grid=None, map_topic="map", **settings):
        """With no deadline, a loaded machine plans the same paths."""
        Planner()  # Compile now, if need be, rather than within a test's patience.
        settings = Settings(**{"deadline": 0.0} | settings)
        self.runtime = PlannerRuntime(settings, self.tf, self, map_topic)
        self.runtime.start(lambda: self.loads.append(True))
        self.runtime.activate()
        if grid is not None:
            self.put_map(grid)
        return self.runtime

    def drive(self, grid, start=START, goal=GOAL, **settings):
        """Start with all that a path needs, and return the path."""
        self.start(grid, **settings)
        self.runtime.put_initial_pose(stamped(*start))
        self.runtime.set_goal(stamped(*goal))
        return self.next_path()

    def configure(self, **changes):
        self.runtime.configure(self.runtime.inputs.settings.updated(changes))

    def put_map(self, grid, frame="map"):
        self.runtime.inputs.put_map(StampedGrid(grid, frame))

    def put_mask(self, grid, frame="map"):
        self.runtime.inputs.put_mask(StampedGrid(grid, frame))

    def put_scan(self, scan, frame="base_link", topic="scan", stamp=0.0):
        """`scan` holds the keywords of `add_scan`."""
        self.runtime.sensors.buffer.put(topic, SensorMessage(checked_scan(**scan), frame, stamp))
        self.runtime.sensors.wake()

    def ask(self, start, *waypoints, **options):
        request = PlanRequest(start, waypoints, **options)
        self.runtime.submit(request)
        return result(request.answer)

    def on_worker(self, job):
        return result(self.runtime.worker.call(job, urgent=False))

    def next_path(self, condition=len):
        """Return the poses of the first path after the last one returned that meet `condition`."""

        def found():
            while self._paths_read < len(self.paths):
                self._paths_read += 1
                if condition((path := self.paths[self._paths_read - 1]).poses):
                    return path
            return None

        return wait_for(found, lambda: f"such path (reports: {self.reports[-1:]})").poses

    def next_empty_path(self):
        self.next_path(lambda poses: not len(poses))

    def wait_for_report(self, *words):
        def found():
            newest = self.reports[-1] if self.reports else ""
            return all(word in str(newest) for word in words) and newest

        return wait_for(found, lambda: f"{words} (reports: {self.reports[-1:]})")
