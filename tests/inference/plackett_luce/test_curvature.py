"""The intervals of groups, where there are enough lists to take them from the curvature."""

import numpy as np
import pytest

from inference.plackett_luce import fit_groups, simulate_mixture
from inference.plackett_luce.models import groups

WEIGHTS = np.array([[8, 4, 2, 1, 1, 0.002], [1, 2, 3, 6, 4, 0.002]])
WEIGHTS /= WEIGHTS.sum(axis=1, keepdims=True)


def fit(people, seed=0, clusters=2):
    rankings, _ = simulate_mixture(WEIGHTS, people, shares=[2, 1], length=3, seed=seed)
    return fit_groups(rankings, clusters=clusters, restarts=2, threads=1)


def test_they_are_those_of_a_long_gibbs_run(monkeypatch):
    quick = fit(4000)
    monkeypatch.setattr(groups, "draws_near", lambda *_: None)
    monkeypatch.setattr(groups, "_INTERVAL_SWEEPS", 10_000)
    slow = fit(4000)
    assert not quick.traces
    assert quick.upper - quick.lower == pytest.approx(slow.upper - slow.lower, rel=0.3)
    gaps = np.abs([quick.lower - slow.lower, quick.upper - slow.upper])
    assert (gaps < 0.25 * (slow.upper - slow.lower)).all()
    assert quick.co_clustering == pytest.approx(slow.co_clustering, abs=0.02)


def test_they_hold_the_truth_as_often_as_they_claim():
    fits = [fit(3000, seed) for seed in range(20)]
    assert not any(each.traces for each in fits)
    held = [(each.lower < WEIGHTS) & (each.upper > WEIGHTS) for each in fits]
    assert 0.9 < np.mean(held) < 0.99


@pytest.mark.parametrize(("people", "clusters"), [(60, 2), (3000, 4)])
def test_few_lists_or_groups_that_blur_are_left_to_the_sampler(people, clusters):
    assert fit(people, clusters=clusters).traces
