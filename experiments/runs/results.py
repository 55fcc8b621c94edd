"""A finished run's result, as its page and its downloads show it."""

from typing import Any

from django.http import Http404, HttpResponseBase

from experiments.datasets.services import load_rankings
from experiments.display import Chart, Table
from experiments.kinds import askable_kinds, find_kind, listed_kinds
from experiments.models import Dataset, Run, Status
from experiments.runs.outcomes import read_outcome
from experiments.schemas import to_json
from experiments.web.downloads import download
from inference.arrays import npz


def page_context(run: Run) -> dict[str, Any]:
    kind, outcome = find_kind(run.kind), read_outcome(run)
    tables = kind.tables(outcome)
    return {
        "result_templates": [f"kinds/{kind.name}.html", "kinds/base.html"],
        "result": outcome.result,
        "products": kind.products(outcome),
        "questions": [
            each for each in listed_kinds() if each.takes_fit and kind.name in askable_kinds()
        ],
        "has_arrays": bool(outcome.arrays),
        "tables": {table.name: table for table in tables},
        "downloads": sorted(tables, key=lambda table: not table.per_list),
        "charts": {chart.name: chart for chart in kind.charts(outcome)},
    } | kind.context(kind.Params.model_validate(run.params), outcome)


def tables_of(run: Run) -> list[Table]:
    return find_kind(run.kind).tables(read_outcome(run)) if run.answered else []


def figures_of(run: Run) -> tuple[list[Chart], list[Table]]:
    if not run.answered:
        return [], []
    kind, outcome = find_kind(run.kind), read_outcome(run)
    return kind.charts(outcome), kind.tables(outcome)


def find_table(run: Run, name: str) -> Table:
    for table in tables_of(run):
        if table.name == name:
            return table
    raise Http404(f"The result has no table {name!r}.")


def result_file(user: Any, pk: int, file_name: str) -> HttpResponseBase:
    """Return `result.json`, `arrays.npz`, or any table as `<name>.csv`."""
    run = Run.find(user, pk)
    name, _, suffix = file_name.rpartition(".")
    stem = f"run-{_succeeded(run).pk}-{name}"
    if file_name == "result.json":
        return download(to_json(read_outcome(run).result), stem, suffix)
    if file_name == "arrays.npz":
        return download(npz(read_outcome(run).arrays), stem, suffix)
    if suffix != "csv":
        raise Http404("Ask for result.json, arrays.npz, or a table's name with .csv.")
    table = find_table(run, name)
    # A shared run does not give away the lists of a private dataset.
    if table.per_list and (dataset := Dataset.visible_to(user).filter(runs=run).first()):
        table = table.beside(load_rankings(dataset))
    return download(table.csv(run.descriptions), stem, suffix)


def _succeeded(run: Run) -> Run:
    if run.status != Status.SUCCEEDED:
        raise Http404("The run has no result.")
    return run
