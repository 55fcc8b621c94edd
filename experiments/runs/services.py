"""Launching runs and changing what users keep on them."""

from dataclasses import replace
from functools import partial
from typing import Any, TypeVar

from django.contrib.auth.models import User
from django.db import transaction

from experiments.datasets.services import check_usable
from experiments.inputs import is_id, with_labels
from experiments.kinds import askable_kinds, find_kind
from experiments.models import Dataset, Poset, ReferenceRanking, Run, Worker
from experiments.models.base import one_line, tidy_tags
from experiments.queueing import queue
from experiments.runs.outcomes import job_for
from experiments.schemas import validated
from inference.errors import InputError

Input = TypeVar("Input", Dataset, Run)


def prepare(user: User, kind_name: str, given: dict[str, Any], name: str = "") -> Run:
    """Return an unsaved run with checked parameters and its own copy of its inputs."""
    kind = find_kind(kind_name)
    values, run = dict(given), Run(owner=user, kind=kind.name)
    if kind.takes_dataset:
        _give_dataset(run, Dataset.find(user, _pop_id(values, "dataset")))
    elif kind.takes_fit:
        _give_fit(run, Run.find(user, _pop_id(values, "run")))
    poset: Any = values.get("poset", values.get("edges"))
    if is_id(poset):
        run.name = Poset.find(user, poset).name
    params = validated(kind.Params, with_labels(kind.Params, values, partial(_stored, user)))
    kind.check(params, job_for(run))
    run.name = one_line(name or run.name or kind.subject(params) or kind.title)
    run.threads, run.params = params.threads, params.model_dump(mode="json", exclude_none=True)
    return run


def _stored(user: User, what: str, pk: int) -> Any:
    return Poset.find(user, pk).order if what == "poset" else ReferenceRanking.find(user, pk).items


def _pop_id(values: dict[str, Any], what: str) -> int:
    if not is_id(pk := values.pop(what, None)):
        raise InputError(f"{what}: Give the id of a {what}.")
    return int(pk)


def _give_dataset(run: Run, dataset: Dataset) -> None:
    check_usable(dataset)
    run.dataset, run.name = dataset, dataset.name
    run.source = {field: getattr(dataset, field) for field in ("file_name", "sha256", "options")}


def _give_fit(run: Run, fit: Run) -> None:
    if fit.kind not in askable_kinds() or not fit.answered:
        raise InputError(f"Run {fit.pk} is not a finished fit of a model.")
    run.fit, run.source, run.name = fit, fit.source, fit.name
    run.dataset = Dataset.visible_to(run.owner).filter(pk=fit.dataset_id or 0).first()


def forecast(run: Run) -> str:
    """Say what a prepared run would cost on the biggest worker that is alive."""
    kind = find_kind(run.kind)
    if run.dataset and not run.dataset.ready:
        return "The dataset is still being read. The run will wait for it."
    worker = Worker.alive().order_by("-cores").first()
    job = job_for(run)
    if worker:
        threads = min(run.threads or worker.cores, worker.cores)
        job = replace(job, threads=threads, memory_limit=worker.memory)
    return kind.forecast(kind.Params.model_validate(run.params), job)


def launch(user: User, kind_name: str, given: dict[str, Any], name: str = "") -> Run:
    run = prepare(user, kind_name, given, name)
    queue.enqueue([run])
    return run


def repeat(user: User, run: Run) -> Run:
    """Launch a run again, with the same inputs and seed."""
    same = ("name", "kind", "params", "threads", "alone", "tags")
    again = Run(owner=user)
    if find_kind(run.kind).takes_fit:
        _give_fit(again, _still_there(Run, user, run.fit_id))
    elif run.source:
        _give_dataset(again, _still_there(Dataset, user, run.dataset_id))
    for field in same:
        setattr(again, field, getattr(run, field))
    queue.enqueue([again])
    return again


def _still_there(model: type[Input], user: User, pk: int | None) -> Input:
    if found := model.visible_to(user).filter(pk=pk or 0).first():
        return found
    raise InputError(f"Its {model._meta.verbose_name} has been deleted, or is not shared with you.")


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
