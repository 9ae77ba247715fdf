"""Publishes the node's state on `~/status` and `/diagnostics`, and logs each change of it."""

from collections.abc import Callable
from dataclasses import replace
from threading import Lock
from time import monotonic
from typing import Any, TypeVar

from diagnostic_msgs.msg import DiagnosticArray, DiagnosticStatus, KeyValue

from astar_planner.core.plan import Plan, Status
from astar_planner.navigation.status_report import NodeState, Report
from astar_planner.ros.message_conversions import header_for
from astar_planner.ros.qos import LATCHED

Message = TypeVar("Message")

_INACTIVE = Report(NodeState.IDLE, "The node is not active.")
_LOADING = Report(NodeState.WAITING_FOR_MAP, "Loading the search kernels, to take in a map.")

_OK_STATES = (
    Status.OK,
    Status.CANCELLED,
    NodeState.IDLE,
    NodeState.PLANNING,
    NodeState.GOAL_REACHED,
)
_ERROR_STATES = (
    NodeState.TF_ERROR,
    NodeState.SENSOR_ERROR,
    NodeState.CONTROLLER_ERROR,
    NodeState.INTERNAL_ERROR,
)
_NO_PLAN = Plan(Status.NO_PATH, "")
_SECONDS_BETWEEN_LIKE_REFUSALS = 5.0


class StatusPublisher:
    """Safe to call from any thread."""

    def __init__(self, node: Any) -> None:
        self._node = node
        self._status = node.create_publisher(DiagnosticStatus, "~/status", LATCHED)
        self._diagnostics = node.create_publisher(DiagnosticArray, "/diagnostics", 10)
        self._lock = Lock()
        self.report = _LOADING
        self._is_active: bool | None = None
        self._controller_error = self._sensor_warning = self._refusal = ""
        self._refused_at: dict[str, tuple[str, float]] = {}
        self._logged: tuple[NodeState | Status, bool] | None = None
        self._message: Any = None

    def show(self, report: Report) -> None:
        with self._lock:
            self.report = report
            self._publish()

    def set_active(self, is_active: bool) -> None:
        with self._lock:
            self._is_active = is_active
            self._publish()

    def set_controller_error(self, error: str) -> None:
        with self._lock:
            if error != self._controller_error:
                self._controller_error = error
                self._publish()

    def set_sensor_warning(self, warning: str) -> None:
        with self._lock:
            self._sensor_warning = warning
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

    def refusing_bad(self, what: str, take: Callable[[Message], None]) -> Callable[[Message], None]:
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
        report = self.report if self._is_active else _INACTIVE
        if report.state is Status.OK and self._controller_error:
            report = Report(NodeState.CONTROLLER_ERROR, self._controller_error, report.plan)
        if self._sensor_warning not in report.message:
            report = replace(report, warning=f"{report.warning} {self._sensor_warning}".lstrip())
        plan = report.plan or _NO_PLAN
        values = {
            "cost": plan.cost,
            "bound": plan.bound,
            "expansions": plan.expansions,
            "time": plan.seconds,
            "repaired": str(plan.repaired).lower(),
            "length": plan.length,
            "unknown_length": plan.unknown_length,
            "last_refusal": self._refusal,
        }
        self._message = DiagnosticStatus(
            level=_level(report),
            name=self._node.get_fully_qualified_name(),
            message=str(report),
            hardware_id="none",
            values=[KeyValue(key=key, value=str(value)) for key, value in values.items()],
        )
        self._status.publish(self._message)
        if (kind := (report.state, bool(report.warning))) != self._logged:
            self._logged = None if report is _LOADING else kind
            self._log(report)

    def _log(self, report: Report) -> None:
        # rclpy refuses two severities from one line of code.
        if report.state in _ERROR_STATES:
            self._node.get_logger().error(str(report))
        elif report.state in (*_OK_STATES, NodeState.WAITING_FOR_MAP) and not report.warning:
            self._node.get_logger().info(str(report))
        else:
            self._node.get_logger().warning(str(report))


def _level(report: Report) -> Any:
    if report.state in _OK_STATES and not report.warning:
        return DiagnosticStatus.OK
    return DiagnosticStatus.ERROR if report.state in _ERROR_STATES else DiagnosticStatus.WARN
