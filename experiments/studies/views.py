from django.http import HttpRequest, HttpResponse
from django.shortcuts import redirect, render
from django.views.decorators.http import require_POST

from experiments.accounts.access import user_of
from experiments.kinds import listed_kinds
from experiments.models import Experiment, Worker
from experiments.studies import services
from experiments.studies.catalogue import STUDIES, find_study
from experiments.studies.forms import form_for
from experiments.web.paging import requested_page
from inference.errors import InputError


def experiment_list(request: HttpRequest) -> HttpResponse:
    experiments = Experiment.visible_to(request.user).select_related("owner").defer("params")
    page = requested_page(request, experiments)
    context = {
        "page": page,
        "tallies": services.with_counts(page.items),
        "studies": STUDIES.values(),
    }
    return render(request, "experiments/list.html", context)


def start(request: HttpRequest, study_name: str) -> HttpResponse:
    study = find_study(study_name)
    form = form_for(study, request)
    if form.is_valid():
        try:
            name = form.cleaned_data["title"]
            return redirect(services.start(user_of(request), study.name, form.values(), name))
        except InputError as error:
            form.refuse(error)
    context = {"study": study, "form": form, "kinds": listed_kinds()}
    return render(request, "experiments/start.html", context)


def experiment_page(request: HttpRequest, pk: int) -> HttpResponse:
    """While it is polled, the figures are redrawn only when more runs have ended."""
    experiment = Experiment.find(request.user, pk)
    [tally] = services.with_counts([experiment])
    context = {
        "experiment": experiment,
        "study": STUDIES[experiment.study],
        "tally": tally,
        "no_worker": tally.active and not Worker.alive().exists(),
    }
    if request.GET.get("seen") != str(tally.ended):
        context["charts"], context["tables"] = services.figures(experiment)
        context["redraw"] = True
    return render(request, "experiments/experiment.html", context)


@require_POST
def act(request: HttpRequest, pk: int, action: str) -> HttpResponse:
    experiment = Experiment.find(request.user, pk, to_change=True)
    services.ACTIONS[action](experiment.runs.all())
    return redirect(experiment)
