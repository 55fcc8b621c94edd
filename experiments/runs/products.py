"""Keeping part of a result: a fitted ranking in the library, or simulated lists as a dataset."""

from django.contrib.auth.models import User
from django.http import Http404

from experiments.datasets.services import create_dataset
from experiments.kinds import find_kind
from experiments.kinds.base import Product
from experiments.models import Dataset, ReferenceRanking, Run
from experiments.models.base import one_line
from experiments.runs.outcomes import read_outcome
from inference.formats import ReadOptions, preflib_pieces, preflib_type


def products_of(run: Run) -> list[Product]:
    return find_kind(run.kind).products(read_outcome(run)) if run.answered else []


def keep(user: User, run: Run, index: int) -> Dataset | ReferenceRanking:
    if not (found := products_of(run)[index : index + 1]):
        raise Http404("The run has no such product.")
    name, content = one_line(f"{found[0].name}: {run.name}"), found[0].make()
    if isinstance(content, list):
        described = f"From run {run.pk}."
        return ReferenceRanking.objects.create(
            owner=user, name=name, items=content, description=described
        )
    file = "".join(preflib_pieces(content)).encode()
    options = ReadOptions(lists=content.lists)
    return create_dataset(user, file, f"run-{run.pk}.{preflib_type(content)}", options, name)
