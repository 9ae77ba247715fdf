"""The runtime's view of TF, through tf2_ros where it is installed."""

from typing import Any

from rclpy.time import Time

from astar_planner.core.rigid_transforms import Matrix
from astar_planner.ros.callback_thread import CallbackThread
from astar_planner.ros.message_conversions import matrix_from_msg, seconds_from_msg
from astar_planner.ros.optional_packages import tf2_ros
from astar_planner.runtime.frame_transformer import CLOCK_HINT, frame_name

# Localisers date their transforms about a second ahead. Much more is another clock's time.
_MOST_SECONDS_AHEAD = 5.0


class TfListener:
    """A `TransformTree`. It is safe to call from any thread."""

    def __init__(self, node: Any, streams: CallbackThread | None = None) -> None:
        self.frames: frozenset[str] = frozenset()
        self._clock = node.get_clock()
        self._saw_future = False
        if tf2_ros is not None:
            self._buffer = tf2_ros.Buffer()
            self._listener = tf2_ros.TransformListener(self, streams or node)

    def now(self) -> float:
        return float(self._clock.now().nanoseconds * 1e-9)

    def newest(self, target: str, source: str) -> tuple[Matrix, float]:
        if tf2_ros is None:
            raise LookupError("it needs tf2_ros, which is not installed.")
        try:
            found = self._buffer.lookup_transform_core(target, source, Time())
            return _matrix(found), seconds_from_msg(found.header.stamp)
        except (tf2_ros.TransformException, ValueError) as error:
            cause = f"TF is stamped in the future. {CLOCK_HINT}" if self._saw_future else error
            raise LookupError(str(cause)) from None

    def at(self, target: str, source: str, stamp: float) -> Matrix | None:
        if tf2_ros is None:
            return None
        try:
            time = Time(nanoseconds=int(stamp * 1e9))
            return _matrix(self._buffer.lookup_transform_core(target, source, time))
        except (tf2_ros.TransformException, ValueError):
            return None

    def clear(self) -> None:
        if tf2_ros is not None:
            self._buffer.clear()

    # tf2_ros's listener calls these two methods, as it would call those of a buffer.

    def set_transform(self, transform: Any, authority: str) -> None:
        self._note_frames(transform)
        # After the clock restarts, one late message from before would hide all that follow it.
        stamp = seconds_from_msg(transform.header.stamp)
        self._saw_future = stamp > self.now() + _MOST_SECONDS_AHEAD
        if not self._saw_future:
            self._buffer.set_transform(transform, authority)

    def set_transform_static(self, transform: Any, authority: str) -> None:
        self._note_frames(transform)
        self._buffer.set_transform_static(transform, authority)

    def _note_frames(self, transform: Any) -> None:
        names = {frame_name(transform.header.frame_id), frame_name(transform.child_frame_id)}
        if not names <= self.frames:
            self.frames |= names  # This makes a new set, so other threads may go on reading.


def _matrix(stamped: Any) -> Matrix:
    transform = stamped.transform
    return matrix_from_msg(transform.translation, transform.rotation, "the transform")
