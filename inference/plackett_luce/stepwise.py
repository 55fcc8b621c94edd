"""Running chains and restarts side by side, while the calling thread reports progress."""

from collections import deque
from collections.abc import Generator, Sequence
from time import monotonic as _now
from typing import Any, TypeVar

import numpy as np

from inference.errors import InputError
from inference.progress import Progress
from inference.resources import Pool

Answer = TypeVar("Answer")
Stepwise = Generator[float, None, Answer]
"""Work that yields its share done after every short step, and returns its answer."""

_TURN_SECONDS = 0.25


def generators(seed: int, purpose: str, count: int) -> list[np.random.Generator]:
    """Return a stream for each of `count` jobs, so that no result depends on the threads."""
    if seed < 0:
        raise InputError(f"The seed must be 0 or more, not {seed}.")
    children = np.random.SeedSequence([seed, *purpose.encode()]).spawn(count)
    return [np.random.Generator(np.random.SFC64(child)) for child in children]


def part(job: Stepwise[Answer], start: float, end: float) -> Stepwise[Answer]:
    """Run a job as the step that takes a larger one from `start` to `end`."""
    while True:
        try:
            yield start + next(job) * (end - start)
        except StopIteration as finished:
            answer: Answer = finished.value
            return answer


def run_side_by_side(
    jobs: Sequence[Stepwise[Answer]], threads: int | None, progress: Progress, stage: str
) -> list[Answer]:
    """Return the jobs' answers in order."""
    waiting = deque(range(len(jobs)))
    done = [0.0] * len(jobs)
    answers: list[Any] = [None] * len(jobs)

    def take_turn(deadline: float) -> None:
        while _now() < deadline:
            try:
                index = waiting.popleft()
            except IndexError:
                return
            try:
                while _now() < deadline:
                    done[index] = next(jobs[index])
                waiting.appendleft(index)
            except StopIteration as finished:
                done[index], answers[index] = 1.0, finished.value

    with Pool(threads) as pool:
        while waiting:
            progress(sum(done) / len(jobs), stage)
            deadline = _now() + _TURN_SECONDS
            pool.map(take_turn, [deadline] * min(pool.threads, len(waiting)))
    return answers
