"""Where compiled kernels are kept, and how a stale, damaged or contested cache is survived."""

import atexit
import fcntl
import hashlib
import logging
import os
import shutil
import sys
import tempfile
import threading
from collections.abc import Callable, Iterable, Iterator
from contextlib import contextmanager, suppress
from functools import cache
from pathlib import Path

import numba

_PACKAGE = Path(__file__).parents[1]
_KERNEL_SOURCES = (
    "core/jit.py",
    "core/geometry.py",
    "maps/*.py",
    "search/*.py",
    "collision/*.py",
    "spaces/**/*.py",
)
_config = vars(numba.config)
_loading = threading.RLock()
_loaded: set[Callable[[], None]] = set()


@cache
def cache_folder() -> Path:
    """Return a writable folder that belongs to this version of the kernels alone.

    Numba notices an edit only in a kernel's own file, so the name covers all their sources.
    """
    sources = sorted(path for pattern in _KERNEL_SOURCES for path in _PACKAGE.glob(pattern))
    build = (_PACKAGE, sys.version, numba.__version__, _config["BOUNDSCHECK"])
    saved = [path.stat().st_mtime for path in sources]  # Numba compiles again if these change.
    name = _digest(sources, repr((build, saved)))
    usual = os.environ.get("NUMBA_CACHE_DIR") or os.environ.get("XDG_CACHE_HOME") or "~/.cache"
    with suppress(OSError, RuntimeError):
        return _own_folder(_own_folder(Path(usual).expanduser() / "astar_planner") / name)
    with suppress(OSError):
        temporary = Path(tempfile.gettempdir()) / f"astar_planner-{os.getuid()}"
        return _own_folder(_own_folder(temporary) / name)
    for_this_run = tempfile.mkdtemp(prefix="astar_planner-")
    atexit.register(shutil.rmtree, for_this_run, ignore_errors=True)
    return Path(for_this_run)


def load_once(run_every_kernel: Callable[[], None]) -> None:
    """Load or compile the kernels, unless this process has. Other threads wait for it."""
    with _loading:
        if run_every_kernel not in _loaded and not _config["DISABLE_JIT"]:
            _loaded.add(run_every_kernel)  # Now, as it comes back here itself.
            try:
                with _sound_cache():
                    run_every_kernel()
            except BaseException:
                _loaded.clear()
                raise


@contextmanager
def _sound_cache() -> Iterator[None]:
    """Use the cache one process at a time, and never load from damaged files.

    Numba would run damaged machine code, so a seal holds the checksum of a finished cache.
    """
    folder = cache_folder()
    seal = folder / "seal"
    with (folder / "lock").open("w") as lock:
        fcntl.flock(lock, fcntl.LOCK_EX)
        if not seal.exists() or seal.read_bytes() != _digest(_compiled(folder)).encode():
            logging.getLogger("astar_planner").warning(
                "Compiling the planner's kernels. This takes about half a minute, once."
            )
            for path in _compiled(folder):
                path.unlink()
        yield
        seal.write_text(_digest(_compiled(folder)))


def _own_folder(folder: Path) -> Path:
    folder.mkdir(mode=0o700, parents=True, exist_ok=True)
    if folder.stat().st_uid != os.getuid():  # Someone else could plant code in it.
        raise PermissionError(folder)
    tempfile.TemporaryFile(dir=folder).close()
    return folder


def _compiled(folder: Path) -> list[Path]:
    return sorted(folder.rglob("*.nb[ic]"))


def _digest(paths: Iterable[Path], salt: str = "") -> str:
    digest = hashlib.sha256(salt.encode())
    for path in paths:
        digest.update(path.read_bytes())
    return digest.hexdigest()[:16]
