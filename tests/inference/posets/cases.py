"""Random posets and models for the tests."""

import random
from itertools import combinations

import numpy as np
import pytest
from hypothesis import strategies as st

PHIS = (1e-200, 1e-9, 0.01, 0.3, 0.5, 0.9, 1 - 1e-12, 1.0)
rngs = st.integers(0, 2**32).map(random.Random)


def close(log, tolerance=1e-10):
    """Match a log, which is the probability's relative error when the log is small."""
    return None if log is None else pytest.approx(log, rel=tolerance, abs=tolerance)


def random_edges(rng, m, related=None):
    items = rng.sample(range(m), related or rng.randint(min(m, 2), m))
    if rng.random() < 0.3:
        items.sort(key=lambda item: item + rng.gauss(0, 1.5))
    chance = rng.uniform(0.1, 0.7)
    return [pair for pair in combinations(items, 2) if rng.random() < chance]


def random_model(rng, m):
    kind = rng.random()
    if kind < 0.6:
        return {"phi": rng.choice(PHIS)}
    if kind < 0.8:
        return {"phi": [rng.choice(PHIS) for _ in range(m)]}
    rows = [[rng.choice((0, 1e-250, 0.2, 1, 1, 3)) for _ in range(item + 1)] for item in range(m)]
    for row in rows:
        row[rng.randrange(len(row))] = 1
    return {"insertion": [(np.array(row) / sum(row)).tolist() for row in rows]}


def non_crossing_tree(rng, m):
    """Join neighbouring runs again and again, by an edge between ends that no arc covers."""
    runs, edges = [[item] for item in range(m)], []
    while len(runs) > 1:
        index = rng.randrange(len(runs) - 1)
        left, right = runs[index], runs.pop(index + 1)
        a, b = rng.randrange(len(left)), rng.randrange(len(right))
        edges.append(tuple(rng.sample((left[a], right[b]), 2)))
        runs[index] = left[: a + 1] + right[b:]
    return edges


def series_parallel(rng, items):
    """Return the relations of a disjoint series-parallel poset."""
    if len(items) == 1:
        return []
    cut, layered = rng.randrange(1, len(items)), rng.random() < 0.5
    order = rng.sample(items, len(items)) if layered else items
    first, second = sorted(order[:cut]), sorted(order[cut:])
    joins = [(a, b) for a in first for b in second] if layered else []
    return series_parallel(rng, first) + series_parallel(rng, second) + joins
