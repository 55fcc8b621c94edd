"""Adding and exporting posets in bulk, and what can be said of one before it is solved."""

from collections.abc import Iterable
from pathlib import PurePath
from typing import Any

from django.contrib.auth.models import User
from django.core.files.uploadedfile import UploadedFile
from django.db.models import QuerySet
from django.http import HttpResponseBase

from experiments.library.recipes import RecipeParams
from experiments.library.schemas import PosetIn
from experiments.models import Poset, ReferenceRanking
from experiments.models.base import one_line, tidy_tags
from experiments.schemas import from_json, to_json, validated
from experiments.web.downloads import download
from inference import posets
from inference.errors import InputError
from inference.formats import read_poset
from inference.formats.text import decode, load

_EXPORTED = ("name", "description", "tags", "items", "relations")


def outlook(user: User, order: posets.Poset, reference: int | None) -> posets.Forecast:
    items = ReferenceRanking.find(user, reference).items if reference else None
    return posets.poset_forecast(order, items, phi=0.5, patience=0.3)


def posets_in(files: Iterable[UploadedFile[bytes]]) -> list[Poset]:
    """Return the files' posets, unsaved. One bad file or line refuses them all."""
    found = []
    for file in files:
        name, content = file.name or "", load(file.read())
        if name.lower().endswith((".jsonl", ".json")):
            lines = enumerate(decode(content)[0].split("\n"), 1)
            found += [_from_line(line, f"{name}, line {at}") for at, line in lines if line.strip()]
        else:
            found.append(Poset(name=one_line(PurePath(name).stem)))
            found[-1].order = read_poset(content, name)
    return found


def _from_line(line: str, where: str) -> Poset:
    try:
        return _from_record({"id": one_line(where)} | from_json(line))
    except InputError as error:
        raise InputError(f"{where}: {error}") from None
    except TypeError:
        raise InputError(f"{where}: This is not a JSON object.") from None


def _from_record(record: dict[str, Any]) -> Poset:
    poset = Poset()
    validated(PosetIn, record).fill(poset)
    return poset


def generated(recipe: RecipeParams) -> list[Poset]:
    return [
        _from_record(
            query | {"name": f"Random {query['id']}, seed {recipe.seed}", "tags": "random"}
        )
        for query in recipe.queries()
    ]


def add_new(user: User, candidates: list[Poset], curated: bool = False) -> list[Poset]:
    """Store those that are not yet in the user's view of the library, and return them."""
    known = set(Poset.visible_to(user).values_list("fingerprint", flat=True))
    new = []
    for poset in candidates:
        if poset.fingerprint not in known:
            known.add(poset.fingerprint)
            poset.owner, poset.curated, poset.tags = user, curated, tidy_tags(poset.tags)
            new.append(poset)
    return Poset.objects.bulk_create(new, batch_size=200)


def export(chosen: QuerySet[Poset]) -> HttpResponseBase:
    lines = (f"{to_json(record)}\n" for record in chosen.values(*_EXPORTED).iterator())
    return download("".join(lines), "posets", "jsonl")
