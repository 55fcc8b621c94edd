"""What kernels are written with."""

import time
from collections.abc import Callable
from typing import Any, cast

import numpy as np
from numba.extending import register_jitable

from inference.compiled import kernel

FEW_ITEMS = 10
_SECONDS_INTERPRETED = 0.1


def helper[Function: Callable[..., Any]](**options: Any) -> Callable[[Function], Function]:
    """Compile a function into the kernels that call it. Called from Python, it is plain Python."""
    return cast(Callable[[Function], Function], register_jitable(error_model="numpy", **options))


inlined = helper(forceinline=True, _nrt=False, fastmath={"contract"})
"""For small helpers that allocate nothing: without reference counts, loops vectorise in place."""

at = cast(Callable[[Any], int], np.uint64)
"""Marks an index as not negative, which spares the test that would stop vectorisation."""
whole = cast(Callable[[Any], int], np.int64)
flag = cast(Callable[[Any], bool], np.bool_)
"""Numba would compile a callee again for each constant passed bare."""


def kernel_unless_few[Function: Callable[..., Any]](
    items: Callable[..., int] = lambda size, *_: size, **options: Any
) -> Callable[[Function], Function]:
    """Make a kernel that starts out as plain Python for a few items, so a first query is instant.

    `items` counts them from the arguments. Both forms must give the same digits: no fast math.
    """

    def decorate(function: Function) -> Function:
        compiled: Any = kernel(**options)(function)
        spent = 0.0

        def call(*arguments: Any) -> Any:
            nonlocal spent
            if compiled.overloads or spent > _SECONDS_INTERPRETED or items(*arguments) > FEW_ITEMS:
                return compiled(*arguments)
            started = time.perf_counter()
            with np.errstate(all="ignore"):
                answer = function(*arguments)
            spent += time.perf_counter() - started
            return answer

        vars(call)["_numba_type_"] = compiled._numba_type_  # so that kernels can call it too
        return cast(Function, call)

    return decorate
