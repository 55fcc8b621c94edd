"""A second table that gives items longer names and other attributes."""

from dataclasses import replace

from inference.errors import InputError
from inference.formats.limits import check_size
from inference.formats.tables.cells import Cells, cells_from_text
from inference.formats.tables.workbook import Workbook, looks_like_workbook, unpacked_size
from inference.formats.text import Source, damaged, decode, distinct, load, quoted
from inference.rankings import Rankings

_MOST_COLUMNS = 30


def add_attributes(rankings: Rankings, source: Source) -> tuple[Rankings, list[str]]:
    """Attach a table with a header and a row for each item. Also return notes on the match.

    One column must hold the items' labels. Each other column becomes an attribute.
    """
    data = load(source)
    check_size(unpacked_size(data), "bytes in an item file")
    cells = _cells(data)
    if cells.codes.shape[1] > _MOST_COLUMNS:
        raise InputError(f"The item file may have {_MOST_COLUMNS} columns at most.")
    index = {item.casefold(): k for k, item in enumerate(rankings.items)}
    index |= {item: k for k, item in enumerate(rankings.items)}
    item_of = [index.get(word, index.get(word.casefold())) for word in cells.words]
    matches = [{item_of[code] for code in column.tolist()} - {None} for column in cells.codes.T]
    key = max(range(len(matches)), key=lambda column: len(matches[column]))
    if not matches[key]:
        examples = ", ".join(map(quoted, rankings.items[:3]))
        raise InputError(f"No column of the item file holds the items' labels, such as {examples}.")
    rows: dict[int, list[str]] = {}
    for row, code in enumerate(cells.codes[:, key].tolist()):
        item = item_of[code]
        if item is not None and rows.setdefault(item, cells.texts(row)) != cells.texts(row):
            cause = f"the item file describes {quoted(rankings.items[item])} a second time"
            raise damaged(cells.lines[row], cause)
    attributes = {
        heading: tuple(rows[k][column] if k in rows else "" for k in range(len(rankings.items)))
        for column, heading in enumerate(_headings(cells, key, item_of))
        if column != key and any(row[column] for row in rows.values())
    }
    if not attributes:
        raise InputError("The item file needs a column of names or attributes beside the labels.")
    missing = [item for k, item in enumerate(rankings.items) if k not in rows]
    notes = [
        f"The item file has no row for {len(missing):,} of the items, such as {quoted(item)}."
        for item in missing[:1]
    ]
    return replace(rankings, attributes=attributes), notes


def _cells(data: bytes) -> Cells:
    if not looks_like_workbook(data):
        return cells_from_text(decode(data)[0], None)[0]
    return max(Workbook(data).filled_sheets(), key=lambda cells: cells.codes.size)


def _headings(cells: Cells, key: int, item_of: list[int | None]) -> tuple[str, ...]:
    """The header is the fullest row above the first item. Without one, the names come first."""
    codes = cells.codes[:, key].tolist()
    first = next(row for row, code in enumerate(codes) if item_of[code] is not None)
    above = [cells.texts(row) for row in range(min(first, 30))]
    header = max(above, key=lambda row: sum(map(bool, row)), default=[])
    if sum(map(bool, header)) < 2:
        header = ["Name" if k == (key == 0) else "" for k in range(cells.codes.shape[1])]
    return distinct(name or f"Column {k}" for k, name in enumerate(header, 1))
