"""The kernel cache's folders, one for each version: where they go, and when they are deleted."""

import atexit
import fcntl
import json
import os
import shutil
import tempfile
import time
from collections.abc import Iterator
from contextlib import ExitStack, suppress
from pathlib import Path

NAME_LENGTH = 16
"""A folder's name is this many hexadecimal digits."""
WRITE_LOCK = "lock"
"""The file that is locked while a folder is changed. Its time says when it was last used."""

# Each process holds a shared lock on this file of its folder until it ends.
_IN_USE_LOCK = "in-use"
# This file lists what the kernels were built from, with each file's modification time.
_BUILT_FROM = "built-from.json"
# An installation in another container looks deleted from here, so a few folders are spared.
_SPARE_FOLDERS = 3
_SPARE_SECONDS = 30 * 86400

_until_exit = ExitStack()
atexit.register(_until_exit.close)


def claim_folder(name: str, built_from: list[Path]) -> Path:
    """Return a writable folder called `name`, which no process deletes while this one runs."""
    refusals = []
    for parent in _places():
        try:
            return _claim(parent / name, built_from)
        except OSError as error:
            refusals.append(f"{parent}: {error.strerror or error}")
    with suppress(OSError):  # Other users may have taken the usual names.
        private = tempfile.TemporaryDirectory(prefix="astar_planner-", ignore_cleanup_errors=True)
        return Path(_until_exit.enter_context(private))
    raise OSError(
        f"there is no folder for the planner's compiled kernels ({'; '.join(refusals)}); "
        "set NUMBA_CACHE_DIR to a writable one"
    )


def _places() -> Iterator[Path]:
    usual = os.environ.get("NUMBA_CACHE_DIR") or os.environ.get("XDG_CACHE_HOME") or "~/.cache"
    with suppress(RuntimeError):  # The user has no home.
        yield Path(usual).expanduser() / "astar_planner"
    name = f"astar_planner-{os.getuid()}"
    with suppress(OSError):
        yield Path(tempfile.gettempdir(), name)
    yield Path("/dev/shm", name)  # It is in memory, so it has room when the only disk is full.


def _claim(folder: Path, built_from: list[Path]) -> Path:
    _make_own_folder(folder.parent)
    # This lock keeps other processes from pruning the folder before it is marked as in use.
    with (folder.parent / WRITE_LOCK).open("a") as lock:
        fcntl.flock(lock, fcntl.LOCK_EX)
        _prune(folder.parent, keep=folder)  # First, because it may make room.
        _make_own_folder(folder)
        fcntl.flock(_until_exit.enter_context((folder / _IN_USE_LOCK).open("a+")), fcntl.LOCK_SH)
        (folder / WRITE_LOCK).touch()
        if not _is_installed(folder):
            times = {str(path): path.stat().st_mtime_ns for path in built_from}
            with suppress(OSError):  # The disk is full; a later start writes it.
                (folder / _BUILT_FROM).write_text(json.dumps(times))
    return folder


def _make_own_folder(folder: Path) -> None:
    folder.mkdir(mode=0o700, parents=True, exist_ok=True)
    if folder.stat().st_uid != os.getuid():  # Someone else could plant code in it.
        raise PermissionError("it belongs to another user")
    tempfile.TemporaryFile(dir=folder).close()


def _prune(parent: Path, keep: Path) -> None:
    """Delete the folders that no installation or process uses, except a few recent ones."""
    others = [folder for folder in parent.glob("[0-9a-f]" * NAME_LENGTH) if folder != keep]
    outdated = [folder for folder in others if not _is_installed(folder)]
    outdated.sort(key=_last_use, reverse=True)
    # Release 0.1 does not list its sources, so only age shows that its folders are out of use.
    surplus = [folder for folder in outdated if (folder / _BUILT_FROM).exists()][_SPARE_FOLDERS:]
    for folder in outdated:
        if folder in surplus or time.time() - _last_use(folder) > _SPARE_SECONDS:
            with suppress(OSError), (folder / _IN_USE_LOCK).open("a") as lock:
                fcntl.flock(lock, fcntl.LOCK_EX | fcntl.LOCK_NB)  # Raises if it is in use.
                shutil.rmtree(folder)


def _is_installed(folder: Path) -> bool:
    """Whether the files that the folder's kernels were built from are still there, unchanged."""
    try:
        times = json.loads((folder / _BUILT_FROM).read_bytes())
        return all(Path(path).stat().st_mtime_ns == then for path, then in times.items())
    except (OSError, ValueError):
        return False


def _last_use(folder: Path) -> float:
    lock = folder / WRITE_LOCK
    return (lock if lock.exists() else folder).lstat().st_mtime
