import math

import numpy as np
import pytest

from inference.packing import pack
from inference.plackett_luce.kernels.likelihood import log_likelihoods
from inference.plackett_luce.kernels.sufficient_statistics import expect
from tests.inference.plackett_luce import oracles
from tests.inference.plackett_luce.samples import rankings_of


def scores(lists, shares, weights, meaning="top"):
    packed = pack(rankings_of(lists, weights.shape[1]), meaning)
    return log_likelihoods(packed.table, np.asarray(shares, float), weights)[packed.rows]


@pytest.mark.parametrize("meaning", ["top", "subset"])
@pytest.mark.parametrize(("items", "clusters", "ties"), [(5, 1, 0.4), (6, 9, 0), (24, 27, 0.08)])
@pytest.mark.parametrize("spread", [1, 40])
def test_scores_match_exact_arithmetic(meaning, items, clusters, ties, spread):
    rng = np.random.default_rng(items + spread)
    lists = [places[:7] for places in oracles.random_lists(rng, items, 12, ties)]
    shares = rng.dirichlet(np.ones(clusters))
    weights = np.exp(spread * rng.normal(size=(clusters, items)).clip(-2.5, 2.5))
    exact = [oracles.log_chance(places, shares, weights, meaning == "subset") for places in lists]
    assert scores(lists, shares, weights, meaning) == pytest.approx(exact, rel=1e-9, abs=1e-9)


def test_a_long_list_does_not_underflow():
    everything = [[[item] for item in range(400)]]
    assert scores(everything, [1], np.ones((1, 400))) == pytest.approx(-math.lgamma(401))


def test_choices_after_nearly_all_the_weight_is_gone_keep_their_digits():
    weights = np.array([[1.0, *[1e-30] * 40]])
    assert scores([[[0], [1], [2]]], [1], weights) == pytest.approx(-math.log(40 * 39))


def test_a_cluster_that_gives_an_item_no_weight_cannot_list_it():
    weights = np.array([[0.0, 1, 1], [1, 1, 2]])
    assert scores([[[0]]], [0.5, 0.5], weights) == pytest.approx(math.log(0.5 * 0.25))
    assert scores([[[0]]], [1], weights[:1]) == -math.inf


@pytest.mark.parametrize("size", [2, 8, 9, 40, 700])
@pytest.mark.parametrize("rest", [1e-12, 0.01, 1, 300, 1e45])
def test_a_tie_of_any_size_matches_its_closed_form(size, rest):
    weights = np.append(np.ones(size), rest)[None]
    exact = oracles.log_equal_tie(size, 1, rest)
    assert scores([[list(range(size))]], [1], weights) == pytest.approx(exact, rel=1e-8, abs=1e-8)


def test_a_last_tie_is_the_same_as_leaving_its_items_out():
    packed = pack(rankings_of([[[2], [0]], [[2], [0], [3, 1]], [[2], [0], [1, 3]]], 4), "top")
    assert packed.table.counts.tolist() == [3]
    assert not packed.table.has_tie.any()


@pytest.mark.parametrize("meaning", ["top", "subset"])
@pytest.mark.parametrize(("items", "ties"), [(6, 0), (6, 0.5), (30, 0.1), (30, 0.9)])
def test_expected_statistics_give_the_gradient(meaning, items, ties):
    rng = np.random.default_rng(items)
    lists = oracles.random_lists(rng, items, 15, ties)
    table = pack(rankings_of(lists, items, counts=range(1, 16)), meaning).table
    shares, weights = rng.dirichlet(np.ones(10)), rng.dirichlet(np.ones(items), 10)
    expected, nudge = expect(table, shares, weights), 1e-5 * rng.normal(size=weights.shape)
    up, down = (log_likelihoods(table, shares, weights * np.exp(s * nudge)) for s in (1, -1))
    slope = ((expected.wins - weights * expected.times) * nudge).sum()
    assert slope == pytest.approx((up - down) @ table.counts / 2, rel=1e-5)
    assert expected.sizes.sum() == pytest.approx(120)
