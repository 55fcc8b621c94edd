"""A search for a good partition from which to start a mixture's chain.

With many lists a new cluster drawn from the prior never wins any, so a chain cannot find the
large clusters by itself. This is a heuristic: none of it is kept as a posterior draw.
"""

import math
from dataclasses import dataclass

import numpy as np
from numpy.random import Generator

from inference.arrays import Floats, Indices, Ints
from inference.compiled import kernel
from inference.plackett_luce.assignment import draw_labels
from inference.plackett_luce.imputation import reorder_ties
from inference.plackett_luce.jobs import Job, part
from inference.plackett_luce.lanes import as_columns, loop, padded
from inference.plackett_luce.likelihood import chances
from inference.plackett_luce.table import Table
from inference.plackett_luce.tally import draw_tally, wins_and_times

_STRENGTH = 50.0
_FIRST_CLUSTERS = 32
_ROUNDS = 4
_SWEEPS_IN_A_ROUND = 120


@dataclass(eq=False)
class Search:
    """A partition, with weights that are smoothed towards each item's popularity."""

    table: Table
    rng: Generator
    labels: Indices
    sizes: Ints
    weights: Floats
    prior: Floats

    @classmethod
    def start(cls, table: Table, width: int, labels: Indices, rng: Generator) -> "Search":
        """Fit weights to a partition."""
        named = np.bincount(table.picks, np.repeat(table.counts, np.diff(table.starts)), width)
        prior = _STRENGTH * (named / named.sum() + 1 / width) / 2
        sizes = np.bincount(labels)
        search = cls(table, rng, labels, sizes, np.tile(prior, (len(sizes), 1)), prior)
        search.regroup(labels)
        search.refit()
        return search

    def regroup(self, labels: Indices) -> None:
        """Take new labels, and drop the clusters that they leave empty."""
        sizes = np.bincount(labels, minlength=len(self.weights))
        self.labels = (np.cumsum(sizes > 0, dtype=np.int32) - 1).take(labels)
        self.sizes, self.weights = sizes[sizes > 0], self.weights[sizes > 0]

    def refit(self) -> tuple[Floats, Floats]:
        """Move the weights to their mean given fresh waits, and return the statistics."""
        columns = as_columns(self.weights)
        reorder_ties(self.table, columns, self.labels, self.rng)
        tally = draw_tally(self.table, columns, self.labels, self.rng)
        wins, times = wins_and_times(tally, len(self.sizes))
        self.weights = (self.prior + wins) / (_STRENGTH + times)
        return wins, times

    def sweep(self, count: int) -> Job[None]:
        """Alternate labels and weights."""
        slices = np.zeros(len(self.labels))
        for done in range(count):
            shares = self.sizes / len(self.labels)
            self.sizes, _ = draw_labels(
                self.table, self.weights, shares, self.labels, slices, 0.0, self.rng
            )
            if not self.sizes.all():
                self.regroup(self.labels)
            self.refit()
            yield done / count

    def split(self) -> None:
        """Halve every cluster at random."""
        self.weights = np.repeat(self.weights, 2, axis=0)
        self.regroup(2 * self.labels + self.rng.integers(2, size=len(self.labels), dtype=np.int32))
        self.refit()

    def merge(self) -> bool:
        """Merge disjoint pairs that are better as one, best first. Return whether any were."""
        clusters = len(self.sizes)
        wins, times = map(np.ascontiguousarray, self.refit())
        gains = _pooling_gains(self.sizes, wins, times, self.prior)
        overlap, prior = np.zeros((clusters, clusters)), padded(self.sizes)
        _overlap(self.table, as_columns(self.weights), prior, self.labels, prior.copy(), overlap)
        gains -= overlap + overlap.T
        into, taken = np.arange(clusters, dtype=np.int32), set[int]()
        for cell in np.argsort(-gains, axis=None, kind="stable")[: (gains > 0).sum()]:
            kept, merged = divmod(int(cell), clusters)
            if taken.isdisjoint((kept, merged)):
                taken |= {kept, merged}
                into[merged], pair = kept, [kept, merged]
                pooled = self.prior + wins[pair].sum(axis=0)
                self.weights[kept] = pooled / (_STRENGTH + times[pair].sum(axis=0))
        self.regroup(into.take(self.labels))
        return bool(taken)


def warm_up(table: Table, width: int, rng: Generator, rounds: int | None = None) -> Job[Search]:
    """Grow too many clusters and merge those that are alike, several times over."""
    labels = rng.integers(_FIRST_CLUSTERS, size=table.counts.sum(), dtype=np.int32)
    search = Search.start(table, width, labels, rng)
    rounds = rounds or _ROUNDS
    for done in range(rounds):
        if done:
            search.split()
        end = (done + 1) / rounds
        yield from part(search.sweep(_SWEEPS_IN_A_ROUND), done / rounds, end)
        while search.merge():
            yield from part(search.sweep(3), end, end)
    return search


@kernel
def _pooling_gains(sizes: Ints, wins: Floats, times: Floats, prior: Floats) -> Floats:
    """Return the log evidence that each pair gains as one cluster, in the upper triangle."""
    clusters = len(sizes)
    gains, alone = np.zeros((clusters, clusters)), np.zeros(clusters)
    empty = np.zeros(len(prior))
    for item in range(len(prior)):
        empty[item] = math.lgamma(prior[item])
    for second in range(clusters):
        for first in range(second, -1, -1):
            both = first != second
            evidence = math.lgamma(sizes[first] + both * sizes[second])
            for item in range(len(prior)):
                won = wins[first, item] + both * wins[second, item]
                rate = _STRENGTH + times[first, item] + both * times[second, item]
                evidence += prior[item] * math.log(_STRENGTH) - (prior[item] + won) * math.log(rate)
                evidence += math.lgamma(prior[item] + won) - empty[item] if won else 0.0
            if both:
                gains[first, second] = evidence - alone[first] - alone[second]
            else:
                alone[first] = evidence
    return gains


@loop
def _overlap(
    table: Table, weights: Floats, prior: Floats, labels: Indices, odds: Floats, overlap: Floats
) -> None:
    """Add up what each cluster's lists gain from being free to sit in another cluster too.

    A pair is worth all of its labellings, not only the present one. Without this term, clusters
    that overlap but differ would merge.
    """
    first = 0
    for row in range(len(table.counts)):
        chances(table, row, weights, prior, None, odds)
        for person in range(first, first + table.counts[row]):
            own = max(odds[labels[person]], 1e-300)
            for other in range(len(overlap)):
                ratio = min(odds[other] / own, 1e300)
                overlap[labels[person], other] += math.log1p(ratio) if ratio > 1e-3 else ratio
        first += table.counts[row]
