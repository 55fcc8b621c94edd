"""An exact Metropolis move that lets a list join a cluster which gives one of its items weight 0.

An item of the list is a gap in a cluster if nobody else there lists it. The move proposes a
cluster as if each gap had its expected weight, and redraws the gaps along with the label.
"""

import math
from typing import NamedTuple

import numpy as np
from numpy.random import Generator

from inference.arrays import Floats, Indices, Ints
from inference.packing import Table
from inference.plackett_luce.kernels.exponentials import fill_exponentials
from inference.plackett_luce.kernels.likelihood import chances
from inference.plackett_luce.kernels.sufficient_statistics import Statistics, add_waits, fill_waits
from inference.plackett_luce.kernels.vectors import (
    LANES,
    as_int,
    block,
    inlined,
    inner,
    load,
    loop,
    store,
    where_at_least,
    zeros,
)
from inference.plackett_luce.samplers.dirichlet_process import MixtureChain

_ALWAYS_MOVED = 250
_ONE_IN = 32


class _Clusters(NamedTuple):
    """Every cluster's state by column, with empty columns for new ones."""

    weights: Floats
    totals: Floats
    sizes: Floats
    statistics: Statistics


class _Shared(NamedTuple):
    base: Floats
    alpha: float
    theta: float
    total: float


class _Proposal(NamedTuple):
    """One list's weights in every cluster, gaps filled, as a table of one row for the kernel."""

    table: Table
    weights: Floats
    prior: Floats
    odds: Floats
    drawn: Floats


