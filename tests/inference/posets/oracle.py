"""Sums over all rankings, straight from the definitions. Shares no code with the library."""

import math
from functools import cache
from itertools import permutations

import numpy as np


@cache
def all_rankings(m):
    """Return each ranking's places by item, and for each item the slot where it was inserted."""
    places = np.array(list(permutations(range(m))))
    slots = [(places[:, :item] < places[:, [item]]).sum(axis=1) for item in range(m)]
    return places, np.array(slots).T


def log_rows(m, phi=None, insertion=None):
    if insertion is not None:
        with np.errstate(divide="ignore"):
            return [np.log(row) for row in insertion]
    phis = np.broadcast_to(phi, m)
    rows = [np.arange(item, -1, -1) * math.log(phis[item]) for item in range(m)]
    return [row - np.logaddexp.reduce(row) for row in rows]


def consistent(m, edges, **model):
    """Return the places and the log probability of each ranking that keeps the relations."""
    places, slots = all_rankings(m)
    logs = sum(row[slots[:, item]] for item, row in enumerate(log_rows(m, **model)))
    keeps = np.ones(len(places), bool)
    for above, below in edges:
        keeps &= places[:, above] < places[:, below]
    return places[keeps], logs[keeps]


def log_probability(m, edges, **model):
    log = np.logaddexp.reduce(consistent(m, edges, **model)[1], initial=-np.inf)
    return None if log == -np.inf else float(log)


def marginals(m, edges, **model):
    """Return P(a above b) at [a, b], and P(a has rank r) at [a, r], given the relations."""
    places, logs = consistent(m, edges, **model)
    weights = np.exp(logs - np.logaddexp.reduce(logs))
    above = places[:, :, None] < places[:, None, :]
    at_rank = places[:, :, None] == np.arange(m)
    return np.tensordot(weights, above, 1), np.tensordot(weights, at_rank, 1)


def cover_width(m, edges):
    """Definition 1 of Kenig et al., word for word."""
    over = np.zeros((m, m), bool)
    for above, below in edges:
        over[above, below] = True
    for middle in range(m):
        over |= np.outer(over[:, middle], over[middle])

    def covers(a, b, time):
        return over[a, b] and not (over[a, : time + 1] & over[: time + 1, b]).any()

    def tracked(a, time):
        return any(covers(a, b, time) or covers(b, a, time) for b in range(time + 1, m))

    return max(sum(tracked(a, time) for a in range(time + 1)) for time in range(m))


def linear_extensions(m, edges):
    """Count in whole numbers, over the sets of items already placed."""
    needs = [sum({1 << above for above, below in edges if below == item}) for item in range(m)]
    counts = {0: 1}
    for _ in range(m):
        after = {}
        for placed, count in counts.items():
            for item in range(m):
                if not placed >> item & 1 and needs[item] & placed == needs[item]:
                    after[placed | 1 << item] = after.get(placed | 1 << item, 0) + count
        counts = after
    return counts[(1 << m) - 1]
