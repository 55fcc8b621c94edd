"""Launching runs and changing what users keep on them."""

from dataclasses import replace
from typing import Any

from django.contrib.auth.models import User
from django.db import transaction

from experiments.kinds import find_kind
from experiments.models import Run, Worker
from experiments.models.base import one_line, tidy_tags
from experiments.queueing import queue
from experiments.runs.outcomes import job_for
from experiments.runs.preparing import Preparer


def forecast(user: User, kind_name: str, given: dict[str, Any]) -> str:
    """Check a run, and say what it would cost on the biggest worker that is alive."""
    run = Preparer(user).new(kind_name, given)
    kind = find_kind(run.kind)
    if run.dataset and not run.dataset.ready:
        return "The dataset is still being read. The run will wait for it."
    worker = Worker.alive().order_by("-cores").first()
    job = job_for(run.dataset, run.fit)
    if worker:
        threads = min(run.threads or worker.cores, worker.cores)
        job = replace(job, threads=threads, memory_limit=worker.memory)
    return kind.forecast(kind.Params.model_validate(run.params), job)


def launch(user: User, kind_name: str, given: dict[str, Any], name: str = "") -> Run:
    run = Preparer(user).new(kind_name, given, name)
    queue.enqueue([run])
    return run


def repeat(user: User, run: Run) -> Run:
    """Launch a run again, with the same inputs and seed."""
    queue.enqueue([again := Preparer(user).repeat(run)])
    return again


def annotate(
    run: Run, name: str | None = None, tags: str | None = None, notes: str | None = None
) -> None:
    """Change what is given. Only those columns are written, for a worker may hold the rest."""
    changes = {
        "name": one_line(name.strip()) if name and name.strip() else None,
        "tags": tags and one_line(tidy_tags(tags)),
        "notes": notes and notes.replace("\0", ""),
    }
    given = {field: value for field, value in changes.items() if value is not None}
    Run.objects.filter(pk=run.pk).update(**given)


def describe(run: Run, key: str, text: str) -> None:
    """Keep a description for one of the result's editable cells."""
    with transaction.atomic():
        locked = Run.objects.select_for_update().only("descriptions").get(pk=run.pk)
        locked.descriptions[one_line(key)] = one_line(text)
        locked.save(update_fields=["descriptions"])
