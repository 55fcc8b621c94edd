"""The one callback through which long computations report progress and can be stopped."""

from collections.abc import Callable

Progress = Callable[[float, str], None]
"""Called with the share of the work done (0 to 1) and the stage in a few words.

Computations call it at least about once a second, from the thread that started them. It stops the
computation by raising; the exception passes through to the caller.
"""


def silent(done: float, stage: str) -> None:
    """Ignore progress."""


def portion(progress: Progress, start: float, end: float) -> Progress:
    """Return a callback for a step that takes the whole from `start` to `end`."""
    return lambda done, stage: progress(start + done * (end - start), stage)
