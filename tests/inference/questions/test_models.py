import pytest

from inference import InputError, ask, compare_models, fit_plackett_luce, read_rankings
from inference.questions.models import numbers_of

ITEMS = ("BETSY  HODGES", "Fig", "FIG")


def test_case_and_spacing_matter_only_between_items():
    assert numbers_of(["FIG", "Betsy Hodges", "Fig"], ITEMS).tolist() == [2, 0, 1]
    with pytest.raises(InputError, match='Did you mean "Fig" or "FIG"'):
        numbers_of(["fig"], ITEMS)


def test_two_spellings_of_one_item_are_refused():
    with pytest.raises(InputError, match="are one item"):
        numbers_of(["betsy hodges", "Betsy Hodges"], ITEMS)


def test_the_lists_are_counted_for_the_items_that_were_meant():
    rankings = read_rankings([["Fig", "Lime"]] * 3 + [["Lime", "Fig"]])
    assert ask(fit_plackett_luce(rankings), "fig > LIME", rankings).data[:3] == (3, 1, 0)


@pytest.mark.parametrize("call", [fit_plackett_luce, compare_models, lambda x: ask(x, "a > b")])
def test_a_path_in_place_of_rankings_or_a_fit_is_named(call):
    with pytest.raises(InputError, match="not a str"):
        call("votes.csv")
