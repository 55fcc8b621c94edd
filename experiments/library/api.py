from datetime import datetime
from typing import Any

from django.http import HttpRequest, HttpResponseBase
from ninja import File, Query, Router, Schema, Status, UploadedFile

from experiments.accounts.access import user_of
from experiments.library import services
from experiments.library.recipes import RecipeParams
from experiments.library.schemas import EntryIn, PosetIn, ReferenceIn
from experiments.library.search import LibrarySearch, find_entries
from experiments.models import Poset, ReferenceRanking
from experiments.models.library import LibraryEntry
from experiments.web.paging import PageOut, Paging, page_of
from inference.posets import Forecast


class EntryOut(Schema):
    id: int
    name: str
    description: str
    tags: str
    curated: bool
    size: int
    created: datetime


class ReferenceOut(EntryOut):
    items: list[str]


class PosetOut(ReferenceOut):
    poset_class: str
    relations: list[tuple[str, str]]


def _router(model: type[LibraryEntry], body_schema: Any, whole: type[Schema]) -> Router:
    noun = model._meta.model_name
    router = Router(tags=[str(model._meta.verbose_name_plural)])

    def store(entry: LibraryEntry, body: EntryIn) -> LibraryEntry:
        body.fill(entry)
        entry.save()
        return entry

    @router.get("", response=PageOut[EntryOut], operation_id=f"list_{noun}s")
    def browse(request: HttpRequest, search: Query[LibrarySearch], paging: Query[Paging]) -> Any:
        return page_of(find_entries(model, user_of(request), search), paging)

    @router.post("", response=whole, operation_id=f"create_{noun}")
    def create(request: HttpRequest, body: body_schema) -> Any:
        return store(model(owner=user_of(request)), body)

    @router.get("/{int:pk}", response=whole, operation_id=f"get_{noun}")
    def read(request: HttpRequest, pk: int) -> Any:
        return model.find(request.user, pk)

    @router.put("/{int:pk}", response=whole, operation_id=f"replace_{noun}")
    def replace(request: HttpRequest, pk: int, body: body_schema) -> Any:
        return store(model.find(request.user, pk, to_change=True), body)

    @router.delete("/{int:pk}", response={204: None}, operation_id=f"delete_{noun}")
    def delete(request: HttpRequest, pk: int) -> Any:
        model.find(request.user, pk, to_change=True).delete()
        return Status(204, None)

    return router


posets = _router(Poset, PosetIn, PosetOut)
references = _router(ReferenceRanking, ReferenceIn, ReferenceOut)


@posets.post("/import", response=list[EntryOut])
def import_posets(request: HttpRequest, file: File[list[UploadedFile]]) -> list[Poset]:
    """Each file is one poset, or JSON Lines with one on each line. Duplicates are left out."""
    return services.add_new(user_of(request), services.posets_in(file))


@posets.post("/generate", response=list[EntryOut])
def generate_posets(request: HttpRequest, body: RecipeParams) -> list[Poset]:
    """Add random posets by the paper's recipe."""
    return services.add_new(user_of(request), services.generated(body))


@posets.get("/export")
def export_posets(request: HttpRequest, search: Query[LibrarySearch]) -> HttpResponseBase:
    return services.export(find_entries(Poset, user_of(request), search))


@posets.get("/{int:pk}/outlook")
def poset_outlook(request: HttpRequest, pk: int, reference: int | None = None) -> Forecast:
    """Its class, its cover width against a reference ranking, and the cost of its probability."""
    return services.outlook(user_of(request), Poset.find(request.user, pk).order, reference)
