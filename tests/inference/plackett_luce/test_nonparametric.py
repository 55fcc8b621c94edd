import numpy as np
import pytest

from inference.errors import InputError
from inference.plackett_luce import fit_nonparametric, simulate_prior
from inference.plackett_luce.samplers.tilted_stable import tilted_stable
from tests.inference.plackett_luce import oracles
from tests.inference.plackett_luce.samples import rankings_of


@pytest.mark.parametrize("sigma", [1e-6, 0.1, 0.5, 0.9, 0.9999])
@pytest.mark.parametrize("mass", [0.3, 1.5, 40, 1e7])
def test_tilted_stable_draws_have_their_laplace_transform(sigma, mass):
    rng = np.random.default_rng(0)
    draws = np.array([tilted_stable(sigma, mass, rng) for _ in range(2000)])
    for rate in np.array([0.3, 2]) / max(1, mass * sigma):
        first, second = np.exp(-mass * np.expm1(sigma * np.log1p([rate, 2 * rate])))
        stderr = np.sqrt(max(second - first**2, 0) / len(draws))
        assert abs(np.exp(-rate * draws).mean() - first) < 4 * stderr + 1e-9


def test_alpha_sigma_and_the_unseen_mass_are_recovered():
    orders, weights = oracles.process_lists(np.random.default_rng(3), 20, 0.4, [6] * 600)
    lists = [[[item] for item in order] for order in orders]
    fit = fit_nonparametric(rankings_of(lists, len(weights), "open"), sweeps=400)
    truth = {"alpha": 20, "sigma": 0.4, "unseen_mass": weights[-1] / weights.sum()}
    for name, value in truth.items():
        assert abs(getattr(fit, name) - value) < 3 * fit.traces[name].std()
    assert fit.traces["sigma"].std() < 0.06
    assert fit.weights.sum() + fit.unseen_mass == pytest.approx(1)


def test_first_choices_of_the_gamma_prior_follow_the_chinese_restaurant():
    distinct = [len(simulate_prior(3, 0, 20, 1, seed=seed).items) for seed in range(300)]
    assert np.mean(distinct) == pytest.approx(sum(3 / (3 + k) for k in range(20)), abs=0.4)


def test_prior_lists_name_as_many_items_as_the_oracle_s():
    rng = np.random.default_rng(0)
    ours = [len(simulate_prior(4, 0.5, 8, 3, seed=seed).items) for seed in range(400)]
    theirs = [len(oracles.process_lists(rng, 4, 0.5, [3] * 8)[1]) - 1 for _ in range(400)]
    assert np.mean(ours) == pytest.approx(np.mean(theirs), abs=0.7)


def test_the_chains_settle_when_one_item_is_always_first():
    lists = [[[0], [1], [2], [3]], [[0], [3], [2], [1]]]
    assert fit_nonparametric(rankings_of(lists, 4, counts=[200, 100]), sweeps=600).verdict.trusted


def test_a_fixed_sigma_stays_fixed():
    fit = fit_nonparametric(simulate_prior(5, 0, 40, 3), sigma=0, sweeps=40)
    assert fit.sigma == 0
    assert fit.diagnostics["sigma"].rhat is None


def test_subset_rankings_are_refused():
    with pytest.raises(InputError, match="plackett-luce"):
        fit_nonparametric(rankings_of([[[0], [1]]], 3, "subset"))
