"""Bring poses into the map's frame, through tf2_ros where it is installed."""

from contextlib import suppress
from typing import Any

from rclpy.time import Time

from astar_planner.navigation.report import State, Unavailable
from astar_planner.ros.conversions import Located, Matrix, matrix_of, seconds_of
from astar_planner.ros.optional import tf2_ros

# Localisers date their transforms about a second ahead. Much more is another clock's time.
_MOST_SECONDS_AHEAD = 5.0
_CLOCK_HINT = "Is use_sim_time the same in every node?"


class Stale(Unavailable):
    """A source that has worked has fallen silent."""

    def __init__(self, what: str, age: float, tolerance: float) -> None:
        hint = f" {_CLOCK_HINT}" if age > 1e6 else ""
        message = f"{what} is {age:.1f} s old; transform_tolerance is {tolerance:g} s.{hint}"
        super().__init__(State.TF_ERROR, message)


class Transforms:
    """Safe to call from any thread. A transform that is not at hand raises `Unavailable`."""

    def __init__(self, node: Any, tolerance: float) -> None:
        self.tolerance = tolerance
        self._clock = node.get_clock()
        self._saw_future = False
        if tf2_ros is not None:
            self._buffer = tf2_ros.Buffer()
            self._listener = tf2_ros.TransformListener(self, node)

    def now(self) -> float:
        return float(self._clock.now().nanoseconds * 1e-9)

    def into(self, frame: str, place: Located) -> Located:
        """Return `place` in `frame`, as at its stamp if TF reaches back to that, or else as now."""
        if place.frame in ("", frame):
            return place._replace(frame=frame)
        return Located(self.lookup(frame, place.frame, place.stamp) @ place.matrix, frame)

    def lookup(self, target: str, source: str, stamp: float = 0.0) -> Matrix:
        link = f"transform from {source!r} to {target!r}"
        if tf2_ros is None:
            raise Unavailable(State.TF_ERROR, f"The {link} needs tf2_ros, which is not installed.")
        try:
            if stamp > 0:
                with suppress(tf2_ros.ExtrapolationException):
                    at_stamp = Time(nanoseconds=int(stamp * 1e9))
                    return _matrix(self._buffer.lookup_transform_core(target, source, at_stamp))
            latest = self._buffer.lookup_transform_core(target, source, Time())
            matrix = _matrix(latest)
        except (tf2_ros.TransformException, ValueError) as error:
            cause = f"TF is stamped in the future. {_CLOCK_HINT}" if self._saw_future else error
            raise Unavailable(State.TF_ERROR, f"There is no {link}: {cause}") from None
        # A chain of static transforms has no stamp, and never goes stale.
        if latest_stamp := seconds_of(latest.header.stamp):
            self.check_age(latest_stamp, f"The {link}")
        return matrix

    def check_age(self, stamp: float, what: str) -> None:
        if (age := self.now() - stamp) > self.tolerance:
            raise Stale(what, age, self.tolerance)

    def clear(self) -> None:
        """Forget all but the static transforms."""
        if tf2_ros is not None:
            self._buffer.clear()

    # The listener calls these two, as it would call its buffer's.

    def set_transform(self, transform: Any, authority: str) -> None:
        # One straggler from before a restart of the clock would shut out all that follow it.
        self._saw_future = seconds_of(transform.header.stamp) > self.now() + _MOST_SECONDS_AHEAD
        if not self._saw_future:
            self._buffer.set_transform(transform, authority)

    def set_transform_static(self, transform: Any, authority: str) -> None:
        self._buffer.set_transform_static(transform, authority)


def _matrix(stamped: Any) -> Matrix:
    return matrix_of(stamped.transform.translation, stamped.transform.rotation, "the transform")
