"""A few groups that hold up: a finite mixture by EM, with its size chosen by held-out lists."""

from collections.abc import Collection
from dataclasses import dataclass
from itertools import islice
from typing import NamedTuple

import numpy as np
from numpy.random import Generator

from inference.arrays import Floats, Indices
from inference.clock import clock
from inference.errors import InputError
from inference.packing import Packed, pack_for_fit, with_own_orders
from inference.phrases import Verdict
from inference.plackett_luce.draws import Components, Draws
from inference.plackett_luce.fits import TOO_FEW, TOO_SHORT, ClusterFit, interval_around
from inference.plackett_luce.holdout import HeldOut, Score, Split, compare, try_split
from inference.plackett_luce.kernels.sufficient_statistics import ONE_CLUSTER
from inference.plackett_luce.optimisers.curvature import draws_near
from inference.plackett_luce.optimisers.restarts import SMOOTHING, Grouping, Starts, fit_from
from inference.plackett_luce.partitions import (
    AGREEMENT,
    STABLE_OVERLAP,
    co_clustering,
)
from inference.plackett_luce.samplers.finite import FiniteChain
from inference.plackett_luce.samplers.memory import check_memory
from inference.plackett_luce.samplers.recording import (
    Record,
    mixtures_of,
    sample,
    traces_of,
)
from inference.plackett_luce.samplers.running import CHAINS
from inference.progress import Progress, portion, silent
from inference.rankings import Rankings
from inference.stepwise import Stepwise, generators, run_side_by_side

RESTARTS = 8
MOST_RESTARTS = 1000
MOST_GROUPS = 100
_FEW = (2, 3, 4, 5, 6, 7, 8, 10, 12)
_PATIENCE = 3
_NEAR_AGREEMENT = 0.7
_INTERVAL_SWEEPS = 800
_LABEL_SWEEPS = 16
"""Enough to show how the groups overlap, when the intervals need no sampler."""
_KEPT_DRAWS = 400


class Candidate(NamedTuple):
    """How a number of groups did, when fitted to four fifths of the lists."""

    clusters: int
    held_out: Score
    """Its gain is over one group."""
    agreement: float
    """The adjusted Rand index between the two best restarts."""
    agreed: bool
    """Whether that is high, and each group of the one has its like in the other."""


@dataclass(frozen=True, eq=False, repr=False, kw_only=True)
class GroupsFit(ClusterFit):
    """The best of several runs of EM. Intervals and draws come from the posterior around it."""

    log_likelihood: float
    candidates: tuple[Candidate, ...]
    """Every number of groups that was scored; none if there are too few lists to hold some out."""
    chosen: bool
    """Whether the number of groups was chosen, and not given."""

    @property
    def verdict(self) -> Verdict:
        count = len(self.shares)
        if self.one_choice_each:
            return TOO_SHORT
        if self.held_out is None:
            return TOO_FEW
        if count == 1 and not self.chosen:
            return Verdict(True, "One group is a single model of everyone, and has one best fit.")
        if count == 1:
            return Verdict(
                True, "No grouping predicts held-out lists clearly better than a single group."
            )
        if self.agreement < AGREEMENT or self.stability.min() < STABLE_OVERLAP:
            return Verdict(
                False,
                f"Restarts found different ways to form {count} groups, so do not rely on these: "
                "ask for fewer groups, or more restarts.",
            )
        if not self.held_out.supports("groups"):
            return Verdict(
                False,
                f"These {count} groups do not predict held-out lists clearly better than one "
                "shared ranking, so they may be noise: fit a single model instead.",
            )
        return Verdict(
            True,
            f"These {count} groups can be trusted: independent restarts found the same ones, "
            "and they predict held-out lists better than one shared ranking.",
        )


