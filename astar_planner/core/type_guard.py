"""Build a function that calls compiled code only with the types that it was compiled for.

Machine code reads another dtype or array order as garbage, without any error. Numba's own look-up
of types prevents that, but takes longer than most kernels run. So the test is written out for
each kernel as one plain expression, in the way that `dataclasses` writes its methods.
"""

from collections.abc import Callable, Iterator
from typing import Any

import numpy as np


def guarded(
    compiled: Callable[..., Any], examples: tuple[Any, ...], otherwise: Callable[..., Any]
) -> Callable[..., Any]:
    """Return a function that calls `compiled` if its arguments' types are those of `examples`."""
    known: dict[str, Any] = {"compiled": compiled, "otherwise": otherwise}
    names = [f"argument{i}" for i in range(len(examples))]
    pairs = zip(names, examples, strict=True)
    tests = " and ".join(test for name, example in pairs for test in _tests(name, example, known))
    arguments = ", ".join(names)
    guard: Callable[..., Any] = eval(
        f"lambda {arguments}: (compiled if {tests} else otherwise)({arguments})", known
    )
    return guard


def _tests(value: str, example: Any, known: dict[str, Any]) -> Iterator[str]:
    """Yield the tests that the expression `value` has the type of `example`."""

    def constant(thing: Any) -> str:
        known[name := f"constant{len(known)}"] = thing
        return name

    kind = constant(type(example))
    if not isinstance(example, tuple | np.ndarray):
        yield f"type({value}) is {kind}"
        return
    part = f"part{len(known)}"
    yield f"type({part} := {value}) is {kind}"
    if isinstance(example, np.ndarray):
        yield f"{part}.dtype == {constant(example.dtype)} and {part}.ndim == {example.ndim}"
        flags = example.flags
        yield f"{part}.flags.carray" if flags.carray else f"{part}.flags.num == {flags.num}"
        return
    if type(example) is tuple:
        yield f"len({part}) == {len(example)}"
    for i, item in enumerate(example):
        yield from _tests(f"{part}[{i}]", item, known)
