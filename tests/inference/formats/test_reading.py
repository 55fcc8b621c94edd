import subprocess
import sys

import pytest

from inference.errors import InputError
from tests.inference.formats import test_abif, test_blt, test_preflib
from tests.inference.formats.helpers import orders, read

TEXTS = [test_preflib.NEW, test_preflib.OLD, test_blt.PLAIN, test_abif.HEAD + "2:A>B\n"]


@pytest.mark.parametrize("name", ["", "votes.txt", "votes.csv"])
@pytest.mark.parametrize("text", TEXTS, ids=["new", "old", "blt", "abif"])
def test_neither_a_title_nor_the_name_hides_the_format(text, name):
    assert orders("Our election, 2024\n\n" + text, name) == orders(text)


def test_a_title_counts_in_line_numbers():
    with pytest.raises(InputError, match="Line 4"):
        read("Our election\n\n# NUMBER ALTERNATIVES: 2\n1: 3\n")


def test_numbered_lines_are_counts_only_in_a_file_named_abif():
    text = "1: A > B\n2: B > A\n"
    assert orders(text) == ["A>B", "B>A"]
    assert orders(text, "votes.abif") == ["A>B", "B>A", "B>A"]


def test_the_readers_start_without_the_slow_libraries():
    code = "import sys, inference.formats; print({'numba', 'scipy', 'bs4'} & set(sys.modules))"
    assert subprocess.check_output([sys.executable, "-c", code], text=True) == "set()\n"


@pytest.mark.parametrize(("content", "cause"), [("", "is empty"), ('{\n "a": [1]}', "is JSON")])
def test_the_wrong_file_is_named_for_what_it_is(content, cause):
    with pytest.raises(InputError, match=cause):
        read(content)
