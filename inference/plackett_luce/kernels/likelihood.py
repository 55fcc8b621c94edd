"""The likelihood kernel that every model shares: one list against many clusters at once.

`weights` is always [item, cluster], from `as_columns`. Denominators are summed from the last
choice backwards. Only a top list of many items subtracts from the total, and it is worked out
again the slow way if that leaves too few digits.

Samplers pass `ties=None`: they hold an order for each tie, and need no code for it. Everything
else passes `ties=True`, or None when the table has no tie, which spares compiling that code.
"""

import math

import numpy as np

from inference.arrays import Floats, Indices, Ints
from inference.packing import Table
from inference.plackett_luce.kernels.tie_chances import tie_log_chance
from inference.plackett_luce.kernels.vectors import (
    LANES,
    WIDE,
    Block,
    all_above,
    as_columns,
    as_int,
    block,
    cell,
    inlined,
    inner,
    keep_rolled,
    lane_sum,
    load,
    loop,
    padded,
    spread,
    store,
    wide_block,
)

LOST_DIGITS = 1e-7
"""A mass found by subtraction is summed afresh when it is below this share of the total."""


def tie_switch(table: Table) -> bool | None:
    """Return the `ties` argument that sums over the orders of the table's ties."""
    return True if table.has_tie.any() else None


@inlined
def weight_of(
    picks: Indices, start: int, stop: int, weights: Floats, at: int, like: Block
) -> Block:
    """Return the summed weight of `picks[start:stop]` in the clusters from `at`."""
    total = spread(0.0, like)
    for index in range(start, stop):
        keep_rolled()
        total += load(weights, cell(picks, index) * weights.shape[1] + at, like)
    return total


@inlined
def bounds(table: Table, row: int) -> tuple[int, int, int]:
    """Return where a row starts, where its choices stop, and where it ends."""
    return cell(table.starts, row), cell(table.stops, row), cell(table.starts, row + 1)


@inlined
def left_over(table: Table, row: int, weights: Floats, at: int, total: Block) -> tuple[Block, bool]:
    """Return the weight that a row leaves unchosen, and whether its digits can be trusted."""
    start, stop, end = bounds(table, row)
    if stop < end:
        return weight_of(table.picks, stop, end, weights, at, total), True
    left = total - weight_of(table.picks, start, stop, weights, at, total)
    return left, all_above(left - spread(LOST_DIGITS, total) * total, 0.0)


@inlined
def list_unchosen(chosen: Indices, spare: Indices) -> int:
    """Write the other items at the start of `spare`, a cell for each item; return their number."""
    for item in range(len(spare)):
        spare[item] = 0
    for step in range(len(chosen)):
        spare[chosen[step]] = 1
    found = 0
    for item in range(len(spare)):
        if not spare[item]:
            spare[found] = item
            found += 1
    return found


@inner
def exact_left_over(table: Table, row: int, weights: Floats, cluster: int) -> float:
    """Return the weight that a row leaves unchosen in one cluster, however small it is."""
    left, trusted = left_over(table, row, weights, cluster, 1.0)
    if not trusted:
        chosen = table.picks[table.starts[row] : table.stops[row]]
        others = np.empty(len(weights), np.int32)
        left = weight_of(others, as_int(0), list_unchosen(chosen, others), weights, cluster, 1.0)
    return float(left)


@inlined
def tie_start(table: Table, last: int) -> int:
    """Return where the tie that ends with pick `last` begins."""
    while table.tied[last]:
        last -= 1
    return last


@inner
def members_of(picks: Indices, weights: Floats, cluster: int) -> Floats:
    """Return the weights of some items in one cluster."""
    members = np.empty(len(picks))
    for index in range(len(picks)):
        members[index] = weights[picks[index], cluster]
    return members


@inner
def log_chance(table: Table, row: int, weights: Floats, cluster: int, ties: bool | None) -> float:
    """Return a row's log probability in one cluster. Slow, but no length or weight defeats it."""
    offered = exact_left_over(table, row, weights, cluster)
    logs, product, last = 0.0, 1.0, table.stops[row] - 1
    while last >= table.starts[row]:
        if ties is not None:  # noqa: SIM102  (Numba prunes only a test that stands alone)
            if table.tied[last]:
                first = tie_start(table, last)
                members = members_of(table.picks[first : last + 1], weights, cluster)
                logs += tie_log_chance(members, offered, members[:0])
                offered += weight_of(table.picks, first, last + 1, weights, cluster, 1.0)
                last = first - 1
                continue
        weight = weights[table.picks[last], cluster]
        if weight <= 0.0:
            return -math.inf
        offered += weight
        product *= weight / offered
        if product < 1e-150:
            logs, product = logs + math.log(product), 1.0
        last -= 1
    return logs + math.log(product)


