"""Running long jobs side by side, a step at a time, while the calling thread reports progress."""

import math
from collections import deque
from collections.abc import Callable, Generator, Sequence

import numpy as np

from inference.clock import clock
from inference.errors import InputError
from inference.progress import Progress
from inference.resources import Pool

type Stepwise[Answer] = Generator[float, None, Answer]
"""Work that yields its share done after every short step, and returns its answer."""
type Job[Answer] = Generator[None, None, Answer]
"""The same, where a step does not know its share."""

_TURN_SECONDS = 0.25


def generators(seed: int, purpose: str, count: int) -> list[np.random.Generator]:
    """Return a stream for each of `count` jobs, so that no result depends on the threads."""
    if seed < 0:
        raise InputError(f"The seed must be 0 or more, not {seed}.")
    children = np.random.SeedSequence([seed, *purpose.encode()]).spawn(count)
    return [np.random.Generator(np.random.SFC64(child)) for child in children]


def part[Answer](job: Stepwise[Answer], start: float, end: float) -> Stepwise[Answer]:
    """Run a job as the step that takes a larger one from `start` to `end`."""
    while True:
        try:
            yield start + next(job) * (end - start)
        except StopIteration as finished:
            answer: Answer = finished.value
            return answer


def run_side_by_side[Answer](
    jobs: Sequence[Stepwise[Answer]], threads: int | None, progress: Progress, stage: str
) -> list[Answer]:
    """Return the jobs' answers in order."""
    with Pool(threads) as pool:
        return take_turns(jobs, pool, lambda done: progress(done, stage))


def take_turns[Answer](
    jobs: Sequence[Stepwise[Answer] | Job[Answer]],
    pool: Pool,
    between_turns: Callable[[float], None],
    until: float = math.inf,
) -> list[Answer]:
    """Return in order the answers of the jobs that end by the clock's `until`."""
    waiting = deque(range(len(jobs)))
    done = [0.0] * len(jobs)
    answers: dict[int, Answer] = {}

    def take_turn(pause: float) -> None:
        while clock() < pause:
            try:
                index = waiting.popleft()
            except IndexError:
                return
            try:
                while clock() < pause:
                    done[index] = next(jobs[index]) or 0.0
                waiting.appendleft(index)
            except StopIteration as finished:
                done[index], answers[index] = 1.0, finished.value

    while waiting and clock() < until:
        between_turns(sum(done) / len(jobs))
        pause = min(clock() + _TURN_SECONDS, until)
        pool.map(take_turn, [pause] * min(pool.threads, len(waiting)))
    return [answers[index] for index in sorted(answers)]
