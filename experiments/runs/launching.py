"""The pages that launch a run."""

from typing import Any

from django.http import Http404, HttpRequest, HttpResponse
from django.shortcuts import redirect, render
from django.views.decorators.http import require_POST

from experiments.accounts.access import user_of
from experiments.kinds import all_kinds
from experiments.kinds.base import Kind
from experiments.models import Run
from experiments.runs import services
from experiments.runs.forms import LaunchForm
from experiments.runs.inputs import as_typed
from inference.errors import InputError


def kind_or_404(name: str) -> Kind[Any]:
    if name not in all_kinds():
        raise Http404
    return all_kinds()[name]


def choose_kind(request: HttpRequest) -> HttpResponse:
    return render(request, "runs/choose.html", {"kinds": all_kinds().values()})


def starting_values(request: HttpRequest, kind: Kind[Any]) -> dict[str, Any]:
    """The address may fill in fields, or name a run to clone as `from`."""
    values: dict[str, Any] = request.GET.dict()
    if values.get("from", "").isdecimal():
        source = Run.find(request.user, int(values["from"]))
        cloned = as_typed(kind.Params, source.params)
        values = cloned | {"dataset": source.dataset_id, "run_name": source.name} | values
    return values


def launch(request: HttpRequest, kind_name: str) -> HttpResponse:
    kind, user = kind_or_404(kind_name), user_of(request)
    form = LaunchForm(kind, user, request.POST or None, initial=starting_values(request, kind))
    if form.is_valid():
        try:
            name = form.cleaned_data["run_name"]
            return redirect(services.launch(user, kind.name, form.values(), name))
        except InputError as error:
            form.add_error(None, str(error))
    return render(request, "runs/launch.html", {"kind": kind, "form": form})


@require_POST
def forecast(request: HttpRequest, kind_name: str) -> HttpResponse:
    """What the form says, as it is filled in, of the run's cost or of what is wrong."""
    kind, user = kind_or_404(kind_name), user_of(request)
    form = LaunchForm(kind, user, request.POST)
    context = {}
    if form.is_valid():
        try:
            context["forecast"] = services.forecast(
                services.prepare(user, kind.name, form.values())
            )
        except InputError as error:
            context["problem"] = str(error)
    return render(request, "runs/forecast.html", context)
