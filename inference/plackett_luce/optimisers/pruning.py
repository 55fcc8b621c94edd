"""Merging the copies of a cluster that a search leaves behind.

A search judges a merge by waits that were drawn under the two clusters apart, which favours them in
proportion to the lists. A sampler would take as long to undo that. Here the judge is the likelihood
with labels and waits summed out.
"""

import numpy as np

from inference.arrays import Floats
from inference.packing import Table, without_ties
from inference.plackett_luce.draws import Components
from inference.plackett_luce.kernels.sufficient_statistics import Expected, expect
from inference.plackett_luce.optimisers.em import Estimate, climb
from inference.plackett_luce.optimisers.restarts import SMOOTHING
from inference.plackett_luce.optimisers.split_merge import Search, disjoint_pairs, pooling_gains
from inference.stepwise import Stepwise, part

_PRICE = 1.5
"""The log-likelihood that a parameter must earn. A needless cluster earns about 1 for each."""
_CYCLES = 10

Pairs = list[list[int]]


def prune(search: Search) -> Stepwise[None]:
    """Merge alike clusters, many pairs at a time at first, while the lists fit about as well."""
    table, best = without_ties(search.table), None
    components: Components = search.sizes / search.sizes.sum(), search.weights
    batch = len(search.sizes) // 2
    while batch:
        expected = expect(table, *components)
        pairs = (yield from _alike(expected, search.prior))[:batch]
        if not pairs:
            break
        best = best or (yield from _settle(table, components))
        merged = yield from _settle(table, _pooled(expected, pairs))
        saved = np.minimum(expected.wins[pairs].min(axis=1), 1).sum() + len(pairs)
        if best.log_likelihood - merged.log_likelihood < _PRICE * saved:
            best, components = merged, merged.components
        else:
            batch = len(pairs) // 2
    if len(components[0]) < len(search.sizes):
        shares, search.weights = components
        search.deal(search.table, shares)


def _alike(expected: Expected, prior: Floats) -> Stepwise[Pairs]:
    """Return disjoint pairs, closest first, that would be better as one were all labels known."""
    sizes, wins, times = map(np.ascontiguousarray, (expected.sizes + 1, *expected[2:]))
    by_weights, by_labels = yield from part(pooling_gains(sizes, wins, times, prior), 0, 0)
    return disjoint_pairs(by_weights, by_weights + by_labels > 0)


def _pooled(expected: Expected, pairs: Pairs) -> Components:
    kept, merged = np.transpose(pairs)
    into = np.arange(len(expected.sizes))
    into[merged] = kept
    members = np.unique(into)[:, None] == into
    wins, times = members @ expected.wins, members @ expected.times
    return members @ expected.sizes, (wins + SMOOTHING) / (times + SMOOTHING * wins.shape[1])


def _settle(table: Table, start: Components) -> Stepwise[Estimate]:
    tolerance = _PRICE * start[1].shape[1] / 50
    return part(climb(table, *start, SMOOTHING, tolerance, _CYCLES), 0, 0)
