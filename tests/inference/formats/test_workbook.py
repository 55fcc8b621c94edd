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
