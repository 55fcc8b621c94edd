import pytest

from inference.errors import InputError, TooBigError
from tests.inference.formats.helpers import orders, read

NEW = """# DATA TYPE: toi
# NUMBER ALTERNATIVES: 4
# NUMBER VOTERS: 3
# NUMBER UNIQUE ORDERS: 3
# ALTERNATIVE NAME 1: A: one
# ALTERNATIVE NAME 2: B, two
# ALTERNATIVE NAME 3: 200
# ALTERNATIVE NAME 4: Unlisted
2: 3, {1,2}
0: 4
1: 2
"""
OLD = "4\n1,A: one\n2,B, two \n3,200\n4,Unlisted\n3,3,2\n2,3,{1,2}\n1,2\n"


@pytest.mark.parametrize(
    "text", [NEW, OLD, NEW.replace("\n", " \r\n\r\n"), OLD.replace("\n", ",\n")]
)
def test_both_forms_give_counts_ties_and_declared_items(text):
    assert orders(text) == ["200>A: one=B, two"] * 2 + ["B, two"]
    assert read(text).rankings.items == ("A: one", "B, two", "200", "Unlisted")
    assert read(text).rankings.lists is None


def test_empty_categories_are_passed_over():
    assert orders("# DATA TYPE: cat\n# NUMBER ALTERNATIVES: 3\n1: {},2,{1,3}\n") == ["2>1=3"]


def test_namesakes_stay_apart():
    text = "# ALTERNATIVE NAME 1: Li\n# ALTERNATIVE NAME 2: Li\n1: 2,1\n"
    assert orders(text) == ["Li (2)>Li (1)"]


def test_a_long_file_keeps_its_rows_and_its_line_numbers():
    text = "# NUMBER ALTERNATIVES: 300\n" + "1: 300,{17,5}\n" * 50_000
    assert set(orders(text)) == {"300>17=5"}
    with pytest.raises(InputError, match="Line 50002"):
        read(text + "1: 301\n")


@pytest.mark.parametrize(
    ("before", "after", "message"),
    [
        ("1: 2\n", "", "Line 10: .* 2 voters, but its header promises 3"),
        ("1: 2\n", "1: 5\n", "Line 11: .* outside 1 to 4"),
        ("1: 2\n", "1: 2,x\n", "Line 11: .* not a count and an order"),
        ("1: 2\n", "1,2\n", "Line 11: .* not a count and an order"),
        ("1: 2\n", "1: 2 1\n", "Line 11: .* not a count and an order"),
        ("1: 2\n", "1: 2:1\n", "Line 11: .* not a count and an order"),
        ("1: 2\n", "-1: 2\n", "Line 11"),
        ("1: 2\n", "1" * 30 + ": 2\n", "Line 11: .* too large"),
        ("{1,2}", "{1,2", "Line 9: .* braces"),
        ("toi", "toc", "Line 9: .* leaves items out"),
        ("toi", "wmd", "holds no rankings"),
        ("ORDERS: 3", "ORDERS: 7", "header promises 7"),
        ("# ALTERNATIVE NAME 3: 200\n", "", "no name 3"),
    ],
)
def test_damage_is_reported(before, after, message):
    with pytest.raises(InputError, match=message):
        read(NEW.replace(before, after))


@pytest.mark.parametrize(
    "text", ["# NUMBER ALTERNATIVES: 9999999999\n1: 1\n", "9999999999\n1,A\n2,B\n"]
)
def test_an_absurd_header_is_refused(text):
    with pytest.raises(TooBigError, match="claims"):
        read(text)
