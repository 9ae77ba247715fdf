"""The disk cache of compiled kernels: where it is, and how kernels are loaded from it."""

import fcntl
import gc
import hashlib
import logging
import os
import sys
import threading
from collections.abc import Callable, Iterator
from contextlib import contextmanager, suppress
from functools import cache, partial
from pathlib import Path
from typing import Any

from astar_planner.core.kernel_cache_checksums import delete_damaged_kernels, record_checksums
from astar_planner.core.kernel_cache_folders import NAME_LENGTH, WRITE_LOCK, claim_folder
from astar_planner.core.missing_numba import needing_numba

with needing_numba():
    import numba
    from numba.core import event

_PACKAGE = Path(__file__).parents[1]
_OBJECTS_BETWEEN_COLLECTIONS = 200_000
_config = vars(numba.config)
_log = logging.getLogger("astar_planner")
_loading = threading.RLock()
_loaded: set[Callable[[], None]] = set()
_running: list[Callable[[], None]] = []


@cache
def cache_folder() -> Path:
    """Return a writable folder that belongs to this version of the kernels alone.

    Numba notices an edit only in a kernel's own file, so the name covers the whole package.
    """
    sources = sorted(_PACKAGE.rglob("*.py"))
    build = (_PACKAGE, sys.version, numba.__version__, _config["BOUNDSCHECK"])
    saved = [path.stat().st_mtime for path in sources]  # Numba compiles again if these change.
    digest = hashlib.sha256(repr((build, saved)).encode())
    for path in sources:
        digest.update(path.read_bytes())
    python_and_numba = [Path(os.__file__), Path(numba.__file__)]
    return claim_folder(digest.hexdigest()[:NAME_LENGTH], [*sources, *python_and_numba])


def load_once(warm_up: Callable[[], None]) -> None:
    """Run `warm_up` once in this process, to load or compile the kernels that it calls.

    Other threads wait for it. A warm-up may call `load_once` again, for itself or for another.
    """
    if warm_up in _loaded:  # Do not wait for a thread that is compiling other kernels.
        return
    with _loading:
        if warm_up in _loaded or warm_up in _running or _config["DISABLE_JIT"]:
            return
        _running.append(warm_up)
        try:
            if len(_running) > 1:  # The outer call holds the cache already.
                warm_up()
            else:
                with _checked_cache():
                    warm_up()
        finally:
            _running.pop()
        _loaded.add(warm_up)


def is_warming_up() -> bool:
    return bool(_running)


@contextmanager
def _checked_cache() -> Iterator[None]:
    """Hold the cache against other processes, with only undamaged kernels left in it."""
    folder = cache_folder()
    with (folder / WRITE_LOCK).open("a") as lock:
        fcntl.flock(lock, fcntl.LOCK_EX)
        delete_damaged_kernels(folder)
        with (
            event.install_listener("numba:compile", _CompileListener(folder)),
            _seldom_collecting(),
        ):
            yield


@contextmanager
def _seldom_collecting() -> Iterator[None]:
    """Numba makes millions of objects, and looking for garbage among them would take seconds."""
    usual = gc.get_threshold()
    gc.set_threshold(_OBJECTS_BETWEEN_COLLECTIONS, *usual[1:])
    try:
        yield
    finally:
        gc.set_threshold(*usual)


class _CompileListener(event.Listener):
    """Tells the user when this thread starts to compile, and saves each kernel with a checksum."""

    def __init__(self, folder: Path) -> None:
        self._folder = folder
        self._thread = threading.current_thread()
        self._announced = self._save_failed = False

    def on_start(self, compilation: Any) -> None:
        dispatcher = compilation.data["dispatcher"]
        if threading.current_thread() is not self._thread or not dispatcher.stats.cache_path:
            return
        if not self._announced:
            self._announced = True
            _log.warning("Compiling the planner's kernels. This takes up to a minute, once.")
        # Numba has no hook round its save, and a save that fails would fail the kernel's call.
        dispatcher._cache.save_overload = partial(self._save, dispatcher._cache)

    def on_end(self, compilation: Any) -> None:
        """Do nothing: Numba saves the kernel only after this event."""

    def _save(self, numba_cache: Any, signature: Any, compiled: Any) -> None:
        del numba_cache.save_overload  # This brings back Numba's own method.
        subfolder = Path(numba_cache.cache_path)
        if self._folder not in subfolder.parents:
            # Numba found no room for its subfolder and chose a place where code would go stale.
            return
        try:
            numba_cache.save_overload(signature, compiled)
        except OSError as error:
            if not self._save_failed:
                self._save_failed = True
                _log.warning(
                    "Could not save the kernels in %s (%s), so the next start compiles them again.",
                    self._folder,
                    error.strerror,
                )
        finally:
            with suppress(OSError):  # A kernel without a checksum is only compiled again.
                record_checksums(subfolder)
