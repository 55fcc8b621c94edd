from datetime import datetime
from typing import Any, Literal

from django.http import HttpRequest, HttpResponseBase
from ninja import Field, Query, Router, Schema
from ninja import Status as Answer

from experiments.accounts.access import user_of
from experiments.display import as_data
from experiments.kinds import all_kinds
from experiments.models import Run, Status
from experiments.queueing import queue
from experiments.runs import overview, products, results, services
from experiments.runs.outcomes import read_outcome
from experiments.runs.search import RunSearch, find_runs
from experiments.web.paging import PageOut, Paging, page_of

router = Router(tags=["runs"])


class RunIn(Schema):
    kind: str
    params: dict[str, Any] = Field(description="`GET /api/runs/kinds` gives each kind's schema.")
    name: str = ""


class Annotations(Schema):
    name: str | None = None
    tags: str | None = Field(None, description="Separated by commas.")
    notes: str | None = None
    shared: bool | None = None
    descriptions: dict[str, str] = Field(
        {}, description="By the key that `figures` gives in a table's Description column."
    )


class RunSummary(Schema):
    id: int
    name: str
    kind: str
    status: Status
    attempts: int = Field(alias="claims")
    progress: float
    stage: str
    headline: str
    error: str
    seconds: float
    tags: str
    notes: str
    shared: bool
    measures: dict[str, Any]
    point: dict[str, Any]
    dataset: int | None = Field(alias="dataset_id")
    fit: int | None = Field(alias="fit_id")
    experiment: int | None = Field(alias="experiment_id")
    created: datetime
    started: datetime | None
    finished: datetime | None


class RunOut(RunSummary):
    params: dict[str, Any]
    provenance: dict[str, Any]
    descriptions: dict[str, str]
    result_format: int
    result: dict[str, Any] | None

    @staticmethod
    def resolve_result(run: Run) -> dict[str, Any] | None:
        return read_outcome(run).result if run.status == Status.SUCCEEDED else None


@router.post("", response=RunSummary)
def launch_run(request: HttpRequest, body: RunIn) -> Run:
    return services.launch(user_of(request), body.kind, body.params, body.name)


@router.get("", response=PageOut[RunSummary])
def list_runs(request: HttpRequest, search: Query[RunSearch], paging: Query[Paging]) -> Any:
    return page_of(find_runs(user_of(request), search), paging)


@router.get("/kinds")
def list_kinds(request: HttpRequest) -> list[dict[str, Any]]:
    return [
        {
            "name": kind.name,
            "summary": kind.summary,
            "takes_dataset": kind.takes_dataset,
            "takes_fit": kind.takes_fit,
            "params": kind.Params.model_json_schema(),
        }
        for kind in all_kinds().values()
    ]


@router.get("/export.{suffix}")
def export_runs(
    request: HttpRequest, suffix: Literal["csv", "json"], search: Query[RunSearch]
) -> HttpResponseBase:
    """Every run that matches, with its main numbers."""
    return overview.export(find_runs(user_of(request), search), suffix)


@router.get("/compare")
def compare_runs(request: HttpRequest, chosen: Query[overview.Chosen]) -> list[overview.Row]:
    """The settings and main numbers of some runs, side by side."""
    return overview.side_by_side([Run.find(request.user, pk) for pk in chosen.id])


@router.post("/forecast")
def forecast_run(request: HttpRequest, body: RunIn) -> dict[str, str]:
    """Check a run and say what it would cost, without launching it."""
    return {"forecast": services.forecast(user_of(request), body.kind, body.params)}


@router.get("/{int:pk}", response=RunOut)
def get_run(request: HttpRequest, pk: int) -> Run:
    return Run.find(request.user, pk)


@router.patch("/{int:pk}", response=RunSummary)
def annotate_run(request: HttpRequest, pk: int, body: Annotations) -> Run:
    run = Run.find(request.user, pk, to_change=True)
    services.annotate(run, body.name, body.tags, body.notes)
    if body.shared is not None:
        run.share(body.shared)
    for key, text in body.descriptions.items():
        services.describe(run, key, text)
    return Run.find(request.user, pk)


@router.delete("/{int:pk}", response={204: None})
def delete_run(request: HttpRequest, pk: int) -> Any:
    Run.find(request.user, pk, to_change=True).delete()
    return Answer(204, None)


@router.post("/{int:pk}/cancel", response=RunSummary)
def cancel_run(request: HttpRequest, pk: int) -> Run:
    queue.cancel(Run.owned_by(request.user).filter(pk=pk))
    return Run.find(request.user, pk, to_change=True)


@router.post("/{int:pk}/repeat", response=RunSummary)
def repeat_run(request: HttpRequest, pk: int) -> Run:
    return services.repeat(user_of(request), Run.find(request.user, pk))


@router.get("/{int:pk}/figures")
def get_figures(request: HttpRequest, pk: int) -> dict[str, Any]:
    """The result's charts as Plotly figures, and its tables."""
    return as_data(*results.figures_of(Run.find(request.user, pk)))


@router.get("/{int:pk}/files/{file_name}")
def download_result(request: HttpRequest, pk: int, file_name: str) -> HttpResponseBase:
    """`result.json`, `arrays.npz`, or any of the result's tables as `<name>.csv`."""
    return results.result_file(request.user, pk, file_name)


@router.get("/{int:pk}/products")
def list_products(request: HttpRequest, pk: int) -> list[str]:
    """What can be kept from the result: fitted reference rankings, or a simulated dataset."""
    return [product.name for product in products.products_of(Run.find(request.user, pk))]


@router.post("/{int:pk}/products/{int:index}")
def keep_product(request: HttpRequest, pk: int, index: int) -> dict[str, Any]:
    """Save the product with this index, from 0, and give the new `id`."""
    kept = products.keep(user_of(request), Run.find(request.user, pk), index)
    return {"id": kept.pk, "type": kept._meta.verbose_name}
