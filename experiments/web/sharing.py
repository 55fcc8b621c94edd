"""The button that shares something with every user, or makes it private again."""

from collections.abc import Callable

from django.http import HttpRequest, HttpResponse
from django.shortcuts import redirect
from django.views.decorators.http import require_POST

from experiments.models.base import Shareable


def set_sharing(model: type[Shareable]) -> Callable[[HttpRequest, int], HttpResponse]:
    @require_POST
    def view(request: HttpRequest, pk: int) -> HttpResponse:
        thing = model.find(request.user, pk, to_change=True)
        thing.share(request.POST.get("shared") == "true")
        return redirect(thing)

    return view
