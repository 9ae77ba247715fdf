"""Load the kernels for headings when a change of the settings first asks for them."""

from threading import Thread

from astar_planner.core.settings import Settings
from astar_planner.navigation.status_report import NodeState, Unavailable
from astar_planner.planner import Planner

_LOADING = (
    "Loading the kernels for planning with headings. "
    "The first time on a machine they are compiled, which takes up to a minute."
)


class KernelLoader:
    """Compiling cannot be paused, so it gets its own thread, and the worker goes on answering."""

    def __init__(self) -> None:
        self._has_headings = False
        self._thread: Thread | None = None

    def is_ready_for(self, settings: Settings) -> bool:
        return self._has_headings or not settings.has_headings

    def load(self, settings: Settings) -> None:
        """Load on the caller's thread."""
        Planner(settings)  # Making one loads or compiles the kernels.
        self._has_headings |= settings.has_headings

    def require(self, settings: Settings) -> None:
        """Raise `Unavailable` until the kernels are loaded. Only the worker may call this."""
        if self.is_ready_for(settings):
            return
        if self._thread is None:
            self._thread = Thread(target=self.load, args=(settings,), name="loader", daemon=True)
            self._thread.start()
        elif not self._thread.is_alive():
            self.load(settings)  # The thread failed. Here its error reaches the status.
            return
        raise Unavailable(NodeState.WAITING_FOR_MAP, _LOADING)
