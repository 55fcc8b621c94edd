"""A search for the clusters, which grows too many and merges those that are alike.

With many lists a chain never opens a large cluster by itself, and EM from a random start seldom
finds more than a few. So both start from here. It is a heuristic, and yields no posterior draw.
"""

import math
from dataclasses import dataclass, field

import numpy as np
from numpy.random import Generator

from inference.arrays import Flags, Floats, Indices, Ints
from inference.compiled import kernel
from inference.packing import Table, sample_of, with_own_orders
from inference.plackett_luce.draws import Components
from inference.plackett_luce.kernels.assignment import draw_any_labels, without_empty
from inference.plackett_luce.kernels.leave_one_out import reassign
from inference.plackett_luce.kernels.sufficient_statistics import draw_statistics, wins_and_times
from inference.stepwise import Stepwise, part

_FIRST_STRENGTH = 50.0
_FIRST_CLUSTERS = 32
_SWEEPS_BY_ROUND = (100, 200, 200)
_LISTS_FOR_LARGE_CLUSTERS, _LISTS_FOR_SMALL_CLUSTERS = 5000, 50_000
WARM_UP_SWEEPS = sum(_SWEEPS_BY_ROUND)


@dataclass(eq=False)
class Search:
    """A partition, with weights that are smoothed towards each item's popularity."""

    table: Table
    rng: Generator
    labels: Indices
    weights: Floats
    prior: Floats
    sizes: Ints = field(init=False)
    wins: Floats = field(init=False)
    times: Floats = field(init=False)

    @classmethod
    def start(cls, table: Table, width: int, labels: Indices, rng: Generator) -> Search:
        """Fit weights to a partition."""
        named = np.bincount(table.picks, np.repeat(table.counts, np.diff(table.starts)), width)
        prior = min(_FIRST_STRENGTH, width) * (named / named.sum() + 1 / width) / 2
        search = cls(table, rng, labels.copy(), np.tile(prior, (int(labels.max()) + 1, 1)), prior)
        search.refit()
        return search

    def refit(self) -> None:
        """Drop empty clusters, and move the weights to their mean given fresh waits."""
        sizes = np.bincount(self.labels, minlength=len(self.weights))
        self.labels, self.sizes, weights = without_empty(self.labels, sizes, self.weights)
        statistics = draw_statistics(self.table, weights, self.labels, self.rng)
        self.wins, self.times = map(np.ascontiguousarray, wins_and_times(statistics, len(weights)))
        self.weights = (self.prior + self.wins) / (self.prior.sum() + self.times)

    def deal(self, table: Table, shares: Floats | Ints) -> None:
        """Draw a cluster afresh for everyone in `table`, and go on with them."""
        self.table, self.labels = table, np.zeros(table.counts.sum(), np.int32)
        draw_any_labels(table, self.weights, shares / shares.sum(), self.labels, self.rng)
        self.refit()

    def sweep(self, count: int) -> Stepwise[None]:
        """Alternate labels and weights."""
        for done in range(count):
            self._reassign(self.rng)
            self.refit()
            yield done / count

    def split(self) -> None:
        """Halve every cluster at random."""
        self.weights = np.repeat(self.weights, 2, axis=0)
        self.labels = 2 * self.labels + self.rng.integers(2, size=len(self.labels), dtype=np.int32)
        self.refit()

    def learn_strength(self) -> None:
        """Smooth as much as gives the present clusters the most evidence."""
        strengths = np.geomspace(2, max(_FIRST_STRENGTH, len(self.prior) / 2), 12)
        priors = np.outer(strengths, self.prior / self.prior.sum())
        self.prior = max(priors, key=lambda prior: _evidence(self.wins, self.times, prior).sum())
        self.refit()

    def merge(self, *, forced: bool = False) -> Stepwise[bool]:
        """Merge disjoint pairs, best first, and return whether any were.

        These are all that are better as one or, if `forced`, the best pair however bad.
        """
        by_weights, by_labels = yield from pooling_gains(
            self.sizes, self.wins, self.times, self.prior
        )
        # A pair is worth all of its labellings. Without this, clusters that overlap would merge.
        overlap = self._reassign(None)
        gains = by_weights + by_labels - overlap - overlap.T
        pairs = disjoint_pairs(gains, (gains > 0) | forced)[: 1 if forced else None]
        into = np.arange(len(gains), dtype=np.int32)
        for pair in pairs:
            kept, merged = pair
            into[merged] = kept
            self.weights[kept] = np.average(self.weights[pair], 0, self.sizes[pair])
        self.labels = into.take(self.labels)
        self.refit()
        return bool(pairs)

    def _reassign(self, rng: Generator | None) -> Floats:
        shapes = self.prior + self.wins
        return reassign(self.table, self.weights, shapes, self.labels, self.sizes, rng)


