from itertools import count

import numpy as np
import pytest

from inference import (
    InputError,
    Rankings,
    TooBigError,
    fit_mallows,
    mallows_forecast,
    read_rankings,
)
from inference.mallows.people import some_of
from tests.inference.mallows import oracle
from tests.inference.mallows.planted import KINDS, draw, judged, observe, plant


@pytest.mark.parametrize("seed", range(4))
@pytest.mark.parametrize("kind", KINDS)
def test_small_cases_match_a_search_over_all_references(kind, seed):
    _, rankings, posets = plant(kind, 5, 14, 0.75, seed)
    fit = fit_mallows(rankings)
    assert fit.log_likelihood == pytest.approx(oracle.best_of_all(posets, 5), rel=1e-7, abs=1e-6)
    expected = oracle.log_likelihood(posets, fit.orders[0], fit.phis[0])
    assert fit.log_likelihood == pytest.approx(expected, rel=1e-10, abs=1e-12)
    assert fit.search == ("proven" if kind in ("complete", "top", "tied") else "moves")


def test_a_move_that_gains_only_with_another_phi_is_found():
    _, rankings, posets = plant("pairs", 5, 16, 1.0, seed=128)
    best = oracle.best_of_all(posets, 5)
    assert fit_mallows(rankings).log_likelihood == pytest.approx(best, rel=1e-7)


@pytest.mark.parametrize("kind", KINDS)
def test_a_planted_model_is_recovered(kind):
    order, rankings, _ = plant(kind, 8, 6000 if kind == "pairs" else 700, 0.5, seed=5)
    fit = fit_mallows(rankings)
    assert fit.orders[0].tolist() == order
    assert fit.phis[0] == pytest.approx(0.5, abs=0.03)
    assert fit.exact
    assert fit.verdict.trusted


def test_twenty_items_with_no_agreement_are_proven_but_not_trusted():
    fit = fit_mallows(plant("complete", 20, 31, 1.0, seed=0)[1])
    assert fit.search == "proven"
    assert not fit.verdict.trusted
    assert "Random answers" in fit.verdict.sentence


def test_many_tangled_items_get_a_local_search_that_says_so():
    fit = fit_mallows(plant("complete", 60, 9, 0.97, seed=0)[1])
    assert fit.search == "moves"
    assert "not a proven optimum" in fit.verdict.sentence


@pytest.mark.parametrize("kind", ["top", "judges"])
def test_the_interval_of_phi_holds_the_truth_as_often_as_it_claims(kind):
    fits = [fit_mallows(plant(kind, 5, 80, 0.4, seed)[1], starts=1) for seed in range(80)]
    held = [low < 0.4 < high for ((low, high),) in (fit.phi_intervals for fit in fits)]
    widths = [np.diff(fit.phi_intervals[0]) for fit in fits]
    assert np.mean(held) > 0.87
    assert np.mean(widths) == pytest.approx(3.92 * np.std([fit.phis for fit in fits]), rel=0.25)


def test_a_mixtures_intervals_follow_the_curvature_of_its_likelihood():
    rng = np.random.default_rng(0)
    orders = [[0, 1, 2, 3], [3, 1, 2, 0]]
    rankings, posets = observe("top", [draw(orders[n % 2], 0.4, rng) for n in range(300)], rng)
    fit = fit_mallows(rankings, clusters=2)
    kept = np.array([oracle.keeps(4, poset) for poset in posets])

    def height(point):
        first, second = map(oracle.mallows, fit.orders, np.exp(point[:2]), strict=True)
        return np.log(kept @ (point[2] * first + (1 - point[2]) * second)).sum()

    top, steps = np.append(np.log(fit.phis), fit.shares[0]), 1e-4 * np.eye(3)
    corners = [(1, 1), (1, -1), (-1, 1), (-1, -1)]
    bends = [
        [sum(s * t * height(top + s * a + t * b) for s, t in corners) / 4e-8 for a in steps]
        for b in steps
    ]
    errors = np.sqrt(np.diag(np.linalg.inv(-np.array(bends))))[:2]
    assert fit.log_likelihood == pytest.approx(height(top), rel=1e-12)
    assert np.log(fit.phi_intervals[:, 1] / fit.phis) == pytest.approx(1.96 * errors, rel=0.01)


def test_items_that_nobody_separates_hold_their_places_loosely():
    rows = [list("abcd")] * 10 + [list("abdc")] * 10
    firm = fit_mallows(Rankings.from_lists(rows)).firmness
    assert firm.chance[0] == pytest.approx([1, 1, 0.5, 0.5], abs=1e-6)
    assert (firm.best[0].tolist(), firm.worst[0].tolist()) == ([0, 1, 2, 2], [0, 1, 3, 3])


