import io

import numpy as np
import pytest

from inference.errors import InputError
from inference.rankings import Question, Rankings


def test_lists_become_flat_arrays():
    rankings = Rankings.from_lists([["b", ("a", "c")], [], ["a", "a"]], counts=[2, 5, 1])
    assert rankings.items == ("b", "a", "c")
    assert rankings.starts.tolist() == [0, 3, 4]
    assert rankings.picks.tolist() == [0, 1, 2, 1]
    assert rankings.tied.tolist() == [False, False, True, False]
    assert (rankings.total, rankings.empty) == (3, 5)


def test_a_tied_first_place_is_nobodys_first_choice():
    rankings = Rankings.from_lists([[("a", "b")], ["b"], ["c", "a"]], counts=[9, 2, 3])
    assert list(rankings.first_choices().items()) == [("c", 3), ("b", 2), ("a", 0)]


def test_only_incomplete_lists_need_a_meaning():
    Rankings.from_lists([["a", "b"], ["b", "a"]]).require_lists()
    Rankings.from_lists([["a", "b"], ["b"]], lists="top").require_lists()
    with pytest.raises(Question, match="--lists subset"):
        Rankings.from_lists([["a", "b"], ["b"]]).require_lists()


def test_arrays_survive_a_file_without_pickle():
    original = Rankings.from_lists([["é", "b"], []], lists="open")
    buffer = io.BytesIO()
    np.savez(buffer, **original.to_arrays())
    again = Rankings.from_arrays(np.load(io.BytesIO(buffer.getvalue()), allow_pickle=False))
    assert (again.row(0), again.lists, again.empty) == ([["é"], ["b"]], "open", 1)


@pytest.mark.parametrize(
    "arguments", [{"counts": [1.5]}, {"counts": [1, 1]}, {"counts": [-1]}, {"items": ["b"]}]
)
def test_bad_counts_and_unknown_items_are_refused(arguments):
    with pytest.raises(InputError):
        Rankings.from_lists([["a"]], **arguments)
