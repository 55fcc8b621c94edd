"""A few groups that hold up: a finite mixture by EM, with its size chosen by held-out lists."""

from dataclasses import dataclass
from typing import NamedTuple

import numpy as np
from numpy.random import Generator

from inference.arrays import Floats, Indices
from inference.compiled import clock
from inference.errors import InputError
from inference.plackett_luce.draws import Draws
from inference.plackett_luce.fits import (
    AGREEMENT,
    STABLE_OVERLAP,
    TOO_FEW,
    TOO_SHORT,
    ClusterFit,
    Verdict,
    interval_around,
)
from inference.plackett_luce.holdout import HeldOut, Score, Split, compare, try_split
from inference.plackett_luce.kernels.likelihood import classify
from inference.plackett_luce.kernels.packing import Packed, pack_for_fit, with_own_orders
from inference.plackett_luce.kernels.sufficient_statistics import ONE_CLUSTER
from inference.plackett_luce.optimisers.em import Estimate, climb, first_step, random_start
from inference.plackett_luce.partitions import adjusted_rand_index, best_overlaps, co_clustering
from inference.plackett_luce.samplers.finite import FiniteChain
from inference.plackett_luce.samplers.memory import check_memory
from inference.plackett_luce.samplers.recording import (
    Record,
    mixtures_of,
    sample,
    traces_of,
)
from inference.plackett_luce.samplers.running import CHAINS
from inference.plackett_luce.stepwise import Stepwise, generators, part, run_side_by_side
from inference.progress import Progress, portion, silent
from inference.rankings import Rankings

RESTARTS = 8
MOST_RESTARTS = 1000
MOST_GROUPS = 100
CANDIDATES = (1, 2, 3, 4, 5, 6, 7, 8, 10, 12)
_INTERVAL_SWEEPS = 800


class Candidate(NamedTuple):
    """How a number of groups did, when fitted to four fifths of the lists."""

    clusters: int
    held_out: Score
    """Its gain is over one group."""
    agreement: float
    """The adjusted Rand index between the two best restarts."""

    @property
    def agreed(self) -> bool:
        return self.agreement >= AGREEMENT


@dataclass(frozen=True, eq=False, repr=False, kw_only=True)
class GroupsFit(ClusterFit):
    """The best of several runs of EM. Intervals and draws come from a sampler started there."""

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
        lists = self.held_out.lists
        if count == 1 and not self.chosen:
            return Verdict(True, "One group is a single model of everyone, and has one best fit.")
        if count == 1 and any(each.held_out.clearly_better(lists) for each in self.candidates):
            return Verdict(
                False,
                "The lists do differ, but restarts agreed on no way to group them, "
                "so one group is shown: try the mixture, or more restarts.",
            )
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


class _Grouping(NamedTuple):
    """The best restart, with its groups by falling size, and the runner-up's labels by person."""

    best: Estimate
    labels: Indices
    certainty: Floats
    rival: Indices

    @property
    def agreement(self) -> float:
        return adjusted_rand_index(self.labels, self.rival)


