from typing import Any

from django.http import HttpRequest, HttpResponse
from django.shortcuts import redirect, render
from django.views.decorators.http import require_POST

from experiments.accounts.access import user_of
from experiments.library.forms import EntryForm
from experiments.library.search import LibrarySearch, find_entries
from experiments.library.services import outlook
from experiments.models import Poset, ReferenceRanking
from experiments.models.library import LibraryEntry
from experiments.schemas import as_id
from experiments.web.paging import from_address, requested_page
from inference.errors import InputError
from inference.posets import parse_poset


def entry_list(request: HttpRequest, model: type[LibraryEntry]) -> HttpResponse:
    search = from_address(request, LibrarySearch)
    page = requested_page(request, find_entries(model, user_of(request), search))
    context = {"page": page, "search": search, "of_posets": model is Poset}
    return render(request, "library/list.html", context)


def editor(
    request: HttpRequest, form_class: type[EntryForm], pk: int | None = None
) -> HttpResponse:
    """Create or change an entry. Saving someone else's curated one makes a copy of one's own."""
    model: Any = form_class._meta.model
    entry = model.find(request.user, pk) if pk else model(owner=request.user)
    own = entry.owner_id == request.user.pk
    form = form_class(request.POST or None, request.FILES or None, instance=entry)
    if form.is_valid():
        if not own:
            entry.pk, entry.owner, entry.curated = None, request.user, False
        return redirect(form.save())
    context = {"form": form, "entry": entry, "own": own}
    if model is Poset:
        context["references"] = ReferenceRanking.visible_to(request.user).only("name")
    return render(request, f"library/{model._meta.model_name}.html", context)


@require_POST
def preview(request: HttpRequest) -> HttpResponse:
    """The live half of the poset editor."""
    context: dict[str, Any] = {}
    try:
        context["order"] = order = parse_poset(request.POST.get("text", ""))
        if order.relations:
            reference = as_id(request.POST.get("reference"))
            context["outlook"] = outlook(user_of(request), order, reference)
    except InputError as error:
        context["problem"] = str(error)
    return render(request, "library/preview.html", context)
