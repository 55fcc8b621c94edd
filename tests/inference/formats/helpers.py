"""Plain views of rankings, for comparing them in tests."""

import io
from collections import Counter

import openpyxl
import pytest

from inference.formats import Question, ReadOptions, read_file


def read(content, name="", **options):
    data = content.encode() if isinstance(content, str) else content
    return read_file(data, name, ReadOptions(**options))


def spelled(rankings):
    """Each ranking as `A>B=C`, as many times as it counts."""
    return [
        ">".join("=".join(sorted(place)) for place in rankings.row(row))
        for row, count in enumerate(rankings.counts)
        for _ in range(count)
    ]


def orders(content, name="", **options):
    return spelled(read(content, name, **options).rankings)


def tally(rankings):
    found = Counter()
    for row, count in enumerate(rankings.counts):
        found[tuple(frozenset(place) for place in rankings.row(row))] += int(count)
    return found


def question(content, **options):
    with pytest.raises(Question) as asked:
        read(content, **options)
    return asked.value


def workbook(**sheets):
    book = openpyxl.Workbook()
    book.remove(book.active)
    for name, rows in sheets.items():
        sheet = book.create_sheet(name)
        for row in rows:
            sheet.append(row)
    buffer = io.BytesIO()
    book.save(buffer)
    return buffer.getvalue()
