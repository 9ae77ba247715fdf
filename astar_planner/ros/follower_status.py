"""Publishes the follower's state on `~/status`, and logs each change of it."""

import re
from threading import Lock
from typing import Any

from diagnostic_msgs.msg import DiagnosticStatus, KeyValue

from astar_planner.control.follower import FollowerReport, FollowerState
from astar_planner.ros.qos import LATCHED

_OK_STATES = FollowerState.IDLE, FollowerState.DRIVING, FollowerState.ARRIVED
_ERROR_STATES = FollowerState.STUCK, FollowerState.INTERNAL_ERROR
_SECONDS_BETWEEN_REFUSALS = 5.0
# The age of a stale pose changes at each step, and is no news.
_NUMBER = re.compile(r"\b\d[\d.]*")


class FollowerStatus:
    """Safe to call from any thread."""

    def __init__(self, node: Any) -> None:
        self._node, self._lock = node, Lock()
        self._publisher = node.create_publisher(DiagnosticStatus, "~/status", LATCHED)
        self._report: FollowerReport | None = None
        self._refusal = ""

    def show(self, report: FollowerReport) -> None:
        with self._lock:
            if report is self._report or _is_alike(report, self._report):
                return
            self._report = report
            self._publish()
        # rclpy refuses two severities from one line of code.
        if report.state in _OK_STATES:
            self._node.get_logger().info(str(report))
        else:
            self._node.get_logger().warning(str(report))

    def refuse(self, what: str, cause: object) -> None:
        """Log bad input, and keep the last case in the status."""
        refusal = f"Refused {what}: {cause}"
        with self._lock:
            self._node.get_logger().warning(
                refusal, throttle_duration_sec=_SECONDS_BETWEEN_REFUSALS
            )
            if not _is_alike(refusal, self._refusal):
                self._refusal = refusal
                self._publish()

    def _publish(self) -> None:
        if (report := self._report) is None:
            return
        level = DiagnosticStatus.ERROR if report.state in _ERROR_STATES else DiagnosticStatus.WARN
        status = DiagnosticStatus(
            level=DiagnosticStatus.OK if report.state in _OK_STATES else level,
            name=self._node.get_fully_qualified_name(),
            message=str(report),
            hardware_id="none",
            values=[KeyValue(key="last_refusal", value=self._refusal)],
        )
        self._publisher.publish(status)


def _is_alike(one: object, other: object) -> bool:
    return _NUMBER.sub("", str(one)) == _NUMBER.sub("", str(other))
