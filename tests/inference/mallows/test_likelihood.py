import math
from itertools import pairwise, permutations

import numpy as np
import pytest

from inference import Rankings, poset_probability
from inference.mallows.kemeny import consensus
from inference.mallows.likelihood import Likelihood
from inference.mallows.people import people_of
from inference.work import Work
from tests.inference.mallows import oracle
from tests.inference.mallows.planted import KINDS, plant


def likelihood_of(rankings, **options):
    return Likelihood.of(people_of(rankings), Work(**options))


def moved(order, source, target):
    order = list(order)
    order.insert(target, order.pop(source))
    return order


@pytest.fixture
def no_lattices(monkeypatch):
    monkeypatch.setattr("inference.mallows.lattices.MOST_EDGES", 0)


def check_measure(kind, phi, tolerance):
    _, rankings, posets = plant(kind, 6, 25, 0.8, seed=1)
    likelihood, order = likelihood_of(rankings), [3, 0, 5, 1, 4, 2]
    measure = likelihood.component(np.array(order), math.log(phi)).measure
    chances, distances = oracle.mallows(order, phi), oracle.distances(order)

    def moments(weights):
        mean = np.average(distances, weights=weights)
        variance = np.average((distances - mean) ** 2, weights=weights)
        return np.array([np.log(weights.sum()), mean, variance])

    for poset, owner in zip(posets, likelihood.people.owners, strict=True):
        expected = moments(chances * oracle.keeps(6, poset)) - moments(chances)
        assert measure[0, owner] == pytest.approx(expected[0], rel=1e-10, abs=1e-12)
        assert measure[1:, owner] == pytest.approx(expected[1:], rel=tolerance, abs=tolerance)


@pytest.mark.parametrize("phi", [1e-9, 0.3, 0.999999, 1])
@pytest.mark.parametrize("kind", KINDS)
def test_probabilities_and_their_derivatives_match_a_sum_over_all_rankings(kind, phi):
    check_measure(kind, phi, 1e-9)


@pytest.mark.parametrize("phi", [0.3, 1])
def test_the_solvers_give_the_same_measure(no_lattices, phi):
    check_measure("judges", phi, 1e-2)


def check_gains(kind):
    _, rankings, posets = plant(kind, 6, 12, 0.8, seed=2)
    likelihood, order = likelihood_of(rankings), [3, 0, 5, 1, 4, 2]
    component = likelihood.component(np.array(order), math.log(0.4))
    gains = likelihood.gains(component, np.ones(len(likelihood.people.counts)))
    here, tried = oracle.log_likelihood(posets, order, 0.4), np.argwhere(np.isfinite(gains))
    for source, target in tried:
        there = oracle.log_likelihood(posets, moved(order, source, target), 0.4)
        assert gains[source, target] == pytest.approx(there - here, rel=1e-9, abs=1e-10)
    return len(tried)


@pytest.mark.parametrize("kind", KINDS)
def test_the_gain_of_every_move_is_exact(kind):
    assert check_gains(kind) == 36


@pytest.mark.parametrize("kind", ["tied", "subset"])
def test_the_gains_in_a_mixture_let_people_change_cluster(kind):
    _, rankings, posets = plant(kind, 6, 12, 0.8, seed=2, length=4)
    likelihood, order = likelihood_of(rankings), [3, 0, 5, 1, 4, 2]
    kept = np.array([oracle.keeps(6, poset) for poset in posets])
    own, rival = (kept @ oracle.mallows(each, 0.4) for each in (order, range(6)))
    chances = np.zeros(len(likelihood.people.counts))
    chances[likelihood.people.owners] = own / (own + rival)
    gains = likelihood.gains(likelihood.component(np.array(order), math.log(0.4)), chances)
    for move in np.ndindex(6, 6):
        after = kept @ oracle.mallows(moved(order, *move), 0.4)
        expected = np.log((after + rival) / (own + rival)).sum()
        assert gains[move] == pytest.approx(expected, rel=1e-9, abs=1e-10)


def test_the_solvers_give_the_gain_of_every_swap(no_lattices):
    assert check_gains("tied subset") == 6 + 2 * 5


def test_a_probability_far_below_the_range_of_floats_keeps_its_digits():
    row = [item for item in range(59, -1, -1) if item not in (20, 41)]
    likelihood = likelihood_of(Rankings.from_lists([row], items=range(60), lists="subset"))
    expected = poset_probability(list(pairwise(row)), 60, phi=1e-6).log_probability
    assert likelihood.lattices
    assert likelihood.logs(np.arange(60), math.log(1e-6))[0] == pytest.approx(expected, rel=1e-12)


def test_lattices_that_do_not_fit_in_memory_are_listed_again():
    _, rankings, _ = plant("judges", 8, 20, 0.6, seed=3)
    logs = [likelihood_of(rankings, memory_limit=n).logs(np.arange(8), -0.5) for n in (1, None)]
    assert np.array_equal(*logs)


@pytest.mark.parametrize("seed", range(10))
def test_the_consensus_contradicts_the_fewest_pairs_of_any_order(seed):
    wins = np.random.default_rng(seed).integers(0, 4, (7, 7)).astype(float)
    orders = np.array(list(permutations(range(7))))
    fewest = np.tril(wins[orders[:, :, None], orders[:, None]], -1).sum(axis=(1, 2)).min()
    order, proven = consensus(wins, np.arange(7), Work())
    assert proven
    assert np.tril(wins[np.ix_(order, order)], -1).sum() == fewest
