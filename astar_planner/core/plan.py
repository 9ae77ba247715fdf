"""What a planning call returns."""

from dataclasses import dataclass, field
from enum import Enum
from math import inf
from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray


class Status(Enum):
    """How a planning call ended. Only `OK` comes with a path."""

    OK = "OK"
    NO_PATH = "NO_PATH"
    TIMEOUT = "TIMEOUT"
    CANCELLED = "CANCELLED"
    START_OUTSIDE_MAP = "START_OUTSIDE_MAP"
    GOAL_OUTSIDE_MAP = "GOAL_OUTSIDE_MAP"
    START_OCCUPIED = "START_OCCUPIED"
    GOAL_OCCUPIED = "GOAL_OCCUPIED"


@dataclass(eq=False, slots=True)
class Plan:
    """A path, or the reason why there is none."""

    status: Status
    message: str
    """One sentence for a person, with the cause and the numbers."""
    poses: NDArray[np.float64] = field(default_factory=lambda: np.empty((0, 3)))
    """N x 3: x, y, yaw."""
    cells: NDArray[np.int64] = field(default_factory=lambda: np.empty((0, 2), np.int64))
    """M x 2: row and column of every cell of the grid path, before smoothing. With headings, those
    of the cells under the poses."""
    cost: float = inf
    """The grid path's cost in metres. With headings, that of `poses`."""
    length: float = 0.0
    """The length of `poses`, in metres."""
    bound: float = inf
    """Proven: cost <= bound x optimal."""
    expansions: int = 0
    seconds: float = 0.0
    repaired: bool = False
    """Whether this call reused the previous search."""
    unfinished: bool = False
    """Whether the search was cut short, so that the same call again would improve on it."""
    unknown_length: float = 0.0
    """The metres of the path that lie in unknown cells."""
    goal_index: int | None = None
    """Which goal `plan_to_nearest` chose, or at which waypoint `plan_through` failed."""
    waypoint_indices: tuple[int, ...] = ()
    """For each waypoint of `plan_through`, the index of its pose in `poses`."""


class Bottleneck(NamedTuple):
    """A place in the map's frame, and the radius of the largest disc that gets through it."""

    x: float
    y: float
    radius: float


class NoPlan(Exception):
    """Ends a planning call early. The planner turns it into a `Plan`; callers never see it."""

    def __init__(self, status: Status, message: str, *, is_final: bool = False) -> None:
        super().__init__(message)
        self.status = status
        self.unfinished = status in (Status.TIMEOUT, Status.CANCELLED) and not is_final

    def bare(self) -> "NoPlan":
        """Return a copy to keep. A raised error holds on to its callers' variables, maps too."""
        return NoPlan(self.status, str(self), is_final=not self.unfinished)
