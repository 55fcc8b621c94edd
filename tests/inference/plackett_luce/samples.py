"""Turning the oracles' plain lists into the library's input."""

import numpy as np

from inference.plackett_luce import simulate_mixture
from inference.rankings import Rankings


def rankings_of(lists, items, meaning="top", counts=None):
    picks = [item for places in lists for place in places for item in place]
    tied = [index > 0 for places in lists for place in places for index in range(len(place))]
    starts = np.cumsum([0, *(sum(map(len, places)) for places in lists)])
    counts = np.ones(len(lists), np.int64) if counts is None else np.array(counts)
    labels = tuple(map(str, range(items)))
    return Rankings(labels, starts, np.array(picks, np.int32), np.array(tied), counts, meaning)


def three_groups(count=900, seed=0):
    """Top-5 lists from three groups with favourites of their own: rankings, labels and weights."""
    weights = np.kron(np.eye(3), [30, 20, 12, 8]) + 1
    weights /= weights.sum(axis=1, keepdims=True)
    return (*simulate_mixture(weights, count, shares=[5, 3, 2], length=5, seed=seed), weights)
