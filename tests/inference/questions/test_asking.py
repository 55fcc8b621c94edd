import math
from itertools import combinations, pairwise

import numpy as np
import pytest

from inference import Draws, InputError, Rankings, ask, fit_groups, simulate_mixture
from tests.inference.mallows import oracle
from tests.inference.mallows.planted import KINDS, judged, plant
from tests.inference.questions import models


def random_relations(seed, most=7):
    rng = np.random.default_rng(seed)
    pairs = list(combinations(rng.permutation(6).tolist(), 2))
    return [pairs[at] for at in rng.choice(15, rng.integers(1, most), replace=False)]


def single(weights):
    items = tuple(map(str, range(len(weights))))
    return Draws.of(items, "top", [(np.ones(1), np.array([weights], float))])


@pytest.fixture
def estimating(monkeypatch):
    monkeypatch.setattr("inference.questions.race.MOST_EDGES", 0)


@pytest.mark.parametrize("make", [models.mallows, models.plackett_luce])
def test_answers_match_a_sum_over_all_rankings(make):
    model, chances = make()
    for relations in map(random_relations, range(40)):
        answer, expected = ask(model, models.named(relations)), chances @ oracle.keeps(6, relations)
        assert [each.probability for each in answer.clusters] == pytest.approx(expected, rel=1e-11)
        assert answer.overall.probability == pytest.approx(models.SHARES @ expected, rel=1e-11)
        assert answer.overall.exact


def test_estimates_are_within_their_errors(estimating):
    model, chances = models.plackett_luce()
    for relations in map(random_relations, range(12)):
        overall = ask(model, models.named(relations)).overall
        expected = math.log(models.SHARES @ chances @ oracle.keeps(6, relations))
        assert not overall.exact
        assert abs(overall.log_probability - expected) < 4 * overall.stderr < 0.05


def test_a_poset_that_is_too_wide_is_estimated_alike_on_any_threads():
    weights, relations = np.geomspace(0.1, 3, 41), [(item, 40) for item in range(40)]
    times = np.linspace(0, 60, 200_001)
    density = (-np.expm1(-np.outer(times, weights[:40]))).prod(axis=1) * 3 * np.exp(-3 * times)
    one, two = (ask(single(weights), relations, threads=n).overall for n in (1, 2))
    assert one == two
    assert not one.exact
    assert abs(one.log_probability - math.log(np.trapezoid(density, times))) < 4 * one.stderr


def test_wide_posets_with_easy_shapes_stay_exact():
    model = single([1.0] * 400)
    star, chain = [(0, item) for item in range(1, 400)], list(pairwise(range(400)))
    apart = [(item, item + 200) for item in range(200)]
    expected = [-math.log(400), -math.lgamma(401), -200 * math.log(2)]
    found = [ask(model, relations).overall for relations in (star, chain, apart)]
    assert [each.log_probability for each in found] == pytest.approx(expected, rel=1e-12)
    assert all(each.exact for each in found)


@pytest.mark.parametrize("most_edges", [0, 1e6])
def test_an_item_of_weight_zero_is_above_nothing(monkeypatch, most_edges):
    monkeypatch.setattr("inference.questions.race.MOST_EDGES", most_edges)
    expected = {"a > b": [0.5, 1], "b > c": [1, 0], "c > b": [0, 0], "a > b > c": [0.5, 0]}
    for poset, chances in expected.items():
        answer = ask(models.open_mixture(), poset)
        assert [each.probability for each in answer.clusters] == pytest.approx(chances)
        assert answer.overall.probability == pytest.approx(models.SHARES @ chances)


def test_two_orders_and_ranking_neither_make_a_whole():
    forward, backward = (ask(models.open_mixture(), poset) for poset in ("b > c", "c > b"))
    assert forward.unranked == backward.unranked == pytest.approx(0.3)
    assert forward.overall.probability + backward.overall.probability == pytest.approx(0.7)


def test_the_interval_comes_from_the_draws():
    shares = np.linspace(0.2, 0.6, 401)
    draws = Draws.of(("a", "b"), "top", [(np.ones(1), np.array([[s, 1 - s]])) for s in shares])
    overall = ask(draws, "a > b").overall
    assert (overall.probability, *overall.interval) == pytest.approx((0.4, 0.21, 0.59))


def test_each_fitted_group_has_an_interval_around_its_truth():
    rankings, _ = simulate_mixture([[9, 3, 1, 1, 1], [1, 1, 1, 3, 9]], 1500, shares=[2, 1])
    answer = ask(fit_groups(rankings, clusters=2), "Item 1 > Item 5")
    for cluster, truth in zip(answer.clusters, (0.9, 0.1), strict=True):
        low, high = cluster.interval
        assert truth - 0.08 < low < cluster.probability < high < truth + 0.08


@pytest.mark.parametrize("kind", KINDS)
def test_the_tally_matches_the_rankings_that_each_person_allows(kind):
    _, rankings, posets = plant(kind, 6, 60, 1.0, seed=0)
    allowed = np.array([oracle.keeps(6, poset) for poset in posets])
    for seed in range(15):
        relations = random_relations(seed, most=4)
        kept = oracle.keeps(6, relations)
        agree, disagree = ((~(allowed & each).any(axis=1)).sum() for each in (~kept, kept))
        found = ask(single([1] * 6), relations, rankings).data
        assert found[:3] == (agree, disagree, 60 - agree - disagree)


def test_the_tally_applies_counts_and_leaves_cycles_undecided():
    rankings = Rankings.from_lists([[0], [1, 0], [2]], counts=[5, 3, 2], lists="top")
    assert ask(single([1] * 3), "0 > 1", rankings).data == (5, 3, 2, "lists")
    judges = judged([[(0, 1), (1, 0)], [(0, 2), (2, 1)]], 3)
    assert ask(single([1] * 3), "0 > 1", judges).data == (1, 0, 1, "judges")


@pytest.mark.parametrize(
    ("poset", "message"),
    [("a1 > b", 'no item "a1". Did you mean "a"'), ("a > b > a", "cycle"), ([], "no relations")],
)
def test_bad_posets_are_refused(poset, message):
    with pytest.raises(InputError, match=message):
        ask(models.mallows()[0], poset)


def test_a_list_of_typed_lines_is_a_poset_but_a_list_of_items_is_not():
    model = single([3.0, 2.0, 1.0])
    a, b, c = model.items
    assert ask(model, [f"{a} > {b}", f"{a} > {c}"]).overall.probability == pytest.approx(0.5)
    with pytest.raises(InputError, match="pair of items"):
        ask(model, [a, b])


def test_the_lists_of_another_file_are_refused():
    model = single([3.0, 2.0, 1.0])
    others, _ = simulate_mixture(np.ones((1, 2)), 5, items=["this", "that"])
    with pytest.raises(InputError, match="none of the model's items"):
        ask(model, [model.items[:2]], others)
