"""Sums over all rankings. It imports nothing that it judges."""

from functools import cache
from itertools import combinations, permutations

import numpy as np


@cache
def all_places(size):
    """Each row gives every item's place in one ranking."""
    return np.array(list(permutations(range(size))))


def keeps(size, relations):
    places = all_places(size)
    kept = np.ones(len(places), bool)
    for above, below in relations:
        kept &= places[:, above] < places[:, below]
    return kept


def distances(order):
    places = all_places(len(order))
    return sum(places[:, a] > places[:, b] for a, b in combinations(order, 2))


def mallows(order, phi):
    weights = float(phi) ** distances(order)
    return weights / weights.sum()


def plackett_luce(weights):
    """An item of weight 0 must be dealt with by the caller."""
    ranked = np.asarray(weights)[all_places(len(weights)).argsort(axis=1)]
    return (ranked / np.cumsum(ranked[:, ::-1], axis=1)[:, ::-1]).prod(axis=1)


def relations_of(row, size, lists):
    """`row` lists items and ties (lists of items), best first."""
    places = [place if isinstance(place, list) else [place] for place in row]
    if lists == "top":
        places.append([item for item in range(size) if all(item not in p for p in places)])
    return [(a, b) for upper, lower in combinations(places, 2) for a in upper for b in lower]


def log_likelihood(posets, order, phi):
    chances = mallows(order, phi)
    return sum(np.log(chances[keeps(len(order), poset)].sum()) for poset in posets)


def best_of_all(posets, size):
    """Return the highest log-likelihood of any reference and phi."""
    kept, best = np.array([keeps(size, poset) for poset in posets], float), -np.inf
    powers = np.arange(size * (size - 1) // 2 + 1)
    for order in permutations(range(size)):
        by_distance = distances(order)[:, None] == powers
        counts, low, high = kept @ by_distance, 1e-9, 1.0
        for _ in range(5):
            phis = np.linspace(low, high, 41)
            weights = phis ** powers[:, None]
            values = np.log(counts @ weights / (by_distance.sum(axis=0) @ weights)).sum(axis=0)
            low, high = phis[max(values.argmax() - 1, 0)], phis[min(values.argmax() + 1, 40)]
        best = max(best, values.max())
    return best
