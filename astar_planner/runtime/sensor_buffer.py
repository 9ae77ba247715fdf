"""Holds each sensor's messages until they can be placed, and knows which sensors work."""

from dataclasses import dataclass, field
from threading import Lock
from typing import NamedTuple

from astar_planner.core.readings import Cloud, Reading, Scan
from astar_planner.core.settings import Settings
from astar_planner.runtime.frame_transformer import CLOCK_HINT, FrameTransformer
from astar_planner.runtime.sensor_placement import NotPlaced, SensorPlacement

_MOST_WAITING = 16


class SensorMessage(NamedTuple):
    data: Scan | Cloud
    frame: str
    """Empty for the robot's own frame."""
    stamp: float
    """0 for the time at which it arrives."""


@dataclass
class Sensor:
    """Times are on the clock that stamps the transforms."""

    newest: Reading | None = None
    """In the frame that `place` was last asked for."""
    heard_at: float | None = None
    used_at: float | None = None
    """When the message of the newest reading arrived."""
    failure: str = ""
    """Why a message could not be used, if none has been used since."""
    waiting: list[tuple[float, SensorMessage]] = field(default_factory=list)


class SensorBuffer:
    """Safe to call from any thread. Give `placement` the odometry."""

    def __init__(self, transformer: FrameTransformer, settings: Settings) -> None:
        self.placement = SensorPlacement(transformer)
        self.sensors: dict[str, Sensor] = {}
        """One for each topic of the settings."""
        self._now, self._lock, self._frame = transformer.tree.now, Lock(), ""
        self.configure(settings)

    def configure(self, settings: Settings) -> None:
        with self._lock:
            self.settings, topics = settings, (*settings.scan_topics, *settings.cloud_topics)
            self.sensors = {topic: self.sensors.get(topic) or Sensor() for topic in topics}

    def reset(self) -> None:
        """Forget all that was heard."""
        with self._lock:
            self.sensors = {topic: Sensor() for topic in self.sensors}

    def clock_jumped_back(self) -> None:
        """Forget all that was stamped. A sensor that was heard must still be heard again."""
        self.placement.forget_odometry()
        with self._lock:
            self.sensors = {
                topic: Sensor(heard_at=None if sensor.heard_at is None else self._now())
                for topic, sensor in self.sensors.items()
            }

    def put(self, topic: str, message: SensorMessage) -> None:
        with self._lock:
            if sensor := self.sensors.get(topic):
                sensor.heard_at = self._now()
                # The oldest stay, as TF will reach their stamps first.
                sensor.waiting[_MOST_WAITING - 1 :] = [(sensor.heard_at, message)]

    def refuse(self, topic: str, cause: object) -> None:
        """Take note of a malformed message."""
        with self._lock:
            if sensor := self.sensors.get(topic):
                sensor.heard_at, sensor.failure = self._now(), f"{cause}."

    def discard_waiting(self) -> None:
        """Keep only each sensor's newest messages, while nobody needs any placed."""
        with self._lock:
            for sensor in self.sensors.values():
                del sensor.waiting[:-2]

    def place(self, frame: str) -> dict[str, Reading]:
        """Place each sensor's newest message that can be placed. Return only the new readings."""
        with self._lock:
            if frame != self._frame:
                self._frame = frame
                for sensor in self.sensors.values():
                    sensor.newest = None
            placed = {topic: self._place_newest(each) for topic, each in self.sensors.items()}
        return {topic: reading for topic, reading in placed.items() if reading}

    @property
    def is_waiting(self) -> bool:
        """Whether a message waits for TF or odometry, so that `place` should soon be called."""
        return any(sensor.waiting for sensor in self.sensors.values())

    @property
    def warning(self) -> str:
        """Say which sensors' messages cannot be used, and why; nothing if all can."""
        sensors = self.sensors.items()
        return " ".join(_unusable(topic, each) for topic, each in sensors if each.failure)

    def reason_to_stop(self, *, needs_all: bool) -> str:
        """Name a sensor that has failed for `sensor_timeout`; nothing if none has.

        With `needs_all`, each sensor must have a reading. Otherwise one that was never heard does
        not count, and nor does one that is heard but has never been of use.
        """
        timeout = self.settings.sensor_timeout
        too_old = self._now() - timeout
        for topic, sensor in self.sensors.items():
            if sensor.heard_at is not None and sensor.heard_at < too_old:
                return f"The sensor on {topic!r} has been silent for over {timeout:g} s."
            if sensor.used_at is not None and sensor.used_at < too_old:
                return _unusable(topic, sensor)
            if needs_all and sensor.newest is None:
                waiting = f"Waiting for the sensor on {topic!r}."
                return _unusable(topic, sensor) if sensor.failure else waiting
        return ""

    def _place_newest(self, sensor: Sensor) -> Reading | None:
        # A message waits for half of the timeout, so its failure is known before the robot stops.
        too_old = self._now() - self.settings.sensor_timeout / 2
        for i, (arrived, message) in reversed([*enumerate(sensor.waiting)]):
            try:
                if 0 < message.stamp < arrived - self.settings.sensor_timeout:
                    raise NotPlaced(f"its stamps are older than sensor_timeout. {CLOCK_HINT}")
                data, source, stamp = message
                reading = self.placement.place(data, source, stamp, self._frame, self.settings)
            except NotPlaced as failure:
                if arrived < too_old:
                    sensor.failure = str(failure)
                    del sensor.waiting[: i + 1]
                    return None
            else:
                sensor.newest, sensor.used_at, sensor.failure = reading, arrived, ""
                del sensor.waiting[: i + 1]
                return reading
        return None


def _unusable(topic: str, sensor: Sensor) -> str:
    cause = sensor.failure or "its messages cannot be placed in time."
    return f"The sensor on {topic!r} cannot be used: {cause}"
