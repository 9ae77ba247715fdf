"""A hint to the processor to start loading an element. It changes no result and never faults."""

from typing import Any

import numba
from llvmlite import ir
from numba.extending import intrinsic, overload

_READ, _KEEP_CLOSE, _DATA = 0, 3, 1
_OPTIONS: Any = {"forceinline": True, "_nrt": False}


def prefetch(array: Any, index: int) -> None:
    """`index` counts elements from the start of the array, and may lie outside it."""


@overload(prefetch, jit_options=_OPTIONS)
def _compiled(array, index):  # type: ignore[no-untyped-def]
    return lambda array, index: _llvm_prefetch(array, index)  # type: ignore[call-arg]


@intrinsic
def _llvm_prefetch(_: Any, array: Any, index: Any) -> Any:
    def generate(context: Any, builder: Any, _: Any, arguments: Any) -> Any:
        pointer, flag = ir.IntType(8).as_pointer(), ir.IntType(32)
        kind = ir.FunctionType(ir.VoidType(), [pointer, flag, flag, flag])
        hint = builder.module.declare_intrinsic("llvm.prefetch", [pointer], kind)
        data = context.make_array(array)(context, builder, arguments[0]).data
        address = builder.bitcast(builder.gep(data, [arguments[1]]), pointer)
        builder.call(hint, [address, flag(_READ), flag(_KEEP_CLOSE), flag(_DATA)])
        return context.get_dummy_value()

    return numba.void(array, index), generate
