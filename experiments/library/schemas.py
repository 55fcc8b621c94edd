"""Posets and reference rankings as JSON, for the API and for bulk files."""

from typing import Any

from pydantic import AliasChoices, BaseModel, ConfigDict, Field

from experiments.inputs import checked_ranking
from experiments.models.base import NAME_LENGTH
from experiments.schemas import Text
from inference.posets import MAX_ITEMS, Poset, parse_poset


class EntryIn(BaseModel):
    model_config = ConfigDict(coerce_numbers_to_str=True)

    name: Text = Field(
        min_length=1, max_length=NAME_LENGTH, validation_alias=AliasChoices("name", "id")
    )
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
    """It also takes the keys of a query: `id`, `edges`, and `reference` or `m`."""

    relations: list[tuple[str, str]] | str = Field(
        description="Pairs `[above, below]`, or lines such as `a > b > c`.",
        validation_alias=AliasChoices("relations", "edges"),
    )
    items: list[str] = Field(
        [],
        description="Items in order, with those in no relation.",
        validation_alias=AliasChoices("items", "reference"),
    )
    m: int = Field(0, ge=0, le=MAX_ITEMS, description="In place of `items`: 0 to m - 1.")

    def fill(self, entry: Any) -> None:
        super().fill(entry)
        relations, items = self.relations, self.items or list(map(str, range(self.m)))
        if isinstance(relations, str):
            typed = parse_poset(relations)
            relations, items = typed.relations, [*items, *typed.items]
        entry.order = Poset.from_relations(relations, items)
