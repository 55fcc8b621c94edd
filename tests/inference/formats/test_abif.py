import pytest

from inference.errors import InputError
from tests.inference.formats.helpers import orders, read

HEAD = '{title: "Vote"}\n# candidates\n=A:[Al #1]\n=write-in:[Other]\n'


@pytest.mark.parametrize(
    ("ballot", "expected"),
    [
        ("A>write-in", "Al #1>Other"),
        ('[Al #1] = "Bo, Jr" > write-in # a remark', "Al #1=Bo, Jr>Other"),
        ("A/5>write-in/2", "Al #1>Other"),
        ("A/2, write-in/10, C/2", "Other>Al #1=C"),
        ('A {"precinct": 4}', "Al #1"),
    ],
)
def test_operators_or_scores_give_the_order(ballot, expected):
    assert orders(f"{HEAD}2:{ballot}\n") == [expected] * 2


def test_blank_ballots_are_counted_and_ballots_imply_top():
    rankings = read("3:A>B\n7:\n").rankings
    assert (rankings.total, rankings.empty, rankings.lists) == (3, 7, "top")


@pytest.mark.parametrize("line", ["A>B", "2:A>", "2:A,B", "2:[A", "2:A*2>B", "x:A"])
def test_a_damaged_line_is_named(line):
    with pytest.raises(InputError, match="Line 6"):
        read(f"{HEAD}1:A\n{line}\n")