@dataclass(frozen=True)
class _Effort:
    restarts: int
    seed: int
    threads: int | None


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
    not clearly below the best.
    """
    started, effort = clock(), _Effort(restarts, seed, threads)
    packed = pack_for_fit(rankings)
    if clusters is not None and not 1 <= clusters <= min(MOST_GROUPS, rankings.total):
        most = min(MOST_GROUPS, rankings.total)
        raise InputError(f"The number of groups must be from 1 to {most} here, not {clusters}.")
    if not 2 <= restarts <= MOST_RESTARTS:
        raise InputError(f"The number of restarts must be 2 to {MOST_RESTARTS}, not {restarts}.")
    check_memory(packed, CHAINS, memory_limit, clustered=True)
    split = try_split(rankings, packed, seed)
    numbers = CANDIDATES if clusters is None else sorted({1, clusters})
    tried = _try_numbers(split, numbers, effort, portion(progress, 0, 0.7)) if split else {}
    count, grouping = _settle(
        packed, _shortlist(tried, split, clusters), effort, portion(progress, 0.7, 0.85)
    )
    jobs = [_sample_around(packed, grouping, rng) for rng in generators(seed, "around", CHAINS)]
    records = run_side_by_side(jobs, threads, portion(progress, 0.85, 1), "Sampling intervals")
    best, labels = grouping.best, grouping.labels
    posterior = Draws.of(packed.items, packed.lists, mixtures_of(records))
    lower, upper = interval_around(best.weights, posterior.weights.reshape(-1, count, packed.width))
    draws = [draw for record in records for draw in record.labels] or [labels]
    people = (np.cumsum(packed.table.counts) - 1)[np.repeat(packed.rows, rankings.counts)]
    by_number = {candidate.clusters: candidate.held_out for candidate in tried}
    return GroupsFit(
        predictive=Draws.of(packed.items, packed.lists, [(best.shares, best.weights)]),
        posterior=posterior,
        cluster_draws=posterior,
        traces=traces_of(records),
        weights=best.weights,
        lower=lower,
        upper=upper,
        assignments=labels[people],
        certainty=grouping.certainty[people],
        shares=best.shares,
        stability=best_overlaps(labels, grouping.rival, count),
        agreement=grouping.agreement,
        co_clustering=co_clustering(labels, draws, count),
        log_likelihood=best.log_likelihood,
        candidates=tuple(tried),
        one_choice_each=packed.one_choice_each,
        chosen=clusters is None,
        held_out=split
        and HeldOut(split.test.total, by_number[1].score, {"groups": by_number[count]}),
        seconds=clock() - started,
    )


def small_mixture(split: Split, clusters: int, rng: Generator) -> Stepwise[Floats]:
    """Score the held-out lists by one run of EM."""
    estimate = yield from _restart(split.train, clusters, rng)
    return (yield from part(_scoring(split, estimate), 1, 1))


def _scoring(split: Split, estimate: Estimate) -> Stepwise[Floats]:
    model = Draws.of(split.train.items, split.train.lists, [(estimate.shares, estimate.weights)])
    return model.scoring(split.test)


def _smoothing(packed: Packed) -> float:
    """One imaginary win in each group, shared by all items, keeps every weight above zero."""
    return 1 / packed.width


def _restart(packed: Packed, clusters: int, rng: Generator) -> Stepwise[Estimate]:
    """Climb most of the way from a random start."""
    weights = random_start(first_step(packed.table, packed.width, 0.5), clusters, rng)
    tolerance = 1e-3 + 1e-6 * packed.table.counts.sum()
    return (
        yield from climb(
            packed.table, np.ones(clusters), weights, _smoothing(packed), tolerance, 100
        )
    )


def _group(packed: Packed, clusters: int, effort: _Effort, progress: Progress) -> _Grouping:
    """Restart several times, and take the best two all the way."""
    table, stage = packed.table, f"Fitting {clusters} group{'s' * (clusters > 1)}"
    rngs = generators(effort.seed, f"groups {clusters}", effort.restarts if clusters > 1 else 1)
    jobs = [_restart(packed, clusters, rng) for rng in rngs]
    rough = run_side_by_side(jobs, effort.threads, portion(progress, 0, 0.8), stage)
    leaders = sorted(rough, key=lambda estimate: -estimate.objective)[:2]
    jobs = [climb(table, e.shares, e.weights, _smoothing(packed), 1e-4, 300) for e in leaders]
    leaders = run_side_by_side(jobs, effort.threads, portion(progress, 0.8, 1), stage)
    leaders.sort(key=lambda estimate: -estimate.objective)
    best, rival = leaders[0], leaders[-1]
    _, labels, certainty = classify(table, best.shares, best.weights)
    order = np.argsort(-np.bincount(labels, table.counts, clusters), kind="stable")
    return _Grouping(
        best._replace(shares=best.shares[order], weights=best.weights[order]),
        np.repeat(np.argsort(order).astype(np.int32)[labels], table.counts),
        np.repeat(certainty, table.counts),
        np.repeat(classify(table, rival.shares, rival.weights)[1].astype(np.int32), table.counts),
    )


def _try_numbers(
    split: Split, numbers: tuple[int, ...] | list[int], effort: _Effort, progress: Progress
) -> dict[Candidate, Floats]:
    """Score each number of groups, until three in a row do no clearly better than fewer did."""
    tried: dict[Candidate, Floats] = {}
    counts, stale = split.test.counts, 0
    for done, clusters in enumerate(numbers):
        step = portion(progress, done / len(numbers), (done + 1) / len(numbers))
        grouping = _group(split.train, clusters, effort, step)
        (scores,) = run_side_by_side(
            [_scoring(split, grouping.best)], 1, portion(step, 1, 1), "Scoring"
        )
        earlier = [tried[candidate] for candidate in sorted(tried, key=lambda c: c.held_out.score)]
        stale = 0 if not tried or _beats(scores, earlier[-1], split) else stale + 1
        single = next(iter(tried.values()), scores)
        tried[Candidate(clusters, compare(scores, single, counts), grouping.agreement)] = scores
        if stale == 3:
            break
    return tried


def _beats(scores: Floats, rival: Floats, split: Split) -> bool:
    return compare(scores, rival, split.test.counts).clearly_better(split.test.total)


def _shortlist(
    tried: dict[Candidate, Floats], split: Split | None, clusters: int | None
) -> list[int]:
    """Return the choice, and then the smaller numbers to fall back on."""
    if clusters is not None or split is None:
        return [clusters or 1]
    agreed = [candidate for candidate in tried if candidate.agreed]
    choices: list[int] = []
    while agreed:
        best = tried[max(agreed, key=lambda candidate: candidate.held_out.score)]
        choice = next(c for c in agreed if not _beats(best, tried[c], split))
        choices.append(choice.clusters)
        agreed = agreed[: agreed.index(choice)]
    return choices


def _settle(
    packed: Packed, shortlist: list[int], effort: _Effort, progress: Progress
) -> tuple[int, _Grouping]:
    """Fit all the lists with the first number on which restarts still agree."""
    for done, count in enumerate(shortlist):
        step = portion(progress, 1 - 0.5**done, 1 - 0.5 ** (done + 1))
        grouping = _group(packed, count, effort, step)
        if grouping.agreement >= AGREEMENT:
            break
    return count, grouping


def _sample_around(packed: Packed, grouping: _Grouping, rng: Generator) -> Stepwise[Record]:
    best, several = grouping.best, len(grouping.best.shares) > 1
    labels = grouping.labels.copy() if several else ONE_CLUSTER
    shares, shape = np.maximum(best.shares, 1e-12), min(1.0, 10 / packed.width)
    chain = FiniteChain(with_own_orders(packed.table), rng, labels, shares, best.weights, shape)
    return sample(chain, _INTERVAL_SWEEPS, CHAINS, labelled=several)
