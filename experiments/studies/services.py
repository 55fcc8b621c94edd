"""Starting experiments, and following them."""

from collections.abc import Callable
from dataclasses import dataclass
from datetime import timedelta
from typing import Any

from django.contrib.auth.models import User
from django.db import Error as StoreError
from django.db.models import Count, QuerySet
from django.urls import reverse

from experiments.display import Chart, Table
from experiments.models import Experiment, Run, Status
from experiments.models.base import one_line
from experiments.queueing import queue
from experiments.runs.preparing import Preparer
from experiments.schemas import to_json, validated
from experiments.studies.base import Finding, Step
from experiments.studies.catalogue import STUDIES, find_study
from inference.errors import InputError

MOST_COPIED_BYTES = 200 * 10**6

ACTIONS: dict[str, Callable[[QuerySet[Run]], None]] = {
    "cancel": queue.cancel,
    "resume": lambda runs: queue.restart(runs.filter(status=Status.CANCELLED)),
    "retry": lambda runs: queue.restart(runs.filter(status=Status.FAILED)),
}


def start(user: User, study_name: str, given: dict[str, Any], name: str = "") -> Experiment:
    """Create an experiment with all of its runs, or nothing."""
    study = find_study(study_name)
    params = validated(study.Params, given)
    runs = _runs_of(user, study.plan(params))
    experiment = Experiment.objects.create(
        owner=user,
        name=one_line(name or study.subject(params)),
        study=study.name,
        params=params.model_dump(mode="json"),
    )
    for run in runs:
        run.experiment = experiment
    try:
        queue.enqueue(runs)
    except StoreError:  # in one transaction, a big study would hold SQLite's lock for seconds
        experiment.delete()
        raise
    return experiment


def _runs_of(user: User, steps: list[Step]) -> list[Run]:
    runs: list[Run] = []
    preparer = Preparer(user)
    for step in steps:
        run = preparer.new(step.kind, step.params)
        if not runs and len(steps) * len(to_json(run.params)) > MOST_COPIED_BYTES:
            raise InputError("Each run keeps its own inputs, and these would pass 200 MB in all.")
        run.name, run.point, run.alone = (
            one_line(f"{run.name}: {step.label}"),
            step.point,
            step.timed,
        )
        runs.append(run)
    return runs


def with_counts(experiments: list[Experiment]) -> list[Tally]:
    """Count the runs of each status, for all the experiments in one query."""
    tallies = {each.pk: Tally(each, dict.fromkeys(Status.values, 0)) for each in experiments}
    runs = Run.objects.filter(experiment__in=list(tallies)).order_by()
    for pk, status, count in runs.values_list("experiment", "status").annotate(Count("status")):
        tallies[pk].counts[status] = count
    return list(tallies.values())


@dataclass(frozen=True)
class Tally:
    experiment: Experiment
    counts: dict[str, int]

    @property
    def total(self) -> int:
        return sum(self.counts.values())

    @property
    def active(self) -> int:
        return self.counts[Status.QUEUED] + self.counts[Status.RUNNING]

    @property
    def ended(self) -> int:
        return self.total - self.active

    @property
    def remaining(self) -> timedelta | None:
        """The time still to go, at the pace of the latest runs."""
        done: QuerySet[Any] = self.experiment.runs.filter(status=Status.SUCCEEDED)
        times = list(done.order_by("-finished").values_list("finished", flat=True)[:30])
        if not self.active or len(times) < 3:
            return None
        return (times[0] - times[-1]) / (len(times) - 1) * self.active  # type: ignore[no-any-return]


def figures(experiment: Experiment) -> tuple[list[Chart], list[Table]]:
    """Return the study's charts and tables for the runs that have finished."""
    study = STUDIES[experiment.study]
    params = study.Params.model_validate(experiment.params)
    finished: QuerySet[Any] = experiment.runs.filter(status=Status.SUCCEEDED).order_by("id")
    rows = finished.values_list(
        "id", "point", "measures", "headline", "seconds", "timed_out", "cores"
    )
    folder = reverse("runs")
    findings = [Finding(f"{folder}{pk}/", *found) for pk, *found in rows]
    if not findings:
        return [], []
    return study.charts(params, findings), study.tables(params, findings)
