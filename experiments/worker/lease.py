"""Keeping a claim alive while its run computes."""

import logging
import threading
from collections.abc import Callable
from typing import Self

from django.db import Error as StoreError
from django.db import connection

from experiments.models import Run
from experiments.models.base import one_line
from experiments.queueing import queue

log = logging.getLogger(__name__)

BEAT_SECONDS = 0.4
GRACE_SECONDS = 1.1


class Stopped(BaseException):
    """The run was cancelled, deleted or taken over. No `except Exception` may swallow this."""


class Lease:
    """Renews from a thread of its own, so the computation never waits for the store.

    If work that is no longer wanted does not stop soon, as while it compiles, `abort` is called.
    """

    def __init__(self, run: Run, abort: Callable[[], None]) -> None:
        self._run = run
        self._abort = abort
        self._latest = (0.0, "Starting")
        self._wanted = True
        self._ended = threading.Event()
        self._thread = threading.Thread(target=self._keep, daemon=True)

    def progress(self, done: float, stage: str) -> None:
        """The computation's callback."""
        self._latest = (done, stage)
        if not self._wanted:
            raise Stopped

    def _keep(self) -> None:
        while self._wanted and not self._ended.wait(BEAT_SECONDS):
            done, stage = self._latest
            try:
                self._wanted = queue.renew(self._run, done, one_line(stage))
            except StoreError as error:
                log.warning("The lease of run %s was not renewed: %s", self._run.pk, error)
                connection.close()
        if not self._ended.wait(GRACE_SECONDS):
            self._abort()
        connection.close()

    def __enter__(self) -> Self:
        self._thread.start()
        return self

    def __exit__(self, *error: object) -> None:
        self._ended.set()
        self._thread.join()
