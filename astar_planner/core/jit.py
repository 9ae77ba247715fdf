"""The one set of compiler options. Set NUMBA_DISABLE_JIT=1 to run kernels as plain Python."""

from collections.abc import Callable
from functools import wraps
from typing import Any, TypeVar, cast

import numba
import numpy as np

from astar_planner.core.kernel_cache import cache_folder

Function = TypeVar("Function", bound=Callable[..., Any])

_config: Any = numba.config

# Kernels never allocate: callers hand them their arrays. So Numba's reference counting (_nrt)
# can be off, and a helper that takes arrays costs nothing.
_OPTIONS: dict[str, Any] = {
    "nogil": True,
    "error_model": "numpy",
    "_nrt": False,
    "no_cfunc_wrapper": True,
}
_NOT_FOR_PYTHON: dict[str, Any] = {"no_cpython_wrapper": True}

# An unsigned index spares the test for a negative one.
unsigned = np.uint64
# Widens an element of a narrow array, so that sums of it cannot wrap.
signed = cast(Callable[[Any], int], np.int64)


def kernel(function: Function) -> Function:
    """Compile a function that Python calls, for the types of its first call, and keep it on disk.

    Later calls go straight to that code, as looking up the arguments' types takes longer than most
    kernels run. With NUMBA_BOUNDSCHECK=1 they are looked up, and any other type is an error.
    """
    if _config.DISABLE_JIT:
        return function
    # Numba reads its folder here, when it decorates. Other users of Numba keep theirs.
    theirs, _config.CACHE_DIR = _config.CACHE_DIR, str(cache_folder())
    dispatcher: Any = numba.njit(cache=True, **_OPTIONS)(function)
    _config.CACHE_DIR = theirs

    target: Callable[..., Any]

    def first_call(*arguments: Any) -> Any:
        nonlocal target
        compiled = dispatcher.compile(tuple(map(numba.typeof, arguments)))
        dispatcher.disable_compile()
        target = dispatcher if _config.BOUNDSCHECK else compiled
        return target(*arguments)

    target = first_call
    return cast(Function, wraps(function)(lambda *arguments: target(*arguments)))


def helper(function: Function) -> Function:
    """Compile a function that only kernels call."""
    return cast(Function, numba.njit(**_OPTIONS, **_NOT_FOR_PYTHON)(function))


def inlined(function: Function) -> Function:
    """Compile a short or hot helper into each of its callers."""
    return cast(Function, numba.njit(forceinline=True, **_OPTIONS, **_NOT_FOR_PYTHON)(function))


def record(*names: str) -> Any:
    """Return named integers, all 0, that kernels and Python can both change."""
    return np.zeros(1, np.dtype([(name, np.int64) for name in names], align=True))[0]
