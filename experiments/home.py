"""The home page: what is running, what has finished, and what to do next."""

from django.http import HttpRequest, HttpResponse
from django.shortcuts import render

from experiments.models import Dataset, Poset, Run, Status, Worker

SHOWN = 8


def home(request: HttpRequest) -> HttpResponse:
    runs = Run.owned_by(request.user).defer(*Run.BULKY)
    active = [
        *runs.filter(status=Status.RUNNING)[:SHOWN],
        *runs.filter(status=Status.QUEUED)[:SHOWN],
    ]
    context = {
        "active": active[:SHOWN],
        "finished": [run for run in runs.filter(experiment=None)[: 2 * SHOWN] if not run.active][
            :SHOWN
        ],
        "no_worker": not Worker.alive().exists(),
        "dataset": Dataset.visible_to(request.user).filter(ready=True).only("name").first(),
        "poset": Poset.visible_to(request.user).only("name").order_by("pk").first(),
    }
    return render(request, "home.html", context)
