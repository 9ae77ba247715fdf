"""The one set of compiler options. Set NUMBA_DISABLE_JIT=1 to run kernels as plain Python."""

from collections.abc import Callable
from typing import Any, TypeVar, cast

import numba
import numpy as np

from astar_planner.kernel_cache import cache_folder

Function = TypeVar("Function", bound=Callable[..., Any])

# Kernels never allocate: callers hand them their arrays. So Numba's reference counting (_nrt)
# can be off, and a helper that takes arrays costs nothing.
_OPTIONS: dict[str, Any] = {"nogil": True, "error_model": "numpy", "_nrt": False}
_NOT_FOR_PYTHON: dict[str, Any] = {"no_cpython_wrapper": True, "no_cfunc_wrapper": True}

# An unsigned index spares the test for a negative one.
unsigned = np.uint64
# Widens an element of a narrow array, so that sums of it cannot wrap.
signed = cast(Callable[[Any], int], np.int64)


def kernel(function: Function) -> Function:
    """Compile a function that Python calls, and keep it on disk."""
    # Numba reads its folder here, when it decorates. Other users of Numba keep theirs.
    config: Any = numba.config
    theirs, config.CACHE_DIR = config.CACHE_DIR, str(cache_folder())
    try:
        return cast(Function, numba.njit(cache=True, **_OPTIONS)(function))
    finally:
        config.CACHE_DIR = theirs


def helper(function: Function) -> Function:
    """Compile a function that only kernels call."""
    return cast(Function, numba.njit(**_OPTIONS, **_NOT_FOR_PYTHON)(function))


def inlined(function: Function) -> Function:
    """Compile a short or hot helper into each of its callers."""
    return cast(Function, numba.njit(forceinline=True, **_OPTIONS, **_NOT_FOR_PYTHON)(function))


def record(*names: str) -> Any:
    """Return named integers, all 0, that kernels and Python can both change."""
    return np.zeros(1, np.dtype([(name, np.int64) for name in names], align=True))[0]
