import numpy as np
import pytest

from inference.plackett_luce import partitions
from inference.progress import silent
from inference.stepwise import run_side_by_side

DRAWS = list(np.random.default_rng(0).integers(4, size=(7, 30), dtype=np.int32))
TOGETHER = np.array([draw[:, None] == draw for draw in DRAWS])


def test_losses_are_distances_from_the_co_clustering_matrix():
    (losses,) = run_side_by_side([partitions.least_squares_losses(DRAWS)], 1, silent, "")
    assert losses == pytest.approx(((TOGETHER - TOGETHER.mean(axis=0)) ** 2).sum(axis=(1, 2)))


def test_the_heat_map_averages_that_matrix_over_pairs_of_clusters():
    members = [DRAWS[0] == cluster for cluster in range(4)]
    exact = [[TOGETHER[:, a][:, :, b].mean() for b in members] for a in members]
    assert partitions.co_clustering(DRAWS[0], DRAWS, 4) == pytest.approx(np.array(exact))


def test_the_rand_index_counts_pairs():
    first, second = (matrix[np.triu_indices(30, 1)] for matrix in TOGETHER[:2])
    by_chance = first.mean() * second.mean()
    exact = ((first & second).mean() - by_chance) / ((first.mean() + second.mean()) / 2 - by_chance)
    assert partitions.adjusted_rand_index(*DRAWS[:2]) == pytest.approx(exact)
    assert partitions.adjusted_rand_index(DRAWS[0], 3 - DRAWS[0]) == pytest.approx(1)


def test_overlap_is_the_best_jaccard_index():
    overlaps = partitions.best_overlaps(np.array([0, 0, 0, 1]), np.array([1, 1, 0, 0]), 3)
    assert overlaps == pytest.approx([2 / 3, 1 / 2, 0])
