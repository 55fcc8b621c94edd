"""Taking claimed runs to their end."""

import errno
import logging
import os
from collections.abc import Sequence
from dataclasses import replace
from typing import Any

from django.db import InterfaceError, OperationalError, connection

from experiments.datasets.services import import_dataset
from experiments.kinds import find_kind
from experiments.kinds.base import Result
from experiments.models import Blob, Run, Status, Worker
from experiments.models.base import one_line
from experiments.models.runs import IMPORT, LIMIT_REACHED
from experiments.queueing import queue
from experiments.runs.outcomes import job_for, write_outcome
from experiments.schemas import validated
from experiments.worker import machine
from experiments.worker.checkpoints import StoredCheckpoints
from experiments.worker.lease import Lease, Stopped
from inference.clock import clock
from inference.errors import InputError, TooBigError
from inference.posets import TimeLimitError

log = logging.getLogger(__name__)


def work(worker_name: str, task_id: str) -> None:
    """Execute runs until the queue is empty or the worker's budget is taken."""
    while claimed := queue.claim(worker_name, task_id):
        Attempt(*claimed).execute()


class Attempt:
    """One claim on a run, within its share of a worker's budget."""

    def __init__(self, run: Run, worker: Worker) -> None:
        self.run = run
        self.memory = worker.memory * run.cores // worker.cores
        # A timed run may ask for more threads than there are cores, to show what that does.
        self.threads = (run.alone and run.threads) or run.cores
        self.provenance = machine.provenance() | {"threads": self.threads, "cores": worker.cores}
        self.has_all_memory = run.cores == worker.cores
        self.started = clock()

    def execute(self) -> None:
        try:
            with Lease(self.run, self._abort) as lease, machine.memory_cap(self.memory):
                if self.run.kind == IMPORT:
                    self._import()
                else:
                    self._compute(lease)
        except Stopped:
            self._finish(Status.CANCELLED)
        except (OperationalError, InterfaceError) as error:
            log.warning("Run %s could not use the store: %s", self.run.pk, error)
            connection.close()
            held = Run.objects.filter(pk=self.run.pk, claims=self.run.claims)
            queue.release(held, one_line(f"The store could not be used: {error}"))
        except Exception as error:
            self._fail(error)

    def _abort(self) -> None:
        """End this process, which is the only way to stop a kernel. Celery starts another."""
        try:
            self._finish(Status.CANCELLED)
        finally:
            os._exit(0)

    def _import(self) -> None:
        if self.run.dataset:
            import_dataset(self.run.dataset)
        self._finish(Status.SUCCEEDED)

    def _compute(self, lease: Lease) -> None:
        run, kind = self.run, find_kind(self.run.kind)
        job = replace(
            job_for(run.dataset, run.fit),
            progress=lease.progress,
            threads=self.threads,
            memory_limit=self.memory,
            checkpoints=StoredCheckpoints(run),
        )
        outcome = kind.run(validated(kind.Params, run.params), job)
        self._succeed(
            *write_outcome(outcome),
            kind.headline(outcome.result),
            kind.main_numbers(outcome.result),
        )

    def _succeed(
        self, result: Result, written: Sequence[Blob], headline: str, measures: Result
    ) -> None:
        self._finish(
            Status.SUCCEEDED,
            written,
            result=result,
            progress=1,
            headline=one_line(headline),
            seconds=result["seconds"],
            timed_out=bool(result.get("timed_out")),
            measures=measures,
        )

    def _fail(self, error: Exception) -> None:
        reason = self._reason(error)
        too_big = isinstance(error, TooBigError | MemoryError)
        if too_big and not (isinstance(error, TimeLimitError) or self.has_all_memory):
            queue.requeue_alone(self.run)
        elif too_big and self.run.experiment_id:
            result = {"timed_out": True, LIMIT_REACHED: reason, "seconds": clock() - self.started}
            self._succeed(result, [], "Reached its limit", {})
        else:
            self._finish(Status.FAILED, error=reason)

    def _reason(self, error: Exception) -> str:
        if isinstance(error, InputError):
            return str(error).replace("\0", "")[:5000]
        if isinstance(error, OSError) and error.errno == errno.ENOSPC:
            return f"{error.strerror}. Make room, and repeat the run."
        if isinstance(error, MemoryError):
            return f"It needs more than the {self.memory / 1e9:.3g} GB that its worker allows it."
        log.error("Run %s met a fault in rankweb.", self.run.pk, exc_info=error)
        return one_line(f"A fault in rankweb ({error!r}). The worker's log has the details.", 5000)

    def _finish(self, status: Status, written: Sequence[Blob] = (), **fields: Any) -> None:
        queue.finish(self.run, status, written, provenance=self.provenance, **fields)
