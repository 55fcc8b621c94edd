"""The list of datasets, and a dataset's page."""

from typing import Any

from django.contrib import messages
from django.http import HttpRequest, HttpResponse, HttpResponseBase
from django.shortcuts import redirect, render
from django.views.decorators.http import require_POST

from experiments.datasets import exports, figures, services
from experiments.datasets.uploading import report_context
from experiments.kinds import listed_kinds
from experiments.kinds.base import Shape
from experiments.models import Dataset, Run, Worker
from experiments.models.base import one_line
from experiments.web.paging import requested_page
from experiments.web.polling import reload_page
from inference.errors import InputError
from inference.formats import ReadOptions


def dataset_list(request: HttpRequest) -> HttpResponse:
    page = requested_page(request, Dataset.visible_to(request.user).defer("report"))
    return render(request, "datasets/list.html", {"page": page})


def dataset_page(request: HttpRequest, pk: int) -> HttpResponse:
    dataset = Dataset.find(request.user, pk)
    context: dict[str, Any] = {
        "dataset": dataset,
        "own": dataset.owner_id == request.user.pk,
        "runs": Run.visible_to(request.user).filter(dataset=dataset).defer(*Run.BULKY)[:20],
    }
    kinds = [kind for kind in listed_kinds() if kind.takes_dataset]
    context["kinds"] = [kind for kind in kinds if not dataset.ready or kind.suits(_shape(dataset))]
    context["other_kinds"] = [kind for kind in kinds if kind not in context["kinds"]]
    if dataset.ready:
        summary = dataset.report["summary"]
        context |= report_context(dataset.report, ReadOptions(**dataset.options))
        context["items"] = figures.items_table(summary)
        context["charts"] = figures.charts(summary, dataset.item_count, dataset.lists)
    return render(request, "datasets/dataset.html", context)


def _shape(dataset: Dataset) -> Shape:
    longest = dataset.report["summary"]["lengths"][-1][0]
    pairs = dataset.lists == "subset" and longest <= 2
    return Shape(dataset.lists, dataset.item_count, dataset.complete, pairs)


def import_status(request: HttpRequest, pk: int) -> HttpResponse:
    dataset = Dataset.find(request.user, pk)
    if dataset.ready or dataset.error:
        return reload_page()
    return render(request, "parts/no_worker.html", {"no_worker": not Worker.alive().exists()})


def export(request: HttpRequest, pk: int, form: exports.Export) -> HttpResponseBase:
    return exports.export(request.user, pk, form)


@require_POST
def edit(request: HttpRequest, pk: int) -> HttpResponse:
    """Change the name and description, and take an item file if one is sent."""
    dataset = Dataset.find(request.user, pk, to_change=True)
    dataset.name = one_line(request.POST.get("name", "").strip()) or dataset.name
    dataset.description = request.POST.get("description", dataset.description).replace("\0", "")
    dataset.save(update_fields=["name", "description"])
    try:
        for file in request.FILES.getlist("items")[:1]:
            services.set_item_file(dataset, services.content_of(file))
            messages.success(request, "The item file is added. Runs from now on show it.")
    except InputError as error:
        messages.error(request, str(error))
    return redirect(dataset)
