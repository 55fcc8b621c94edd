"""Fitting a given number of groups several times over, to see whether the fits agree."""

from collections.abc import Sequence
from dataclasses import dataclass
from functools import cached_property

import numpy as np
from numpy.random import Generator

from inference.arrays import Floats, Indices
from inference.packing import Packed
from inference.plackett_luce.draws import Components
from inference.plackett_luce.kernels.likelihood import classify
from inference.plackett_luce.kernels.sufficient_statistics import expect
from inference.plackett_luce.optimisers.em import Estimate, climb
from inference.plackett_luce.optimisers.split_merge import merge_path
from inference.plackett_luce.partitions import (
    AGREEMENT,
    STABLE_OVERLAP,
    adjusted_rand_index,
    best_overlaps,
)
from inference.progress import Progress, portion
from inference.stepwise import Stepwise, generators, run_side_by_side

SMOOTHING = 0.25
"""Each item's imaginary wins in each group. With fewer, groups overfit their rare items."""
_RANDOM_UP_TO = 12
"""Above this many groups, a random start has next to no chance of being the best."""
_SPECK = 0.002
"""A search's clusters under this share are mostly noise."""


@dataclass(frozen=True, eq=False)
class Grouping:
    """The best restart, with groups by falling size. Each person's group in it and in the next."""

    best: Estimate
    labels: Indices
    rival_labels: Indices
    certainty: Floats

    @cached_property
    def agreement(self) -> float:
        return adjusted_rand_index(self.labels, self.rival_labels)

    @cached_property
    def stability(self) -> Floats:
        return best_overlaps(self.labels, self.rival_labels, len(self.best.shares))

    @property
    def agreed(self) -> bool:
        return bool(self.agreement >= AGREEMENT and self.stability.min() >= STABLE_OVERLAP)


class Starts:
    """Where restarts begin: a quarter, and at least two, at searches; the others at random."""

    def __init__(self, restarts: int, seed: int) -> None:
        self._restarts, self._seed = restarts, seed
        self._paths: list[list[Components]] = []

    def search(self, packed: Packed, threads: int | None, progress: Progress) -> None:
        rngs = generators(self._seed, "search", max(2, self._restarts // 4))
        searches = [merge_path(packed.table, packed.width, rng) for rng in rngs]
        self._paths = run_side_by_side(searches, threads, progress, "Searching for groups")

    @property
    def found(self) -> int:
        """The most clusters that a search found."""
        return max(int((path[0][0] >= _SPECK).sum()) for path in self._paths)

    def searched(self, packed: Packed, clusters: int) -> list[Components]:
        """Return a start from each search. One group needs no search, and only one start."""
        if clusters == 1:
            return [(np.ones(1), np.ones((1, packed.width)))]
        rngs = generators(self._seed, f"divide into {clusters}", len(self._paths))
        return [
            _from_path(path, clusters, rng) for path, rng in zip(self._paths, rngs, strict=True)
        ]

    def of_every_kind(self, packed: Packed, clusters: int) -> list[Components]:
        """Return those, and the random starts."""
        count = (self._restarts - len(self._paths)) * (1 < clusters <= _RANDOM_UP_TO)
        rngs = generators(self._seed, f"groups {clusters}", count)
        return self.searched(packed, clusters) + [
            random_start(packed, clusters, rng) for rng in rngs
        ]


def random_start(packed: Packed, clusters: int, rng: Generator) -> Components:
    """Return groups that scatter around a rough single model."""
    expected = expect(packed.table, np.ones(1), np.ones((1, packed.width)))
    popularity = (expected.wins + 0.5) / (expected.times + 0.5 * packed.width)
    return np.ones(clusters), popularity * rng.standard_gamma(2.0, (clusters, packed.width))


def _from_path(path: list[Components], clusters: int, rng: Generator) -> Components:
    """Return that many groups from a `merge_path`. If it has too few, divide the largest."""
    shares, weights = next(step for step in path if len(step[0]) <= clusters)
    copied = np.resize(np.argsort(-shares, kind="stable"), clusters)
    noise = rng.standard_gamma(8.0, (clusters, weights.shape[1]))
    noise[: len(shares)] = 1
    return (shares / np.bincount(copied))[copied], weights[copied] * noise


def climb_roughly(packed: Packed, start: Components) -> Stepwise[Estimate]:
    """Climb most of the way."""
    return climb(packed.table, *start, SMOOTHING, 1e-3 + 1e-6 * packed.table.counts.sum(), 100)


def fit_from(
    starts: Sequence[Components],
    packed: Packed,
    threads: int | None,
    progress: Progress,
    *,
    finish: bool = False,
) -> Grouping:
    """Climb from every start and, if asked to `finish`, take the best two all the way."""
    table, clusters = packed.table, len(starts[0][0])

    def best_two(climbs: list[Stepwise[Estimate]], step: Progress) -> list[Estimate]:
        ends = run_side_by_side(
            climbs, threads, step, f"Fitting {clusters} group{'s' * (clusters > 1)}"
        )
        return sorted(ends, key=lambda estimate: -estimate.objective)[:2]

    leaders = best_two([climb_roughly(packed, s) for s in starts], portion(progress, 0, 0.8))
    if finish:
        climbs = [climb(table, *each.components, SMOOTHING, 1e-4, 300) for each in leaders]
        leaders = best_two(climbs, portion(progress, 0.8, 1))
    best, rival = leaders[0], leaders[-1]
    _, labels, certainty = classify(table, best.shares, best.weights)
    order = np.argsort(-np.bincount(labels, table.counts, clusters), kind="stable")
    return Grouping(
        best._replace(shares=best.shares[order], weights=best.weights[order]),
        np.repeat(np.argsort(order).astype(np.int32)[labels], table.counts),
        np.repeat(classify(table, rival.shares, rival.weights)[1].astype(np.int32), table.counts),
        np.repeat(certainty, table.counts),
    )
