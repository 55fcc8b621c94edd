"""Comparing partitions through their contingency tables, never a lists-by-lists matrix."""

import numpy as np

from inference.arrays import Floats, Indices, Ints
from inference.plackett_luce.kernels.vectors import loop
from inference.stepwise import Stepwise

STABLE_OVERLAP = 0.5
"""A cluster is unstable if no cluster of another chain or restart overlaps it by this much."""
AGREEMENT = 0.9
"""Two partitions agree if their adjusted Rand index reaches this."""


@loop
def _cross_tabulate(first: Indices, second: Indices, table: Ints) -> None:
    for person in range(len(first)):
        table[np.uint32(first[person]), np.uint32(second[person])] += 1


def contingency(first: Indices | Ints, second: Indices | Ints) -> Ints:
    """Count the people in each pair of clusters of two partitions."""
    table = np.zeros((int(first.max()) + 1, int(second.max()) + 1), np.int64)
    _cross_tabulate(first.astype(np.int32, copy=False), second.astype(np.int32, copy=False), table)
    return table


def adjusted_rand_index(first: Indices | Ints, second: Indices | Ints) -> float:
    """Return how far two partitions agree: 1 if fully, about 0 if only by chance."""
    table = contingency(first, second).astype(np.float64)
    both, rows, columns, everyone = (
        float((counts * (counts - 1)).sum())
        for counts in (table, table.sum(axis=1), table.sum(axis=0), table.sum(keepdims=True))
    )
    by_chance = rows * columns / max(everyone, 1.0)
    room = (rows + columns) / 2 - by_chance
    return (both - by_chance) / room if room > 0 else 1.0


def best_overlaps(first: Indices | Ints, second: Indices | Ints, clusters: int) -> Floats:
    """Return the best Jaccard overlap of each of the first's clusters with one of the second."""
    table = contingency(first, second)
    unions = table.sum(axis=1, keepdims=True) + table.sum(axis=0) - table
    return np.pad((table / np.maximum(unions, 1)).max(axis=1), (0, clusters - len(table)))


def least_squares_losses(draws: list[Indices]) -> Stepwise[Floats]:
    """Return each draw's squared distance from the mean co-clustering matrix (Dahl, 2006)."""
    together = np.zeros((len(draws), len(draws)))
    for row, draw in enumerate(draws):
        labels = draw.astype(np.int32)
        for column in range(row + 1):
            cells = contingency(labels, draws[column]).ravel()
            together[row, column] = together[column, row] = cells @ cells
            yield (row / len(draws)) ** 2
    return np.asarray(together.diagonal() - 2 * together.mean(axis=1) + together.mean())


def co_clustering(labels: Indices, draws: list[Indices], clusters: int) -> Floats:
    """Return how often a list of one cluster and a list of another are together in the draws."""
    together = np.zeros((clusters, clusters))
    for draw in draws:
        table = contingency(labels, draw).astype(np.float64)
        together[: len(table), : len(table)] += table @ table.T
    sizes = np.maximum(np.bincount(labels, minlength=clusters), 1)
    return np.asarray(together / (len(draws) * np.outer(sizes, sizes)))
