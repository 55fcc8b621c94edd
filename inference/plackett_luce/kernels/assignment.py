"""Drawing each person's cluster."""

import math

import numpy as np
from numpy.random import Generator

from inference.arrays import Floats, Indices, Ints
from inference.packing import Table
from inference.plackett_luce.kernels.likelihood import chances
from inference.plackett_luce.kernels.vectors import (
    LANES,
    Block,
    as_columns,
    as_int,
    block,
    cell,
    count_at_most,
    inlined,
    keep_rolled,
    load,
    loop,
    padded,
    running_sums,
    store,
    where_at_least,
    zeros,
)


def draw_slices(labels: Indices, limits: Floats, rng: Generator) -> tuple[Floats, float]:
    """Draw each person's slice below their cluster's limit. Return them, and the lowest."""
    slices = 1 - rng.random(len(labels))
    slices *= limits.take(labels)
    return slices, float(slices.min())


def draw_labels(
    table: Table,
    weights: Floats,
    shares: Floats,
    labels: Indices,
    slices: Floats,
    ceiling: float,
    rng: Generator,
) -> tuple[Ints, float]:
    """Redraw `labels` in place; return the sizes, and the log-likelihood given the labels.

    Clusters come by falling share. A person may join those whose share reaches their slice, with
    odds of `max(share, ceiling)` times the likelihood.
    """
    prior = padded(np.maximum(shares, ceiling))
    sizes, work = np.zeros(len(shares), np.int64), zeros(3, len(shares) + LANES)
    columns, dice = as_columns(weights), rng.random(len(labels))
    score = _draw(table, columns, padded(shares), prior, slices, dice, work, labels, sizes)
    return sizes, score - float(sizes @ np.log(prior[: len(shares)]))


def draw_any_labels(
    table: Table, weights: Floats, shares: Floats, labels: Indices, rng: Generator
) -> Ints:
    """Redraw `labels` in place among all the clusters, in any order, and return the sizes."""
    return draw_labels(table, weights, shares, labels, np.zeros(len(labels)), 0.0, rng)[0]


def without_empty(labels: Indices, sizes: Ints, weights: Floats) -> tuple[Indices, Ints, Floats]:
    """Forget the clusters that nobody is in, and renumber the others."""
    occupied = sizes > 0
    if occupied.all():
        return labels, sizes, weights
    numbers = np.cumsum(occupied, dtype=np.int32) - 1
    return numbers.take(labels), sizes[occupied], weights[occupied]


@inlined
def _reach(shares: Floats, at: int, cut: float) -> int:
    """Return the start of the last block with a share of `cut` or more, looking from `at`."""
    while at + LANES < len(shares) and cell(shares, at + LANES) >= cut:
        at += LANES
    while at and cell(shares, at) < cut:
        at -= LANES
    return at


@inlined
def accumulate(odds: Floats, last: int, running: Floats) -> Block:
    """Write each lane's sum before every block up to `last`, and return the sums after it."""
    sums = block(0.0)
    for at in range(0, last + LANES, LANES):
        keep_rolled()
        store(running, at, sums)
        sums += load(odds, at, sums)
    return sums


@inlined
def pick(running: Floats, last: int, totals: Block, chance: float, edges: Floats) -> int:
    """Find a lane by its total, and then a block by that lane's running sums, with no branch."""
    reached = running_sums(totals)
    store(edges, 1, reached)
    target = chance * cell(edges, LANES)
    lane = count_at_most(reached, target) % LANES
    target, cluster = target - cell(edges, lane), lane
    for at in range(LANES + lane, last + LANES, LANES):
        keep_rolled()
        cluster += LANES * (cell(running, at) <= target)
    return int(cluster)


@loop
def _draw(
    table: Table,
    weights: Floats,
    shares: Floats,
    prior: Floats,
    slices: Floats,
    dice: Floats,
    work: Floats,
    labels: Indices,
    sizes: Ints,
) -> float:
    odds, running, edges = work[0], work[1], work[2]
    logs, product, first, furthest = 0.0, 1.0, 0, as_int(0)
    for row in range(len(table.counts)):
        copies, lowest = cell(table.counts, row), 1.0
        for person in range(first, first + copies):
            keep_rolled()
            lowest = min(lowest, cell(slices, person))
        furthest = _reach(shares, furthest, lowest)
        logs += copies * chances(table, row, weights, prior, None, odds[: furthest + LANES])[1]
        sums = accumulate(odds, furthest, running)
        for person in range(first, first + copies):
            cut, chance = cell(slices, person), cell(dice, person)
            last = _reach(shares, furthest, cut)
            sums = load(running, last, sums) + where_at_least(
                load(shares, last, sums), block(cut), load(odds, last, sums), block(0.0)
            )
            cluster = pick(running, last, sums, chance, edges)
            if cell(odds, cluster) > 0.0 and cell(shares, cluster) >= cut:  # but for rounding
                labels[person] = cluster
            sizes[labels[person]] += 1
            product *= max(cell(odds, cell(labels, person)), 1e-150)
            if product < 1e-150:
                logs, product = logs + math.log(product), 1.0
        first += copies
    return logs + math.log(product)
