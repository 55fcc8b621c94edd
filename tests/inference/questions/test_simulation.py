from collections import Counter

import numpy as np
import pytest

from inference import InputError, TooBigError, simulate
from tests.inference.mallows import oracle
from tests.inference.questions import models


@pytest.mark.parametrize("lists", ["top", "subset"])
@pytest.mark.parametrize("make", [models.mallows, models.plackett_luce])
def test_lists_come_as_often_as_the_model_says(make, lists):
    model, chances = make()
    rankings, clusters = simulate(model, 60_000, length=3, lists=lists)
    assert rankings.lists == lists
    assert clusters.mean() == pytest.approx(0.3, abs=0.01)
    for row, count in Counter(map(tuple, rankings.picks.reshape(-1, 3).tolist())).items():
        kept = oracle.keeps(6, oracle.relations_of(row, 6, lists))
        expected = 60_000 * models.SHARES @ chances @ kept / (20 if lists == "subset" else 1)
        assert abs(count - expected) < 4.5 * np.sqrt(expected) + 2


def test_an_open_set_gives_new_items_and_never_those_of_weight_zero():
    rankings, _ = simulate(models.open_mixture(), 5000, length=2)
    firsts = rankings.first_choices()
    assert rankings.lists == "open"
    assert "c" not in rankings.items
    assert 1 - (firsts["a"] + firsts["b"]) / 5000 == pytest.approx(0.29, abs=0.03)


def test_the_seed_fixes_the_lists():
    first, again, other = (simulate(models.mallows()[0], 50, seed=n).rankings for n in (1, 1, 2))
    assert first.complete
    assert np.array_equal(first.picks, again.picks)
    assert not np.array_equal(first.picks, other.picks)


def test_bad_requests_are_refused():
    with pytest.raises(InputError, match="from 1 to 6"):
        simulate(models.mallows()[0], length=7)
    with pytest.raises(TooBigError, match="up to 3,333,333 lists"):
        simulate(models.mallows()[0], 10**7)
    with pytest.raises(InputError, match="not subsets"):
        simulate(models.open_mixture(), lists="subset")
