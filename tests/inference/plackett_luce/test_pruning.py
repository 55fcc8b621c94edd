"""With many lists of few items, a mixture still has one cluster for each planted group."""

from dataclasses import replace

import numpy as np
import pytest

from inference import packing
from inference.plackett_luce import fit_mixture, simulate_mixture
from inference.plackett_luce.optimisers import split_merge
from inference.plackett_luce.partitions import adjusted_rand_index
from tests.inference.plackett_luce.samples import three_groups


@pytest.mark.parametrize("shares", [[1.0], [0.6, 0.35, 0.05]])
def test_no_group_is_divided_and_none_is_lost(shares):
    rng = np.random.default_rng(4)
    weights = rng.gamma(0.8, size=(len(shares), 7)) + 0.02
    lists, _ = simulate_mixture(weights, 20_000, shares=shares, length=rng.geometric(0.25, 20_000))
    fit = fit_mixture(lists, sweeps=100, hold_out=False)
    assert fit.shares[fit.shares >= 0.01] == pytest.approx(shares, rel=0.15)


@pytest.mark.parametrize("ties", [False, True])
def test_a_search_that_begins_on_a_sample_ends_with_everyone(monkeypatch, ties):
    monkeypatch.setattr(split_merge, "_LISTS_FOR_SMALL_CLUSTERS", 300)
    monkeypatch.setattr(packing, "_LISTS_FOR_AN_ITEM", 1)
    lists, planted = three_groups()[:2]
    tied = np.zeros_like(lists.tied)
    tied[lists.starts[:-1:3] + 1] = ties
    fit = fit_mixture(replace(lists, tied=tied), sweeps=200)
    assert fit.verdict.trusted
    assert adjusted_rand_index(fit.assignments, planted) > 0.9
