import io
import itertools
from collections import Counter

import numpy as np
import pytest

from inference.errors import InputError
from inference.plackett_luce import Draws, simulate_mixture, split_rankings
from inference.plackett_luce.holdout import compare
from inference.plackett_luce.samplers.recording import Record
from inference.rankings import Rankings
from tests.inference.plackett_luce import oracles

WEIGHTS = np.array([[5.0, 3, 2], [1, 1, 8], [1, 2, 1]])
MIXTURES = [(np.array([1.0, 3]), WEIGHTS[:2]), (np.ones(1), WEIGHTS[2:])]
CLOSED = Draws.of(("a", "b", "c"), "top", MIXTURES)
OPEN = Draws.of(("a", "b"), "open", MIXTURES)


def test_lists_are_matched_by_label_and_averaged_over_draws():
    exact = [oracles.log_chance(p, [1 / 8, 3 / 8, 1 / 2], WEIGHTS) for p in ([[2], [0]], [[0]])]
    assert CLOSED.score(Rankings.from_lists([["c", "a"], ["a"]])) == pytest.approx(exact)


def test_a_closed_model_names_the_items_that_it_cannot_score():
    with pytest.raises(InputError, match='"z"'):
        CLOSED.score(Rankings.from_lists([["a", "z"]]))


def test_an_open_model_s_lists_with_new_items_sum_to_one():
    lists = [*itertools.permutations("ab", 2), *("ax", "bx", "xa", "xb", "xy")]
    scores = OPEN.score(Rankings.from_lists([list(pair) for pair in lists]))
    assert np.exp(scores).sum() == pytest.approx(1)


def test_draws_survive_storage_without_pickle():
    file = io.BytesIO()
    np.savez(file, **OPEN.to_arrays())
    file.seek(0)
    rebuilt, lists = Draws.from_arrays(np.load(file)), Rankings.from_lists([["b", "new"]])
    assert (rebuilt.items, rebuilt.lists, len(rebuilt)) == (("a", "b"), "open", 2)
    assert rebuilt.score(lists) == OPEN.score(lists)


def test_kept_draws_are_thinned_to_a_bounded_size():
    record = Record()
    for _ in range(50):
        record.keep((np.ones(2), np.ones((2, 100))), cells=1000)
    assert 2 < len(record.mixtures) <= 5


def test_simulated_lists_come_as_often_as_the_model_says():
    rankings, labels = simulate_mixture(WEIGHTS, 20_000, shares=[1, 3, 4], length=2)
    assert np.bincount(labels) / 20_000 == pytest.approx([1 / 8, 3 / 8, 1 / 2], abs=0.015)
    for (first, second), count in Counter(map(tuple, rankings.picks.reshape(-1, 2))).items():
        exact = oracles.log_chance([[first], [second]], [1 / 8, 3 / 8, 1 / 2], WEIGHTS)
        assert count / 20_000 == pytest.approx(np.exp(exact), abs=0.012)


def test_an_item_of_no_weight_is_never_simulated():
    assert set(simulate_mixture([1, 0, 1], 50)[0].picks) == {0, 2}


@pytest.mark.parametrize("seed", [None, 1])
def test_a_split_holds_out_a_fifth_and_loses_nobody(seed):
    train, test = split_rankings(
        Rankings.from_lists([["a"], ["b"], ["c"]], counts=[4, 7, 9]), seed=seed
    )
    assert test.total == 4
    assert Counter(train.first_choices()) + Counter(test.first_choices()) == {
        "a": 4,
        "b": 7,
        "c": 9,
    }
    if seed is None:
        assert test.first_choices() == {"a": 0, "b": 2, "c": 2}


@pytest.mark.parametrize(("count", "clear"), [(1, False), (4, True)])
def test_a_gain_on_few_lists_must_be_larger_to_count(count, clear):
    score = compare(np.array([1.0, 2, 3]), np.zeros(3), np.full(3, count))
    assert score.gain > 3 * score.stderr
    assert score.clearly_better(3 * count) == clear
