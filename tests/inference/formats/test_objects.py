import numpy as np
import pandas as pd
import pytest

from inference.errors import InputError
from inference.formats import Question, read_rankings
from tests.inference.formats.helpers import spelled


def test_lists_are_orderings_with_nested_ties():
    assert spelled(read_rankings([["b", ("a", "c")], [0, None, 1]])) == ["b>a=c", "0>1"]


def test_a_data_frame_is_read_as_a_table():
    frame = pd.DataFrame({"id": [7, 8], "Fig": [2, np.nan], "Lime": [1, 1], "n": [1, 2]})
    assert spelled(read_rankings(frame)) == ["Lime>Fig", "Lime", "Lime"]
    assert spelled(read_rankings({"loser": ["a"], "winner": ["b"]})) == ["b>a"]


def test_an_array_of_numbers_needs_its_layout():
    array = np.array([[1, 2, 3], [2, 3, 1]])
    with pytest.raises(Question):
        read_rankings(array)
    assert spelled(read_rankings(array, layout="orderings")) == ["1>2>3", "2>3>1"]
    assert spelled(read_rankings(array, layout="ranks")) == ["1>2>3", "3>1>2"]


@pytest.mark.parametrize(
    ("data", "options"),
    [(["ab"], {}), (7, {}), (np.arange(3), {}), ([["a"]], {"list": "top"}), ("no/such.csv", {})],
)
def test_bad_input_gets_our_own_error(data, options):
    with pytest.raises(InputError):
        read_rankings(data, **options)
