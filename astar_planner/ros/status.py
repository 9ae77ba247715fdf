"""`~/status`, `/diagnostics` and the log."""

from collections.abc import Callable
from threading import Lock
from time import monotonic
from typing import Any, TypeVar

from diagnostic_msgs.msg import DiagnosticArray, DiagnosticStatus, KeyValue

from astar_planner.core.plan import Plan, Status
from astar_planner.navigation.report import Report, State
from astar_planner.ros.conversions import header_for
from astar_planner.ros.qos import LATCHED

Message = TypeVar("Message")

INACTIVE = Report(State.IDLE, "The node is not active.")
_LOADING = Report(State.WAITING_FOR_MAP, "Loading the search kernels, to take in a map.")

_WELL = (Status.OK, Status.CANCELLED, State.IDLE, State.PLANNING, State.GOAL_REACHED)
_BROKEN = (State.TF_ERROR, State.CONTROLLER_ERROR, State.INTERNAL_ERROR)
_NO_PLAN = Plan(Status.NO_PATH, "")
_SECONDS_BETWEEN_LIKE_REFUSALS = 5.0


class StatusBoard:
    """Safe to call from any thread."""

    def __init__(self, node: Any) -> None:
        self._node = node
        self._status = node.create_publisher(DiagnosticStatus, "~/status", LATCHED)
        self._diagnostics = node.create_publisher(DiagnosticArray, "/diagnostics", 10)
        self._lock = Lock()
        self.report = _LOADING
        self._is_active: bool | None = None
        self._controller_trouble = self._refusal = ""
        self._refused_at: dict[str, tuple[str, float]] = {}
        self._logged: State | Status | None = None
        self._message: Any = None

    def show(self, report: Report) -> None:
        with self._lock:
            self.report = report
            self._publish()

    def set_active(self, is_active: bool) -> None:
        with self._lock:
            self._is_active = is_active
            self._publish()

    def set_controller_trouble(self, trouble: str) -> None:
        with self._lock:
            if trouble != self._controller_trouble:
                self._controller_trouble = trouble
                self._publish()

    def refuse(self, what: str, cause: object) -> None:
        """Log bad input, and keep the last case in the status. The state stays as it is."""
        with self._lock:
            refusal, now = f"Refused {what}: {cause}", monotonic()
            last, when = self._refused_at.get(what, ("", 0.0))
            if last != refusal or now - when > _SECONDS_BETWEEN_LIKE_REFUSALS:
                self._refused_at[what] = refusal, now
                self._node.get_logger().warning(refusal)
            if refusal != self._refusal:
                self._refusal = refusal
                self._publish()

    def guarded(self, what: str, take: Callable[[Message], None]) -> Callable[[Message], None]:
        """Return a subscription's callback that refuses whatever makes `take` raise ValueError."""

        def callback(message: Message) -> None:
            try:
                take(message)
            except ValueError as error:
                self.refuse(what, error)

        return callback

    def publish_diagnostics(self) -> None:
        header = header_for(self._node, "")
        self._diagnostics.publish(DiagnosticArray(header=header, status=[self._message]))

    def _publish(self) -> None:
        if self._is_active is None:  # The node is still being made.
            return
        report = self.report if self._is_active else INACTIVE
        if report.state is Status.OK and self._controller_trouble:
            report = Report(State.CONTROLLER_ERROR, self._controller_trouble, report.plan)
        plan = report.plan or _NO_PLAN
        values = {
            "cost": plan.cost,
            "bound": plan.bound,
            "expansions": plan.expansions,
            "time": plan.seconds,
            "repaired": str(plan.repaired).lower(),
            "length": plan.length,
            "last_refusal": self._refusal,
        }
        self._message = DiagnosticStatus(
            level=_level(report.state),
            name=self._node.get_fully_qualified_name(),
            message=str(report),
            hardware_id="none",
            values=[KeyValue(key=key, value=str(value)) for key, value in values.items()],
        )
        self._status.publish(self._message)
        if report.state is not self._logged:
            self._logged = None if report is _LOADING else report.state
            self._log(report)

    def _log(self, report: Report) -> None:
        # rclpy refuses two severities from one line of code.
        if report.state in _BROKEN:
            self._node.get_logger().error(str(report))
        elif report.state in (*_WELL, State.WAITING_FOR_MAP):
            self._node.get_logger().info(str(report))
        else:
            self._node.get_logger().warning(str(report))


def _level(state: State | Status) -> Any:
    if state in _WELL:
        return DiagnosticStatus.OK
    return DiagnosticStatus.ERROR if state in _BROKEN else DiagnosticStatus.WARN
