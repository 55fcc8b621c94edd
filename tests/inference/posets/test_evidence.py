from collections import Counter

import numpy as np
import pytest
from hypothesis import assume, given

from inference.errors import InputError, TooBigError
from inference.posets import conditional_probability, marginals, poset_marginals
from tests.inference.posets import oracle
from tests.inference.posets.cases import close, random_edges, random_model, rngs


@given(rngs)
def test_a_further_poset_matches_the_sum_over_all_rankings(rng):
    m = rng.randint(2, 6)
    known, further, model = random_edges(rng, m), random_edges(rng, m, 2), random_model(rng, m)
    base = oracle.log_probability(m, known, **model)
    assume(base is not None)
    both = oracle.log_probability(m, known + further, **model)
    answer = conditional_probability(further, known, m, **model)
    assert answer.log_probability == close(None if both is None else both - base, 1e-8)


@given(rngs)
def test_marginals_match_the_sum_over_all_rankings(rng):
    m = rng.randint(1, 7)
    edges, model = random_edges(rng, m, rng.randint(1, m)), random_model(rng, m)
    assume(oracle.log_probability(m, edges, **model) is not None)
    found = poset_marginals(edges, m, **model)
    pairwise, ranks = oracle.marginals(m, edges, **model)
    assert found.exact
    np.testing.assert_allclose(found.pairwise, pairwise, rtol=1e-8, atol=1e-290)
    np.testing.assert_allclose(found.ranks, ranks, rtol=1e-8, atol=1e-290)


def test_samples_follow_the_conditional_distribution():
    edges, count = [(4, 0)], 10_000
    places, logs = oracle.consistent(5, edges, phi=0.7)
    expected = count * np.exp(logs - np.logaddexp.reduce(logs))
    seen = Counter(map(tuple, poset_marginals(edges, 5, phi=0.7, samples=count).samples))
    observed = np.array([seen[tuple(row.argsort())] for row in places])
    assert observed.sum() == count
    assert ((observed - expected) ** 2 / expected).sum() < 98  # chi-squared with 59 df, at 0.999


@pytest.mark.parametrize("seed", range(3))
def test_estimated_marginals_lie_near_the_exact_ones(monkeypatch, seed):
    edges = [(17, 2), (9, 2), (9, 14), (5, 0), (20, 11), (11, 7), (3, 19), (21, 6)]
    edges = [(21 - b, 21 - a) for a, b in edges] if seed % 2 else edges
    exact = poset_marginals(edges, 22, phi=0.8)
    monkeypatch.setattr(marginals, "_WIDEST_EXACT", 10)
    rough = poset_marginals(edges, 22, phi=0.8, seed=seed, samples=300)
    assert (exact.exact, rough.exact) == (True, False)
    assert 0 < rough.stderr < 0.005
    assert abs(rough.pairwise - exact.pairwise).max() < 4 * rough.stderr
    assert abs(rough.ranks - exact.ranks).max() < 4 * rough.stderr
    places = np.argsort(rough.samples)
    assert all((places[:, a] < places[:, b]).all() for a, b in edges)
    assert abs(places.mean(axis=0) - exact.ranks @ np.arange(22)).max() < 1.2


def test_posets_that_contradict_or_repeat_the_evidence():
    assert conditional_probability("c > a", "a > b > c", phi=0.5).log_probability is None
    assert conditional_probability("a > c", "a > b > c", phi=0.5).probability == 1


def test_impossible_evidence_is_refused():
    model = {"insertion": [[1], [0, 1]]}
    with pytest.raises(InputError, match="probability 0"):
        poset_marginals([(1, 0)], 2, **model)
    with pytest.raises(InputError, match="probability 0"):
        conditional_probability([], [(1, 0)], 2, **model)


def test_too_many_items_are_refused():
    with pytest.raises(TooBigError, match="up to 500"):
        poset_marginals([], 501, phi=0.5)
