"""Responses that the browser saves as files."""

import csv
import io
from collections.abc import Iterable, Sequence
from typing import Any

from django.http import FileResponse
from django.utils.text import slugify

from experiments.display import Table
from inference.formats import spreadsheet_text


def download(content: bytes | str, stem: str, suffix: str) -> FileResponse:
    data = content.encode() if isinstance(content, str) else content
    name = f"{slugify(stem, allow_unicode=True)[:100] or 'download'}.{suffix}"
    return FileResponse(io.BytesIO(data), as_attachment=True, filename=name)


def table_csv(table: Table, stem: str) -> FileResponse:
    return rows_csv([[column.title for column in table.columns], *table.rows], stem)


def rows_csv(rows: Iterable[Sequence[Any]], stem: str) -> FileResponse:
    text = io.StringIO()
    csv.writer(text).writerows(
        [spreadsheet_text(cell) if isinstance(cell, str) else cell for cell in row] for row in rows
    )
    return download(text.getvalue().encode("utf-8-sig"), stem, "csv")  # the mark is for Excel
