"""Taking claimed runs to their end."""

import logging
from dataclasses import replace
from functools import partial
from typing import Any

from django.db import InterfaceError, OperationalError, connection

from experiments.datasets.services import import_dataset, load_rankings
from experiments.kinds import find_kind
from experiments.kinds.base import Job
from experiments.models import Run, Status, Worker
from experiments.models.base import one_line
from experiments.models.runs import IMPORT
from experiments.running import machine, queue
from experiments.running.lease import Lease, Stopped
from experiments.running.outcomes import write_outcome
from experiments.schemas import validated
from inference.errors import InputError

log = logging.getLogger(__name__)


def work(worker_name: str, task_id: str) -> None:
    """Execute runs until the queue is empty or the worker's budget is taken."""
    while claimed := queue.claim(worker_name, task_id):
        execute(*claimed)


def execute(run: Run, worker: Worker) -> None:
    memory = worker.memory * run.cores // worker.cores
    # A timed run may ask for more threads than there are cores, to show what that does.
    threads = (run.timed and run.threads) or run.cores
    record: dict[str, Any] = {
        "provenance": machine.provenance() | {"threads": threads, "cores": worker.cores}
    }
    try:
        with Lease(run) as lease, machine.memory_cap(memory):
            _compute(run, Job(lease.progress, threads, memory), record)
    except Stopped:
        queue.finish(run, Status.CANCELLED, **record)
    except (OperationalError, InterfaceError) as error:
        log.warning("Run %s lost the store and will be tried again: %s", run.pk, error)
        connection.close()
        queue.release(Run.objects.filter(pk=run.pk, claims=run.claims), crashed=True)
    except Exception as error:
        queue.finish(run, Status.FAILED, error=_reason(error, memory), **record)


def _compute(run: Run, job: Job, record: dict[str, Any]) -> None:
    if run.kind == IMPORT:
        assert run.dataset
        import_dataset(run.dataset)
        queue.finish(run, Status.SUCCEEDED, **record)
        return
    kind = find_kind(run.kind)
    if run.dataset:
        job = replace(job, load_rankings=partial(load_rankings, run.dataset))
    outcome = kind.run(validated(kind.Params, run.params), job)
    result, written = write_outcome(outcome)
    summary = {"headline": one_line(kind.headline(outcome.result)), "seconds": result["seconds"]}
    queue.finish(run, Status.SUCCEEDED, written, result=result, progress=1, **summary, **record)


def _reason(error: Exception, memory: int) -> str:
    if isinstance(error, InputError):
        return one_line(str(error), 5000)
    if isinstance(error, MemoryError):
        return f"It needs more than the {memory / 1e9:.3g} GB of memory that its worker allows."
    log.exception("A run met a fault in rankweb.")
    return one_line(f"A fault in rankweb ({error!r}). The worker's log has the details.", 5000)
