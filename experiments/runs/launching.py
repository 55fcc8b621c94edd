"""The pages that launch a run."""

from contextlib import suppress
from typing import Any

from django.http import Http404, HttpRequest, HttpResponse
from django.shortcuts import redirect, render
from django.urls import reverse
from django.views.decorators.http import require_POST

from experiments.accounts.access import user_of
from experiments.kinds import all_kinds, listed_kinds
from experiments.kinds.base import Kind
from experiments.models import Run
from experiments.runs import services
from experiments.runs.forms import LaunchForm
from experiments.schemas import SettingsError, as_id
from inference.errors import InputError
from inference.posets import Poset, format_poset

MOST_BUTTONS = 300


def _kind_or_404(name: str) -> Kind[Any]:
    if name not in all_kinds():
        raise Http404
    return all_kinds()[name]


def choose_kind(request: HttpRequest) -> HttpResponse:
    return render(request, "runs/choose.html", {"kinds": listed_kinds()})


def launch(request: HttpRequest, kind_name: str) -> HttpResponse:
    kind, user = _kind_or_404(kind_name), user_of(request)
    form = LaunchForm(kind, request)
    if form.is_valid():
        try:
            name = form.cleaned_data["title"]
            return redirect(services.launch(user, kind.name, form.values(), name))
        except InputError as error:
            form.refuse(error)
    return render(request, "runs/launch.html", {"kind": kind, "form": form})


@require_POST
def analyse(request: HttpRequest, kind_name: str, dataset_id: int) -> HttpResponse:
    """Launch with the defaults. The form comes first if it has anything to ask or to warn of."""
    kind = _kind_or_404(kind_name)
    order = user_of(request), kind.name, {"dataset": dataset_id}
    with suppress(InputError):
        if kind.fits_model and not services.forecast(*order):
            return redirect(services.launch(*order))
    return redirect(reverse("launch", args=[kind.name], query={"dataset": dataset_id}))


@require_POST
def forecast(request: HttpRequest, kind_name: str) -> HttpResponse:
    """What the form says, as it is filled in, of the run's cost or of what is wrong."""
    kind, user = _kind_or_404(kind_name), user_of(request)
    form = LaunchForm(kind, request)
    context = {}
    if form.is_valid():
        try:
            context["forecast"] = services.forecast(user, kind.name, form.values())
        except SettingsError:
            pass  # it is not filled in yet; launching shows these beside their fields
        except InputError as error:
            context["problem"] = str(error)
    return render(request, "runs/forecast.html", context)


def item_buttons(request: HttpRequest) -> HttpResponse:
    """The items of the chosen fit, so that a question needs no exact spelling."""
    fit = Run.visible_to(request.user).filter(pk=as_id(request.GET.get("run")) or 0).first()
    items = fit.result.get("items", []) if fit and fit.answered else []
    shown = {
        item: format_poset(Poset.from_relations([], [item])).strip()
        for item in items[:MOST_BUTTONS]
    }
    return render(
        request, "runs/item_buttons.html", {"items": shown, "more": len(items) - len(shown)}
    )
