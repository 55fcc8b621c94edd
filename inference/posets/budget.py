"""The time, memory and threads that one computation may use."""

import math
from collections.abc import Callable, Sequence
from itertools import pairwise

import numpy as np
import numpy.ma

from inference.arrays import Ints
from inference.clock import clock
from inference.errors import InputError, TooBigError
from inference.progress import Progress
from inference.resources import Pool, spare_memory
from inference.stepwise import Job, take_turns

DEFAULT_TIME_LIMIT = 60.0
TASK_SECONDS = 0.004
"""The work in one task of the thread pool."""

_BATCH_SECONDS = 0.25
_MOST_TURNS = 64
_REPORT_EVERY = 0.05
_ALWAYS_SPARE = 32 << 20
_GRACE = 0.1


class TimeLimitError(TooBigError):
    """The work cannot end within its time limit."""


class Budget:
    """Watches the limits, and passes progress on."""

    def __init__(
        self, pool: Pool, time_limit: float, memory_limit: int | None, progress: Progress
    ) -> None:
        if not 0 < time_limit < math.inf:
            raise InputError(f"The time limit must be above 0 seconds, not {time_limit:g}.")
        if memory_limit is not None and memory_limit <= 0:
            raise InputError(f"The memory limit must be above 0 bytes, not {memory_limit}.")
        self.pool = pool
        self.time_limit = time_limit
        self.started = self._reported = clock()
        self.deadline = self.started + time_limit
        self.progress = progress
        self.held = 0.0
        """The bytes that other methods hold while one is planned."""
        self._memory_limit = memory_limit

    @property
    def seconds_left(self) -> float:
        return self.deadline - clock()

    @property
    def memory_limit(self) -> int:
        self._memory_limit = self._memory_limit or spare_memory()
        return self._memory_limit

    def fits(self, memory: float) -> bool:
        memory += self.held
        # Asking the system takes as long as a small query.
        if self._memory_limit is None and memory < _ALWAYS_SPARE:
            return True
        return memory <= self.memory_limit

    def out_of_time(self, what: str) -> TimeLimitError:
        return TimeLimitError(f"{what} needs more than the time limit of {self.time_limit:g} s.")

    def out_of_memory(self, what: str) -> TooBigError:
        megabytes = self.memory_limit / 1e6
        return TooBigError(f"{what} needs more than the {megabytes:,.4g} MB of memory allowed.")

    def report(self, done: float, stage: str) -> None:
        """Pass progress on, which lets the caller cancel."""
        if clock() - self._reported >= _REPORT_EVERY:
            self._reported = clock()
            self.progress(min(max(done, 0.0), 1.0), stage)

    def finish[Answer](self, jobs: Sequence[Job[Answer]], until: float, stage: str) -> list[Answer]:
        """Run jobs on the pool; return the answers of those that end by the clock's `until`."""

        def report(_: float) -> None:
            self.report((clock() - self.started) / self.time_limit, stage)

        return take_turns(jobs, self.pool, report, until)

    def check(self, done: float, stage: str) -> None:
        """Report progress, and stop once the time is up."""
        self.report(done, stage)
        if self.seconds_left < -_GRACE * self.time_limit:
            raise self.out_of_time("This poset")


class Meter:
    """Runs the tasks of one exact method, and stops it once it is sure to miss the deadline."""

    def __init__(self, budget: Budget, work: float, stage: str) -> None:
        self._budget, self._work, self._stage = budget, work, stage
        self._started = clock()
        self._done = 0.0
        self._turns = 4

    def run[Task](
        self, action: Callable[[Task], object], tasks: Sequence[Task], work: float
    ) -> None:
        """Run tasks that are independent of each other, and count `work` as done."""
        pool, first = self._budget.pool, 0
        while batch := tasks[first : first + self._turns * pool.threads]:
            started = clock()
            pool.map(action, batch)
            first += len(batch)
            pace = (clock() - started) / math.ceil(len(batch) / pool.threads)
            self._turns = int(min(_BATCH_SECONDS / (pace + 1e-6) + 1, 2 * self._turns, _MOST_TURNS))
            self.advance(work * len(batch) / len(tasks))

    def advance(self, work: float) -> None:
        budget = self._budget
        self._done += work
        share = min(self._done / self._work, 1.0)
        budget.check(share, self._stage)
        spent = clock() - self._started
        if spent > 0.15 * budget.time_limit and share > 0:
            # The pace at the start says little, so the early verdict leaves more room.
            room = (budget.seconds_left + _GRACE * budget.time_limit) * (1.5 - min(share, 0.5))
            if spent * (1 - share) / share > room:
                raise budget.out_of_time("This poset")


def spans(costs: Ints, each: float) -> list[tuple[int, int]]:
    """Cut a sequence into runs that cost about `each`, as tasks for the pool."""
    batch = (np.cumsum(costs) - costs) // each
    bounds = [0, *(np.flatnonzero(np.diff(batch)) + 1).tolist(), len(costs)]
    return list(pairwise(bounds)) if len(costs) else []
