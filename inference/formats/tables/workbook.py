"""The sheets of an xlsx workbook."""

import io
import re
import zipfile
from collections.abc import Iterator
from contextlib import contextmanager, suppress
from functools import reduce
from string import ascii_letters, digits
from typing import IO

from python_calamine import CalamineWorkbook, CellError, SheetTypeEnum, SheetVisibleEnum

from inference.errors import InputError
from inference.formats.limits import check_size
from inference.formats.tables.cells import Cells, NoRankingsError, cells_from_rows

_FILLED_CELL = re.compile(rb"""c(?<=[<:]c)\s[^>]*?\br=["']([A-Za-z]{1,9}\d{1,30})["'][^>/]*+>""")
_DIMENSION = re.compile(rb"""dimension\s+ref=["']\w+:([A-Za-z]{1,9})(\d{1,30})""")
_STRINGS = re.compile(rb"""uniqueCount=["'](\d{1,30})""")


def looks_like_workbook(data: bytes) -> bool:
    """Tell a zip archive or an old Office file by its first bytes."""
    return data.startswith((b"PK\x03\x04", b"\xd0\xcf\x11\xe0"))


def unpacked_size(data: bytes) -> int:
    """Return how many bytes there are to read: a workbook is several times its size on disk."""
    if not data.startswith(b"PK\x03\x04"):
        return len(data)
    with _own_errors():
        return sum(member.file_size for member in zipfile.ZipFile(io.BytesIO(data)).infolist())


class Workbook:
    """A workbook whose size has been checked."""

    def __init__(self, data: bytes, name: str = "") -> None:
        self._name = name
        with _own_errors():
            _check_archive(data)
            self._book = CalamineWorkbook.from_filelike(io.BytesIO(data))
        sheets = [s for s in self._book.sheets_metadata if s.typ == SheetTypeEnum.WorkSheet]
        self.sheets = [sheet.name for sheet in sheets]
        self.visible = [sheet.name for sheet in sheets if sheet.visible == SheetVisibleEnum.Visible]

    def filled_sheets(self) -> list[Cells]:
        """Read the visible sheets that hold anything."""
        sheets = []
        for name in self.visible:
            with suppress(NoRankingsError):
                sheets.append(self.cells(name))
        if not sheets:
            raise InputError("The workbook is empty.")
        return sheets

    def cells(self, name: str) -> Cells:
        """Read one sheet. Line numbers are its row numbers."""
        with _own_errors():
            sheet = self._book.get_sheet_by_name(name, load_merged_cells=False)
            rows = (
                [cell.value if isinstance(cell, CellError) else cell for cell in row]
                for row in (sheet.iter_rows(preserve_errors=True) if sheet.height else [[""]])
            )
            return cells_from_rows(rows, f"{self._name}\n{name}")


@contextmanager
def _own_errors() -> Iterator[None]:
    try:
        yield
    except InputError, KeyboardInterrupt, SystemExit, MemoryError:
        raise
    except BaseException as error:  # a panic in the Rust reader is not an Exception
        raise InputError(f"The workbook is damaged: {error}.") from error


def _check_archive(data: bytes) -> None:
    """The reader allocates a sheet's whole rectangle at once, so measure that first."""
    archive = zipfile.ZipFile(io.BytesIO(data)) if data.startswith(b"PK") else None
    if archive is None or "xl/workbook.xml" not in archive.namelist():
        raise InputError(
            "This is an archive, or a workbook that is locked or not in the xlsx format. "
            "Unpack it, or save it as xlsx or CSV."
        )
    check_size(unpacked_size(data), "bytes once unpacked")
    for member in archive.infolist():
        if member.filename.lower().endswith(".xml"):
            with archive.open(member) as stream:
                _check_part(stream)


def _check_part(stream: IO[bytes]) -> None:
    height = width = 0
    tail = b""
    while piece := stream.read(1 << 20):
        piece = tail + piece
        for letters, row in _DIMENSION.findall(piece):
            check_size(_column(letters) * int(row), "cells", "The workbook claims")
        for strings in _STRINGS.findall(piece):
            check_size(int(strings), "cells in a sheet", "The workbook claims")
        if places := b" ".join(_FILLED_CELL.findall(piece)):
            columns = places.translate(None, digits.encode()).split()
            rows = places.translate(None, ascii_letters.encode()).split()
            width = max(width, *map(_column, set(columns)))
            height = max(height, *map(int, set(rows)))
            check_size(width * height, "cells in a sheet", "The workbook spans")
        tail = piece[-500:]


def _column(letters: bytes) -> int:
    return reduce(lambda number, letter: number * 26 + letter - 64, letters.upper(), 0)
