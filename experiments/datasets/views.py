from django import forms
from django.http import HttpRequest, HttpResponse
from django.shortcuts import redirect, render

from experiments.accounts.access import user_of
from experiments.datasets.services import create_dataset
from experiments.kinds import all_kinds
from experiments.models import Dataset, Run
from experiments.paging import requested_page
from inference.errors import InputError
from inference.formats import ReadOptions
from inference.rankings import LISTS_CHOICES


class UploadForm(forms.Form):
    file = forms.FileField()
    lists = forms.ChoiceField(
        label="What does a missing item mean?",
        choices=list(LISTS_CHOICES.items()),
        widget=forms.RadioSelect,
    )


def dataset_list(request: HttpRequest) -> HttpResponse:
    page = requested_page(request, Dataset.visible_to(request.user).defer("report"))
    return render(request, "datasets/list.html", {"page": page})


def upload(request: HttpRequest) -> HttpResponse:
    form = UploadForm(request.POST or None, request.FILES or None)
    if form.is_valid():
        file, options = form.cleaned_data["file"], ReadOptions(lists=form.cleaned_data["lists"])
        try:
            return redirect(create_dataset(user_of(request), file.read(), file.name, options))
        except InputError as error:
            form.add_error(None, str(error))
    return render(request, "datasets/upload.html", {"form": form})


def dataset_page(request: HttpRequest, pk: int) -> HttpResponse:
    dataset = Dataset.find(request.user, pk)
    context = {
        "dataset": dataset,
        "kinds": [kind for kind in all_kinds().values() if kind.takes_dataset],
        "runs": Run.visible_to(request.user).filter(dataset=dataset).defer(*Run.BULKY)[:20],
    }
    return render(request, "datasets/dataset.html", context)
