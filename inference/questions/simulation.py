"""Drawing a new dataset from a fitted model."""

import math
from typing import NamedTuple

import numpy as np
from numpy.random import Generator

from inference.arrays import Floats, Indices, Ints
from inference.compiled import kernel
from inference.errors import InputError, TooBigError
from inference.mallows.model import MallowsModel
from inference.plackett_luce import Draws, simulate_mixture
from inference.plackett_luce.simulation import untied_rankings
from inference.progress import Progress, silent
from inference.questions.models import Fitted, ListKind, Model, as_model, check_list_kind
from inference.rankings import Lists, Rankings
from inference.selecting import only_listed
from inference.stepwise import generators

MOST_PICKS = 20_000_000
OPEN_LENGTH = 10

_MOST_CELLS = 5e9
_CELLS_AT_ONCE = 1 << 22
_NEW_ITEMS = 1000
"""The mass of unseen items is shared among this many new ones."""


class Simulation(NamedTuple):
    rankings: Rankings
    clusters: Ints
    """The cluster that each list came from."""

    def __repr__(self) -> str:
        rankings = self.rankings
        lines = [f"<Simulation of {rankings.total:,} lists over {len(rankings.items):,} items"]
        for row in range(min(3, rankings.total)):
            shown = " > ".join(place[0] for place in rankings.row(row, 5))
            lines.append(shown + " > ..." * int(rankings.lengths[row] > 5))
        return "\n".join(lines + ["..."] * (rankings.total > 3)) + ">"


def simulate(
    fit: Fitted,
    count: int = 1000,
    *,
    length: int | None = None,
    lists: ListKind = "top",
    seed: int = 0,
    progress: Progress = silent,
) -> Simulation:
    """Draw the lists of `count` new people, from the model and clusters that the fit reports.

    With `lists="top"` each names their `length` favourites, and with "subset" each ranks `length`
    items chosen at random. By default that is every item, or ten from an open-ended set.
    """
    model, (rng,) = as_model(fit), generators(seed, "new people", 1)
    length = checked_length(model, count, length, lists)
    source = model if isinstance(model, MallowsModel) else model.clusters or model.predictive
    items, parts = _items(source), []
    step = max(1, _CELLS_AT_ONCE // len(items))
    for first in range(0, count, step):
        progress(first / count, "Drawing lists")
        people, drawn = min(step, count - first), len(items) if lists == "subset" else length
        lengths, picks, labels = _draw(source, items, people, drawn, rng)
        if lists == "subset":
            if lengths.min() < drawn:
                raise InputError("A model in which some item has weight 0 cannot rank subsets.")
            offered = rng.permuted(np.tile(np.arange(drawn) < length, (people, 1)), axis=1)
            lengths, picks = np.full(people, length), picks[offered.ravel()]
        parts.append((lengths, picks, labels))
    lengths, picks, labels = map(np.concatenate, zip(*parts, strict=True))
    kind: Lists = "open" if _is_open(model) else lists
    rankings = untied_rankings(items, lengths, picks, kind)
    clustered = isinstance(model, MallowsModel) or model.clusters is not None
    return Simulation(only_listed(rankings) if kind == "open" else rankings, labels * clustered)


def _is_open(model: Model) -> bool:
    return not isinstance(model, MallowsModel) and model.predictive.has_unseen


def checked_length(model: Model, count: int, length: int | None, lists: str) -> int:
    """Return the length of the lists, or refuse the request."""
    size, is_open = len(model.items), _is_open(model)
    check_list_kind(lists)
    if is_open and lists == "subset":
        raise InputError("A model of an open-ended set gives lists of favourites, not subsets.")
    length = (OPEN_LENGTH if is_open else size) if length is None else length
    fewest, most = 1 + (lists == "subset"), size + _NEW_ITEMS * is_open
    if count < 1 or not fewest <= length <= most:
        raise InputError(f"Ask for at least one list, with a length from {fewest} to {most:,}.")
    if count * length > MOST_PICKS or count * most > _MOST_CELLS:
        limit = int(min(MOST_PICKS / length, _MOST_CELLS / most))
        raise TooBigError(f"With {length:,} items in each, ask for up to {limit:,} lists.")
    return length


def _items(source: MallowsModel | Draws) -> tuple[str, ...]:
    if isinstance(source, MallowsModel) or not source.has_unseen:
        return source.items
    known = set(source.items)
    names = (f"New item {number + 1}" for number in range(_NEW_ITEMS + len(known)))
    return source.items + tuple([name for name in names if name not in known][:_NEW_ITEMS])


def _draw(
    source: MallowsModel | Draws, items: tuple[str, ...], count: int, length: int, rng: Generator
) -> tuple[Ints, Indices, Ints]:
    """Return the lengths, picks and clusters of top lists."""
    if isinstance(source, MallowsModel):
        labels = rng.choice(len(source.shares), count, p=source.shares / source.shares.sum())
        picks = _pick(source.orders, source.phis, labels, rng.random((count, length)))
        return np.full(count, length), picks.ravel(), labels
    weights = source.weights
    if source.has_unseen:
        weights = np.hstack([weights[:, :-1], np.tile(weights[:, -1:] / _NEW_ITEMS, _NEW_ITEMS)])
    drawn, labels = simulate_mixture(
        weights,
        count,
        shares=source.shares,
        length=length,
        items=items,
        seed=int(rng.integers(2**62)),
    )
    return drawn.lengths, drawn.picks, labels


@kernel
def _pick(orders: Ints, phis: Floats, labels: Ints, uniforms: Floats) -> Indices:
    """Fill each ranking from the top: the number of items passed over is a cut-off geometric."""
    picks, size = np.zeros(uniforms.shape, np.int32), orders.shape[1]
    left = np.zeros(size, np.int64)
    for row in range(len(labels)):
        theta = math.log(phis[labels[row]])
        for place in range(size):
            left[place] = orders[labels[row], place]
        for step in range(uniforms.shape[1]):
            passed = uniforms[row, step] * (size - step)
            if theta < 0:
                passed = math.log1p(uniforms[row, step] * math.expm1(theta * (size - step))) / theta
            place = min(step + int(passed), size - 1)
            picks[row, step] = left[place]
            for later in range(place, step, -1):
                left[later] = left[later - 1]
    return picks
