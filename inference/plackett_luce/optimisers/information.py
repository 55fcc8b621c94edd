"""The observed information of a single model's log weights, for Newton steps and standard errors.

The log-likelihood's second derivative by two weights is the covariance, given the list, of how
long the two items raced. Waits are independent, so that is the variance of the time that both
were in the race, except inside a tie.
"""

import numpy as np

from inference.arrays import Floats, Indices
from inference.packing import Table
from inference.plackett_luce.kernels.likelihood import (
    exact_left_over,
    members_of,
    tie_start,
    tie_switch,
)
from inference.plackett_luce.kernels.tie_chances import deadline_nodes, finish_moments
from inference.plackett_luce.kernels.vectors import as_columns, as_int, inlined, inner, loop


def information(table: Table, weights: Floats, times: Floats) -> Floats:
    """Return minus the Hessian at `weights`, which sum to one. `times` are the expected times."""
    items = len(weights)
    pairs, edges = np.zeros((items, items)), np.zeros(items)
    work = np.empty((2, items))
    everyone = _covariances(table, as_columns(weights[None]), tie_switch(table), work, pairs, edges)
    pairs += edges[:, None] + everyone / 2
    pairs += pairs.T.copy()
    pairs *= weights
    pairs *= -weights[:, None]
    pairs[np.diag_indices(items)] += weights * times
    return pairs


@loop
def _covariances(
    table: Table, weights: Floats, ties: bool | None, work: Floats, pairs: Floats, edges: Floats
) -> float:
    """Sum the covariances as `pairs[a, b] + pairs[b, a] + edges[a] + edges[b]` plus the answer.

    The last three terms stand for the items that a top list does not name.
    """
    everyone, added, with_later = 0.0, work[0], work[1]
    for row in range(len(table.counts)):
        start, stop, end = table.starts[row], table.stops[row], table.starts[row + 1]
        picks, count = table.picks[start:end], table.counts[row]
        offered, last, variance = exact_left_over(table, row, weights, as_int(0)), stop - 1, 0.0
        while last >= start:
            first, below = tie_start(table, last), offered
            for at in range(first, last + 1):
                offered += weights[table.picks[at], 0]
            added[last - start] = with_later[last - start] = count / (offered * offered)
            if ties is not None:  # noqa: SIM102  (Numba prunes only a test that stands alone)
                if first < last:
                    tie = slice(first - start, last + 1 - start)
                    _tie(picks[tie], weights, below, count, added[tie], with_later[tie], pairs)
            variance += added[last - start]
            last = first - 1
        unnamed = variance if stop == end else 0.0
        everyone += unnamed
        _add_row(picks, stop - start, added, with_later, unnamed, pairs, edges)
    return everyone


@inlined
def _add_row(
    picks: Indices,
    chosen: int,
    added: Floats,
    with_later: Floats,
    unnamed: float,
    pairs: Floats,
    edges: Floats,
) -> None:
    so_far, implied = 0.0, chosen == len(picks)
    for step in range(len(picks)):
        shared = so_far + (with_later[step] if step < chosen else 0.0)
        so_far += added[step] if step < chosen else 0.0
        item = np.uint32(picks[step])
        if implied:  # what is left to add, once `edges` has given this item's share to every pair
            edges[item] += shared - unnamed
            pairs[item, item] += (unnamed - shared) / 2
            for before in range(step):
                pairs[item, np.uint32(picks[before])] += unnamed - shared
        else:
            pairs[item, item] += shared / 2
            for later in range(np.uint64(step + 1), np.uint64(len(picks))):
                pairs[item, np.uint32(picks[later])] += shared


@inner
def _tie(
    picks: Indices,
    weights: Floats,
    below: float,
    count: int,
    added: Floats,
    with_later: Floats,
    pairs: Floats,
) -> None:
    """Fill in a tie's variance and its members' covariances with it, and mend their own pairs."""
    members = members_of(picks, weights, as_int(0))
    _, deadlines, masses = deadline_nodes(members, below)
    size, nodes = len(members), len(masses)
    centred, within = np.empty((size + 1, nodes)), np.zeros(size)
    for member in range(size + 1):
        mean = 0.0
        for node in range(nodes):
            centred[member, node] = deadlines[node]
            if member < size:
                centred[member, node], variance = finish_moments(members[member], deadlines[node])
                within[member] += masses[node] * variance
            mean += masses[node] * centred[member, node]
        for node in range(nodes):
            centred[member, node] -= mean
    for member in range(size, -1, -1):
        for other in range(size, member - 1, -1):
            covariance = 0.0
            for node in range(nodes):
                covariance += count * masses[node] * centred[member, node] * centred[other, node]
            if member == size:
                added[:] = 0.0
                added[size - 1] = covariance - count / below**2
            elif other == size:
                with_later[member] = covariance
            elif other == member:
                own = covariance + count * within[member] - with_later[member]
                pairs[picks[member], picks[member]] += own / 2
            else:
                pairs[picks[member], picks[other]] += covariance - with_later[member]