def test_the_ends_of_the_range_of_phi():
    same = fit_mallows(Rankings.from_lists([list("abcd")], counts=[50]))
    assert same.log_likelihood == pytest.approx(0, abs=1e-6)
    assert same.phi_intervals[0] == pytest.approx([0, 3 / 150], rel=1e-3)
    opposed = fit_mallows(Rankings.from_lists([list("abc"), list("cba")]))
    assert opposed.phis[0] == 1
    assert opposed.log_likelihood == pytest.approx(2 * np.log(1 / 6), rel=1e-12)


@pytest.mark.parametrize("kind", ["complete", "top", "tied subset", "judges"])
def test_a_planted_mixture_is_recovered(kind):
    rng = np.random.default_rng(4)
    orders, labels = [[1, 2, 0, 5, 4, 3, 6], [4, 0, 6, 2, 5, 1, 3]], np.arange(600) % 3 // 2
    people = [draw(orders[label], (0.3, 0.4)[label], rng) for label in labels]
    rankings, posets = observe(kind, people, rng, 8 if kind == "judges" else 5)
    fit = fit_mallows(rankings, clusters=2)
    assert fit.orders.tolist() == orders
    assert fit.shares == pytest.approx([2 / 3, 1 / 3], abs=0.05)
    assert fit.phis == pytest.approx([0.3, 0.4], abs=0.07)
    chances = fit.shares[:, None] * list(map(oracle.mallows, orders, fit.phis, strict=True))
    joint = np.array([chances @ oracle.keeps(7, poset) for poset in posets])
    assert fit.assignments.tolist() == joint.argmax(axis=1).tolist()
    assert fit.certainty == pytest.approx(joint.max(axis=1) / joint.sum(axis=1), rel=1e-10)


def test_a_judge_with_a_cycle_is_counted_and_each_answer_is_kept():
    cycle, others = [(0, 1), (1, 2), (2, 0), (0, 3)], [[(0, 1), (1, 2), (0, 1)], [(1, 3), (0, 2)]]
    fit = fit_mallows(judged([cycle, *others], 4))
    assert (fit.judges, fit.cyclic_judges) == (3, 1)
    posets = [[pair] for pair in cycle] + others
    assert fit.log_likelihood == pytest.approx(oracle.best_of_all(posets, 4), rel=1e-7)


def test_a_thorough_search_uses_the_solvers_whatever_they_cost(monkeypatch):
    monkeypatch.setattr("inference.mallows.search.PATIENCE", 0)
    order, rankings, _ = plant("subset", 24, 40, 0.5, seed=0, length=3)
    fit = fit_mallows(rankings, thorough=True)
    assert (fit.search, fit.exact) == ("swaps", True)
    assert fit.log_likelihood > fit_mallows(rankings).log_likelihood
    assert fit.log_likelihood == pytest.approx(fit.score(rankings).sum(), rel=1e-12)
    assert np.corrcoef(np.argsort(order), np.argsort(fit.orders[0]))[0, 1] > 0.7


def test_costly_posets_are_fitted_by_their_pairs_and_estimates_are_marked(monkeypatch):
    monkeypatch.setattr("inference.mallows.search.PATIENCE", 0)
    rng = np.random.default_rng(0)
    people = [draw(range(70), 0.8, rng) for _ in range(40)]
    wide = [item for item in rng.permutation(70).tolist() if item % 2]
    fit = fit_mallows(Rankings.from_lists([wide, *people[1:]], items=range(70), lists="subset"))
    assert (fit.search, fit.exact, fit.estimated) == ("pairs", False, 1)
    assert 0 < fit.stderr < 0.1
    assert fit.phis[0] == pytest.approx(0.8, abs=0.02)
    assert not fit.verdict.trusted


def test_a_sum_that_runs_out_of_time_is_estimated_from_a_sample_or_left_out(monkeypatch):
    monkeypatch.setattr("inference.mallows.search.PATIENCE", 0)
    monkeypatch.setattr("inference.mallows.total.clock", count().__next__)
    rankings = plant("subset", 24, 200, 0.7, seed=0, length=4)[1]
    fit = fit_mallows(rankings, starts=1)
    assert (fit.exact, fit.estimated) == (False, 200 - 45)
    assert abs(fit.log_likelihood - fit.score(rankings).sum()) < 3 * fit.stderr < 30
    monkeypatch.setattr("inference.mallows.total.SUMMING_SECONDS", 5)
    assert np.isnan(fit_mallows(rankings, starts=1).log_likelihood)


def test_scoring_that_would_pass_its_limit_is_refused_after_a_tenth_of_it(monkeypatch):
    monkeypatch.setattr("inference.mallows.solver_calls.clock", (ticks := count()).__next__)
    rankings = plant("subset", 70, 200, 0.7, seed=0, length=3)[1]
    model = fit_mallows(plant("top", 70, 50, 0.7, seed=0)[1])
    with pytest.raises(TooBigError, match=r"about 2\d\d s, where 120 s"):
        model.score(rankings)
    assert next(ticks) < 20
    assert len(model.scores(rankings, time_limit=250).logs) == 200


