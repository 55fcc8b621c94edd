"""The machine that a run computes on: its record, and the limit on its memory."""

import platform
import resource
import sys
from collections.abc import Iterator
from contextlib import contextmanager
from functools import cache
from importlib.metadata import version
from typing import Any

import psutil
from llvmlite.binding import get_host_cpu_name

_HEADROOM = 2**29  # for the compiler, and for threads' stacks


@cache
def provenance() -> dict[str, Any]:
    packages = {name: version(name) for name in ("rankweb", "numpy", "numba", "scipy")}
    return {
        "versions": packages | {"python": platform.python_version()},
        "machine": platform.node(),
        "system": platform.platform(),
        "processor": get_host_cpu_name(),
    }


@contextmanager
def memory_cap(allowance: int) -> Iterator[None]:
    """Turn an allocation far past `allowance` into a MemoryError, before the machine suffers."""
    if sys.platform != "linux":  # elsewhere the limit does not cover mapped memory
        yield
        return
    before = resource.getrlimit(resource.RLIMIT_DATA)
    cap = psutil.Process().memory_info().data + allowance + _HEADROOM
    if before[0] != resource.RLIM_INFINITY:
        cap = min(cap, before[0])
    resource.setrlimit(resource.RLIMIT_DATA, (cap, before[1]))
    try:
        yield
    finally:
        resource.setrlimit(resource.RLIMIT_DATA, before)
