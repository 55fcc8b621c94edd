"""The Dirichlet-process mixture of Plackett-Luce models, on a closed or an open set of items."""

from dataclasses import dataclass, replace
from functools import partial
from typing import Any, NamedTuple

import numpy as np
from numpy.random import Generator

from inference.arrays import Floats, Indices, Ints
from inference.checkpoints import Checkpoints
from inference.clock import clock
from inference.packing import Packed, pack_for_fit, with_own_orders
from inference.phrases import Verdict
from inference.plackett_luce.diagnostics import drift
from inference.plackett_luce.draws import Components, Draws
from inference.plackett_luce.fits import SMALL_CLUSTER, TOO_FEW, TOO_SHORT, ClusterFit, summarise
from inference.plackett_luce.holdout import FEWEST_TO_SPLIT, HeldOut, Split, compare, try_split
from inference.plackett_luce.kernels.assignment import draw_any_labels
from inference.plackett_luce.kernels.likelihood import classify
from inference.plackett_luce.optimisers.pruning import prune
from inference.plackett_luce.optimisers.restarts import climb_roughly, random_start
from inference.plackett_luce.optimisers.split_merge import WARM_UP_SWEEPS, Search, warm_up
from inference.plackett_luce.partitions import (
    AGREEMENT,
    STABLE_OVERLAP,
    adjusted_rand_index,
    best_overlaps,
    co_clustering,
    least_squares_losses,
)
from inference.plackett_luce.samplers.closed_mixture import ClosedChain
from inference.plackett_luce.samplers.dirichlet_process import MixtureChain
from inference.plackett_luce.samplers.finite import start_single
from inference.plackett_luce.samplers.gamma_process import start_process
from inference.plackett_luce.samplers.memory import check_memory
from inference.plackett_luce.samplers.open_mixture import OpenChain
from inference.plackett_luce.samplers.recording import (
    Chain,
    mixtures_of,
    sample,
    traces_of,
)
from inference.plackett_luce.samplers.running import CHAINS, SWEEPS, Effort, Sampler
from inference.progress import Progress, portion, silent
from inference.rankings import Rankings, meaning
from inference.stepwise import Stepwise, generators, part, run_side_by_side

_SETTLING_SWEEPS = 30
_PROFILE_SWEEPS = 200
_PROFILE_CELLS = 5_000_000
_STORED_CELLS = 2_000_000
_DRIFT = 0.1
_CHECK_SWEEPS = 300
_SMALL_MIXTURE = 4


@dataclass(frozen=True, eq=False, repr=False, kw_only=True)
class MixtureFit(ClusterFit):
    """The clusters are those of the least-squares partition.

    Their weights are averaged while lists move freely among them, so the intervals take only the
    set of clusters as known. One that ends as nobody's most probable cluster is left out.
    """

    partition: Indices
    """The least-squares partition itself, in the order of `assignments`. It is one noisy draw,
    and its left-out clusters are numbered after the others."""

    @property
    def verdict(self) -> Verdict:
        if self.one_choice_each:
            return TOO_SHORT
        large = self.sizes >= SMALL_CLUSTER * len(self.assignments)
        agreed = self.agreement >= AGREEMENT and (self.stability[large] >= STABLE_OVERLAP).all()
        if len(self.assignments) < FEWEST_TO_SPLIT:
            return TOO_FEW
        if agreed and large.sum() == 1:
            return Verdict(True, "The chains agree that these lists form a single cluster.")
        if self.held_out is None:
            return Verdict(
                False,
                f"The chains {'agree' if agreed else 'disagree'} on the clusters, and these were "
                "not checked on held-out lists: fit again with that check.",
            )
        if not self.held_out.supports("mixture"):
            return Verdict(
                False,
                "The clusters do not predict held-out lists clearly better than one shared "
                "ranking, so do not read them as real groups: fit a single model instead.",
            )
        drifting = drift(self.traces["clusters"]) > _DRIFT
        if agreed:
            return Verdict(
                True,
                "The clusters of 1% or more can be trusted: independent chains found the same "
                "ones, and they predict held-out lists better than one shared ranking"
                + ("; the number of smaller ones has not settled." if drifting else "."),
            )
        growing = ", and their number has not settled" * drifting
        return Verdict(
            False,
            "This mixture predicts lists well, but its clusters differ from chain to chain"
            f"{growing}, so do not read them as types of people: fit groups for that.",
        )