@inner
def _slow_chances(
    table: Table, row: int, weights: Floats, prior: Floats, ties: bool | None, out: Floats
) -> tuple[float, float]:
    scale, total = -math.inf, 0.0
    for cluster in range(len(out)):
        out[cluster] = -math.inf
        if prior[cluster] > 0.0:
            out[cluster] = log_chance(table, row, weights, cluster, ties)
        scale = max(scale, out[cluster])
    for cluster in range(len(out)):
        out[cluster] = prior[cluster] * math.exp(out[cluster] - scale) if scale > -math.inf else 0.0
        total += out[cluster]
    return total, scale


@inlined
def _block_chances(
    table: Table, row: int, weights: Floats, prior: Floats, at: int, one: Block, out: Floats
) -> bool:
    (start, stop, end), width = bounds(table, row), weights.shape[1]
    above, below, trusted = load(prior, at, one), one, True
    if stop < end:
        offered = weight_of(table.picks, stop, end, weights, at, one)
        for index in range(stop - 1, start - 1, -1):
            keep_rolled()
            weight = load(weights, cell(table.picks, index) * width + at, one)
            offered += weight
            above, below = above * weight, below * offered
    else:
        offered = one
        for index in range(start, stop):
            keep_rolled()
            weight = load(weights, cell(table.picks, index) * width + at, one)
            above, below = above * weight, below * offered
            offered -= weight
        trusted = all_above(offered, LOST_DIGITS)
    store(out, at, above / below)
    return bool(trusted & all_above(below, 1e-150))


@inlined
def chances(
    table: Table, row: int, weights: Floats, prior: Floats, ties: bool | None, out: Floats
) -> tuple[float, float]:
    """Fill `out`, a whole number of blocks, with prior times likelihood for the first clusters.

    Return their sum, and the log of the factor by which all were divided to keep them in range.
    """
    sound, at = ties is None or not table.has_tie[row], as_int(0)
    while sound and at + WIDE <= len(out):
        sound = _block_chances(table, row, weights, prior, at, wide_block(1.0), out)
        at += WIDE
    if sound and at < len(out):
        sound = _block_chances(table, row, weights, prior, at, block(1.0), out)
    sums = block(0.0)
    for at in range(0, len(out), LANES):
        keep_rolled()
        sums += load(out, at, sums)
    total = lane_sum(sums)
    # With these two bounds, a numerator that underflowed is under 1e-18 of the total.
    if sound and total > 1e-140:
        return total, 0.0
    return _slow_chances(table, row, weights, prior, ties, out)


@loop
def _classify(
    table: Table,
    weights: Floats,
    shares: Floats,
    ties: bool | None,
    work: Floats,
    scores: Floats,
    best: Ints,
    certainty: Floats,
) -> None:
    for row in range(len(scores)):
        total, scale = chances(table, row, weights, shares, ties, work)
        scores[row] = math.log(total) + scale
        if len(best):
            for cluster in range(len(work)):
                if work[cluster] > work[best[row]]:
                    best[row] = cluster
            certainty[row] = work[best[row]] / total


@loop
def _by_cluster(table: Table, row: int, weights: Floats, ties: bool | None, logs: Floats) -> None:
    for cluster in range(len(logs)):
        logs[cluster] = log_chance(table, row, weights, cluster, ties)


def cluster_log_likelihoods(table: Table, row: int, weights: Floats) -> Floats:
    """Return one row's log probability under each row of `weights[cluster, item]`."""
    logs = np.empty(len(weights))
    _by_cluster(table, row, as_columns(weights), tie_switch(table), logs)
    return logs


def log_likelihoods(table: Table, shares: Floats, weights: Floats) -> Floats:
    """Return each row's log probability under a mixture with `weights[cluster, item]`."""
    return classify(table, shares, weights, labelled=False)[0]


def log_likelihood(table: Table, shares: Floats, weights: Floats) -> float:
    """Return the sum of those over all people."""
    return float((log_likelihoods(table, shares, weights) * table.counts).sum())


def classify(
    table: Table, shares: Floats, weights: Floats, *, labelled: bool = True
) -> tuple[Floats, Ints, Floats]:
    """Return each row's log probability, most probable cluster, and that cluster's probability."""
    rows = len(table.counts)
    scores, best = np.empty(rows), np.zeros(rows * labelled, np.int64)
    certainty, work = np.empty(len(best)), padded(shares)
    columns = as_columns(weights)
    _classify(table, columns, padded(shares), tie_switch(table), work, scores, best, certainty)
    return scores, best, certainty