def warm_up(
    table: Table, width: int, rng: Generator, rounds: int | None = None
) -> Stepwise[Search]:
    """Grow too many clusters and merge those that are alike, several times over.

    Of very many lists, the first two rounds see only a sample.
    """
    sample = sample_of(table, _LISTS_FOR_SMALL_CLUSTERS, width, rng)
    labels = rng.integers(_FIRST_CLUSTERS, size=sample.counts.sum(), dtype=np.int32)
    search = Search.start(sample, width, labels, rng)
    schedule, done = _SWEEPS_BY_ROUND[:rounds], 0.0
    for number, sweeps in enumerate(schedule, 1):
        if done:
            search.split()
        start, done = done, done + sweeps / sum(schedule)
        yield from part(search.sweep(sweeps), start, done)
        search.learn_strength()
        while (yield from part(search.merge(), done, done)):
            yield from part(search.sweep(3), done, done)
        if sample is not table and number == min(2, len(schedule)):
            search.deal(table, search.sizes)
    return search


def merge_path(table: Table, width: int, rng: Generator) -> Stepwise[list[Components]]:
    """Return the clusters of a search, and then what is left after each further merge.

    It searches only as many of the lists as it takes to see the large clusters.
    """
    sample = sample_of(table, _LISTS_FOR_LARGE_CLUSTERS, width, rng)
    search = yield from part(warm_up(with_own_orders(sample), width, rng), 0, 0.9)
    path = []
    while True:
        path.append((search.sizes / search.sizes.sum(), search.weights.copy()))
        if len(search.sizes) == 1:
            return path
        yield from part(search.merge(forced=True), 1, 1)
        yield from part(search.sweep(3), 1, 1)


def pooling_gains(
    sizes: Ints | Floats, wins: Floats, times: Floats, prior: Floats
) -> Stepwise[tuple[Floats, Floats]]:
    """Return the log evidence that each pair gains as one cluster, in the upper triangles.

    The first part is from its weights, and the second from its labels.
    """
    alone, by_weights = _evidence(wins, times, prior), np.zeros((len(sizes), len(sizes)))
    for last in range(1, len(sizes)):
        pooled = _evidence(wins[:last] + wins[last], times[:last] + times[last], prior)
        by_weights[:last, last] = pooled - alone[:last] - alone[last]
        yield last / len(sizes)
    log_gamma = np.vectorize(math.lgamma, otypes=[np.float64])
    apart = log_gamma(sizes)
    return by_weights, log_gamma(sizes[:, None] + sizes) - apart[:, None] - apart


def disjoint_pairs(gains: Floats, allowed: Flags) -> list[list[int]]:
    """Return allowed pairs from the upper triangle, by falling gain, with no cluster in two."""
    allowed, pairs, taken = np.triu(allowed, 1), [], set[int]()
    for pair in np.argwhere(allowed)[np.argsort(-gains[allowed], kind="stable")].tolist():
        if taken.isdisjoint(pair):
            taken.update(pair)
            pairs.append(pair)
    return pairs


@kernel
def _evidence(wins: Floats, times: Floats, prior: Floats) -> Floats:
    """Return the log evidence of each cluster's statistics, with its Gamma weights summed out."""
    evidence, strength = np.zeros(len(wins)), prior.sum()
    for item in range(len(prior)):
        shape = prior[item]
        unlisted = math.lgamma(shape)
        for cluster in range(len(wins)):
            won, rate = wins[cluster, item], strength + times[cluster, item]
            evidence[cluster] += shape * math.log(strength) - (shape + won) * math.log(rate)
            evidence[cluster] += math.lgamma(shape + won) - unlisted if won else 0.0
    return evidence
