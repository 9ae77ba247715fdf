"""A number that differs whenever the types of a kernel's arguments do.

Machine code reads another dtype, array order or NamedTuple as garbage, without any error. Numba's
own look-up of types prevents that, but takes longer than most kernels run, and so do tests written
in Python. So this reads the objects' headers from compiled code, as NumPy's C macros do.
"""

from collections.abc import Iterator
from typing import Any

import numba
import numpy as np
from llvmlite import ir
from numba.extending import intrinsic
from numpy.typing import NDArray

# Offsets in bytes, fixed by the binary interfaces of Python and NumPy.
_WORD, _HEADER, _FIRST_ITEM = 8, object.__basicsize__, tuple.__basicsize__
_TYPE, _LENGTH, _TYPE_FLAGS = _HEADER - _WORD, _HEADER, _HEADER + 19 * _WORD
_NDIM, _DTYPE, _ARRAY_FLAGS = _HEADER + _WORD, _HEADER + 5 * _WORD, _HEADER + 6 * _WORD
_IS_TUPLE = 1 << 26
_C_ORDER, _F_ORDER, _ALIGNED_AND_WRITEABLE = 1, 2, 0x500
_MIXER = np.uint64(0x9E3779B97F4A7C15)

MOST_PARTS = 512
"""Room for all arguments of one call, with the parts of their tuples."""


def fingerprint(address: int, array_type: int, waiting: NDArray[np.int64]) -> int:
    """`address` is the `id` of the tuple of arguments, and `array_type` that of `np.ndarray`."""
    waiting[0], count, result = address, 1, np.uint64(0)
    while count:
        count -= 1
        part = waiting[count]
        kind = _read(part + _TYPE)
        result = _mixed(result, kind)
        if kind == array_type:
            flags = _read(part + _ARRAY_FLAGS)
            order = flags & _C_ORDER or flags & _F_ORDER
            shape = (_read(part + _NDIM) & 0xFF) << 16 | flags & _ALIGNED_AND_WRITEABLE | order
            result = _mixed(_mixed(result, _read(part + _DTYPE)), shape)
        elif _read(kind + _TYPE_FLAGS) & _IS_TUPLE:
            length = _read(part + _LENGTH)
            result = _mixed(result, length)
            for i in range(min(length, MOST_PARTS - count)):
                waiting[count] = _read(part + _FIRST_ITEM + i * _WORD)
                count += 1
    return int(result >> np.uint64(1))


def identities(argument: Any) -> Iterator[Any]:
    """Yield the objects whose addresses are in the fingerprint, which must outlive its use."""
    yield type(argument)
    if type(argument) is np.ndarray:
        yield argument.dtype
    elif isinstance(argument, tuple):
        for part in argument:
            yield from identities(part)
    elif not isinstance(argument, int | float | np.number | np.bool_):
        raise TypeError(f"a kernel takes numbers, plain arrays and tuples, not {type(argument)}")


@numba.njit(inline="always")
def _mixed(so_far: np.uint64, word: int) -> np.uint64:
    product = (so_far ^ np.uint64(word)) * _MIXER
    return np.uint64(product ^ product >> np.uint64(32))


@intrinsic
def _load(_: Any, address: Any) -> Any:
    def generate(context: Any, builder: Any, _: Any, arguments: Any) -> Any:
        return builder.load(builder.inttoptr(arguments[0], ir.IntType(64).as_pointer()))

    return numba.int64(numba.int64), generate


_read: Any = _load
