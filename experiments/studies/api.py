from datetime import datetime
from typing import Any, Literal

from django.http import HttpRequest
from ninja import Field, Query, Router, Schema, Status

from experiments.accounts.access import user_of
from experiments.display import as_data
from experiments.models import Experiment
from experiments.studies import services
from experiments.studies.catalogue import STUDIES
from experiments.web.paging import PageOut, Paging, page_of

router = Router(tags=["experiments"])


class ExperimentIn(Schema):
    study: str
    params: dict[str, Any] = Field(
        {}, description="`GET /api/experiments/studies` has the schemas."
    )
    name: str = ""


class Sharing(Schema):
    shared: bool


class ExperimentOut(Schema):
    id: int = Field(alias="experiment.id")
    name: str = Field(alias="experiment.name")
    study: str = Field(alias="experiment.study")
    shared: bool = Field(alias="experiment.shared")
    created: datetime = Field(alias="experiment.created")
    params: dict[str, Any] = Field(alias="experiment.params")
    runs: dict[str, int] = Field(description="The `total`, and a count for each status.")

    @staticmethod
    def resolve_runs(tally: services.Tally) -> dict[str, int]:
        return {"total": tally.total} | tally.counts


def _tally(experiment: Experiment) -> services.Tally:
    return services.with_counts([experiment])[0]


@router.post("", response=ExperimentOut)
def start_experiment(request: HttpRequest, body: ExperimentIn) -> Any:
    """All of its runs exist once this returns. `GET /api/runs?experiment=ID` lists them."""
    return _tally(services.start(user_of(request), body.study, body.params, body.name))


@router.get("", response=PageOut[ExperimentOut])
def list_experiments(request: HttpRequest, paging: Query[Paging]) -> Any:
    page = page_of(Experiment.visible_to(request.user), paging)
    return {"items": services.with_counts(page.items), "next_page": page.next_page}


@router.get("/studies")
def list_studies(request: HttpRequest) -> list[dict[str, Any]]:
    return [
        {"name": study.name, "summary": study.summary, "params": study.Params.model_json_schema()}
        for study in STUDIES.values()
    ]


@router.get("/{int:pk}", response=ExperimentOut)
def get_experiment(request: HttpRequest, pk: int) -> Any:
    return _tally(Experiment.find(request.user, pk))


@router.get("/{int:pk}/figures")
def get_figures(request: HttpRequest, pk: int) -> dict[str, Any]:
    """Its charts as Plotly figures, and its tables."""
    return as_data(*services.figures(Experiment.find(request.user, pk)))


@router.patch("/{int:pk}", response=ExperimentOut)
def share_experiment(request: HttpRequest, pk: int, body: Sharing) -> Any:
    experiment = Experiment.find(request.user, pk, to_change=True)
    experiment.share(body.shared)
    return _tally(experiment)


@router.delete("/{int:pk}", response={204: None})
def delete_experiment(request: HttpRequest, pk: int) -> Any:
    """Its runs go with it."""
    Experiment.find(request.user, pk, to_change=True).delete()
    return Status(204, None)


@router.post("/{int:pk}/{action}", response=ExperimentOut)
def act(request: HttpRequest, pk: int, action: Literal["cancel", "resume", "retry"]) -> Any:
    """`resume` queues the cancelled runs again, and `retry` the failed ones."""
    experiment = Experiment.find(request.user, pk, to_change=True)
    services.ACTIONS[action](experiment.runs.all())
    return _tally(experiment)
