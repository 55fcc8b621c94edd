"""The threads of one computation, and its reports of progress."""

import time
from collections.abc import Callable, Iterator, Sequence
from typing import Self

from inference.progress import Progress, silent
from inference.resources import Pool, spare_memory

_REPORT_EVERY = 0.05
_TASKS_BETWEEN_REPORTS = 4


class Work:
    """A search cannot tell how long it will take, so its steps only repeat the latest stage."""

    def __init__(
        self, threads: int | None = 1, progress: Progress = silent, memory_limit: int | None = None
    ) -> None:
        self.pool, self._progress = Pool(threads), progress
        self.memory_limit = memory_limit or spare_memory()
        self._stage, self._reported = (0.0, "Starting"), 0.0

    def enter(self, done: float, stage: str) -> None:
        self._stage = done, stage
        self.tick()

    def tick(self, *_: object) -> None:
        """Let the caller cancel. It can stand in as the `progress` of another computation."""
        if time.monotonic() - self._reported >= _REPORT_EVERY:
            self._reported = time.monotonic()
            self._progress(*self._stage)

    def map[Task, Answer](
        self, action: Callable[[Task], Answer], tasks: Sequence[Task]
    ) -> Iterator[Answer]:
        """Yield the answers to short tasks in order, whatever the number of threads."""
        step = _TASKS_BETWEEN_REPORTS * self.pool.threads
        for first in range(0, len(tasks), step):
            yield from self.pool.map(action, tasks[first : first + step])
            self.tick()

    def __enter__(self) -> Self:
        return self

    def __exit__(self, *error: object) -> None:
        self.pool.__exit__(*error)
