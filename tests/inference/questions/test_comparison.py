from unittest.mock import Mock

import numpy as np
import pytest

from inference import (
    Draws,
    InputError,
    Rankings,
    TooBigError,
    compare_models,
    fit_mallows,
    fit_plackett_luce,
    simulate_mixture,
    split_rankings,
)
from inference.questions.comparison import score_judges, split_people
from inference.work import Work
from tests.inference.mallows import oracle
from tests.inference.mallows.planted import judged, plant

BOTH = ["plackett-luce", "mallows"]


@pytest.mark.parametrize("kind", ["top", "tied subset", "judges"])
def test_mallows_wins_on_its_own_data(kind):
    comparison = compare_models(plant(kind, 8, 10_000, 0.35, seed=0)[1], models=BOTH)
    best, other = comparison.standings
    assert (best.model, best.difference, other.clearly_worse) == ("mallows", 0, True)
    assert (comparison.fitted, comparison.held_out) == (8000, 2000)


def test_a_model_that_is_too_big_is_not_tried_again_with_clusters(monkeypatch):
    monkeypatch.setattr(
        "inference.MallowsModel.scores", scores := Mock(side_effect=TooBigError("No"))
    )
    comparison = compare_models(
        plant("top", 5, 100, 0.5, seed=0)[1], models=[*BOTH, "mallows 3", "groups 2"]
    )
    assert comparison.left_out == {"mallows": "No", "mallows 3": "No"}
    assert scores.call_count == 1


def test_the_difference_and_its_error_come_from_the_same_held_out_lists():
    rankings, _ = simulate_mixture([30, 3, 2.5, 2, 0.1], 1000)
    train, test = split_rankings(rankings, seed=3)
    gaps = fit_mallows(train).score(test) - fit_plackett_luce(train).score(test)
    _, worse = compare_models(rankings, models=BOTH, seed=3).standings
    assert worse.model == "mallows"
    expected = gaps.mean(), gaps.std(ddof=1) / np.sqrt(200)
    assert (worse.difference, worse.stderr) == pytest.approx(expected, rel=1e-9)


def test_judges_are_held_out_whole():
    train, test = split_people(plant("judges", 6, 50, 0.5, seed=0)[1], seed=0)
    assert len(set(test.judges)) == 10
    assert set(train.judges) == set(range(50)) - set(test.judges)


def test_plackett_luce_scores_a_judge_by_the_poset_as_mallows_does():
    weights, cycle = np.array([1.0, 2, 3, 4, 5, 6]), [(0, 1), (1, 0), (2, 3)]
    posets = plant("judges", 6, 30, 0.8, seed=0)[2]
    rankings, chances = judged([*posets, cycle], 6), oracle.plackett_luce(weights)
    draws = Draws.of(rankings.items, "subset", [(np.ones(1), weights[None])])
    expected = [chances @ oracle.keeps(6, poset) for poset in posets] + [1 / 3 * 2 / 3 * 3 / 7]
    logs = score_judges(draws, rankings, 0, Work()).logs
    assert logs == pytest.approx(np.log(expected), rel=1e-11)


def test_models_that_would_score_other_events_are_left_out_with_the_reason():
    judges = plant("judges", 6, 40, 0.5, seed=0)[1]
    assert "not of judges" in compare_models(judges, models=[*BOTH, "groups"]).left_out["groups"]
    rows = [["a", f"rare {number}"] for number in range(20)]
    with pytest.raises(InputError, match=r"Fewer than two.*gives a new item no chance"):
        compare_models(Rankings.from_lists(rows, lists="open"), models=BOTH)
    with pytest.raises(InputError, match="only that each is some new item"):
        compare_models(Rankings.from_lists(rows, lists="top"), models=["mallows", "nonparametric"])


@pytest.mark.parametrize(
    ("models", "message"),
    [
        (["mallows", "borda"], "no model"),
        (["mixture 2"], "no model"),
        (["mallows, Mallows 1"], "not 1"),
    ],
)
def test_bad_names_are_refused(models, message):
    with pytest.raises(InputError, match=message):
        compare_models(plant("top", 4, 20, 0.5, seed=0)[1], models=models)
