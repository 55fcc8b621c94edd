"""Drawing lists from a mixture with known weights."""

from collections.abc import Sequence

import numpy as np
from numpy.typing import ArrayLike

from inference.arrays import Floats, Ints
from inference.errors import InputError
from inference.plackett_luce.stepwise import generators
from inference.rankings import Rankings

_CELLS_AT_ONCE = 1 << 20


def simulate_mixture(
    weights: ArrayLike,
    count: int,
    *,
    shares: ArrayLike | None = None,
    length: ArrayLike | None = None,
    items: Sequence[str] | None = None,
    seed: int = 0,
) -> tuple[Rankings, Ints]:
    """Return `count` top lists, and the cluster that each came from.

    `weights` has a row for each cluster, or is one row; `shares` are equal unless given. Neither
    needs to sum to one. `length` is one number or one for each list, and by default every item is
    ranked. Items of weight 0 are never listed, so a list may end early.
    """
    rates = np.atleast_2d(np.asarray(weights, dtype=np.float64))
    clusters, width = rates.shape
    odds = np.ones(clusters) if shares is None else np.asarray(shares, dtype=np.float64)
    lengths = np.asarray(width if length is None else length, dtype=np.int64)
    names = tuple(f"Item {k + 1}" for k in range(width)) if items is None else tuple(items)
    if not _usable(rates) or not _usable(odds):
        raise InputError("Weights and shares must be finite, not negative, and not all zero.")
    if odds.shape != (clusters,) or len(names) != width:
        raise InputError("Give a share for each row of weights, and an item for each column.")
    if count < 1 or lengths.shape not in ((), (count,)) or lengths.min() < 1:
        raise InputError("Ask for at least one list, with one length above 0 for all or for each.")
    (rng,) = generators(seed, "simulate", 1)
    labels = rng.choice(clusters, size=count, p=odds / odds.sum())
    lengths = np.minimum(lengths, np.count_nonzero(rates, axis=1)[labels])
    with np.errstate(divide="ignore"):
        logs = np.log(rates)
    parts, step = [], max(1, _CELLS_AT_ONCE // width)
    for first in range(0, count, step):
        strengths = logs[labels[first : first + step]]
        order = np.argsort(-strengths - rng.gumbel(size=strengths.shape), axis=1)
        parts.append(order[np.arange(width) < lengths[first : first + step, None]])
    picks = np.concatenate(parts).astype(np.int32)
    starts = np.concatenate([[0], np.cumsum(lengths)])
    tied, counts = np.zeros(len(picks), np.bool_), np.ones(count, np.int64)
    return Rankings(names, starts, picks, tied, counts, "top"), labels


def _usable(values: Floats) -> bool:
    return bool(np.isfinite(values).all() and (values >= 0).all() and values.any(axis=-1).all())
