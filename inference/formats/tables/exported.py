"""Our own CSV export: a long table that also keeps counts, judges and what missing items mean."""

import csv
import io
import re
from collections.abc import Iterator
from typing import cast

import numpy as np

from inference.formats.base_options import BaseOptions
from inference.formats.marks import Marks
from inference.formats.tables.cells import Cells
from inference.formats.tables.header import Column
from inference.formats.tables.places import in_order, read_numbers
from inference.formats.tables.table import Table
from inference.formats.text import damaged, distinct
from inference.rankings import LISTS_CHOICES, Lists, Rankings

HEADER = ["ranking", "count", "item", "rank", "judge", "missing_items"]
_RANKING, _COUNT, _ITEM, _RANK, _JUDGE, _LISTS = range(len(HEADER))
_ROWS_AT_ONCE = 10_000


def spreadsheet_text(text: str) -> str:
    """Put an apostrophe before text that a spreadsheet would take for a formula."""
    return "'" + text if re.match(r"\s*[-=+@']|[\t\r]", text) else text


def csv_pieces(rankings: Rankings) -> Iterator[str]:
    """Write a row for each ranking and item. Ranking 0, with a count of 0, lists the items."""
    labels = [_field(spreadsheet_text(item)) for item in rankings.items]
    lists = rankings.lists or ""
    yield "\ufeff" + ",".join(HEADER) + "\n"
    yield "".join(f"0,0,{label},,,{lists}\n" for label in labels)
    for first in range(0, len(rankings.counts), _ROWS_AT_ONCE):
        lines = []
        for row in range(first, min(first + _ROWS_AT_ONCE, len(rankings.counts))):
            span = slice(rankings.starts[row], rankings.starts[row + 1])
            judge = "" if rankings.judges is None else rankings.judges[row] + 1
            start, rank = f"{row + 1},{rankings.counts[row]},", 0
            picks = zip(rankings.picks[span].tolist(), rankings.tied[span].tolist(), strict=True)
            for position, (pick, tied) in enumerate(picks, 1):
                rank = rank if tied else position
                lines.append(f"{start}{labels[pick]},{rank},{judge},\n")
        yield "".join(lines)
    if rankings.empty:
        yield f"{len(rankings.counts) + 1},{rankings.empty},,,,\n"


def _field(text: str) -> str:
    """Always quote: where the delimiter is a semicolon, `a;=1+1` must stay one cell."""
    buffer = io.StringIO()
    csv.writer(buffer, quoting=csv.QUOTE_ALL, lineterminator="").writerow([text])
    return buffer.getvalue()


def export_in(cells: Cells, options: BaseOptions) -> Table | None:
    """Find an export by its header, even once a spreadsheet has added a title or columns."""
    for row in range(min(len(cells.codes) - 1, 5)):
        names = [name.lower() for name in cells.texts(row)]
        if set(HEADER) <= set(names) and not cells.codes[row:, cells.widths[row] :].any():
            codes = cells.codes[row + 1 :, [names.index(name) for name in HEADER]]
            columns, line = [Column(name, name) for name in HEADER], int(cells.lines[row])
            return Table(cells.words, codes, cells.lines[row + 1 :], columns, line, options)
    return None


def read_export(table: Table) -> Marks:
    """Read an export back. Every label is an item, even one called `overvote`."""
    ranks = read_numbers(table, [_RANK])[:, 0]
    named = table.codes[:, _ITEM] != 0
    given = ~np.isnan(ranks)
    table.refuse(given & ~named, [_RANK], "is the rank of no item")
    if not named.any():
        raise damaged(table.lines[0], "the table names no items")
    codes, first = np.unique(table.codes[named, _ITEM], return_index=True)
    order = np.argsort(first)
    items = tuple(table.words[code].removeprefix("'") for code in codes[order])
    picks = np.argsort(order)[np.searchsorted(codes, table.codes[given, _ITEM])].astype(np.int32)
    row = table.groups([_RANKING])
    heads = np.unique(row, return_index=True)[1]
    counts = table.whole_numbers(_COUNT)[heads]
    marks = in_order(distinct(items), counts, (row[given], picks, ranks[given]), True)
    if table.codes[:, _JUDGE].any():
        marks.judges = (table.whole_numbers(_JUDGE, blank=1)[heads] - 1).astype(np.int32)
    if (lists := table.words[table.codes[0, _LISTS]]) in LISTS_CHOICES:
        marks.lists = cast(Lists, lists)
    marks.details["layout"] = "long"
    return marks
