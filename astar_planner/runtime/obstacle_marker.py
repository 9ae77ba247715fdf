"""The thread that turns the sensors' messages into marks, however busy the worker is."""

from collections.abc import Callable
from math import inf
from threading import Event, Lock, Thread
from time import monotonic

from astar_planner.core.settings import Settings
from astar_planner.maps.marks import Marks, load_marks_kernels
from astar_planner.navigation.status_report import NodeState, Unavailable
from astar_planner.runtime.frame_transformer import FrameTransformer
from astar_planner.runtime.input_buffer import InputBuffer
from astar_planner.runtime.pose_sources import PoseSources
from astar_planner.runtime.sensor_buffer import SensorBuffer

# TF is mostly a few milliseconds behind a message. For so long it is polled often, then seldom.
_SOON_SECONDS, _OFTEN_SECONDS, _SELDOM_SECONDS = 0.05, 0.004, 0.1
# Loading the kernels takes less than this, and compiling them far longer.
_LOADING_SECONDS = 0.5


class ObstacleMarker:
    """Put messages into `buffer`, and then call `wake`. The marks go to the input buffer."""

    def __init__(
        self,
        inputs: InputBuffer,
        transformer: FrameTransformer,
        robot: PoseSources,
        show_warning: Callable[[str], None],
    ) -> None:
        self.buffer = SensorBuffer(transformer, _with_topics_read(inputs.settings))
        self._inputs, self._robot, self._show_warning = inputs, robot, show_warning
        self._marks, self._frame, self._lock = Marks(), "", Lock()
        self._woken, self._closing, self._starting = Event(), Event(), Lock()
        self._thread = Thread(target=self._run, name="sensors", daemon=True)
        self._woken_at, self._loading_since = -inf, inf
        self._crash = self._warning = ""

    def wake(self) -> None:
        """The first call starts the thread, so without a sensor there is none."""
        self._woken_at = monotonic()
        with self._starting:
            if self._thread.ident is None:
                self._loading_since = self._woken_at
                self._thread.start()
        self._woken.set()

    def configure(self, settings: Settings) -> None:
        before = self.buffer.sensors
        self.buffer.configure(_with_topics_read(settings))
        if before.keys() - self.buffer.sensors.keys():  # Nothing else might ever clear its marks.
            self.clear()
        self._woken.set()

    def clear(self) -> int:
        """Forget the marks, and return how many there were."""
        with self._lock:
            count = len(self._marks.points)
            self._marks.clear()
            if count:
                self._inputs.put_marks(self._marks.points, self._frame)
        return count

    def reset(self) -> None:
        """Forget the marks, and that any sensor was heard."""
        self.buffer.reset()
        self.clear()
        self._woken.set()

    def require_sight(self) -> None:
        """Raise `Unavailable` if the robot must stop because a sensor has failed."""
        if self._robot.is_initial_pose:
            return
        if self._loading_since < inf:
            if monotonic() - self._loading_since > _LOADING_SECONDS:
                raise Unavailable(NodeState.WAITING_FOR_MAP, "Loading the kernels for sensors.")
        elif reason := self._crash or self.buffer.reason_to_stop(needs_all=False):
            raise Unavailable(NodeState.SENSOR_ERROR, reason)

    def close(self) -> None:
        """Compiling cannot be stopped, so the thread may outlive this call."""
        self._closing.set()
        self._woken.set()
        if self._thread.is_alive():
            self._thread.join(1.0)

    def _run(self) -> None:
        while True:
            self._woken.clear()
            if self._closing.is_set():
                return
            try:
                load_marks_kernels()
                self._take_readings()
            except Exception as error:  # The robot must not drive on blind.
                self._crash = f"A sensor's message could not be taken in: {error!r}"
            self._loading_since = inf
            is_soon = monotonic() - self._woken_at < _SOON_SECONDS
            poll = _OFTEN_SECONDS if is_soon and not self._warning else _SELDOM_SECONDS
            self._woken.wait(poll if self.buffer.is_waiting else None)

    def _take_readings(self) -> None:
        newest, settings = self._inputs.newest_map, self.buffer.settings
        if newest is None or self._robot.has_only_initial_pose(newest.frame, settings):
            self.buffer.reset()
        else:
            if newest.frame != self._frame:
                self.clear()
            for reading in self.buffer.place(newest.frame).values():
                with self._lock:
                    self._frame, self._crash = newest.frame, ""
                    if self._marks.add(reading, newest.grid, settings):
                        self._inputs.put_marks(self._marks.points, newest.frame)
        if (warning := self.buffer.warning) != self._warning:
            self._warning = warning
            self._show_warning(warning)


def _with_topics_read(settings: Settings) -> Settings:
    """A Nav2 costmap has the sensors in it already, and an initialpose does not follow them."""
    if settings.map_type == "costmap" or settings.pose_source == "initialpose":
        return settings.updated({"scan_topics": (), "cloud_topics": ()})
    return settings
