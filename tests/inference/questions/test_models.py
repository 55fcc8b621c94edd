import pytest

from inference import InputError
from inference.questions.models import numbers_of

ITEMS = ("BETSY  HODGES", "Fig", "FIG")


def test_case_and_spacing_matter_only_between_items():
    assert numbers_of(["FIG", "Betsy Hodges", "Fig"], ITEMS).tolist() == [2, 0, 1]
    with pytest.raises(InputError, match='Did you mean "Fig" or "FIG"'):
        numbers_of(["fig"], ITEMS)


def test_two_spellings_of_one_item_are_refused():
    with pytest.raises(InputError, match="are one item"):
        numbers_of(["betsy hodges", "Betsy Hodges"], ITEMS)
