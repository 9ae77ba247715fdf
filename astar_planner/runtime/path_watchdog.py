"""The thread that withdraws a bad path while the worker is busy with a search or a large map."""

from collections.abc import Callable
from math import inf
from threading import Event, Thread

from astar_planner.maps.grid import Grid
from astar_planner.navigation.status_report import SEARCHING, NodeState, Report, Unavailable
from astar_planner.runtime.input_buffer import InputBuffer
from astar_planner.runtime.path_state_machine import GoalPath, PathStateMachine

_MASK_POLL_SECONDS = 0.02


class PathWatchdog:
    """Runs the state machine's timer, and checks a path in doubt against the input buffer."""

    def __init__(
        self, inputs: InputBuffer, machine: PathStateMachine, clock: Callable[[], float]
    ) -> None:
        self._inputs, self._machine, self._clock = inputs, machine, clock
        self._masks: dict[str, Grid] = {}
        self._woken, self._closing = Event(), Event()
        self._thread = Thread(target=self._run, name="watchdog", daemon=True)

    def start(self) -> None:
        self._thread.start()

    def wake(self) -> None:
        self._woken.set()

    def close(self) -> None:
        self._closing.set()
        self.wake()
        self._thread.join()

    def _run(self) -> None:
        while True:
            self._woken.clear()
            if self._closing.is_set():
                return
            watches_mask = self._machine.goal is not None and self._inputs.mask_needs_tf
            if watches_mask and self._mask_has_moved():
                self._machine.input_changed()
            if (path := self._machine.tick()) is not None:
                self._machine.end_check(path, self._failure_of(path))
            wait = self._machine.due - self._clock()
            if watches_mask:
                wait = min(wait, _MASK_POLL_SECONDS)
            self._woken.wait(None if wait == inf else wait)

    def _mask_has_moved(self) -> bool:
        before = self._masks
        try:
            self._masks = self._inputs.masks_in(self._inputs.frame)
        except (Unavailable, ValueError):  # The check that follows fails too, and says why.
            self._masks = {}
        return self._masks != before

    def _failure_of(self, path: GoalPath) -> Report | None:
        try:
            return SEARCHING if self._inputs.blocks(path.poses, path.frame) else None
        except Exception as error:  # A path that cannot be checked must not be followed.
            return Report(NodeState.INTERNAL_ERROR, f"The path could not be checked: {error!r}")
