"""Bring poses from other frames into the map's frame."""

from typing import NamedTuple, Protocol

from astar_planner.core.plan import Status
from astar_planner.core.rigid_transforms import Matrix, planar_pose
from astar_planner.core.types import Pose
from astar_planner.navigation.status_report import NodeState, Unavailable

CLOCK_HINT = "Is use_sim_time the same in every node?"
# Metres above or below the map. This is more than a robot's camera is high, and less than a storey.
_MOST_HEIGHT = 2.2
_OUTSIDE_MAP = {"start": Status.START_OUTSIDE_MAP, "goal": Status.GOAL_OUTSIDE_MAP}


class StampedPose(NamedTuple):
    """A pose in some frame. It stays three-dimensional, because that frame may be tilted."""

    matrix: Matrix
    frame: str
    """Empty for the map's frame."""
    stamp: float = 0.0

    @property
    def planar(self) -> Pose:
        return planar_pose(self.matrix)


class TransformTree(Protocol):
    """What the runtime needs from TF. Each transform takes poses from `source` into `target`."""

    @property
    def frames(self) -> frozenset[str]:
        """The names of all the frames that have been heard of."""

    def now(self) -> float:
        """Return the seconds on the clock that stamps the transforms."""

    def newest(self, target: str, source: str) -> tuple[Matrix, float]:
        """Return a transform and its stamp, which is 0 if it is static. Raise `LookupError`."""

    def at(self, target: str, source: str, stamp: float) -> Matrix | None:
        """Return the transform at a time, or None if it is not known for that time."""

    def clear(self) -> None:
        """Forget all but the static transforms."""


class Stale(Unavailable):
    """A transform or the odometry is older than `transform_tolerance`."""


def frame_name(frame_id: str) -> str:
    """Remove the leading slash that ROS 1 names have, because tf2 refuses it."""
    return frame_id.strip().lstrip("/")


class FrameTransformer:
    """Safe to call from any thread. A transform that is missing or stale raises `Unavailable`."""

    def __init__(self, tree: TransformTree, tolerance: float) -> None:
        self.tree, self.tolerance = tree, tolerance

    def into(self, frame: str, pose: StampedPose) -> StampedPose:
        """Return `pose` in `frame`, as at its stamp if TF reaches back to that, or else as now."""
        if pose.frame in ("", frame):
            return pose._replace(frame=frame)
        return StampedPose(self.lookup(frame, pose.frame, pose.stamp) @ pose.matrix, frame)

    def onto_map(self, frame: str, pose: StampedPose, role: str) -> StampedPose:
        """As `into`, for a "start" or a "goal", which must not lie on another floor.

        A pose in the map's own frame is meant for this map, so its height is ignored as in Nav2.
        """
        placed = self.into(frame, pose)
        height = float(placed.matrix[2, 3])
        if pose.frame not in ("", frame) and abs(height) > _MOST_HEIGHT:
            raise Unavailable(
                _OUTSIDE_MAP[role],
                f"The {role} in {pose.frame!r} is not on this map: it lies {abs(height):.1f} m "
                f"{'above' if height > 0 else 'below'} {frame!r}, and the limit is "
                f"{_MOST_HEIGHT:g} m.",
            )
        return placed

    def lookup(self, target: str, source: str, stamp: float = 0.0) -> Matrix:
        if stamp > 0 and (matrix := self.tree.at(target, source, stamp)) is not None:
            return matrix
        link = f"transform from {source!r} to {target!r}"
        try:
            matrix, newest_stamp = self.tree.newest(target, source)
        except LookupError as cause:
            raise Unavailable(NodeState.TF_ERROR, f"There is no {link}: {cause}") from None
        if newest_stamp:
            self.check_age(newest_stamp, f"The {link}")
        return matrix

    def check_age(self, stamp: float, what: str) -> None:
        if (age := self.tree.now() - stamp) > self.tolerance:
            message = f"{what} is {age:.1f} s old; transform_tolerance is {self.tolerance:g} s."
            raise Stale(NodeState.TF_ERROR, f"{message} {CLOCK_HINT}" if age > 1e6 else message)
