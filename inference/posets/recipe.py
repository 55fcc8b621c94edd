"""Random posets by the recipe of Kenig et al. (AAAI 2018)."""

import random
from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from itertools import combinations
from typing import Any

from inference.errors import InputError
from inference.posets.poset import Poset

MAX_RECIPE_ITEMS = 1000
_MOST_DRAWS = 1000


@dataclass(frozen=True)
class Recipe:
    """How to draw a poset over `m` items. Each chance is drawn from its range once a poset."""

    m: int
    item_chance: tuple[float, float] = (0.1, 0.5)
    """That an item is in the poset."""
    relation_chance: tuple[float, float] = (0.1, 0.3)
    """That two of the poset's items are related."""

    def __post_init__(self) -> None:
        if not 2 <= self.m <= MAX_RECIPE_ITEMS:
            raise InputError(f"A random poset has 2 to {MAX_RECIPE_ITEMS:,} items, not {self.m}.")
        for low, high in (self.item_chance, self.relation_chance):
            if not 0 <= low <= high <= 1:
                raise InputError(
                    f"A range of chances rises within 0 to 1; {low} to {high} does not."
                )

    def edges(self, rng: random.Random) -> list[list[int]]:
        """Draw relations between the items 0 to m - 1, again and again until there is one."""
        for _ in range(_MOST_DRAWS):
            item_chance = rng.uniform(*self.item_chance)
            relation_chance = rng.uniform(*self.relation_chance)
            items = [item for item in range(self.m) if rng.random() < item_chance]
            rng.shuffle(items)
            if edges := [
                [a, b] for a, b in combinations(items, 2) if rng.random() < relation_chance
            ]:
                return edges
        raise InputError("These chances are too small to give a poset with a relation.")


PAPER_RECIPES = (
    Recipe(30, (0.3, 0.9), (0.05, 0.3)),
    Recipe(60, (0.1, 0.5), (0.1, 0.3)),
    Recipe(100, (0.06, 0.09), (0.1, 0.8)),
)
PAPER_PHIS = (0.2, 0.5, 0.7, 0.9, 0.98)


def random_poset(recipe: Recipe, seed: int = 1) -> Poset:
    """Draw a poset whose items are named "0", "1", ... and listed in reference order."""
    edges = recipe.edges(random.Random(seed))
    return Poset.from_relations(((str(a), str(b)) for a, b in edges), map(str, range(recipe.m)))


def random_queries(
    count: int = 250,
    seed: int = 1,
    recipes: Sequence[Recipe] = PAPER_RECIPES,
    phis: Sequence[float] = PAPER_PHIS,
) -> Iterator[dict[str, Any]]:
    """Yield `count` queries for each recipe, as `rankweb prob` reads them; `phis` take turns."""
    rng = random.Random(seed)
    for recipe in recipes:
        for number in range(count):
            yield {
                "id": f"m{recipe.m}-{number:03}",
                "m": recipe.m,
                "phi": phis[number % len(phis)],
                "edges": recipe.edges(rng),
            }
