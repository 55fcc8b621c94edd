"""The page that shows how a file is understood and stores it: a new file, or a stored one again."""

from typing import Any

from django.http import HttpRequest, HttpResponse
from django.shortcuts import redirect, render
from django.views.decorators.http import require_POST

from experiments.accounts.access import user_of
from experiments.datasets import figures, previews, services
from experiments.datasets.forms import ReadForm
from experiments.datasets.previews import Preview
from experiments.models import Dataset
from experiments.models.runs import IMPORT
from inference.errors import InputError
from inference.formats import MAX_BYTES, ReadOptions


def upload(request: HttpRequest, pk: int | None = None) -> HttpResponse:
    stored = _stored(request, pk)
    context: dict[str, Any] = {}
    if request.method == "POST":
        form = ReadForm(request.POST, request.FILES)
        context = _preview(form, stored)
        if context["preview"].settled:
            try:
                return redirect(_save(request, form, stored))
            except InputError as error:
                context = {"preview": Preview(error=str(error))}
    else:
        form = ReadForm(initial=stored.options | {"name": stored.name} if stored else {})
    sizes = {"most": MAX_BYTES, "whole": services.READ_AT_ONCE_BYTES, "end": previews.END_BYTES}
    context |= {"form": form, "stored": stored, "sizes": sizes}
    return render(request, "datasets/upload.html", context)


@require_POST
def preview(request: HttpRequest, pk: int | None = None) -> HttpResponse:
    form = ReadForm(request.POST, request.FILES)
    context = _preview(form, _stored(request, pk), cut="cut" in request.POST)
    return render(request, "datasets/preview.html", context)


def _stored(request: HttpRequest, pk: int | None) -> Dataset | None:
    return None if pk is None else Dataset.find(request.user, pk, to_change=True)


def _preview(form: ReadForm, stored: Dataset | None, cut: bool = False) -> dict[str, Any]:
    try:
        options, item_file = form.options(), form.content("items")
        if stored:
            found = previews.preview_again(stored, options, item_file)
        elif (content := form.content("file")) is not None:
            name = form.cleaned_data["file"].name
            found = previews.preview(content, name, options, item_file, cut)
        else:
            raise InputError("Choose a file of rankings.")
    except InputError as error:
        return {"preview": Preview(error=str(error))}
    return {"preview": found} | (report_context(found.report, options) if found.report else {})


def report_context(report: dict[str, Any], options: ReadOptions) -> dict[str, Any]:
    """Return the variables of the template `datasets/report.html`."""
    return {
        "report": report,
        "facts": figures.reading_facts(report),
        "repairs": figures.repair_sentences(report, options),
        "notes": report["notes"] + report.get("item_notes", []),
    }


def _save(request: HttpRequest, form: ReadForm, stored: Dataset | None) -> Dataset:
    choices = form.options(), form.cleaned_data["name"], form.content("items")
    if stored is None:
        file = form.cleaned_data["file"]
        return services.create_dataset(
            user_of(request), services.content_of(file), file.name, *choices
        )
    again = services.read_again(stored, *choices)
    unusable = stored.needs_lists or stored.error
    if unusable and again.ready and not stored.runs.exclude(kind=IMPORT).exists():
        stored.delete()
    return again