def choose_movers(people: int, rng: Generator) -> Ints:
    """Return evenly spaced people, chosen without regard to the state."""
    stride = min(_ONE_IN, max(1, people // _ALWAYS_MOVED))
    return np.arange(rng.integers(stride), people, stride)


def offer_moves(chain: MixtureChain, alpha: float, movers: Ints, others: Statistics) -> Statistics:
    """Offer each mover a move. Return everyone's statistics; some clusters may now be empty."""
    table = chain.table
    rows = movers
    if len(table.counts) < len(chain.labels):
        rows = np.searchsorted(np.cumsum(table.counts), movers, side="right")
    lengths = table.stops[rows] - table.starts[rows]
    offsets = np.concatenate([[0], np.cumsum(lengths)])
    waits = np.empty((offsets[-1], 1))
    efforts = np.empty(2 * offsets[-1])  # before and after a move
    fill_exponentials(int(chain.rng.integers(2**62)), efforts, len(efforts))
    shared = _Shared(chain.base, alpha, chain.theta, chain.base.sum() + alpha)
    sizes = chain.sizes.astype(np.float64)
    clusters = _Clusters(chain.weights.T, chain.weights.sum(axis=1), sizes, others)
    done = -1
    while done < len(movers):
        clusters = _widened(clusters)
        proposal = _proposal(int(lengths.max()), len(clusters.sizes))
        work = (movers, rows, offsets, waits, efforts)
        done = _move_all(table, chain.labels, work, done, clusters, shared, proposal, chain.rng)
    chain.weights, chain.sizes = clusters.weights.T, clusters.sizes.astype(np.int64)
    return clusters.statistics


def _widened(old: _Clusters) -> _Clusters:
    used = len(old.sizes)

    def widen(array: Floats, fill: float = 0.0) -> Floats:
        rows = np.atleast_2d(array)
        wider = zeros(len(rows), used + 2 + used // 16)
        wider[:, :used], wider[:, used:] = rows[:, :used], fill
        return wider if array.ndim == 2 else wider[0]

    weights, totals = widen(old.weights, 1.0), widen(old.totals, len(old.weights))
    return _Clusters(weights, totals, widen(old.sizes), Statistics(*map(widen, old.statistics)))


def _proposal(longest: int, width: int) -> _Proposal:
    cells, no = np.arange(longest + 1, dtype=np.int32), np.zeros(longest + 1, np.bool_)
    table = Table(np.zeros(2, np.int64), np.zeros(1, np.int64), cells, no, no, np.ones(1, np.int64))
    prior, odds = zeros(2, width)
    return _Proposal(table, zeros(longest + 1, width), prior, odds, np.empty(longest))


@loop
def _move_all(
    table: Table,
    labels: Indices,
    work: tuple[Ints, Ints, Ints, Floats, Floats],
    done: int,
    clusters: _Clusters,
    shared: _Shared,
    proposal: _Proposal,
    rng: Generator,
) -> int:
    """Carry on from mover `done`, or first count them all if it is -1. Stop if columns run out."""
    movers, rows, offsets, all_waits, all_efforts = work
    for turn in range(-len(movers) if done < 0 else done, len(movers)):
        index = turn + len(movers) * (turn < 0)
        chosen = table.picks[table.starts[rows[index]] : table.stops[rows[index]]]
        waits, home = all_waits[offsets[index] :], as_int(labels[movers[index]])
        target, redraw = home, turn < 0
        if turn >= 0:
            new = home if clusters.sizes[home] == 1 else _first_empty(clusters.sizes)
            if new < 0:
                return turn
            if _holds_private(chosen, shared.base):
                continue
            _enter(clusters.statistics, chosen, home, -1.0, waits)
            clusters.sizes[home] -= 1
            target = _propose(chosen, new, clusters, shared, proposal, rng)
            if target != home:
                redraw = _accept(chosen, home, target, clusters, shared, proposal, rng)
            target = target if redraw else home
            labels[movers[index]] = target
            clusters.sizes[target] += 1
        if redraw:
            left = _left(chosen, target, clusters)
            efforts = (all_efforts, offsets[index] + len(all_waits) * (turn >= 0), 1)
            fill_waits(chosen, clusters.weights, target, left, efforts, waits)
        _enter(clusters.statistics, chosen, target, 1.0, waits)
    return len(movers)


@inlined
def _first_empty(sizes: Floats) -> int:
    column = len(sizes) - 1
    while column >= 0 and sizes[column]:
        column -= 1
    return column


@inlined
def _holds_private(chosen: Indices, base: Floats) -> bool:
    private = False
    for step in range(len(chosen)):
        private |= base[chosen[step]] == 0.0
    return private


@inlined
def _enter(
    statistics: Statistics, chosen: Indices, cluster: int, sign: float, waits: Floats
) -> None:
    """Add a list to a cluster's statistics, or take it out."""
    duration = 0.0
    for step in range(len(chosen)):
        waits[step, 0] = math.copysign(waits[step, 0], sign)
        duration += waits[step, 0]
    add_waits(statistics, chosen, chosen[:0], cluster, sign, waits, duration)


@inlined
def _left(chosen: Indices, cluster: int, clusters: _Clusters) -> float:
    left = clusters.totals[cluster]
    for step in range(len(chosen)):
        left -= clusters.weights[chosen[step], cluster]
    return float(max(left, clusters.weights[-1, cluster]))


@inlined
def _propose(
    chosen: Indices,
    new: int,
    clusters: _Clusters,
    shared: _Shared,
    proposal: _Proposal,
    rng: Generator,
) -> int:
    """Draw a cluster by its size and the list's chance there, with gaps at their expectation."""
    length, width, statistics = len(chosen), len(clusters.sizes), clusters.statistics
    one, unseen = block(1.0), (len(shared.base) - 1) * width
    for at in range(0, width, LANES):
        left = load(clusters.totals, at, one)
        scale = one / left
        rate = one + load(statistics.common, at, one) + load(statistics.own, unseen + at, one)
        damping = one / (rate * rate)
        for step in range(length):
            cell = chosen[step] * width + at
            weight, gap = load(clusters.weights, cell, one), block(shared.base[chosen[step]])
            filled = where_at_least(load(statistics.wins, cell, one), one, weight, gap * damping)
            store(proposal.weights, step * width + at, filled * scale)
            left -= weight
        least = load(clusters.weights, unseen + at, one)
        left = where_at_least(left, least, left, least)
        store(proposal.weights, length * width + at, left * scale)
        store(proposal.prior, at, load(clusters.sizes, at, one))
    unlisted = shared.total
    for step in range(length):
        proposal.weights[step, new] = shared.base[chosen[step]] / shared.total
        unlisted -= shared.base[chosen[step]]
    proposal.weights[length, new] = max(unlisted, shared.alpha) / shared.total
    proposal.prior[new] = shared.theta
    proposal.table.stops[0], proposal.table.starts[1] = length, length + 1
    odds = proposal.odds
    total = chances(proposal.table, as_int(0), proposal.weights, proposal.prior, None, odds)[0]
    target, pick = rng.random() * total, new
    for cluster in range(width):
        if odds[cluster] > 0.0:
            pick, target = cluster, target - odds[cluster]
            if target < 0.0:
                break
    return pick


@inlined
def _log_shift(
    chosen: Indices, cluster: int, clusters: _Clusters, shared: _Shared, proposal: _Proposal
) -> float:
    """Return the log of the list's denominators under `drawn`, over those it was proposed by."""
    scale = clusters.totals[cluster] if clusters.sizes[cluster] else shared.total
    real, assumed = _left(chosen, cluster, clusters), proposal.weights[len(chosen), cluster] * scale
    logs, ratio = 0.0, 1.0
    for step in range(len(chosen) - 1, -1, -1):
        real += proposal.drawn[step]
        assumed += proposal.weights[step, cluster] * scale
        ratio *= real / assumed
        if not 1e-100 < ratio < 1e100:
            logs, ratio = logs + math.log(ratio), 1.0
    return logs + math.log(ratio)


@inner
def _gap_weight(base: float, rate: float, extra: float, rng: Generator) -> float:
    shape = extra + rng.poisson(base / rate)
    return rng.standard_gamma(shape) / rate if shape else 0.0


@inlined
def _draw_gaps(
    chosen: Indices,
    cluster: int,
    extra: float,
    clusters: _Clusters,
    base: Floats,
    drawn: Floats,
    rng: Generator,
) -> None:
    """Fill `drawn` with the list's weights in a cluster, its gaps drawn afresh."""
    statistics = clusters.statistics
    rate = 1.0 + max(statistics.common[cluster] + statistics.own[-1, cluster], 0.0)
    for step in range(len(chosen)):
        drawn[step] = clusters.weights[chosen[step], cluster]
        if not statistics.wins[chosen[step], cluster]:
            drawn[step] = _gap_weight(base[chosen[step]], rate, extra, rng)


@inlined
def _set_weights(chosen: Indices, cluster: int, clusters: _Clusters, drawn: Floats) -> None:
    total = _left(chosen, cluster, clusters)
    for step in range(len(chosen)):
        clusters.weights[chosen[step], cluster] = drawn[step]
        total += drawn[step]
    clusters.totals[cluster] = total


@inlined
def _open_cluster(cluster: int, clusters: _Clusters, shared: _Shared, rng: Generator) -> None:
    clusters.totals[cluster] = clusters.statistics.common[cluster] = 0.0
    for item in range(len(shared.base)):
        unseen = item == len(shared.base) - 1
        weight = _gap_weight(shared.base[item], 1.0, shared.alpha * unseen, rng) + 1e-20 * unseen
        clusters.weights[item, cluster], clusters.statistics.own[item, cluster] = weight, 0.0
        clusters.totals[cluster] += weight


@inlined
def _accept(
    chosen: Indices,
    home: int,
    target: int,
    clusters: _Clusters,
    shared: _Shared,
    proposal: _Proposal,
    rng: Generator,
) -> bool:
    """Decide on a move, and if it is taken redraw the gaps of both clusters."""
    drawn = proposal.drawn
    for step in range(len(chosen)):
        drawn[step] = clusters.weights[chosen[step], home]
    leaving = _log_shift(chosen, home, clusters, shared, proposal)
    if not clusters.sizes[target]:
        _open_cluster(target, clusters, shared, rng)
    _draw_gaps(chosen, target, 2.0, clusters, shared.base, drawn, rng)
    joining = _log_shift(chosen, target, clusters, shared, proposal)
    if rng.standard_exponential() < joining - leaving:
        return False
    _set_weights(chosen, target, clusters, drawn)
    if clusters.sizes[home]:
        _draw_gaps(chosen, home, 0.0, clusters, shared.base, drawn, rng)
        _set_weights(chosen, home, clusters, drawn)
    return True