class _Profile(NamedTuple):
    """The weights of a partition's clusters, and each row's most probable one."""

    shares: Floats
    weights: Floats
    lower: Floats
    upper: Floats
    best: Ints
    certainty: Floats
    draws: list[Components]


def fit_mixture(
    rankings: Rankings,
    *,
    sweeps: int = SWEEPS,
    chains: int = CHAINS,
    hold_out: bool = True,
    seed: int = 0,
    threads: int | None = None,
    memory_limit: int | None = None,
    progress: Progress = silent,
    checkpoints: Checkpoints | None = None,
) -> MixtureFit:
    """Cluster the lists, learning the number of clusters. Open lists get the shared-atom model.

    The clusters always come from all the lists. With `hold_out`, a second and shorter fit to four
    fifths of them is scored on the rest, beside simpler models.
    """
    started = clock()
    packed = pack_for_fit(rankings, unseen=meaning(rankings) == "open")
    effort = Effort(sweeps, chains, seed, packed.useful_threads(threads), checkpoints)
    check_memory(packed, chains, memory_limit, clustered=True)
    sampler = Sampler(
        _model(packed), packed.table, partial(start_chain, packed), WARM_UP_SWEEPS, True
    )
    ended, records = sampler.run(effort, portion(progress, 0, 0.82))
    labels = [draw for record in records for draw in record.labels]
    split = try_split(rankings, packed, seed) if hold_out else None
    checks = _checks(split, min(sweeps, _CHECK_SWEEPS), seed) if split else {}
    later: list[Stepwise[Any]] = [*checks.values(), least_squares_losses(labels)]
    *scores, losses = run_side_by_side(
        later, threads, portion(progress, 0.82, 0.96), "Checking the fit"
    )

    # Each chain's best partition; the first is the best of all, and the others are set against it.
    losses = losses.reshape(chains, -1)
    order = np.argsort(losses.min(axis=1), kind="stable")
    partitions = [records[k].labels[losses[k].argmin()].astype(np.int32) for k in order]
    summaries = [_profile(ended[k], packed, p) for k, p in zip(order, partitions, strict=True)]
    profiles = run_side_by_side(
        summaries, effort.threads, portion(progress, 0.96, 1), "Describing clusters"
    )
    draws = Draws.of(packed.items, packed.lists, mixtures_of(records))
    return MixtureFit(
        **_describe(packed, rankings, profiles, partitions[0], labels),
        one_choice_each=packed.one_choice_each,
        predictive=draws,
        posterior=draws,
        traces=traces_of(records),
        held_out=_held_out(dict(zip(checks, scores, strict=True)), split) if split else None,
        seconds=clock() - started,
    )


def start_chain(
    packed: Packed, rng: Generator, rounds: int | None = None
) -> Stepwise[MixtureChain]:
    """Return a chain that is warmed up and ready to sweep."""
    search = yield from warm_up(with_own_orders(packed.table), packed.width, rng, rounds)
    yield from part(prune(search), 1, 1)
    state = (search.labels, search.sizes, search.weights, search.prior)
    chain = _model(packed)(search.table, rng, *state)
    chain.update_weights(hold_labels=True)
    return chain


def _model(packed: Packed) -> type[MixtureChain]:
    return OpenChain if packed.has_unseen else ClosedChain


def _checks(split: Split, sweeps: int, seed: int) -> dict[str, Stepwise[Floats]]:
    """Return the jobs that each fit a model to the training lists and score the others."""
    train, rngs = split.train, generators(seed, "check", 3)

    def scored(start: Stepwise[Chain]) -> Stepwise[Floats]:
        chain = yield from part(start, 0, 0.3)
        record = yield from part(sample(chain, sweeps, 1, traced=30), 0.3, 0.9)
        draws = Draws.of(train.items, train.lists, record.mixtures)
        return (yield from part(draws.scoring(split.test), 0.9, 1))

    def few_groups(rng: Generator) -> Stepwise[Floats]:
        estimate = yield from climb_roughly(train, random_start(train, _SMALL_MIXTURE, rng))
        draws = Draws.of(train.items, train.lists, [estimate.components])
        return (yield from part(draws.scoring(split.test), 1, 1))

    mixture = scored(start_chain(train, rngs[0], rounds=1))
    if train.has_unseen:
        return {"mixture": mixture, "single": scored(start_process(train, 0.0, rngs[1]))}
    return {
        "mixture": mixture,
        "single": scored(start_single(train, rngs[1])),
        f"{_SMALL_MIXTURE} groups": few_groups(rngs[2]),
    }


