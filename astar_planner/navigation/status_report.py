"""The states that the node reports on its status topic, each with its cause."""

from dataclasses import dataclass
from enum import Enum

from astar_planner.core.plan import Bottleneck, Plan, Status


class NodeState(Enum):
    """The node's own states. The others are the planner's: see `Status`."""

    IDLE = "IDLE"
    WAITING_FOR_MAP = "WAITING_FOR_MAP"
    WAITING_FOR_POSE = "WAITING_FOR_POSE"
    TF_ERROR = "TF_ERROR"
    SENSOR_ERROR = "SENSOR_ERROR"
    PLANNING = "PLANNING"
    GOAL_REACHED = "GOAL_REACHED"
    BAD_REQUEST = "BAD_REQUEST"
    CONTROLLER_ERROR = "CONTROLLER_ERROR"
    INTERNAL_ERROR = "INTERNAL_ERROR"


@dataclass(frozen=True)
class Report:
    """A state, one sentence with its cause, and the search behind it if there was one."""

    state: NodeState | Status
    message: str
    plan: Plan | None = None
    warning: str = ""
    """Why the result may be wrong although the state is not a failure."""
    bottleneck: Bottleneck | None = None

    @classmethod
    def of(cls, plan: Plan) -> "Report":
        return cls(plan.status, plan.message, plan)

    def __str__(self) -> str:
        return f"{self.state.name}: {self.message} {self.warning}".rstrip()


class Unavailable(Exception):
    """Something that planning needs is missing just now: the map, the pose or a transform."""

    def __init__(self, state: NodeState | Status, message: str) -> None:
        super().__init__(message)
        self.report = Report(state, message)


NO_GOAL = Report(NodeState.IDLE, "Waiting for a goal.")
GOAL_CANCELLED = Report(Status.CANCELLED, "The goal was cancelled.")
SEARCHING = Report(NodeState.PLANNING, "Searching; there is no path to follow yet.")
