"""Compile the functions that only kernels call, without the work that their callers repeat.

Numba would compile each one again for every constant that it is called with, and optimise it once
alone and then again inside each caller. That is a third of the time of a first start.
"""

from collections.abc import Callable
from typing import Any

import numba
from numba.core.compiler import Compiler


class HelperCompiler(Compiler):
    """It leaves all optimising to the kernel into which the function is linked."""

    def define_pipelines(self) -> Any:
        state: Any = self.state
        state.library = state.targetctx.codegen().create_library(state.func_id.func_qualname)
        state.library.enable_object_caching()
        state.library._optimize_final_module = lambda: None
        pipelines: Any = super().define_pipelines
        return pipelines()


def compiled_for_kernels(function: Callable[..., Any], **options: Any) -> Any:
    options |= {"pipeline_class": HelperCompiler, "no_cpython_wrapper": True}
    jit: Any = numba.njit(**options)
    if (dispatcher := jit(function)) is not function:  # It is, with the JIT off.
        resolve, plain = dispatcher.get_call_template, numba.types.unliteral
        dispatcher.get_call_template = lambda types, named: resolve((*map(plain, types),), named)
    return dispatcher
