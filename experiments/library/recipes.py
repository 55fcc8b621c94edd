"""The paper's recipe for random posets, as settings that users can change."""

from dataclasses import replace
from typing import Annotated, Any

from pydantic import BaseModel, BeforeValidator, ConfigDict, Field

from experiments.schemas import Advanced
from inference.errors import InputError
from inference.posets import PAPER_RECIPES, Recipe, random_queries

MOST_RELATIONS = 2_000_000

Numbers = Annotated[
    list[int], BeforeValidator(lambda given: [given] if type(given) is int else given)
]
"""One number, or several."""


def _range(title: str, what: str) -> Any:
    described = (
        f"Low, high: the chance that {what} is drawn from this range. By default, the paper's."
    )
    return Field(default=None, title=title, description=described)


class RecipeParams(BaseModel):
    model_config = ConfigDict(extra="forbid", frozen=True, allow_inf_nan=False)

    count: int = Field(default=50, ge=1, le=5000, title="Posets for each size")
    m: Numbers = Field(
        default=[recipe.m for recipe in PAPER_RECIPES],
        min_length=1,
        max_length=6,
        title="Sizes of the reference ranking (m)",
    )
    seed: int = Field(
        default=1, ge=0, description="The same seed, count and sizes give the same posets."
    )
    item_chance: Annotated[tuple[float, float] | None, Advanced()] = _range(
        "Chance of an item", "an item is in the poset"
    )
    relation_chance: Annotated[tuple[float, float] | None, Advanced()] = _range(
        "Chance of a relation", "two of its items are related"
    )

    def _recipe(self, m: int) -> Recipe:
        nearest = min(PAPER_RECIPES, key=lambda recipe: abs(recipe.m - m))
        changed = self.model_dump(include={"item_chance", "relation_chance"}, exclude_none=True)
        return replace(nearest, m=m, **changed)

    def queries(self) -> list[dict[str, Any]]:
        """Return the posets, each with an `id`, `m`, `phi` and `edges`."""
        queries, relations = [], 0
        for query in random_queries(
            self.count, self.seed, [*map(self._recipe, dict.fromkeys(self.m))]
        ):
            relations += len(query["edges"])
            if relations > MOST_RELATIONS:
                raise InputError(
                    f"These posets would have over {MOST_RELATIONS:,} relations in all."
                )
            queries.append(query)
        return queries
