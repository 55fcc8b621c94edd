"""Every change to a run's status. Each is a conditional update, so racing ones cannot both win.

Leases use the database's clock, which all machines share.
"""

from collections.abc import Sequence
from datetime import timedelta
from typing import Any

from django.conf import settings
from django.db import transaction
from django.db.models import F, Max, Q, QuerySet
from django.db.models.functions import Now

from experiments import blobs
from experiments.models import Blob, Dataset, Message, Run, Status, Worker
from experiments.models.base import in_chunks
from experiments.models.runs import IMPORT
from experiments.queueing.waking import announce, busy_cores, wake

LEASE = timedelta(seconds=settings.LEASE_SECONDS)
CHECKPOINT = "checkpoint"
MOST_ATTEMPTS = 5
WORKER_DIED = "Its worker died. The machine may have run out of memory."


def enqueue(runs: Sequence[Run]) -> None:
    """Save new runs of one owner and experiment, and wake workers for them."""
    for turn, run in enumerate(runs, _next_turn(runs[0])):
        run.turn = turn
    for chunk in in_chunks(runs):
        Run.objects.bulk_create(chunk)
    announce(len(runs))


def _next_turn(run: Run) -> int:
    """Each experiment, and each user's single runs, is a stream; the streams take turns."""
    stream = Run.objects.filter(
        status=Status.QUEUED, owner=run.owner_id, experiment=run.experiment_id
    )
    last: int | None = stream.aggregate(last=Max("turn"))["last"]
    return _first_turn(Run.objects.filter(status=Status.QUEUED)) if last is None else last + 1


def _first_turn(runs: QuerySet[Run]) -> int:
    return runs.order_by("turn").values_list("turn", flat=True).first() or 0


def due() -> QuerySet[Run]:
    """Return the runs that could start now, in turn. A run waits while its dataset is read."""
    unread = Q(dataset__ready=False, dataset__error="") & ~Q(kind=IMPORT)
    rested = Q(not_before=None) | Q(not_before__lte=Now())
    return Run.objects.filter(rested, status=Status.QUEUED).exclude(unread).order_by("turn", "id")


def claim(worker_name: str, task_id: str) -> tuple[Run, Worker] | None:
    """Take the next run, if the worker's budget has room for it."""
    with transaction.atomic():
        # The worker's row is the lock on its budget.
        worker = Worker.objects.select_for_update().filter(name=worker_name).first()
        if worker is None or (free := worker.cores - busy_cores()[worker_name]) < 1:
            return None
        unclaimed = due().select_for_update(skip_locked=True, of=["self"])
        run = unclaimed.first()
        if run and _least_cores(run, worker) > free:
            run = _overtakers(unclaimed, run, worker, free).first()
        if run is None:
            return None
        waiting = max(due().order_by()[:free].count(), 1)
        cores = _least_cores(run, worker) if run.alone or run.threads else free // waiting
        Run.objects.filter(pk=run.pk, status=Status.QUEUED).update(
            status=Status.RUNNING,
            claims=F("claims") + 1,
            worker=worker_name,
            task=task_id,
            cores=cores,
            lease_until=Now() + LEASE,
            started=Now(),
        )
    if waiting > 1 and cores < free:
        wake(worker_name)
    run.status, run.claims, run.cores = Status.RUNNING, run.claims + 1, cores
    return run, worker


def _least_cores(run: Run, worker: Worker) -> int:
    return worker.cores if run.alone else min(run.threads or 1, worker.cores)


def _overtakers(runs: QuerySet[Run], blocked: Run, worker: Worker, free: int) -> QuerySet[Run]:
    """Return the runs that may use the free cores while `blocked` waits for more.

    Any may, while a run that came before it still holds it up. After that the worker drains, so
    that it cannot wait for ever; but a study's run always lets single runs pass.
    """
    fitting = runs.filter(Q(threads=None) | Q(threads__lte=free), alone=False)
    earlier = Q(turn__lt=blocked.turn) | Q(turn=blocked.turn, pk__lt=blocked.pk)
    if Run.objects.filter(earlier, status=Status.RUNNING, worker=worker.name).exists():
        return fitting
    return fitting.filter(experiment=None) if blocked.experiment_id else fitting.none()


