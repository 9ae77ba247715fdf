"""Where the robot is, according to TF, odometry or `initialpose`."""

from contextlib import suppress

from astar_planner.core.rigid_transforms import planar_pose
from astar_planner.core.settings import Settings
from astar_planner.core.types import Pose
from astar_planner.navigation.status_report import NodeState, Report, Unavailable
from astar_planner.runtime.frame_transformer import FrameTransformer, Stale, StampedPose, frame_name

_MOST_FRAMES_NAMED = 12


class PoseSources:
    """Callbacks store what arrives, and the worker calls `locate`."""

    def __init__(self, transformer: FrameTransformer) -> None:
        self.warning = ""
        """Why the pose that `locate` last returned may not be where the robot is."""
        self._transformer = transformer
        self._odometry: StampedPose | None = None
        self._initial: StampedPose | None = None
        self._initial_in_map: tuple[StampedPose, StampedPose] | None = None
        self._tracked_by: str | None = None
        self._located_by = ""

    def put_odometry(self, pose: StampedPose) -> None:
        # It cannot be newer than its arrival, whatever clock stamped it.
        now = self._transformer.tree.now()
        self._odometry = pose._replace(stamp=min(pose.stamp or now, now))

    def put_initial_pose(self, pose: StampedPose) -> None:
        self._initial = pose

    def forget_odometry(self) -> None:
        self._odometry = None

    @property
    def is_initial_pose(self) -> bool:
        """Whether there is an initial pose, and neither TF nor odometry has taken over."""
        return self._initial is not None and self._tracked_by is None

    def has_only_initial_pose(self, frame: str, settings: Settings) -> bool:
        """As `is_initial_pose`, after a look at both. Any thread may call it."""
        if self.is_initial_pose:
            for source in ("tf", "odom"):
                with suppress(Unavailable):
                    self._track(source, frame, settings)
        return self.is_initial_pose

    def locate(self, frame: str, settings: Settings) -> Pose:
        """Return the robot's pose in `frame`, or raise `Unavailable` with the reason."""
        self.warning = ""
        if settings.pose_source == "initialpose":
            return self._from_initial_pose(frame)
        if settings.pose_source != "auto":
            return self._track(settings.pose_source, frame, settings)
        failures: dict[str, Report] = {}
        for source in ("tf", "odom"):
            try:
                return self._track(source, frame, settings)
            except Unavailable as failure:
                failures[source] = failure.report
        # Once the robot has been tracked, an initial pose is only where it used to be.
        if self._tracked_by is not None:
            raise Unavailable(failures[self._tracked_by].state, failures[self._tracked_by].message)
        hint = self._describe_tf(frame, settings)
        if self._initial is not None:
            pose = self._from_initial_pose(frame)
            if hint or self._odometry is not None:
                cause = hint or f" The odometry has no transform to {frame!r}."
                self.warning = f"The pose is the initialpose, and does not follow the robot.{cause}"
            return pose
        if self._odometry is not None:
            raise Unavailable(failures["odom"].state, failures["odom"].message)
        raise Unavailable(
            NodeState.WAITING_FOR_POSE,
            f"Waiting for the robot's pose from TF ({frame!r} to {settings.robot_base_frame!r}), "
            f"odom or initialpose.{hint}",
        )

    def _describe_tf(self, frame: str, settings: Settings) -> str:
        """Name the frames that TF has, if any, and the likely names of a robot's base first."""
        frames = sorted(self._transformer.tree.frames, key=lambda name: ("base" not in name, name))
        if not frames:
            return ""
        names = ", ".join(map(repr, frames[:_MOST_FRAMES_NAMED]))
        others = len(frames) - _MOST_FRAMES_NAMED
        return (
            f" TF does not link robot_base_frame {settings.robot_base_frame!r} to {frame!r}; "
            f"it has {names}{f' and {others} more' if others > 0 else ''}."
        )

    def _track(self, source: str, frame: str, settings: Settings) -> Pose:
        try:
            if source == "tf":
                base = frame_name(settings.robot_base_frame)
                pose = planar_pose(self._transformer.lookup(frame, base))
            else:
                pose = self._from_odometry(frame)
        except Stale:
            self._note_tracking(source)
            raise
        self._note_tracking(source)
        self._located_by = source
        return pose

    def stamp_of_pose(self, frame: str, settings: Settings) -> float:
        """When the robot was where `locate` last found it by TF or odometry; 0 if always."""
        if self._located_by == "odom":
            return self._odometry.stamp if self._odometry else 0.0
        with suppress(LookupError):
            return self._transformer.tree.newest(frame, frame_name(settings.robot_base_frame))[1]
        return 0.0

    def _note_tracking(self, source: str) -> None:
        if self._tracked_by != "tf":
            self._tracked_by = source

    def _from_odometry(self, frame: str) -> Pose:
        odometry = self._odometry
        if odometry is None:
            raise Unavailable(NodeState.WAITING_FOR_POSE, "Waiting for odometry on odom.")
        pose = self._transformer.into(frame, odometry._replace(stamp=0.0)).planar
        self._transformer.check_age(odometry.stamp, f"The odometry in {odometry.frame or frame!r}")
        return pose

    def _from_initial_pose(self, frame: str) -> Pose:
        initial = self._initial
        if initial is None:
            raise Unavailable(NodeState.WAITING_FOR_POSE, "Waiting for a pose on initialpose.")
        # Like a goal, it is transformed once and then stays where it is in the map.
        given, placed = self._initial_in_map or (None, initial)
        placed = self._transformer.onto_map(frame, placed if given is initial else initial, "start")
        self._initial_in_map = initial, placed
        return placed.planar
