"""Poset files: edge lists, adjacency matrices, a size and then pairs, and `a > b > c` lines."""

import re
import unicodedata
from collections import Counter
from collections.abc import Iterable
from itertools import chain, takewhile

import numpy as np

from inference.errors import InputError
from inference.formats.limits import check_size
from inference.formats.tables import vocabulary as known
from inference.formats.tables.cells import Cells, cells_from_text
from inference.formats.tables.labels import as_numbers
from inference.formats.tables.workbook import Workbook, looks_like_workbook
from inference.formats.text import Source, damaged, decode, load, quoted
lazy from inference.posets import Poset, parse_poset

Graph = tuple[Iterable[tuple[str, str]], Iterable[str]]
"""Relations, the higher item first, and items."""

_COMMENT = re.compile(r"^[ \t]*#(?:[ \t].*)?$", re.MULTILINE)
_QUOTED = re.compile(r'"[^"\n]*"')
_ROLES = re.findall(
    r"(\w+)/(\w+)",
    "before/after above/below from/to source/target src/dst higher/lower upper/lower "
    "greater/lesser better/worse winner/loser parent/child predecessor/successor pred/succ "
    "earlier/later first/second top/bottom left/right preferred/other "
    "prerequisite/item prerequisite/task prerequisite/course depends/item depends/task",
)
"""Words for the columns of the higher and the lower item."""
_NEUTRAL = re.compile(
    r"((?:item|node|element|vertex|column|col|task|name|var|id|v|x)[ _]?)(?:1,\1[2]|a,\1b|0,\1[1])"
    r"|a,b|u,v|x,y|i,j",
    re.IGNORECASE,
)
"""Headers that only number the two columns."""


def read_poset(source: Source, name: str = "") -> Poset:
    """Read the bytes given, or the file at a path. The content tells the form, whatever the `name`.

    The items of a matrix, or of a size and pairs, are called 0, 1, 2 and so on.
    """
    try:
        content = _content(load(source))
        if isinstance(content, Cells):
            return Poset.from_relations(*(_from_matrix(content) or _from_rows(content)))
        poset = parse_poset(content)
        _refuse_title(poset, _COMMENT.sub("", content))
        return poset
    except InputError as error:
        raise type(error)(f"{name}: {error}" if name else str(error)) from error


def _content(data: bytes) -> Cells | str:
    """Return a table's cells, or the text of chains."""
    if looks_like_workbook(data):
        sheets = Workbook(data).filled_sheets()
        tables = [cells for cells in sheets if min(cells.codes.shape) > 1] or sheets
        if len(tables) > 1:
            raise InputError("Several sheets hold tables. Keep only the one with the poset.")
        return tables[0]
    text = unicodedata.normalize("NFC", decode(data)[0]).replace("\u00a0", " ")
    plain = _COMMENT.sub("", text)
    lines = _QUOTED.sub("x", plain[:100_000]).strip().split("\n")
    split = sum(bool(re.search(r"\S *[,;\t] *\S", line)) for line in lines)
    chains = sum(">" in line or "<" in line for line in lines)
    spaced = any(re.fullmatch(r"\s*\S+(?: +\S+| [\d.e+ ]+)\s*", line) for line in lines)
    if (chains and chains >= split) or not (split or spaced or lines[0].isdecimal()):
        return text.replace("->", ">") if '"' not in text else text
    return cells_from_text(plain, None if split else " ")[0]


def _refuse_title(poset: Poset, uncommented: str) -> None:
    """A name alone on a line is an item, so a title must not pass for one."""
    top = re.match(r'(\s*)([^>"\n]+)\n(.*)', uncommented)
    if top and poset.pairs and not any(0 in pair for pair in poset.pairs):
        first, *others = poset.items
        wordy = " " in first and ">" in top[3] and not any(" " in item for item in others)
        if wordy or not (top[3].strip() or _like_items([first], set(others))):
            cause = "may be a title or an item. Put # before a title, or move an item to the end"
            raise damaged(top[1].count("\n") + 1, f"{quoted(first)} {cause}")


def _from_matrix(cells: Cells) -> Graph | None:
    """A 1 in row i and column j puts i before j. Rows and columns may be labelled."""
    used = cells.codes[:, cells.codes.any(axis=0)]
    titled = int(used.shape[1] > 2 and np.count_nonzero(used[0]) == 1)  # or headed by its size
    used = used[titled:]
    bits = [{0.0: 0, 1.0: 1}.get(known.number_in(word), -1) for word in cells.words]
    values = np.array(bits, np.int8)[used]
    if used.shape[1] < 3 and (used.shape != (2, 2) or (values < 0).any()):
        return None
    if len(values) < 2 or (values[1:, 1:] >= 0).mean() < 0.7:
        return None
    left, top = int((values[1:, 0] < 0).mean() > 0.5), int((values[0, 1:] < 0).mean() > 0.5)
    if len(used) == used.shape[1] and (used[0, 1:] == used[1:, 0]).all() and not used[0, 0]:
        left = top = 1
    matrix, lines = values[top:, left:], cells.lines[titled + top :]
    if (matrix < 0).any():
        raise damaged(lines[(matrix < 0).any(axis=1)][0], "a matrix needs a 0 or 1 in every cell")
    if len(matrix) != matrix.shape[1]:
        shape = f"{len(matrix)} rows and {matrix.shape[1]} columns"
        raise damaged(lines[-1], f"the matrix ends with {shape}, but must be square")
    if top and left and (used[0, 1:] != used[1:, 0]).any():
        raise damaged(cells.lines[0], "the columns are not named as the rows are, in their order")
    labels = used[0, left:] if top else used[:, 0]
    items = [cells.words[k] for k in labels] if top or left else list(map(str, range(len(matrix))))
    if matrix.diagonal().all():
        np.fill_diagonal(matrix, 0)
    return ((items[i], items[j]) for i, j in np.argwhere(matrix)), items