def test_the_forecast_tells_hours_from_seconds():
    rng = np.random.default_rng(0)
    rows = [rng.permutation(100)[:30].tolist() for _ in range(5000)]
    quick = mallows_forecast(Rankings.from_lists(rows, lists="top"))
    wide = Rankings.from_lists(rows, lists="subset")
    usual, thorough = mallows_forecast(wide), mallows_forecast(wide, thorough=True)
    assert quick.seconds < 10 < usual.seconds < 600
    assert thorough.seconds > 3600
    assert (usual.by_pairs, thorough.by_pairs) == (True, False)


@pytest.mark.parametrize("kind", ["judges", "complete"])
def test_the_threads_do_not_change_the_result(monkeypatch, kind):
    monkeypatch.setattr("inference.mallows.search._SHORT_ROUND", (0, 1e9))
    monkeypatch.setattr("inference.mallows.lattices._EDGES_IN_A_TASK", 2e4)
    _, rankings, _ = plant(kind, 9, 60, 0.7, seed=0)
    one, three = (fit_mallows(rankings, clusters=2, starts=3, threads=n) for n in (1, 3))
    assert one.log_likelihood == three.log_likelihood
    assert np.array_equal(one.phis, three.phis)
    assert np.array_equal(one.firmness.chance, three.firmness.chance)


@pytest.mark.parametrize("kind", ["top", "tied"])
def test_starts_that_begin_on_samples_reach_the_same_optimum(monkeypatch, kind):
    rng = np.random.default_rng(0)
    orders = [rng.permutation(9).tolist() for _ in range(2)]
    whole = [draw(orders[person % 4 == 0], 0.6, rng) for person in range(6000)]
    rankings = observe(kind, whole, rng, length=7)[0]
    monkeypatch.setattr("inference.mallows.search._SHORT_ROUND", (0, 1e9))
    plain, sizes = fit_mallows(rankings, clusters=2, starts=4), []

    def noted(*arguments):
        few = some_of(*arguments)
        sizes.append(few.counts.sum())
        return few

    monkeypatch.setattr("inference.mallows.search.some_of", noted)
    monkeypatch.setattr("inference.mallows.search._SAMPLED_FOR_A_CLUSTER", 1)
    one, three = (fit_mallows(rankings, clusters=2, starts=4, threads=n) for n in (1, 3))
    assert max(sizes) < 1000
    assert len(set(sizes)) > 1
    assert one.orders.tolist() == plain.orders.tolist() == orders
    assert one.log_likelihood == three.log_likelihood
    assert one.log_likelihood == pytest.approx(plain.log_likelihood, rel=1e-8)


def test_progress_can_stop_the_search(monkeypatch):
    monkeypatch.setattr("inference.work._REPORT_EVERY", 0)

    def stop(done, stage):
        if done > 0.3:
            raise KeyboardInterrupt

    with pytest.raises(KeyboardInterrupt):
        fit_mallows(plant("judges", 6, 20, 0.5, seed=0)[1], progress=stop)


def test_scores_match_items_by_label():
    fit = fit_mallows(Rankings.from_lists([list("abc"), list("abc"), list("bac")]))
    expected = oracle.log_likelihood([[(2, 0), (2, 1)]], fit.orders[0], fit.phis[0])
    assert fit.mean_score(Rankings.from_lists([["c"]])) == pytest.approx(expected, rel=1e-12)
    with pytest.raises(InputError, match='"z"'):
        fit.score(Rankings.from_lists([["z"]]))


@pytest.mark.parametrize(
    ("rows", "lists", "options", "message"),
    [
        ([["a"], ["b"]], "subset", {}, "nothing to fit"),
        ([["a"], ["b", "c"]], None, {}, "missing item"),
        ([list("abc")], None, {"clusters": 2}, "from 1 to 1"),
        ([list("abc")], None, {"starts": 0}, "starts"),
        ([list("ab"), list("bc")], "subset", {"clusters": 2}, "names the judge"),
    ],
)
def test_bad_input_is_refused_with_its_cause(rows, lists, options, message):
    with pytest.raises(InputError, match=message):
        fit_mallows(Rankings.from_lists(rows, lists=lists), **options)


def test_too_many_items_are_refused():
    with pytest.raises(TooBigError, match="5,000"):
        fit_mallows(Rankings.from_lists([range(5001)]))


def test_the_beaches(shared):
    fit = fit_mallows(read_rankings(shared / "data/pairwise/beaches.csv"))
    assert fit.log_likelihood >= -595.8373
    assert fit.phis[0] == pytest.approx(0.639326, abs=1e-5)
    assert fit.references[0][:4] == ["9", "6", "3", "11"]
