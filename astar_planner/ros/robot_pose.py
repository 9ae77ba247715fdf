"""Where the robot is: from TF, odometry or `initialpose`."""

from typing import Any

from astar_planner.core.settings import Settings
from astar_planner.core.types import Pose
from astar_planner.navigation.report import State, Unavailable
from astar_planner.ros.conversions import Located, frame_name, located, planar
from astar_planner.ros.transforms import Stale, Transforms


class RobotPose:
    """Callbacks store what arrives, and the worker asks `locate`."""

    def __init__(self, transforms: Transforms) -> None:
        self._transforms = transforms
        self._odometry: Located | None = None
        self._initial: Located | None = None
        self._initial_in_map: tuple[Located, Located] | None = None
        self._tracked_by: str | None = None

    def put_odometry(self, message: Any) -> None:
        place = located(message.header, message.pose.pose, "the odometry's pose")
        # It is no newer than its arrival, whatever clock stamped it.
        now = self._transforms.now()
        self._odometry = place._replace(stamp=min(place.stamp or now, now))

    def put_initial_pose(self, message: Any) -> None:
        self._initial = located(message.header, message.pose.pose, "the initial pose")

    def clock_jumped_back(self) -> None:
        self._transforms.clear()
        self._odometry = None

    def locate(self, frame: str, settings: Settings) -> Pose:
        """Return the robot's pose in `frame`, or raise `Unavailable` with the reason."""
        if settings.pose_source != "auto":
            return self._ask(settings.pose_source, frame, settings)
        failures: dict[str, Unavailable] = {}
        for source in ("tf", "odom"):
            try:
                return self._ask(source, frame, settings)
            except Unavailable as failure:
                failures[source] = failure
        # Once the robot has been tracked, an initial pose is only where it used to be.
        if self._tracked_by is not None:
            raise failures[self._tracked_by]
        if self._initial is not None:
            return self._from_initial_pose(frame)
        if self._odometry is not None:
            raise failures["odom"]
        raise Unavailable(
            State.WAITING_FOR_POSE,
            f"Waiting for the robot's pose from TF ({frame!r} to {settings.robot_base_frame!r}), "
            "odom or initialpose.",
        )

    def _ask(self, source: str, frame: str, settings: Settings) -> Pose:
        if source == "initialpose":
            return self._from_initial_pose(frame)
        try:
            if source == "tf":
                base = frame_name(settings.robot_base_frame)
                pose = planar(self._transforms.lookup(frame, base))
            else:
                pose = self._from_odometry(frame)
        except Stale:
            self._note_tracking(source)
            raise
        self._note_tracking(source)
        return pose

    def _note_tracking(self, source: str) -> None:
        if self._tracked_by != "tf":
            self._tracked_by = source

    def _from_odometry(self, frame: str) -> Pose:
        odometry = self._odometry
        if odometry is None:
            raise Unavailable(State.WAITING_FOR_POSE, "Waiting for odometry on odom.")
        pose = self._transforms.into(frame, odometry._replace(stamp=0.0)).pose
        self._transforms.check_age(odometry.stamp, f"The odometry in {odometry.frame or frame!r}")
        return pose

    def _from_initial_pose(self, frame: str) -> Pose:
        initial = self._initial
        if initial is None:
            raise Unavailable(State.WAITING_FOR_POSE, "Waiting for a pose on initialpose.")
        # Like a goal, it is transformed once and then stays where it is in the map.
        given, placed = self._initial_in_map or (None, initial)
        placed = self._transforms.into(frame, placed if given is initial else initial)
        self._initial_in_map = initial, placed
        return placed.pose