def _held_out(scores: dict[str, Floats], split: Split) -> HeldOut:
    single, counts = scores.pop("single"), split.test.counts
    models = {name: compare(rows, single, counts) for name, rows in scores.items()}
    return HeldOut(split.test.total, float(np.average(single, weights=counts)), models)


def _profile(ended: MixtureChain, packed: Packed, partition: Indices) -> Stepwise[_Profile]:
    """Fit weights to the partition, then sample them with lists free to move among its clusters."""
    search = Search.start(ended.table, packed.width, partition, ended.rng)
    base = np.where(ended.base > 0, ended.base, ended.base.mean())
    chain = replace(
        ended, labels=search.labels, sizes=search.sizes, weights=search.weights, base=base
    )
    every = _PROFILE_SWEEPS // int(np.clip(_PROFILE_CELLS // chain.weights.size, 20, 100))
    draws, shares = [], np.zeros(len(chain.sizes))
    for sweep in range(-_SETTLING_SWEEPS, _PROFILE_SWEEPS):
        chain.update_weights(hold_labels=True)
        if sweep >= 0:
            if sweep % every == 0:
                normalised = chain.weights / chain.weights.sum(axis=1, keepdims=True)
                draws.append((chain.rng.dirichlet(chain.sizes + 0.1), normalised))
            # A cluster that empties keeps a little pull, so that it may fill again.
            pull = np.add(chain.sizes, 0.1, dtype=np.float64)
            chain.sizes = draw_any_labels(chain.table, chain.weights, pull, chain.labels, chain.rng)
            shares += chain.sizes / (len(partition) * _PROFILE_SWEEPS)
        yield max(sweep, 0) / _PROFILE_SWEEPS
    weights, lower, upper = summarise(np.array([weights for _, weights in draws]))
    _, best, certainty = classify(packed.table, shares, weights + 1e-12 * packed.has_unseen)
    return _Profile(shares, weights, lower, upper, best, certainty, draws)


def _describe(
    packed: Packed,
    rankings: Rankings,
    profiles: list[_Profile],
    partition: Indices,
    labels: list[Indices],
) -> dict[str, Any]:
    """Number the first profile's clusters by falling size, and put people back in file order."""
    main, rows = profiles[0], np.repeat(packed.rows, rankings.counts)
    sizes = np.bincount(main.best, packed.table.counts, len(main.shares))
    order = np.argsort(-sizes, kind="stable")
    numbers, kept = np.argsort(order).astype(np.int32), order[: np.count_nonzero(sizes)]
    assignments, items = numbers[main.best[rows]], len(packed.items)
    rivals = [profile.best[rows] for profile in profiles[1:]]
    every = -(-len(main.draws) * main.weights.size // _STORED_CELLS)
    thinned = [(shares[kept], weights[kept]) for shares, weights in main.draws[::every]]
    in_file_order = np.empty_like(partition)
    in_file_order[np.argsort(rows, kind="stable")] = numbers[partition]
    return {
        "assignments": assignments,
        "certainty": main.certainty[rows],
        "partition": in_file_order,
        "shares": main.shares[kept],
        "cluster_draws": Draws.of(packed.items, packed.lists, thinned),
        "weights": main.weights[kept, :items],
        "lower": main.lower[kept, :items],
        "upper": main.upper[kept, :items],
        "stability": np.mean([best_overlaps(assignments, r, len(kept)) for r in rivals], axis=0),
        "agreement": float(np.mean([adjusted_rand_index(assignments, r) for r in rivals])),
        "co_clustering": co_clustering(partition, labels, len(order))[np.ix_(kept, kept)],
    }
