"""The pages of runs that exist."""

from typing import Any

from django.contrib import messages
from django.http import HttpRequest, HttpResponse, HttpResponseBase
from django.shortcuts import redirect, render
from django.views.decorators.http import require_POST

from experiments.accounts.access import user_of
from experiments.kinds import all_kinds, find_kind
from experiments.models import Dataset, Run, Status, Worker
from experiments.queueing import queue
from experiments.runs import overview, products, results, services, snippets
from experiments.runs.search import RunSearch, find_runs
from experiments.schemas import validated
from experiments.web.paging import from_address, requested_page
from experiments.web.polling import reload_page


def run_list(request: HttpRequest) -> HttpResponse:
    search = from_address(request, RunSearch)
    page = requested_page(request, find_runs(user_of(request), search))
    context = {
        "search": search,
        "page": page,
        "live": [run.pk for run in page.items if run.active],
        "kinds": all_kinds().values(),
        "statuses": Status,
    }
    return render(request, "runs/list.html", context)


def export(request: HttpRequest, suffix: str) -> HttpResponseBase:
    return overview.export(find_runs(user_of(request), from_address(request, RunSearch)), suffix)


def compare(request: HttpRequest) -> HttpResponse:
    ids = validated(overview.Chosen, {"id": request.GET.getlist("id")}).id
    runs = [Run.find(request.user, pk) for pk in ids]
    context = {
        "runs": runs,
        "rows": overview.side_by_side(runs),
        "leading": [(run, results.tables_of(run)[:1]) for run in runs],
    }
    return render(request, "runs/compare.html", context)


def _status_context(run: Run) -> dict[str, Any]:
    return {"run": run, "no_worker": run.status == Status.QUEUED and not Worker.alive().exists()}


def run_page(request: HttpRequest, pk: int) -> HttpResponse:
    run = Run.find(request.user, pk)
    kind = find_kind(run.kind)
    context = _status_context(run) | {
        "kind": kind,
        "dataset": Dataset.visible_to(request.user).filter(runs=run).only("name").first(),
        "command": snippets.command(run),
        "python": snippets.python(run),
    }
    if run.answered:
        context |= results.page_context(run)
    return render(request, "runs/run.html", context)


def run_status(request: HttpRequest, pk: int) -> HttpResponse:
    """The part of the page that is polled while the run is active."""
    run = Run.find(request.user, pk)
    if not run.active:
        return reload_page()
    return render(request, "runs/status.html", _status_context(run))


def whole_table(request: HttpRequest, pk: int, name: str) -> HttpResponse:
    run = Run.find(request.user, pk)
    return render(request, "runs/table.html", {"run": run, "table": results.find_table(run, name)})


def download(request: HttpRequest, pk: int, file_name: str) -> HttpResponseBase:
    return results.result_file(request.user, pk, file_name)


@require_POST
def cancel(request: HttpRequest, pk: int) -> HttpResponse:
    run = Run.find(request.user, pk, to_change=True)
    queue.cancel(Run.objects.filter(pk=run.pk))
    return redirect(run)


@require_POST
def repeat(request: HttpRequest, pk: int) -> HttpResponse:
    return redirect(services.repeat(user_of(request), Run.find(request.user, pk)))


@require_POST
def annotate(request: HttpRequest, pk: int) -> HttpResponse:
    run = Run.find(request.user, pk, to_change=True)
    services.annotate(run, *(request.POST.get(field) for field in ("name", "tags", "notes")))
    messages.success(request, "Saved.")
    return redirect(run)


@require_POST
def describe(request: HttpRequest, pk: int) -> HttpResponse:
    run = Run.find(request.user, pk, to_change=True)
    services.describe(run, request.POST.get("key", ""), request.POST.get("text", ""))
    return HttpResponse(status=204)


@require_POST
def keep(request: HttpRequest, pk: int, index: int) -> HttpResponse:
    kept = products.keep(user_of(request), Run.find(request.user, pk), index)
    messages.success(request, f"Saved as a {kept._meta.verbose_name} of your own.")
    return redirect(kept)
