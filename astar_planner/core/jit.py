"""The one set of compiler options. Set NUMBA_DISABLE_JIT=1 to run kernels as plain Python."""

import inspect
from collections.abc import Callable
from functools import cache, wraps
from types import FunctionType
from typing import Any, TypeVar, cast

import numpy as np
from numpy.typing import NDArray

from astar_planner.core.kernel_cache import cache_folder, is_warming_up
from astar_planner.core.missing_numba import needing_numba
from astar_planner.core.type_fingerprint import MOST_PARTS, fingerprint, identities

with needing_numba():
    import numba
    from numba.extending import overload_method

    from astar_planner.core.helper_compiler import HelperCompiler, compiled_for_kernels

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

# An unsigned index spares the test for a negative one.
unsigned = np.uint64
# Widens an element of a narrow array, so that sums of it cannot wrap.
signed = cast(Callable[[Any], int], np.int64)

missed_by_warm_up: list[str] = []
"""The kernels that had to be loaded in the middle of other work. The tests insist on none."""
_method_names: set[str] = set()
_ARRAY_TYPE, _MOST_FINGERPRINTS = id(np.ndarray), 64
_parts = np.empty(MOST_PARTS, np.int64)


def kernel(function: Function) -> Function:
    """Compile a function that Python calls, and keep it on disk.

    Each new set of argument types is compiled when it first comes. That takes seconds, so a
    warm-up must make those first calls.
    """
    if _config.DISABLE_JIT:
        return function
    by_fingerprint: dict[int, Callable[..., Any]] = {}
    kept_alive: list[Any] = []

    def first_call(*arguments: Any) -> Any:
        types = tuple(map(numba.typeof, arguments))
        classes = [type(each).__name__ for each in arguments if hasattr(each, "_fields")]
        dispatcher = _dispatcher_for(function, *classes)
        if types not in dispatcher.overloads and not is_warming_up():
            missed_by_warm_up.append(f"{function.__name__}{types}")
        if len(by_fingerprint) > _MOST_FINGERPRINTS:  # Equal dtypes can be separate objects.
            by_fingerprint.clear()
            kept_alive.clear()
        kept_alive.extend(identities(arguments))
        compiled: Callable[..., Any] = dispatcher.compile(types)
        by_fingerprint[_fingerprint(id(arguments), _ARRAY_TYPE, _parts)] = compiled
        return compiled(*arguments)

    @wraps(function)
    def call(*arguments: Any) -> Any:
        key = _fingerprint(id(arguments), _ARRAY_TYPE, _parts)
        compiled: Callable[..., Any] = by_fingerprint.get(key, first_call)
        return compiled(*arguments)

    return cast(Function, call)


@cache
def _dispatcher_for(function: Any, *classes: str) -> Any:
    """Keep a kernel on disk under the names of the NamedTuples that it is called with.

    Numba imports every class in a kernel's index. With one index for the search loop, a planner
    for a disc would import the lattice.
    """
    copy = FunctionType(function.__code__, function.__globals__)
    copy.__qualname__ = "-".join((function.__qualname__, *classes))
    return _cached(copy, **_OPTIONS)


def _cached(function: Callable[..., Any], **options: Any) -> Any:
    # Numba reads its folder here, when it decorates. Other users of Numba keep theirs.
    theirs, _config.CACHE_DIR = _config.CACHE_DIR, str(cache_folder())
    dispatcher: Any = numba.njit(cache=True, **options)(function)
    _config.CACHE_DIR = theirs
    return dispatcher


def _fingerprint(*arguments: Any) -> int:
    """Replace this function by its machine code. That keeps the GIL, so threads share `_parts`."""
    dispatcher = _cached(fingerprint, **_OPTIONS | {"nogil": False})
    globals()["_fingerprint"] = dispatcher.compile(tuple(map(numba.typeof, arguments)))
    return _fingerprint(*arguments)


def helper(function: Function) -> Function:
    """Compile a function that only kernels call."""
    return cast(Function, compiled_for_kernels(function, **_OPTIONS))


def inlined(function: Function) -> Function:
    """Compile a short or hot helper into each of its callers."""
    return cast(Function, compiled_for_kernels(function, forceinline=True, **_OPTIONS))


def method(function: Function) -> Function:
    """Let kernels call this method of a NamedTuple. It is compiled into each of its callers.

    This is how one search loop serves several spaces, at no cost when it runs.
    """
    name = function.__name__
    if name not in _method_names:
        _method_names.add(name)
        options = {"forceinline": True, "_nrt": False, "error_model": "numpy"}
        options["pipeline_class"] = HelperCompiler

        def choose(owner: Any, *_: Any) -> Any:
            return getattr(owner.instance_class, name, None)

        cast(Any, choose).__signature__ = inspect.signature(function)
        register: Any = overload_method
        register(numba.types.BaseNamedTuple, name, jit_options=options, strict=False)(choose)
    return function


def record(*names: str) -> NDArray[Any]:
    """Return named integers, all 0, that kernels and Python can both change: `state[0]["name"]`.

    They are the one element of an array, as Numba takes that in far sooner than a bare record.
    """
    return np.zeros(1, _record_type(names))


@cache
def _record_type(names: tuple[str, ...]) -> np.dtype[Any]:
    return np.dtype([(name, np.int64) for name in names], align=True)