def fit_groups(
    rankings: Rankings,
    *,
    clusters: int | None = None,
    restarts: int = RESTARTS,
    seed: int = 0,
    threads: int | None = None,
    memory_limit: int | None = None,
    progress: Progress = silent,
) -> GroupsFit:
    """Fit `clusters` groups, or choose how many.

    Among the numbers on which restarts agree, the choice is the smallest whose held-out score is
    within one standard error of the best.
    """
    started, packed = clock(), pack_for_fit(rankings)
    most, threads = min(MOST_GROUPS, rankings.total), packed.useful_threads(threads)
    if clusters is not None and not 1 <= clusters <= most:
        raise InputError(f"The number of groups must be from 1 to {most} here, not {clusters}.")
    if not 2 <= restarts <= MOST_RESTARTS:
        raise InputError(f"The number of restarts must be 2 to {MOST_RESTARTS}, not {restarts}.")
    check_memory(packed, CHAINS, memory_limit, clustered=True)
    split = try_split(rankings, packed, seed)
    only = 1 if clusters is None and (not split or packed.one_choice_each) else clusters
    starts, tried, shortlist = Starts(restarts, seed), {}, [only or 1]
    if only != 1:
        starts.search(split.train if split else packed, threads, portion(progress, 0, 0.4))
    if split:
        trials = _Trials(split, starts, threads, portion(progress, 0.4, 0.7))
        shortlist = [trials.attempt(only).clusters] if only else trials.choose()
        tried = trials.candidates
    for done, count in enumerate(shortlist):
        step = portion(progress, 0.85 - 0.15 / 2**done, 0.85 - 0.075 / 2**done)
        grouping = fit_from(starts.of_every_kind(packed, count), packed, threads, step, finish=True)
        if grouping.agreed:
            break
    best, labels = grouping.best, grouping.labels
    spread = _spread_around(packed, grouping, seed, threads, portion(progress, 0.85, 1))
    posterior = Draws.of(packed.items, packed.lists, spread.mixtures)
    lower, upper = interval_around(best.weights, spread.weights)
    people = (np.cumsum(packed.table.counts) - 1)[np.repeat(packed.rows, rankings.counts)]
    return GroupsFit(
        predictive=Draws.of(packed.items, packed.lists, [best.components]),
        posterior=posterior,
        cluster_draws=posterior,
        traces=spread.traces,
        weights=best.weights,
        lower=lower,
        upper=upper,
        assignments=labels[people],
        certainty=grouping.certainty[people],
        shares=best.shares,
        stability=grouping.stability,
        agreement=grouping.agreement,
        co_clustering=co_clustering(labels, spread.labels or [labels], count),
        log_likelihood=best.log_likelihood,
        candidates=tuple(tried[number] for number in sorted(tried)),
        one_choice_each=packed.one_choice_each,
        chosen=clusters is None,
        held_out=split
        and HeldOut(split.test.total, tried[1].held_out.score, {"groups": tried[count].held_out}),
        seconds=clock() - started,
    )


