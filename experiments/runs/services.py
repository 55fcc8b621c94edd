"""Launching runs and changing what users keep on them."""

from functools import partial
from typing import Any

from django.contrib.auth.models import User
from django.db import transaction

from experiments.datasets.services import check_usable, load_rankings
from experiments.kinds import find_kind
from experiments.kinds.base import Job
from experiments.models import Dataset, Poset, Run, Worker
from experiments.models.base import one_line, tidy_tags
from experiments.running import queue
from experiments.runs.inputs import copy_inputs, is_id
from experiments.schemas import validated
from inference.errors import InputError

_SOURCE = ("file_name", "sha256", "options")


def prepare(user: User, kind_name: str, given: dict[str, Any], name: str = "") -> Run:
    """Return an unsaved run with checked parameters and its own copy of its inputs."""
    kind = find_kind(kind_name)
    values, dataset, subject = dict(given), None, ""
    if kind.takes_dataset:
        if not is_id(pk := values.pop("dataset", None)):
            raise InputError("dataset: Give the id of a dataset.")
        dataset = Dataset.find(user, pk)
        check_usable(dataset)
        subject = dataset.name
    if "poset" in values:
        if "edges" in values:
            raise InputError("Give either `poset` or `edges`, not both.")
        values["edges"] = values.pop("poset")
    if is_id(values.get("edges")):
        subject = Poset.find(user, values["edges"]).name
    params = validated(kind.Params, copy_inputs(user, kind.Params, values))
    kind.check(params)
    return Run(
        owner=user,
        kind=kind.name,
        name=one_line(name or subject or kind.subject(params) or kind.title),
        dataset=dataset,
        source={field: getattr(dataset, field) for field in _SOURCE} if dataset else {},
        threads=params.threads,
        params=params.model_dump(mode="json", exclude_none=True),
    )


def forecast(run: Run) -> str:
    """Say what a prepared run would cost on the biggest worker that is alive."""
    kind = find_kind(run.kind)
    if run.dataset and not run.dataset.ready:
        return "The dataset is still being read. The run will wait for it."
    worker = Worker.alive().order_by("-cores").first()
    job = Job(
        threads=min(run.threads or worker.cores, worker.cores) if worker else run.threads,
        memory_limit=worker.memory if worker else None,
        load_rankings=partial(load_rankings, run.dataset) if run.dataset else None,
    )
    return kind.forecast(kind.Params.model_validate(run.params), job)


def launch(user: User, kind_name: str, given: dict[str, Any], name: str = "") -> Run:
    run = prepare(user, kind_name, given, name)
    queue.enqueue([run])
    return run


def repeat(user: User, run: Run) -> Run:
    """Launch a run again, with the same inputs and seed."""
    if run.source and not Dataset.visible_to(user).filter(pk=run.dataset_id or 0).exists():
        raise InputError("The run's dataset has been deleted, or is not shared with you.")
    same = ("name", "kind", "dataset", "source", "params", "threads", "timed", "tags")
    again = Run(owner=user, **{field: getattr(run, field) for field in same})
    queue.enqueue([again])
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
