import pytest

from inference.formats import summarise
from inference.rankings import Rankings


@pytest.mark.parametrize(
    ("lists", "wins"),
    [("top", [[0, 3, 3], [2, 0, 2], [0, 0, 0]]), ("subset", [[0, 3, 3], [0, 0, 0], [0, 0, 0]])],
)
def test_counts_follow_what_a_missing_item_means(lists, wins):
    rankings = Rankings.from_lists([["b"], ["a", ("b", "c")]], counts=[2, 3], lists=lists)
    summary = summarise(rankings)
    assert summary["items"] == ["a", "b", "c"]
    assert summary["first_choices"] == [3, 2, 0]
    assert summary["lengths"] == [[1, 2], [3, 3]]
    assert summary["places"] == [[3, 0, 0], [2, 1.5, 1.5], [0, 1.5, 1.5]]
    assert summary["wins"] == wins