class _Trials:
    """Numbers of groups, each fitted to the training lists and scored on the others."""

    def __init__(
        self, split: Split, starts: Starts, threads: int | None, progress: Progress
    ) -> None:
        self._split, self._starts, self._threads, self._progress = split, starts, threads, progress
        self._scores: dict[int, Floats] = {}
        self.candidates: dict[int, Candidate] = {}
        self.attempt(1)

    def attempt(self, number: int) -> Candidate:
        if number not in self.candidates:
            train, test = self._split
            done = len(self.candidates)
            step = portion(self._progress, 1 - 0.9**done, 1 - 0.9 ** (done + 1))
            grouping = fit_from(self._starts.searched(train, number), train, self._threads, step)
            model = Draws.of(train.items, train.lists, [grouping.best.components])
            self._scores[number] = model.score(test, progress=portion(step, 1, 1))
            score = compare(self._scores[number], self._scores[1], test.counts)
            self.candidates[number] = Candidate(number, score, grouping.agreement, grouping.agreed)
        return self.candidates[number]

    def _explore(self) -> None:
        """Try a few groups, and as many as the searches found. Then see where the score levels off.

        Restarts often disagree below the true number, for they could merge any of the true groups.
        """
        most, failures = min(MOST_GROUPS, int(self._split.train.table.counts.sum())), 0
        for number in (few for few in _FEW if few <= most):
            failures = 0 if self._improves(number) else failures + 1
            if failures == _PATIENCE:
                break
        number = min(self._starts.found, most)
        while self._improves(number) and number < most:
            number = min(number + 1 + number // 8, most)
        while True:
            enough = self._enough(self.candidates)
            fewer = max((n for n in self.candidates if n < enough), default=0)
            precision = (
                1 if self.candidates[enough].agreement >= _NEAR_AGREEMENT else 1 + enough // 4
            )
            if enough - fewer <= precision:
                return
            self.attempt((enough + fewer) // 2)

    def _improves(self, number: int) -> bool:
        fewer = [n for n in self.candidates if n < number]
        return (
            bool(fewer) and self.attempt(number).agreed and self._beats(number, self._best(fewer))
        )

    def choose(self) -> list[int]:
        """Return the choice, and then the smaller numbers to fall back on."""
        self._explore()
        agreed, choices = [n for n, each in self.candidates.items() if each.agreed], []
        while agreed and (choice := self._enough(agreed)) > 1:
            choices.append(choice)
            agreed = [n for n in agreed if n < choice]
        # Where the lists clearly differ, groups marked as unsure say more than a single one.
        lists = self._split.test.total
        better = [each for each in self.candidates.values() if each.held_out.clearly_better(lists)]
        return choices or [max(better, key=lambda each: each.agreement).clusters if better else 1]

    def _enough(self, numbers: Collection[int]) -> int:
        """Return the smallest number that scores about as well as the best."""
        return min(n for n in numbers if not self._beats(self._best(numbers), n))

    def _best(self, numbers: Collection[int]) -> int:
        return max(numbers, key=lambda number: self.candidates[number].held_out.score)

    def _beats(self, number: int, rival: int) -> bool:
        score = compare(self._scores[number], self._scores[rival], self._split.test.counts)
        return score.gain > score.stderr


class _Spread(NamedTuple):
    """Posterior draws around the best fit."""

    mixtures: list[Components]
    weights: Floats
    """Those behind the intervals, by [draw, cluster, item]."""
    labels: list[Indices]
    traces: dict[str, Floats]


def _spread_around(
    packed: Packed, grouping: Grouping, seed: int, threads: int | None, progress: Progress
) -> _Spread:
    *rngs, rng = generators(seed, "around", CHAINS + 1)
    near = draws_near(packed.table, grouping.best, rng, threads, portion(progress, 0, 0.3))
    sweeps = _LABEL_SWEEPS if near else _INTERVAL_SWEEPS
    jobs = [_sample_around(packed, grouping, sweeps, rng) for rng in rngs]
    records = run_side_by_side(jobs, threads, portion(progress, 0.3, 1), "Sampling intervals")
    labels = [draw for record in records for draw in record.labels]
    if near:
        return _Spread(list(islice(zip(*near, strict=True), _KEPT_DRAWS)), near[1], labels, {})
    mixtures = mixtures_of(records)
    weights = np.array([each / each.sum(axis=1, keepdims=True) for _, each in mixtures])
    return _Spread(mixtures, weights, labels, traces_of(records))


def _sample_around(
    packed: Packed, grouping: Grouping, sweeps: int, rng: Generator
) -> Stepwise[Record]:
    best, several = grouping.best, len(grouping.best.shares) > 1
    labels = grouping.labels.copy() if several else ONE_CLUSTER
    shares = np.maximum(best.shares, 1e-12)
    chain = FiniteChain(with_own_orders(packed.table), rng, labels, shares, best.weights, SMOOTHING)
    return sample(chain, sweeps, CHAINS, labelled=several)
