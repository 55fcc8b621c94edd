"""What the kernels of the solvers are written with."""

from collections.abc import Callable
from functools import partial
from typing import Any, cast

import numpy as np

from inference.compiled import kernel

helper = partial(kernel, no_cpython_wrapper=True, no_cfunc_wrapper=True)
"""For functions that only kernels call. An entry from Python takes long to compile."""

inlined = helper(forceinline=True, _nrt=False, fastmath={"contract"})
"""For small helpers that allocate nothing: without reference counts, loops vectorise in place."""

at = cast(Callable[[Any], int], np.uint64)
"""Marks an index as not negative, which spares the test that would stop vectorisation."""
whole = cast(Callable[[Any], int], np.int64)
flag = cast(Callable[[Any], bool], np.bool_)
"""Numba would compile a callee again for each constant passed bare."""
