"""Finding runs: the filters and orders of the run list, for its page and the API."""

from typing import Literal

from django.contrib.auth.models import User
from django.db.models import QuerySet
from ninja import Field, Schema

from experiments.models import Run, Status
from experiments.models.base import with_tag, with_words
from experiments.schemas import Id, Text

Order = Literal[
    "id", "-id", "name", "-name", "kind", "-kind", "status", "-status", "seconds", "-seconds"
]


class RunSearch(Schema):
    q: Text = Field("", description="Words in the name, result, tags or notes.")
    kind: Text = ""
    status: Status | None = None
    tag: Text = ""
    dataset: Id | None = None
    experiment: Id | None = None
    shared: bool = Field(False, description="Shared runs, in place of your own.")
    single: bool = Field(False, description="Leave out the runs of experiments.")
    sort: Order = "-id"


def find_runs(user: User, search: RunSearch) -> QuerySet[Run]:
    exact = search.model_dump(include={"kind", "status", "dataset", "experiment"})
    if search.shared:
        runs = Run.objects.filter(shared=True)
    else:
        runs = Run.visible_to(user) if search.experiment else Run.owned_by(user)
    runs = runs.filter(**{name: value for name, value in exact.items() if value})
    runs = runs.filter(with_words(search.q, "name", "headline", "tags", "notes"))
    if search.single:
        runs = runs.filter(experiment=None)
    if search.tag:
        # As a subquery, it reads only the small index of tagged runs.
        runs = runs.filter(pk__in=Run.objects.filter(with_tag(search.tag)).values("pk"))
    tie_break = "-id" if search.sort.startswith("-") else "id"
    return runs.order_by(search.sort, tie_break).defer(*Run.BULKY)