def _from_rows(cells: Cells) -> Graph:
    rows = [(int(line), cells.texts(row)) for row, line in enumerate(cells.lines)]
    uses = Counter(label for row in {tuple(row) for _, row in rows} for label in set(row) if label)
    # A title or a header shares no word with any other row.
    apart = list(takewhile(lambda row: all(uses[x] < 2 for x in row[1]), rows[:10]))
    for start, (_, names) in enumerate(apart):
        if columns := _header(names, set(uses).difference(*(row for _, row in rows[: start + 1]))):
            if (longer := cells.codes[start:, cells.widths[start] :].any(axis=1)).any():
                raise damaged(cells.lines[start:][longer][0], "the row is longer than the header")
            below = [(line, row) for line, row in rows[start + 1 :] if row != names]
            return _from_edges([(line, [row[k] for k in columns]) for line, row in below])
    rows = [(line, [cell for cell in row if cell]) for line, row in rows]
    (line, first), rest = rows[0], rows[1:]
    if len(first) == 1 and re.fullmatch(r"[0-9]{1,30}", first[0]):
        return _from_size_and_pairs(int(first[0]), rest)
    labels = {label for _, row in rest for label in row}
    if apart and (others := labels - set(first)) and not _like_items(first, others):
        raise damaged(
            line,
            f"{quoted(','.join(first))} may be a title or a header, or hold items. Start the file "
            "with the line before,after (or after,before) to say which column is higher, "
            "and keep only items below it",
        )
    if first[1:] == [str(len(rest))] and all(
        re.fullmatch("[0-9]{1,9}", x) for x in [*first, *labels]
    ):
        size = int(first[0])
        if rest and size == max(map(int, labels)) + ("0" in labels):
            cause = "this may be a relation, or the numbers of items and relations"
            raise damaged(line, f"{cause}. Keep only the number of items, or add a header")
    return _from_edges(rows)


def _header(names: list[str], labels: set[str]) -> tuple[int, int] | None:
    """Return the columns of the higher and the lower item, if the names tell them."""
    filled = [k for k, name in enumerate(names) if name]
    column = {word: k for k in filled for word in known.words_of(names[k])[:2]}
    for higher, lower in _ROLES:
        if higher in column and column.get(lower, column[higher]) != column[higher]:
            return column[higher], column[lower]
    neutral = len(filled) == 2 and _NEUTRAL.fullmatch(",".join(names[k] for k in filled))
    unlike = labels and _pattern(names[filled[0]]) not in set(map(_pattern, labels))
    return (filled[0], filled[1]) if neutral and unlike else None


def _like_items(names: list[str], labels: set[str]) -> bool:
    """Tell whether names are made as other labels are, as in `v1` and `v20`, or `c` and `d`."""
    if [name.lower() for name in names] in (["u", "v"], ["x", "y"], ["i", "j"]):
        return False
    return set(map(_pattern, names)) <= set(map(_pattern, labels))


def _pattern(label: str) -> str:
    if len(label) == 1 and label.isalpha():
        return "A" if label.isupper() else "a"
    return re.sub(r"\d+", "0", label)


def _from_edges(rows: list[tuple[int, list[str]]]) -> Graph:
    """A row with one name adds an item that has no relations."""
    if not rows:
        raise InputError("The file has a header and no relations.")
    for line, row in rows:
        if len(row) > 2:
            raise damaged(line, f"expected two items, the higher first, but found {len(row)} cells")
    spelling = _spellings(rows)
    named = [[spelling[label] for label in row if spelling[label]] for _, row in rows]
    relations = [(row[0], row[1]) for row in named if len(row) == 2]
    return relations, chain.from_iterable(named)


def _spellings(rows: list[tuple[int, list[str]]]) -> dict[str, str]:
    """Return the item that each label stands for. A slip would split an item in two."""
    first_lines = {label: line for line, row in reversed(rows) for label in row if label}
    blanks = {label: "" for label in first_lines if label.lower() in known.PLACEHOLDERS}
    if numbered := as_numbers(first_lines.keys() - blanks):
        numbered |= blanks
    seen: dict[str, str] = {}
    for label in sorted(first_lines, key=first_lines.__getitem__):
        if label.lower() in known.FORMULA_ERRORS:
            raise damaged(first_lines[label], f"{quoted(label)} is a formula's error, not an item")
        key = unicodedata.normalize("NFKC", label).casefold().rstrip(".")
        if len(key) > 2 and label not in numbered and seen.setdefault(key, label) != label:
            raise damaged(
                first_lines[label],
                f"{quoted(label)} is almost {quoted(seen[key])}. Spell them alike or, "
                "if they are two items, write the poset as lines of a > b",
            )
    return {"": ""} | {label: label for label in first_lines} | numbered


def _from_size_and_pairs(size: int, rows: list[tuple[int, list[str]]]) -> Graph:
    check_size(size, "items", "The first line claims")
    seen = {label for _, row in rows for label in row}
    first = int(str(size) in seen and "0" not in seen)
    items = dict.fromkeys(map(str, range(first, first + size)))
    for line, row in rows:
        if len(row) != 2 or not all(label in items for label in row):
            span = f"{first} to {first + size - 1}"
            raise damaged(line, f"{quoted(' '.join(row))} is not two item numbers from {span}")
    return ((row[0], row[1]) for _, row in rows), items
