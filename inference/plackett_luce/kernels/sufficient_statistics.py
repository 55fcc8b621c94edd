"""The one pass for sufficient statistics: how often each item won, and how long it raced.

Given the waits between finishers, the likelihood is the product of w ** wins * exp(-w * time).
Samplers draw the waits for one cluster; EM takes their means for a block of clusters.
"""

import math
from typing import NamedTuple

import numpy as np
from numpy.random import Generator

from inference.arrays import Floats, Indices, Ints
from inference.packing import Table
from inference.plackett_luce.kernels.exponentials import fill_exponentials
from inference.plackett_luce.kernels.likelihood import (
    LOST_DIGITS,
    bounds,
    chances,
    exact_left_over,
    left_over,
    list_unchosen,
    members_of,
    tie_start,
    tie_switch,
    weight_of,
)
from inference.plackett_luce.kernels.tie_chances import tie_log_chance
from inference.plackett_luce.kernels.tie_orders import reorder_ties
from inference.plackett_luce.kernels.vectors import (
    LANES,
    Block,
    all_above,
    as_columns,
    as_int,
    block,
    cell,
    inlined,
    inner,
    keep_rolled,
    load,
    loop,
    padded,
    spread,
    store,
    zeros,
)

Efforts = tuple[Floats, int, int]
"""Each choice's wait at rate one, summed over people: an array, an offset and a stride."""

_SUMMED = 6
"""For up to this many people, adding exponentials is quicker than one Gamma draw."""
_BATCH = 1024


class Statistics(NamedTuple):
    """Statistics by [item, cluster]. An item's time is `own` plus its cluster's `common`.

    A top list adds its whole duration to `common` and takes back what its own items did not race,
    so it costs its length and not the number of items.
    """

    wins: Floats
    own: Floats
    common: Floats


def _no_statistics(items: int, clusters: int) -> Statistics:
    cells = zeros(2 * items + 1, clusters)
    return Statistics(cells[:items], cells[items:-1], cells[-1])


def wins_and_times(statistics: Statistics, clusters: int) -> tuple[Floats, Floats]:
    """Return the wins and the times as [cluster, item]."""
    times = np.maximum(statistics.own[:, :clusters] + statistics.common[:clusters], 0.0)
    return statistics.wins[:, :clusters].T, times.T


@inlined
def _add(array: Floats, offset: int, value: Block) -> None:
    store(array, offset, load(array, offset, value) + value)


@inlined
def fill_waits(
    chosen: Indices, weights: Floats, at: int, offered: Block, efforts: Efforts, waits: Floats
) -> Block:
    """Fill the rows of `waits` with the wait before each choice, and return their sum."""
    duration, (cells, first, stride) = spread(0.0, offered), efforts
    for step in range(len(chosen) - 1, -1, -1):
        keep_rolled()
        offered += load(weights, cell(chosen, step) * weights.shape[1] + at, offered)
        wait = load(cells, first + step * stride, offered) / offered
        store(waits, step * waits.shape[1], wait)
        duration += wait
    return duration


@inlined
def _fill_waits_forwards(
    chosen: Indices, weights: Floats, at: int, like: Block, efforts: Efforts, waits: Floats
) -> tuple[Block, bool]:
    """Do so for a top list by subtracting from one, and say whether enough digits were left."""
    duration, offered, (cells, first, stride) = spread(0.0, like), spread(1.0, like), efforts
    for step in range(len(chosen)):
        keep_rolled()
        wait = load(cells, first + step * stride, like) / offered
        store(waits, step * waits.shape[1], wait)
        duration += wait
        offered -= load(weights, cell(chosen, step) * weights.shape[1] + at, like)
    return duration, all_above(offered, LOST_DIGITS)


@inlined
def add_waits(
    statistics: Statistics,
    chosen: Indices,
    left: Indices,
    at: int,
    people: Block,
    waits: Floats,
    duration: Block,
) -> None:
    """Add a list to the statistics. No `left` means that it leaves all that it does not choose."""
    width, raced = statistics.own.shape[1], spread(0.0, people)
    if not len(left):
        _add(statistics.common, at, duration)
        raced -= duration
    for step in range(len(chosen)):
        keep_rolled()
        raced += load(waits, step * waits.shape[1], people)
        _add(statistics.own, cell(chosen, step) * width + at, raced)
        _add(statistics.wins, cell(chosen, step) * width + at, people)
    for step in range(len(left)):
        keep_rolled()
        _add(statistics.own, cell(left, step) * width + at, duration)


class Scratch(NamedTuple):
    """Working space for the pass."""

    waits: Floats
    items: Indices
    clusters: Floats
    efforts: Floats


def _scratch(weights: Floats, lanes: int) -> Scratch:
    items, width = weights.shape
    (cells,), cut = zeros(1, width + (LANES + _SUMMED) * items + _BATCH), width + LANES * items
    waits = cells[width:cut].reshape(-1, lanes)
    return Scratch(waits, np.empty(items, np.int32), cells[:width], cells[cut:])


@inlined
def _add_row(
    statistics: Statistics,
    table: Table,
    row: int,
    weights: Floats,
    at: int,
    people: Block,
    efforts: Efforts,
    scratch: Scratch,
) -> None:
    start, stop, end = bounds(table, row)
    chosen, left = table.picks[start:stop], table.picks[stop:end]
    duration, trusted = people, False
    if stop == end:
        duration, trusted = _fill_waits_forwards(
            chosen, weights, at, people, efforts, scratch.waits
        )
        if not trusted:
            left = scratch.items[: list_unchosen(chosen, scratch.items)]
    if not trusted:
        offered = weight_of(left, as_int(0), len(left), weights, at, people)
        duration = fill_waits(chosen, weights, at, offered, efforts, scratch.waits)
    add_waits(statistics, chosen, left, at, people, scratch.waits, duration)


