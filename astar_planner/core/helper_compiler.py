"""Compile the functions that only kernels call, without the work that their callers repeat.

Numba would compile each one again for every constant that it is called with. It would also turn it
into optimised machine code of its own, which nothing runs, as each kernel gets a copy of its
helpers. That is half the time of a first start.
"""

from collections.abc import Callable
from types import SimpleNamespace
from typing import Any

import numba
from numba.core.codegen import JITCodeLibrary
from numba.core.compiler import Compiler


class _LinkOnlyLibrary(JITCodeLibrary):
    """It holds LLVM's code for kernels to link in. It has no machine code, and so no addresses."""

    codegen: Any = SimpleNamespace(set_env=lambda name, environment: None)

    def _optimize_final_module(self) -> None:
        """Leave it to the kernel."""

    def _finalize_final_module(self) -> None:
        self._finalized = True

    def get_pointer_to_function(self, name: str) -> int:
        return 0


class HelperCompiler(Compiler):
    def define_pipelines(self) -> Any:
        state: Any = self.state
        new_library: Any = _LinkOnlyLibrary
        state.library = new_library(state.targetctx.codegen(), state.func_id.func_qualname)
        pipelines: Any = super().define_pipelines
        return pipelines()


def compiled_for_kernels(function: Callable[..., Any], **options: Any) -> Any:
    options |= {"pipeline_class": HelperCompiler, "no_cpython_wrapper": True}
    jit: Any = numba.njit(**options)
    if (dispatcher := jit(function)) is not function:  # It is, with the JIT off.
        resolve, plain = dispatcher.get_call_template, numba.types.unliteral
        dispatcher.get_call_template = lambda types, named: resolve((*map(plain, types),), named)
    return dispatcher
