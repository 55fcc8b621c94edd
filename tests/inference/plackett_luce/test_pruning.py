"""With many lists of few items, a mixture still has one cluster for each planted group."""

import numpy as np
import pytest

from inference.plackett_luce import fit_mixture, simulate_mixture


@pytest.mark.parametrize("shares", [[1.0], [0.6, 0.35, 0.05]])
def test_no_group_is_divided_and_none_is_lost(shares):
    rng = np.random.default_rng(4)
    weights = rng.gamma(0.8, size=(len(shares), 7)) + 0.02
    lists, _ = simulate_mixture(weights, 20_000, shares=shares, length=rng.geometric(0.25, 20_000))
    fit = fit_mixture(lists, sweeps=100, hold_out=False)
    assert fit.shares[fit.shares >= 0.01] == pytest.approx(shares, rel=0.15)
