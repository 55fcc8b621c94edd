"""The round that each worker's supervisor makes every second. It mends whatever was lost."""

from datetime import timedelta

from django.db.models.functions import Now

from experiments.models import Blob, Message, Run, Worker
from experiments.queueing import queue
from experiments.queueing.waking import busy_cores, wake

ABANDONED = timedelta(days=1)


def sweep(worker: Worker) -> None:
    """Record that the worker lives, requeue expired leases, and wake it if it has work to do."""
    if not Worker.objects.filter(name=worker.name).update(seen=Now()):
        Worker.objects.create(
            name=worker.name, cores=worker.cores, memory=worker.memory, seen=Now()
        )
    queue.release(Run.objects.filter(lease_until__lt=Now()), queue.WORKER_DIED)
    if busy_cores()[worker.name] < worker.cores and queue.due().exists():
        wake(worker.name)
    _delete_abandoned()


def _delete_abandoned() -> None:
    for gone in Worker.objects.filter(seen__lt=Now() - ABANDONED):
        Message.objects.filter(queue=gone.name).delete()
        gone.delete()
    if loose := Blob.objects.filter(dataset=None, run=None, created__lt=Now() - ABANDONED).first():
        loose.delete()