@loop
def _draw(
    statistics: Statistics,
    table: Table,
    weights: Floats,
    labels: Indices,
    rng: Generator,
    counter: int,
    scratch: Scratch,
) -> None:
    crowds, first, used, filled = scratch.clusters, 0, as_int(0), 0
    for row in range(len(table.counts)):
        copies = table.counts[row] if len(labels) else 1
        length = table.stops[row] - table.starts[row]
        for person in range(first, first + copies * (copies > 1)):
            keep_rolled()
            if cell(labels, person) >= 0:
                _add(crowds, cell(labels, person), 1.0)
        for person in range(first, first + copies):
            cluster = as_int(cell(labels, person)) if len(labels) else 0
            people = float(table.counts[row]) if copies == 1 else crowds[cluster]
            if cluster < 0 or not people:
                continue
            crowds[cluster], needed = 0.0, length * (int(people) if people <= _SUMMED else 1)
            if used + needed > filled:
                counter, used, filled = counter + filled, 0, needed + _BATCH
                fill_exponentials(counter, scratch.efforts, filled)
            if people > 1:
                _pool(scratch.efforts[used : used + needed], length, people, rng)
            efforts = (scratch.efforts, used, 1)
            _add_row(statistics, table, row, weights, cluster, people, efforts, scratch)
            used += needed
        first += copies


@inlined
def _pool(efforts: Floats, length: int, people: float, rng: Generator) -> None:
    """Turn the first `length` exponentials into Gamma(people) draws."""
    for step in range(length):
        keep_rolled()
        if people > _SUMMED:
            store(efforts, step, rng.standard_gamma(people))
        for other in range(step + length, len(efforts), length):
            keep_rolled()
            _add(efforts, step, cell(efforts, other))


ONE_CLUSTER = np.empty(0, np.int32)
"""The labels of a model without clusters."""


def draw_statistics(
    table: Table, weights: Floats, labels: Indices, rng: Generator, skipped: Ints | None = None
) -> Statistics:
    """Renew the order in ties, and draw the waits of all but the `skipped` people.

    The waits are those under `weights[cluster, item]` with each row scaled to sum to one.
    """
    columns = as_columns(weights)
    reorder_ties(table, columns, labels, rng)
    if skipped is not None:
        labels = labels.copy()
        labels[skipped] = -1
    statistics = _no_statistics(*columns.shape)
    _draw(statistics, table, columns, labels, rng, int(rng.integers(2**62)), _scratch(columns, 1))
    return statistics


@inner
def _add_tied_row(
    statistics: Statistics,
    table: Table,
    row: int,
    weights: Floats,
    cluster: int,
    people: float,
    scratch: Scratch,
) -> None:
    """Add a row's expected waits, where a whole tie is one wait that its members leave early."""
    start, stop, end = bounds(table, row)
    chosen, left = table.picks[start:stop], table.picks[stop:end]
    if not left_over(table, row, weights, cluster, 1.0)[1]:
        left = scratch.items[: list_unchosen(chosen, scratch.items)]
    offered = exact_left_over(table, row, weights, cluster)
    last, duration = stop - 1, 0.0
    times = np.empty(len(chosen) + 1)
    while last >= start:
        first = tie_start(table, last)
        size, below = last + 1 - first, offered
        offered += weight_of(table.picks, first, last + 1, weights, cluster, 1.0)
        times[0] = times[1] = 1.0 / offered
        if size > 1:
            members = members_of(table.picks[first : last + 1], weights, cluster)
            tie_log_chance(members, below, times[: size + 1])
        for member in range(size):
            early = times[size] - times[member]
            statistics.own[table.picks[first + member], cluster] -= people * early
            scratch.waits[first - start + member, 0] = 0.0 if member else people * times[size]
        duration, last = duration + people * times[size], first - 1
    add_waits(statistics, chosen, left, cluster, people, scratch.waits, duration)


@loop
def _expect(
    statistics: Statistics,
    sizes: Floats,
    table: Table,
    weights: Floats,
    shares: Floats,
    ties: bool | None,
    scratch: Scratch,
) -> float:
    log_likelihood, odds = 0.0, scratch.clusters
    for row in range(len(table.counts)):
        total, scale = chances(table, row, weights, shares, ties, odds)
        log_likelihood += table.counts[row] * (math.log(total) + scale)
        each = block(table.counts[row] / total)
        for at in range(0, len(odds), LANES):
            people = load(odds, at, each) * each
            _add(sizes, at, people)
            store(scratch.efforts, 0, people)
            if ties is None or not table.has_tie[row]:
                _add_row(
                    statistics, table, row, weights, at, people, (scratch.efforts, 0, 0), scratch
                )
        if ties is not None:
            for cluster in range(len(odds) if table.has_tie[row] else 0):
                people_here = odds[cluster] * table.counts[row] / total
                if people_here > 0.0:
                    _add_tied_row(statistics, table, row, weights, cluster, people_here, scratch)
    return log_likelihood


class Expected(NamedTuple):
    """The log-likelihood of a mixture, and the statistics that it expects of each cluster."""

    log_likelihood: float
    sizes: Floats
    wins: Floats
    times: Floats


def expect(table: Table, shares: Floats, weights: Floats) -> Expected:
    """Share every list among the clusters of `weights[cluster, item]`, and sum its mean waits."""
    columns, clusters = as_columns(weights), len(shares)
    statistics, sizes = _no_statistics(*columns.shape), padded(np.zeros(clusters))
    scratch = _scratch(columns, LANES)
    score = _expect(statistics, sizes, table, columns, padded(shares), tie_switch(table), scratch)
    return Expected(score, sizes[:clusters], *wins_and_times(statistics, clusters))
