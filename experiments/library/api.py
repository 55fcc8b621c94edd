from datetime import datetime
from typing import Any

from django.http import HttpRequest
from ninja import Field, Query, Router, Schema, Status

from experiments.accounts.access import user_of
from experiments.library.search import LibrarySearch, find_entries
from experiments.library.text import checked_ranking
from experiments.models import Poset, ReferenceRanking
from experiments.models.base import NAME_LENGTH
from experiments.models.library import LibraryEntry
from experiments.paging import PageOut, Paging, page_of
from experiments.schemas import Text
from inference.posets import Poset as Order
from inference.posets import parse_poset


class EntryIn(Schema):
    name: Text = Field(min_length=1, max_length=NAME_LENGTH)
    description: Text = ""
    tags: Text = Field("", max_length=150)

    def fill(self, entry: Any) -> None:
        entry.name, entry.description, entry.tags = self.name, self.description, self.tags


class ReferenceIn(EntryIn):
    items: list[str] = Field(description="Best first.")

    def fill(self, entry: Any) -> None:
        super().fill(entry)
        entry.items = checked_ranking(self.items)


class PosetIn(EntryIn):
    relations: list[tuple[str, str]] | str = Field(
        description="Pairs `[above, below]`, or lines such as `a > b > c`."
    )
    items: list[str] = Field([], description="Items in order, with those in no relation.")

    def fill(self, entry: Any) -> None:
        super().fill(entry)
        relations, items = self.relations, self.items
        if isinstance(relations, str):
            typed = parse_poset(relations)
            relations, items = typed.relations, [*items, *typed.items]
        entry.order = Order.from_relations(relations, items)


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
