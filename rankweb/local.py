"""Computing runs and studies in this process, with no server and no store."""

from dataclasses import replace
from pathlib import Path
from typing import Any

from experiments.inputs import with_labels
from experiments.kinds import find_kind
from experiments.kinds.base import BaseParams, Job, Kind
from experiments.schemas import validated
from experiments.studies.base import Finding, Step
from experiments.studies.catalogue import find_study
from inference.clock import clock
from inference.errors import InputError, TooBigError
from inference.progress import Progress, portion, silent
from inference.rankings import Rankings, check_is_rankings
from inference.resources import usable_cores
from rankweb.reports import RunReport, StudyReport, saved_fit

Data = Rankings | RunReport | str | Path | None


def analyse(
    kind: str,
    data: Data = None,
    /,
    *,
    test: Rankings | None = None,
    progress: Progress = silent,
    **settings: Any,
) -> RunReport:
    """Compute one run of a kind, whose settings are those of the API.

    `data` is the rankings for a kind that fits a model, which `test` then scores. For a question
    it is a fit: its report, or the folder in which that was saved.
    """
    return compute(find_kind(kind), settings, data, test, progress)


def compute(
    kind: Kind[Any], settings: dict[str, Any], data: Data, test: Rankings | None, progress: Progress
) -> RunReport:
    if test is not None:
        check_is_rankings(test)
    job = replace(_job(kind, data), test=test, progress=progress)
    return _run(kind, _checked(kind, settings, job), job)


def study(
    name: str, data: Data = None, /, *, progress: Progress = silent, **settings: Any
) -> StudyReport:
    """Compute a study's runs, one after the other. `data` is for a sweep, as in `analyse`."""
    chosen = find_study(name)
    params = validated(chosen.Params, settings)
    steps = chosen.plan(params)
    kind = find_kind(steps[0].kind)
    job = _job(kind, data)
    checked = [_checked(kind, step.params, job) for step in steps]  # refuse now, not hours later
    findings, failures = [], []
    for at, (step, each) in enumerate(zip(steps, checked, strict=True)):
        share = portion(progress, at / len(steps), (at + 1) / len(steps))
        share(0, step.label)
        try:
            findings.append(_finding(step, kind, each, replace(job, progress=share)))
        except InputError as error:  # the other runs are worth keeping
            failures.append(f"{step.label}: {error}")
    if not findings:
        raise InputError(failures[0])
    return StudyReport(chosen, params, findings, failures)


def _job(kind: Kind[Any], data: Data) -> Job:
    match data:
        case Rankings() if kind.takes_dataset:
            return Job(load_rankings=lambda: data)
        case RunReport() if kind.takes_fit:
            return data.as_job()
        case str() | Path() if kind.takes_fit:
            return saved_fit(Path(data))
        case None if not (kind.takes_dataset or kind.takes_fit):
            return Job()
    fit = "a fit: what rankweb.analyse returned, or the folder in which that was saved"
    needs = "rankings" if kind.takes_dataset else fit if kind.takes_fit else "only settings"
    raise InputError(f"A run of the kind {kind.name} takes {needs}.")


def _checked(kind: Kind[Any], settings: dict[str, Any], job: Job) -> BaseParams:
    params: BaseParams = validated(kind.Params, with_labels(kind.Params, settings))
    kind.check(params, job)
    return params


def _run(kind: Kind[Any], params: BaseParams, job: Job) -> RunReport:
    outcome = kind.run(params, replace(job, threads=params.threads))
    return RunReport(kind, params, outcome, job.rankings if kind.takes_dataset else None)


def _finding(step: Step, kind: Kind[Any], params: BaseParams, job: Job) -> Finding:
    started = clock()
    try:
        result = _run(kind, params, job).result
    except TooBigError as limit:
        return Finding("", step.point, {}, str(limit), clock() - started, True, usable_cores())
    found = kind.main_numbers(result), kind.headline(result), result["seconds"]
    return Finding("", step.point, *found, bool(result.get("timed_out")), usable_cores())
