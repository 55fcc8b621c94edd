"""Drawing each person's cluster."""

import math

import numpy as np
from numpy.random import Generator

from inference.arrays import Floats, Indices, Ints
from inference.plackett_luce.lanes import (
    LANES,
    as_columns,
    block,
    inlined,
    lane_sum,
    load,
    loop,
    padded,
    store,
    where_at_least,
    zeros,
)
from inference.plackett_luce.likelihood import chances
from inference.plackett_luce.table import Table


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
    sizes, work = np.zeros(len(shares), np.int64), zeros(2, len(shares) + LANES)
    columns = as_columns(weights)
    score = _draw(table, columns, padded(shares), prior, slices, rng, work, labels, sizes)
    return sizes, score - float(sizes @ np.log(prior[: len(shares)]))


@inlined
def _reach(shares: Floats, at: int, cut: float) -> int:
    """Return the start of the last block with a share of `cut` or more, looking from `at`."""
    while at + LANES < len(shares) and shares[at + LANES] >= cut:
        at += LANES
    while at and shares[at] < cut:
        at -= LANES
    return at


@inlined
def _pick(running: Floats, last: int, totals: Floats, target: float) -> int:
    """Find a lane by its total, and then a block by that lane's running sums."""
    lane, passed, reached = 0, 0.0, 0.0
    for index in range(LANES - 1):
        reached += totals[index]
        lane += reached <= target
        passed = reached if reached <= target else passed
    target -= passed
    low, span = 0, last // LANES + 1
    while span > 1:
        half = span >> 1
        low += half * (load(running, (low + half) * LANES + lane, 0.0) <= target)
        span -= half
    return low * LANES + lane


@loop
def _draw(
    table: Table,
    weights: Floats,
    shares: Floats,
    prior: Floats,
    slices: Floats,
    rng: Generator,
    work: Floats,
    labels: Indices,
    sizes: Ints,
) -> float:
    odds, running, totals = work[0], work[1], work[0, len(shares) :]
    logs, product, first, furthest = 0.0, 1.0, 0, 0
    for row in range(len(table.counts)):
        copies, lowest = table.counts[row], 1.0
        for person in range(first, first + copies):
            lowest = min(lowest, slices[person])
        furthest = _reach(shares, furthest, lowest)
        logs += copies * chances(table, row, weights, prior, None, odds[: furthest + LANES])[1]
        sums = block(0.0)
        for at in range(0, furthest + LANES, LANES):
            store(running, at, sums)
            sums += load(odds, at, sums)
        for person in range(first, first + copies):
            cut = slices[person]
            last = _reach(shares, furthest, cut)
            sums = load(running, last, sums) + where_at_least(
                load(shares, last, sums), block(cut), load(odds, last, sums), block(0.0)
            )
            store(totals, 0, sums)
            cluster = _pick(running, last, totals, rng.random() * lane_sum(sums))
            if odds[cluster] > 0.0 and shares[cluster] >= cut:  # only rounding makes this false
                labels[person] = cluster
            sizes[labels[person]] += 1
            product *= max(odds[labels[person]], 1e-150)
            if product < 1e-150:
                logs, product = logs + math.log(product), 1.0
        first += copies
    return logs + math.log(product)
