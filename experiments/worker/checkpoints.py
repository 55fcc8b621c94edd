"""A run's latest checkpoint, kept in the store so that any worker can go on from it."""

import io
import logging
import time
from collections.abc import Callable

import numpy as np
from django.conf import settings
from django.db import Error as StoreError
from django.db import connection

from experiments import blobs
from experiments.models import Run
from experiments.queueing import queue
from inference.arrays import npz
from inference.checkpoints import Checkpoints, State

log = logging.getLogger(__name__)


class StoredCheckpoints(Checkpoints):
    def __init__(self, run: Run) -> None:
        self._run = run
        self._saved = time.monotonic()

    def restore(self) -> State | None:
        blob = self._run.blobs.filter(name=queue.CHECKPOINT).first()
        return dict(np.load(io.BytesIO(blobs.read(blob)), allow_pickle=False)) if blob else None

    def offer(self, state: Callable[[], State]) -> None:
        if time.monotonic() - self._saved < settings.CHECKPOINT_SECONDS:
            return
        archive = io.BytesIO(npz(state()))
        try:
            queue.keep_checkpoint(self._run, blobs.write(queue.CHECKPOINT, archive))
        except (StoreError, OSError) as error:  # the run itself can go on
            log.warning("No checkpoint of run %s was saved: %s", self._run.pk, error)
            connection.close()
        self._saved = time.monotonic()
