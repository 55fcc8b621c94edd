import csv
import io
import zipfile

import pytest

from inference.errors import InputError, TooBigError
from inference.formats.limits import LIMITS
from tests.inference.formats.helpers import orders, read, workbook

BOOK = workbook(Data=[[], ["A", "B"], [2, 1], [1, 2]])


def edited(before, after):
    buffer = io.BytesIO()
    with zipfile.ZipFile(io.BytesIO(BOOK)) as old, zipfile.ZipFile(buffer, "w") as new:
        for name in old.namelist():
            new.writestr(name, old.read(name).replace(before, after))
    return buffer.getvalue()


def test_a_message_gives_the_row_of_the_sheet():
    assert orders(BOOK) == ["B>A", "A>B"]
    with pytest.raises(InputError, match="Line 5"):
        read(workbook(Data=[[], ["A", "B"], [2, 1], [1, 2], ["x", 1]]))


@pytest.mark.parametrize(
    ("before", "after"), [(b'r="B4"', b'r="XFD1048576"'), (b':B4"', b':XFD1048576"')]
)
def test_an_absurd_sheet_is_refused_before_it_is_allocated(before, after):
    with pytest.raises(TooBigError):
        read(edited(before, after))


@pytest.mark.parametrize("unit", ["bytes", "bytes once unpacked", "items", "rankings", "cells"])
def test_each_limit_is_enforced(monkeypatch, unit):
    monkeypatch.setitem(LIMITS, unit, 1)
    with pytest.raises(TooBigError, match=unit):
        read(BOOK)


@pytest.mark.parametrize("data", [BOOK[:900], b"\xd0\xcf\x11\xe0" + bytes(600)], ids=["cut", "xls"])
def test_what_is_no_xlsx_gets_a_message(data):
    with pytest.raises(InputError, match="workbook"):
        read(data)


SCOTTISH = (
    '3,1,\n2,1,2,\n1,3,\nCandidate 1,"Al, Jr",X,\nCandidate 2,Bo,Y,\nCandidate 3,Cy,Z,\nWard,'
)
NAMES = "".join(f"# ALTERNATIVE NAME {k}: {n}\n" for k, n in enumerate(["Al, Jr", "Bo", "Cy"], 1))
BALLOT_FILES = [
    SCOTTISH,
    f"# DATA TYPE: soi\n# NUMBER ALTERNATIVES: 3\n{NAMES}2: 1,2\n1: 3\n",
    "3\n1,Al, Jr\n2,Bo\n3,Cy\n3,3,2\n2,1,2\n1,3\n",
]


def opened(text):
    """The rows that a spreadsheet makes of a text."""
    rows = [[int(c) if c.isdigit() else c for c in row] for row in csv.reader(text.splitlines())]
    return [row + [""] * (max(map(len, rows)) - len(row)) for row in rows]


@pytest.mark.parametrize("text", BALLOT_FILES)
def test_a_ballot_file_that_went_through_a_spreadsheet_reads_the_same(text):
    saved = io.StringIO()
    csv.writer(saved).writerows(opened(text))
    for content in (text, saved.getvalue(), workbook(Votes=opened(text), Notes=[["Counted"]])):
        assert orders(content) == ["Al, Jr>Bo", "Al, Jr>Bo", "Cy"]


def test_a_ballot_whose_count_was_erased_in_a_workbook_is_refused():
    with pytest.raises(InputError, match="Line 2: the ballot has no count"):
        read(workbook(Votes=opened(SCOTTISH.replace("2,1,2", ",1,2"))))
