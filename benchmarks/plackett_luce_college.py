"""Synthetic college applications: top-10 lists from a mixture whose clusters overlap.

Every programme has a subject, a region and a popularity, and every cluster favours a subject, a
region or both. The sizes and entropies follow the 26 clusters of Caron, Teh and Murphy (2014).
"""

import numpy as np

from inference.arrays import Floats, Ints
from inference.rankings import Lists, Rankings

# fmt: off
SIZES = (3325, 3214, 3183, 2994, 2910, 2879, 2803, 2225, 2303, 2263, 2198, 2086, 2029,
         1918, 1835, 1835, 1740, 1701, 1675, 1631, 1627, 1392, 1273, 1269, 1225, 47)
ENTROPIES = (0.72, 0.71, 0.64, 0.58, 0.63, 0.68, 0.66, 0.67, 0.67, 0.63, 0.65, 0.63, 0.64,
             0.71, 0.48, 0.68, 0.71, 0.55, 0.70, 0.76, 0.66, 0.70, 0.65, 0.72, 0.79, 0.96)
# fmt: on
REGION_SHARES = (0.40, 0.15, 0.15, 0.15, 0.15)
SUBJECTS, ITEMS, LENGTH, PEOPLE = 9, 533, 10, 53_757


def with_entropy(scores: Floats, target: float) -> Floats:
    """Return softmax(scores * x), with x chosen so that entropy / log(items) is `target`."""
    low, high = 0.0, 50.0
    for _ in range(60):
        middle = (low + high) / 2
        logs = middle * scores - np.logaddexp.reduce(middle * scores)
        weights: Floats = np.exp(logs)
        if -(weights @ logs) > target * np.log(scores.size):
            low = middle
        else:
            high = middle
    return weights


def make_weights(rng: np.random.Generator) -> Floats:
    subject = rng.integers(SUBJECTS, size=ITEMS)
    region = rng.choice(len(REGION_SHARES), size=ITEMS, p=REGION_SHARES)
    popularity = rng.normal(size=ITEMS)
    rows = []
    for j, entropy in enumerate(ENTROPIES):
        scores = 0.8 * popularity + 0.35 * rng.normal(size=ITEMS)
        if j % 7 == 6:  # a regional cluster: any subject, close to home
            scores += 3.0 * (region == 1 + j // 7 % (len(REGION_SHARES) - 1))
        else:  # one subject: in the capital, outside it, or anywhere
            scores += 3.0 * (subject == j % SUBJECTS)
            scores += (1.0, -1.0, 0.0)[j // SUBJECTS % 3] * (region == 0)
        rows.append(with_entropy(scores, entropy))
    return np.array(rows)


def applications(seed: int, people: int, lists: Lists) -> tuple[Rankings, Ints, Floats]:
    """Return the lists, each one's true cluster, and the true weights."""
    rng = np.random.default_rng(seed)
    weights = make_weights(rng)
    edges = np.rint(np.cumsum(SIZES) / sum(SIZES) * (people - len(SIZES)))
    sizes = np.diff(edges, prepend=0).astype(np.int64) + 1
    labels = rng.permutation(np.repeat(np.arange(len(SIZES)), sizes))
    picks = np.empty((people, LENGTH), np.int32)
    for start in range(0, people, 2048):
        rates = weights[labels[start : start + 2048]]
        finish = rng.standard_exponential(rates.shape) / rates
        picks[start : start + 2048] = np.argsort(finish, axis=1)[:, :LENGTH]
    items = tuple(f"P{k + 1:03d}" for k in range(ITEMS))
    starts, tied = np.arange(people + 1) * LENGTH, np.zeros(picks.size, np.bool_)
    rankings = Rankings(items, starts, picks.ravel(), tied, np.ones(people, np.int64), lists)
    return rankings, labels, weights


def log_chances(picks: Ints, weights: Floats) -> Floats:
    """Return each list's log probability by [list, cluster], in plain numpy."""
    picked = np.ascontiguousarray(weights.T)[picks]
    chances: Floats = (np.log(picked) - np.log(1 - np.cumsum(picked, axis=1) + picked)).sum(axis=1)
    return chances


def oracle_labels(rankings: Rankings, labels: Ints, weights: Floats) -> Ints:
    """Return each list's most probable cluster under the true weights and sizes."""
    prior, picks = np.log(np.bincount(labels)), rankings.picks.reshape(-1, LENGTH)
    parts = np.array_split(picks.astype(np.int64), len(picks) // 2048 + 1)
    return np.concatenate([(log_chances(part, weights) + prior).argmax(axis=1) for part in parts])
