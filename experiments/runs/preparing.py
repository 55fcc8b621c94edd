"""Turning what a user asks for into a checked run, with its own copy of its inputs."""

from functools import cache
from typing import Any

from django.contrib.auth.models import User

from experiments.datasets.services import check_usable
from experiments.inputs import is_id, with_labels
from experiments.kinds import askable_kinds, find_kind
from experiments.models import Dataset, Poset, ReferenceRanking, Run
from experiments.models.base import one_line
from experiments.runs.outcomes import job_for
from experiments.schemas import validated
from inference.errors import InputError


class Preparer:
    """Makes one user's unsaved runs. It fetches each stored input once, for a study's sake."""

    def __init__(self, user: User) -> None:
        self._user = user
        self._find = cache(lambda model, pk: model.find(user, pk))
        self._seen_dataset = cache(lambda pk: self._visible(Dataset, pk))
        self._stored = cache(self._labels)
        self._job = cache(job_for)

    def new(self, kind_name: str, given: dict[str, Any], name: str = "") -> Run:
        kind = find_kind(kind_name)
        values, run = dict(given), Run(owner=self._user, kind=kind.name)
        if kind.takes_dataset:
            self._give_dataset(run, self._find(Dataset, _pop_id(values, "dataset")))
        elif kind.takes_fit:
            self._give_fit(run, self._find(Run, _pop_id(values, "run")))
        if is_id(poset := values.get("poset", values.get("edges"))):
            run.name = self._find(Poset, poset).name
        params = validated(kind.Params, with_labels(kind.Params, values, self._stored))
        kind.check(params, self._job(run.dataset, run.fit))
        run.name = one_line(name or run.name or kind.subject(params) or kind.title)
        run.threads, run.params = params.threads, params.model_dump(mode="json", exclude_none=True)
        return run

    def repeat(self, run: Run) -> Run:
        again = Run(owner=self._user)
        if find_kind(run.kind).takes_fit:
            self._give_fit(again, self._still_there(Run, run.fit_id))
        elif run.source:
            self._give_dataset(again, self._still_there(Dataset, run.dataset_id))
        for field in ("name", "kind", "params", "threads", "alone", "tags"):
            setattr(again, field, getattr(run, field))
        return again

    def _labels(self, what: str, pk: int) -> Any:
        if what == "poset":
            return self._find(Poset, pk).order
        return self._find(ReferenceRanking, pk).items

    def _give_dataset(self, run: Run, dataset: Dataset) -> None:
        check_usable(dataset)
        run.dataset, run.name = dataset, dataset.name
        run.source = {
            field: getattr(dataset, field) for field in ("file_name", "sha256", "options")
        }

    def _give_fit(self, run: Run, fit: Run) -> None:
        if fit.kind not in askable_kinds() or not fit.answered:
            raise InputError(f"Run {fit.pk} is not a finished fit of a model.")
        run.fit, run.source, run.name = fit, fit.source, fit.name
        run.descriptions = fit.descriptions
        run.dataset = self._seen_dataset(fit.dataset_id)

    def _visible[Input: (Dataset, Run)](self, model: type[Input], pk: int | None) -> Input | None:
        return model.visible_to(self._user).filter(pk=pk or 0).first()

    def _still_there[Input: (Dataset, Run)](self, model: type[Input], pk: int | None) -> Input:
        if found := self._visible(model, pk):
            return found
        noun = model._meta.verbose_name
        raise InputError(f"Its {noun} has been deleted, or is not shared with you.")


def _pop_id(values: dict[str, Any], what: str) -> int:
    if not is_id(pk := values.pop(what, None)):
        raise InputError(f"{what}: Give the id of a {what}.")
    return int(pk)
