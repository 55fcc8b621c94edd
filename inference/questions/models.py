"""The two forms in which questions meet a fitted model."""

from collections.abc import Iterable
from dataclasses import dataclass
from difflib import get_close_matches
from itertools import islice
from typing import Literal

import numpy as np

from inference.arrays import Floats, Ints
from inference.errors import InputError
from inference.mallows.model import MallowsModel
from inference.plackett_luce.draws import Draws
from inference.plackett_luce.fits import ClusterFit, Fit


@dataclass(frozen=True, eq=False)
class WeightsModel:
    """What questions need of any Plackett-Luce fit."""

    predictive: Draws
    posterior: Draws | None = None
    clusters: Draws | None = None
    """The clusters that the fit reports, as one draw."""
    cluster_draws: Draws | None = None
    """Posterior draws of those clusters, in the same order."""

    @property
    def items(self) -> tuple[str, ...]:
        return self.predictive.items


Model = MallowsModel | WeightsModel
Fitted = Model | Fit | Draws
ListKind = Literal["top", "subset"]
"""Whether a list holds a person's favourites, or only some items in order."""


def as_model(fit: Fitted) -> Model:
    if isinstance(fit, Draws):
        return WeightsModel(fit, *((fit, None) if len(fit) > 1 else (None, fit)))
    if isinstance(fit, ClusterFit):
        clusters = reported_clusters(fit.predictive, fit.shares, fit.weights, fit.unseen_mass)
        return WeightsModel(fit.predictive, fit.posterior, clusters, fit.cluster_draws)
    if isinstance(fit, Fit):
        return WeightsModel(fit.predictive, fit.posterior)
    if not isinstance(fit, MallowsModel | WeightsModel):
        raise InputError(f"Give the result of a fit_ function, not a {type(fit).__name__}.")
    return fit


def reported_clusters(like: Draws, shares: Floats, weights: Floats, unseen: Floats) -> Draws:
    """Return a fit's clusters as one draw over the same items as `like`."""
    columns = np.column_stack([weights, unseen]) if like.has_unseen else weights
    return Draws.of(like.items, like.lists, [(shares, columns)])


def thinned(draws: Draws, most: int) -> Draws:
    """Keep about `most` draws, evenly spaced."""
    if len(draws) <= most:
        return draws
    return Draws.of(draws.items, draws.lists, islice(draws, 0, None, -(-len(draws) // most)))


def numbers_of(labels: Iterable[object], items: tuple[str, ...]) -> Ints:
    """Return the items' numbers. Case and spacing matter only where they tell items apart."""
    wanted = list(map(str, labels))
    numbers = {label: number for number, label in enumerate(items)}
    spellings: dict[int, str] = {}
    for label in dict.fromkeys(wanted):
        if label not in numbers:
            numbers[label] = numbers[_meant(label, items)]
        if (other := spellings.setdefault(numbers[label], label)) != label:
            raise InputError(f'"{other:.80}" and "{label:.80}" are one item. Spell it one way.')
    return np.array([numbers[label] for label in wanted], np.int64)


def _meant(label: str, items: tuple[str, ...]) -> str:
    def plain(text: str) -> str:
        return " ".join(text.casefold().split())

    near = [item for item in items if plain(label) in plain(item)]
    if len(same := [item for item in near if plain(item) == plain(label)]) == 1:
        return same[0]
    near = (same or near)[:3] or get_close_matches(label, items, 3)
    hint = "Did you mean" if near else "Its items include"
    names = (" or " if near else ", ").join(f'"{item}"' for item in near or items[:5])
    raise InputError(f'The fit has no item "{label:.80}". {hint} {names}{"?" if near else "."}')


def check_list_kind(lists: str) -> None:
    if lists not in ("top", "subset"):
        raise InputError(f'`lists` must be "top" or "subset", not {lists!r}.')
