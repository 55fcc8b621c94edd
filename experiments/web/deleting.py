"""The page that asks before deleting, and says what else goes."""

from collections.abc import Callable

from django.contrib import messages
from django.http import HttpRequest, HttpResponse
from django.shortcuts import redirect, render

from experiments.models.base import Owned


def confirm_delete(model: type[Owned], then: str) -> Callable[[HttpRequest, int], HttpResponse]:
    def view(request: HttpRequest, pk: int) -> HttpResponse:
        doomed = model.find(request.user, pk, to_change=True)
        if request.method == "POST":
            doomed.delete()
            messages.success(request, f"“{doomed}” is deleted.")
            return redirect(then)
        context = {"doomed": doomed, "what": model._meta.verbose_name}
        return render(request, "delete.html", context)

    return view
