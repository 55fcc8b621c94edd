"""The mixtures' latent counts at sizes that the joint-distribution tests do not reach."""

import numpy as np
import pytest
from scipy.special import gammaln, softmax

from inference.plackett_luce.samplers.closed_mixture import _count_tables
from inference.plackett_luce.samplers.open_mixture import _add_poisson, _draw_used_counts

DRAWS = 20_000


def assert_moments(draws, mean, variance):
    assert abs(draws.mean() - mean) < 4 * np.sqrt(variance / len(draws))
    assert draws.var() == pytest.approx(variance, rel=0.1)


@pytest.mark.parametrize(("wins", "base"), [(3, 0.5), (40, 6.0), (5000, 0.05), (5000, 3.0)])
def test_tables_are_a_sum_of_bernoulli_draws(wins, base):
    tables, rng = np.zeros(DRAWS), np.random.default_rng(0)
    _count_tables(np.full((DRAWS, 1), float(wins)), np.full(DRAWS, base), rng, tables)
    chances = base / (base + np.arange(wins))
    assert_moments(tables, chances.sum(), chances @ (1 - chances))


@pytest.mark.parametrize(("wins", "rate"), [(2, 0.7), (30, 0.02), (4000, 0.01), (4000, 50.0)])
def test_a_shared_item_s_count_has_its_distribution(wins, rate):
    shape, rng = (DRAWS, 2), np.random.default_rng(0)
    counts, ones = np.zeros(shape), np.ones(2)
    _draw_used_counts(np.full(shape, float(wins)), np.ones(shape), rate * ones, ones, rng, counts)
    t = np.arange(1, wins + 1)
    chances = softmax(t * np.log(rate) - gammaln(t + 1) - gammaln(t) - gammaln(wins - t + 1))
    assert_moments(counts[:, 0], chances @ t, chances @ t**2 - (chances @ t) ** 2)


def test_one_process_gives_independent_poisson_draws():
    rates, counts = np.array([0.1, 3, 0, 25]), np.zeros((DRAWS, 4))
    _add_poisson(np.tile(rates, DRAWS), np.random.default_rng(0), counts.ravel())
    for column in (0, 1, 3):
        assert_moments(counts[:, column], rates[column], rates[column])
    assert not counts[:, 2].any()
    assert abs(np.corrcoef(counts[:, 0], counts[:, 1])[0, 1]) < 0.03
