import json
from dataclasses import replace

import numpy as np
import pytest

from inference.errors import InputError
from inference.formats import read_rankings
from inference.packing import pack
from inference.plackett_luce import fit_plackett_luce, simulate_mixture
from inference.plackett_luce.optimisers import newton
from inference.plackett_luce.optimisers.runaways import find_runaways
from tests.inference.plackett_luce import oracles
from tests.inference.plackett_luce.samples import rankings_of


@pytest.mark.parametrize("case", range(4))
def test_real_ballots_give_the_values_of_other_programs(shared, case):
    fits = json.loads((shared / "data/fits.json").read_text())
    known = fits["plackett_luce_maximum_likelihood"][case]
    fit = fit_plackett_luce(read_rankings(shared / "data" / known["file"], lists=known["lists"]))
    assert fit.log_likelihood == pytest.approx(known["log_likelihood"], rel=1e-12)
    assert dict(zip(fit.items, fit.weights, strict=True)) == pytest.approx(known["weights"])
    if errors := known.get("stderr_of_log_weight_against_first_item"):
        assert fit.stderr_against(fit.items[0]) == pytest.approx(errors, rel=1e-5)


@pytest.mark.parametrize(("meaning", "items"), [("top", 5), ("subset", 5), ("top", 18)])
def test_with_ties_the_fit_is_the_peak_and_the_errors_are_its_curvature(meaning, items):
    rng = np.random.default_rng(1)
    lists = [oracles.with_ties(rng, rng.permutation(items)[:4], 0.35) for _ in range(60)]
    counts = rng.integers(1, 9, 60)
    fit = fit_plackett_luce(rankings_of(lists, items, meaning, counts))
    information = np.linalg.pinv(fit.covariance, rcond=1e-10, hermitian=True)
    for direction in rng.normal(size=(3, items)):
        direction -= direction @ fit.weights
        down, peak, up = (
            oracles.log_likelihood(lists, counts, fit.weights * np.exp(s), meaning == "subset")
            for s in np.outer([-1e-3, 0, 1e-3], direction)
        )
        assert fit.log_likelihood == pytest.approx(peak, rel=1e-12)
        assert abs(up - down) < 1e-6
        assert (2 * peak - up - down) / 1e-6 == pytest.approx(
            direction @ information @ direction, rel=1e-3
        )


def test_two_items_give_the_binomial_answer():
    fit = fit_plackett_luce(rankings_of([[[0], [1]], [[1], [0]]], 2, counts=[30, 10]))
    assert fit.weights == pytest.approx([0.75, 0.25])
    assert fit.stderr_against("0")[1] == pytest.approx((1 / 30 + 1 / 10) ** 0.5, rel=1e-4)
    assert fit.verdict.trusted


def test_an_unbeaten_item_is_named_and_the_answer_is_bayesian():
    fit = fit_plackett_luce(rankings_of([[[0], [1]]], 2, counts=[8]))
    assert fit.weights == pytest.approx([0.9, 0.1], abs=0.02)  # the mean of Beta(9, 1)
    assert fit.runaways.unbeaten + fit.runaways.winless in (("0",), ("1",))
    assert "Bayesian" in fit.verdict.sentence


def test_the_cause_is_the_odd_item_and_not_the_many():
    lists = [[[3], [a], [b], [c]] for a, b, c in ([0, 1, 2], [2, 1, 0])] + [[[0], [4]]]
    runaways = find_runaways(pack(rankings_of(lists, 6), "subset"))
    assert (runaways.unbeaten, runaways.winless, runaways.apart) == (("3",), ("4",), ("5",))


@pytest.mark.parametrize("meaning", ["top", "subset"])
def test_a_maximum_exists_exactly_when_wins_link_every_item(meaning):
    rng, seen = np.random.default_rng(0), set()
    for _ in range(400):
        items = rng.choice([3, 5, 18])
        lists = oracles.random_lists(rng, items, rng.integers(1, 7), rng.choice([0, 0.5]))
        if items == 18 and meaning == "top":
            lists = [oracles.with_ties(rng, rng.permutation(18)[:8], 0.3) for _ in range(6)]
        linked = oracles.beats(lists, items, meaning == "subset").all()
        assert (find_runaways(pack(rankings_of(lists, items), meaning)) is None) == linked
        seen.add(linked)
    assert seen == {True, False}


def test_the_posterior_of_much_data_sits_on_the_maximum():
    rankings, _ = simulate_mixture([5, 3, 2, 1], 3000)
    fit = fit_plackett_luce(rankings, posterior=True, sweeps=1000)
    assert fit.posterior.weights.mean(axis=0) == pytest.approx(fit.weights, rel=0.01)
    assert np.log(fit.posterior.weights).std(axis=0) == pytest.approx(fit.stderr, rel=0.2)
    assert fit.diagnostics["log_likelihood"].rhat < 1.05


def test_very_many_items_are_fitted_without_the_matrix(monkeypatch):
    rankings, _ = simulate_mixture(np.linspace(1, 4, 120), 2000, length=6)
    dense = fit_plackett_luce(rankings)
    monkeypatch.setattr(newton, "DENSE_ITEMS", 10)
    sparse = fit_plackett_luce(rankings)
    assert sparse.covariance is None
    assert sparse.weights == pytest.approx(dense.weights, rel=1e-5)
    assert sparse.stderr == pytest.approx(dense.stderr, rel=0.1)


def test_errors_without_the_matrix_allow_for_weak_links(monkeypatch):
    within = (
        np.random.default_rng(0).integers(20, size=(4000, 2)) + np.arange(4000)[:, None] % 2 * 20
    )
    between = [(k, 20 + k) for k in range(4)] + [(24 + k, 4 + k) for k in range(4)]
    rankings = rankings_of([[[a], [b]] for a, b in [*within, *between] if a != b], 40, "subset")
    dense = fit_plackett_luce(rankings)
    monkeypatch.setattr(newton, "DENSE_ITEMS", 10)
    assert dense.stderr.min() > 2 * np.sqrt(4 / 190)  # twice what an item's own games leave
    assert fit_plackett_luce(rankings).stderr == pytest.approx(dense.stderr, rel=0.25)


def test_incomplete_lists_need_a_meaning():
    with pytest.raises(InputError, match="missing item"):
        fit_plackett_luce(replace(rankings_of([[[0]], [[1]]], 3), lists=None))


def test_lists_that_order_nothing_are_refused():
    with pytest.raises(InputError, match="nothing to fit"):
        fit_plackett_luce(rankings_of([[[0, 1]], [[2]]], 3, "subset"))


@pytest.mark.parametrize(("copies", "trusted"), [(1, False), (500, True)])
def test_items_that_are_alike_are_trusted_to_be_so_only_on_many_lists(copies, trusted):
    fit = fit_plackett_luce(read_rankings([list("abc"), list("cba"), list("bac")] * copies))
    assert fit.verdict.trusted == trusted