def _held(run: Run) -> QuerySet[Run]:
    """Select the run if this claim on it still stands."""
    return Run.objects.filter(pk=run.pk, status=Status.RUNNING, claims=run.claims)


def renew(run: Run, progress: float, stage: str) -> bool:
    """Extend the lease and record progress. Return whether the work should go on."""
    wanted = _held(run).filter(cancel_requested=False)
    return bool(wanted.update(lease_until=Now() + LEASE, progress=progress, stage=stage))


def keep_checkpoint(run: Run, written: Blob) -> None:
    """Put a loose blob in place of the run's checkpoint, if the claim still stands."""
    with transaction.atomic():
        if _held(run).update(lease_until=Now() + LEASE):
            run.blobs.filter(name=CHECKPOINT).delete()
            blobs.attach([written], run=run)


def finish(run: Run, status: Status, written: Sequence[Blob] = (), **fields: Any) -> bool:
    """End a claimed run and attach its blobs. Return False, storing nothing, for a stale claim."""
    with transaction.atomic():
        if not _held(run).update(status=status, finished=Now(), stage="", **fields):
            return False
        run.blobs.filter(name=CHECKPOINT).delete()
        if written:
            blobs.attach(written, run=run)
        if run.kind == IMPORT and status != Status.SUCCEEDED:
            reason = fields.get("error", "Reading it was cancelled.")
            Dataset.objects.filter(runs=run, ready=False).update(error=reason)
    return True


def cancel(runs: QuerySet[Run]) -> None:
    """End the queued runs, and ask the running ones to stop."""
    with transaction.atomic():
        runs.filter(status=Status.QUEUED).update(status=Status.CANCELLED, finished=Now())
        runs.filter(status=Status.RUNNING).update(cancel_requested=True)


def restart(runs: QuerySet[Run]) -> None:
    """Queue failed or cancelled runs again."""
    ended = runs.filter(status__in=[Status.FAILED, Status.CANCELLED])
    fresh = {"cancel_requested": False, "crashes": 0, "error": "", "finished": None}
    shift = _first_turn(Run.objects.filter(status=Status.QUEUED)) - _first_turn(ended)
    announce(ended.update(**_BACK_IN_QUEUE, **fresh, turn=F("turn") + shift))


_BACK_IN_QUEUE = {"status": Status.QUEUED, "progress": 0, "stage": "", "started": None}


def requeue_alone(run: Run) -> None:
    """Give back a run for which its share of a worker's memory was too little."""
    _held(run).update(**_BACK_IN_QUEUE, alone=True)


def release(runs: QuerySet[Run], mishap: str | None) -> None:
    """Take runs back from their workers. A mishap costs them an attempt and a short rest."""
    for run in runs.filter(status=Status.RUNNING).defer(*Run.BULKY):
        crashes = run.crashes + bool(mishap)
        if run.cancel_requested:
            finish(run, Status.CANCELLED)
        elif crashes >= MOST_ATTEMPTS:
            finish(run, Status.FAILED, error=f"It was tried {crashes} times. {mishap}")
        else:
            rest = timedelta(seconds=2**crashes - 1)
            _held(run).update(**_BACK_IN_QUEUE, crashes=crashes, not_before=Now() + rest)


def retire(worker: Worker, *, crashed: bool) -> None:
    """Forget a worker whose processes have ended, and requeue its runs."""
    Worker.objects.filter(name=worker.name).delete()
    Message.objects.filter(queue=worker.name).delete()
    release(Run.objects.filter(worker=worker.name), WORKER_DIED if crashed else None)
