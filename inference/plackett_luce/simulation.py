"""Drawing lists from a mixture with known weights, or from the nonparametric prior."""

import math
from collections.abc import Sequence

import numpy as np
from numpy.typing import ArrayLike

from inference.arrays import Floats, Indices, Ints
from inference.errors import InputError
from inference.plackett_luce.samplers.gamma_process import check_sigma
from inference.rankings import Lists, Rankings
from inference.stepwise import generators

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
    names = _numbered(width) if items is None else tuple(items)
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
    parts, step, longest = [], max(1, _CELLS_AT_ONCE // width), int(lengths.max())
    for first in range(0, count, step):
        strengths = logs[labels[first : first + step]]
        finishes = np.log(-np.log(1 - rng.random(strengths.shape))) - strengths
        leaders = np.argpartition(finishes, longest - 1, axis=1)[:, :longest]
        order = np.take_along_axis(finishes, leaders, axis=1).argsort(axis=1)
        listed = np.arange(longest) < lengths[first : first + step, None]
        parts.append(np.take_along_axis(leaders, order, axis=1)[listed])
    return untied_rankings(names, lengths, np.concatenate(parts), "top"), labels


def simulate_prior(
    alpha: float, sigma: float, count: int, length: int, *, seed: int = 0
) -> Rankings:
    """Draw `count` top lists from the prior, exactly. Items are numbered as they first appear."""
    check_sigma(sigma)
    if not 0 < alpha < math.inf or count < 1 or length < 1:
        raise InputError("Alpha, the number of lists and their length must all be above 0.")
    (rng,) = generators(seed, "prior", 1)
    # All in logarithms: with a small alpha, each new item is astronomically slower than the last.
    log_weights, clock_at, lists = np.empty(0), 0.0, []
    for _ in range(count):
        known = np.log(rng.standard_exponential(len(log_weights))) - log_weights
        arrivals = np.cumsum(rng.standard_exponential(length)) / alpha
        growth = np.log1p(sigma * arrivals * math.exp(-sigma * clock_at)) / (sigma or 1)
        growth = growth if sigma else arrivals
        finishes = np.concatenate([known, clock_at + growth + np.log(-np.expm1(-growth))])
        winners = np.argsort(finishes, kind="stable")[:length]
        new = int((winners >= len(known)).sum())
        fresh = np.log(np.maximum(rng.standard_gamma(1 - sigma, new), 1e-300))
        log_weights = np.append(log_weights, fresh - clock_at - growth[:new])
        clock_at = float(np.logaddexp(clock_at, finishes[winners[-1]]))
        lists.append(winners)
    items = _numbered(len(log_weights))
    return untied_rankings(items, np.full(count, length), np.concatenate(lists), "open")


def untied_rankings(
    items: tuple[str, ...], lengths: Ints, picks: Ints | Indices, lists: Lists
) -> Rankings:
    """Return one person's list for each length."""
    starts, tied = np.concatenate([[0], np.cumsum(lengths)]), np.zeros(len(picks), np.bool_)
    counts = np.ones(len(lengths), np.int64)
    return Rankings(items, starts, picks.astype(np.int32, copy=False), tied, counts, lists)


def _numbered(count: int) -> tuple[str, ...]:
    return tuple(f"Item {k + 1}" for k in range(count))


def _usable(values: Floats) -> bool:
    return bool(np.isfinite(values).all() and (values >= 0).all() and values.any(axis=-1).all())
