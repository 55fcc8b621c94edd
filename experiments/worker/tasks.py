"""The one Celery task, and what happens when its process dies."""

import logging
import re
from typing import Any

from celery import Task, shared_task
from celery.exceptions import WorkerLostError
from celery.signals import task_failure, worker_process_init
from django.db import connection

from experiments.kinds import all_kinds
from experiments.models import Run, Status
from experiments.queueing import queue
from experiments.queueing.waking import WORK_TASK
from experiments.worker import executor

log = logging.getLogger(__name__)
# `reclaim` deals with a lost process; Celery would add a traceback that says nothing.
logging.getLogger("celery.worker.request").addFilter(
    lambda record: "WorkerLostError" not in record.getMessage()
)

_KERNEL_FAULT = re.compile("SIG(SEGV|BUS|ILL|FPE|ABRT|IOT)")


@shared_task(name=WORK_TASK, bind=True)
def work(task: Task[[], None]) -> None:
    executor.work(str(task.request.hostname), str(task.request.id))


@worker_process_init.connect
def load_kinds(**_: Any) -> None:
    """Import the library before the first run is waiting for it."""
    all_kinds()


@task_failure.connect
def reclaim(task_id: str, exception: BaseException, **_: Any) -> None:
    """Deal with a dead process's run at once, instead of when its lease runs out."""
    runs = Run.objects.filter(status=Status.RUNNING, task=task_id)
    fault = isinstance(exception, WorkerLostError) and _KERNEL_FAULT.search(str(exception))
    try:
        for run in runs:
            log.warning("Run %s lost its process: %s", run.pk, exception)
            if fault:  # it would only crash again
                queue.finish(run, Status.FAILED, error=f"The computation crashed ({fault[0]}).")
        queue.release(runs, queue.WORKER_DIED)
    finally:
        connection.close()
