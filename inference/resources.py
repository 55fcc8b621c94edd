"""The cores and memory of this machine, and the thread pool that kernels are split over."""

import math
import os
from collections.abc import Callable, Iterable
from concurrent.futures import ThreadPoolExecutor
from functools import cache
from pathlib import Path
from typing import Self

import psutil

from inference.errors import InputError

_CONTAINER = Path("/sys/fs/cgroup")


@cache
def _container_limit(name: str) -> list[int]:
    """Return the numbers in one of a container's control files. With no limit there are none."""
    try:
        return [int(word) for word in (_CONTAINER / name).read_text().split()]
    except OSError, ValueError:  # no such file, or "max"
        return []


def usable_cores() -> int:
    """Return the number of cores that this process may run on."""
    cores = os.process_cpu_count() or 1
    quota, period = _container_limit("cpu.max") or (cores, 1)
    return min(cores, math.ceil(quota / period))


def spare_memory() -> int:
    """Return the bytes that a computation may take when the caller sets no limit."""
    limits = _container_limit("memory.max") + _container_limit("memory/memory.limit_in_bytes")
    return int(min([psutil.virtual_memory().available, *limits]) * 0.75)


class Pool:
    """Runs kernels, which release the interpreter lock, on `threads` threads (default: all)."""

    def __init__(self, threads: int | None = None) -> None:
        if threads is not None and threads < 1:
            raise InputError(f"The number of threads must be at least 1, not {threads}.")
        self.threads = threads or usable_cores()
        self._executor: ThreadPoolExecutor | None = None

    def map[Task, Answer](
        self, work: Callable[[Task], Answer], tasks: Iterable[Task]
    ) -> list[Answer]:
        """Return `work(task)` for each task, in order."""
        pending = list(tasks)
        if self.threads == 1 or len(pending) == 1:
            return [work(task) for task in pending]
        self._executor = self._executor or ThreadPoolExecutor(self.threads)
        return list(self._executor.map(work, pending))

    def __enter__(self) -> Self:
        return self

    def __exit__(self, *error: object) -> None:
        if self._executor:
            self._executor.shutdown(cancel_futures=True)
