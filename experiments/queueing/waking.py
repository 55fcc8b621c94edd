"""Waking workers. A message names no run, so losing or repeating one is safe."""

import logging
from collections import Counter
from typing import Any

from celery import current_app
from django.conf import settings
from django.db import transaction
from kombu import Exchange, Queue

from experiments.models import Run, Status, Worker

log = logging.getLogger(__name__)

WORK_TASK = "rankweb.work"


def inbox(worker_name: str) -> Queue:
    """Each worker has a queue of its own, so a busy one never takes an idle one's message."""
    # RabbitMQ drops a consumer that holds a message too long, as one whose pool is busy would.
    no_ack = "amqp" in settings.BROKER_URL.partition(":")[0]
    return Queue(worker_name, Exchange(""), routing_key=worker_name, expires=60, no_ack=no_ack)


def wake(worker_name: str) -> None:
    route: dict[str, Any] = {"queue": inbox(worker_name)}
    try:
        current_app.send_task(WORK_TASK, **route)
    except Exception as error:  # each broker's client has errors of its own
        log.warning("The broker cannot be reached; runs wait for it: %s", error)


def busy_cores() -> Counter[str]:
    """Return how many cores the running runs hold, for each worker."""
    busy: Counter[str] = Counter()
    for name, cores in Run.objects.filter(status=Status.RUNNING).values_list("worker", "cores"):
        busy[name] += cores
    return busy


def announce(runs: int = 1) -> None:
    """Wake enough idle workers for some new runs, once they are committed."""

    def wake_idlest() -> None:
        busy = busy_cores()
        free = Counter({worker.name: worker.cores - busy[worker.name] for worker in Worker.alive()})
        for name, _ in (+free).most_common(runs):
            wake(name)

    transaction.on_commit(wake_idlest, robust=True)
