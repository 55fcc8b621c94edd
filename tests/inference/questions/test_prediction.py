import numpy as np
import pytest

from inference import Draws, InputError, predict
from tests.inference.mallows import oracle
from tests.inference.questions import models

UNTIED = [[], [4], [2, 0, 3], [5, 4, 3, 2, 1], [5, 4, 3, 2, 1, 0]]
TIED = [[[4, 1]], [2, [5, 0, 3], 1], [[0, 1], [4, 2]], [3, [0, 1, 2, 4, 5]]]


@pytest.mark.parametrize("row", UNTIED + TIED)
@pytest.mark.parametrize("lists", ["top", "subset"])
@pytest.mark.parametrize("make", [models.mallows, models.plackett_luce])
def test_predictions_match_a_sum_over_all_rankings(make, lists, row):
    model, chances = make()
    joint = models.SHARES[:, None] * chances * oracle.keeps(6, oracle.relations_of(row, 6, lists))
    rest = set(range(6)) - set(np.hstack([[], *row]))
    leads = {item: oracle.keeps(6, [(item, other) for other in rest - {item}]) for item in rest}
    expected = {models.ITEMS[item]: (joint @ leads[item]).sum() / joint.sum() for item in rest}
    found = predict(model, [np.take(models.ITEMS, place).tolist() for place in row], lists=lists)
    assert found.next_choices == pytest.approx(expected, rel=1e-10)
    assert list(found.next_choices) == sorted(expected, key=expected.get, reverse=True)
    assert found.clusters == pytest.approx(joint.sum(axis=1) / joint.sum(), rel=1e-10)
    assert np.exp(found.log_probability) == pytest.approx(joint.sum(), rel=1e-10)


def test_a_tie_may_be_typed_unless_that_text_is_an_item():
    model = Draws.of(("a", "b", "a=b", "c"), "top", [(np.ones(1), np.ones((1, 4)))])
    assert list(predict(model, ["a=b"]).next_choices) == ["a", "b", "c"]
    assert list(predict(model, ["a=c"]).next_choices) == ["b", "a=b"]
    assert repr(predict(model, ["a=b = c", "b"])) == "<Prediction\nNext choice: a (100.0%)>"


def test_an_open_set_has_new_items_and_clusters_that_a_list_rules_out():
    found = predict(models.open_mixture(), ["b"])
    assert found.clusters == [1, 0]
    assert (found.next_choices["a"], found.new_item) == pytest.approx((2 / 3, 1 / 3))


@pytest.mark.parametrize(
    ("choices", "message"),
    [(["c"], "No cluster"), (["a", "a"], "more than once"), (["z"], "no item"), ("a", "a list")],
)
def test_bad_lists_are_refused(choices, message):
    with pytest.raises(InputError, match=message):
        predict(models.open_mixture(), choices)
