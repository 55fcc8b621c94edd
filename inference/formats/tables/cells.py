"""The cells of a table, from delimited text or from rows of values."""

import csv
import re
from collections import Counter
from collections.abc import Iterable, Sequence
from dataclasses import dataclass
from itertools import chain, islice
from typing import Any

import numpy as np

from inference.arrays import Indices
from inference.errors import InputError
from inference.formats.interning import intern_rows
from inference.formats.limits import MAX_BYTES, check_size
from inference.formats.text import clean, clean_all, damaged, lines_of

_DELIMITERS = "\t;,|"
_PREFIX = re.compile(r"^ *(?:([0-9]+) ?[x*.)]? +|([^:>,;\n]+): *)", re.MULTILINE)
_COMMENT = ("# ", "```")
_END = "\0"
"""A last line of our own: if it is swallowed, a quote was left open."""

csv.field_size_limit(MAX_BYTES)


class NoRankingsError(InputError):
    """Nothing in a table looks like rankings. In a workbook, another sheet may hold them."""


@dataclass(frozen=True)
class Cells:
    """The rows that hold anything. Each cell is an index into `words`, whose first is blank."""

    words: list[str]
    codes: Indices
    lines: Indices
    """Where each row starts in the file."""
    sheet_rows: Indices
    """The same as a spreadsheet counts, in which a cell with line breaks takes one row."""
    widths: Indices
    """How many cells each row was written with."""
    caption: str
    """What is said of the table outside it: the name of its file or sheet, and comments."""

    def texts(self, row: int) -> list[str]:
        """Return one row."""
        return [self.words[code] for code in self.codes[row].tolist()]

    def line(self, row: int) -> str:
        """Return one row as the line of text that a spreadsheet split at its commas."""
        texts = [self.words[code] for code in np.trim_zeros(self.codes[row], "b").tolist()]
        if len(texts) > 1:
            texts = ['"' + t.replace('"', '""') + '"' if "," in t else t for t in texts]
        return ", ".join(texts)


def cells_from_rows(rows: Iterable[Sequence[Any]], caption: str = "") -> Cells:
    """Gather rows of values, the first of which is line 1."""
    values, flat, widths = intern_rows(rows)
    return _cells(values, flat, widths, np.arange(1, len(widths) + 1, dtype=np.int32), caption)


def _cells(
    values: list[Any], flat: Indices, widths: Indices, lines: Indices, caption: str
) -> Cells:
    """Lay interned rows out as a rectangle, and merge the values that read the same."""
    sheet_rows = np.flatnonzero(widths).astype(np.int32) + 1
    widths, lines = widths[widths > 0], lines[widths > 0]
    width = int(widths.max(initial=0))
    check_size(width, "columns")
    check_size(width * len(widths), "cells")
    if width * len(widths) > max(20_000_000, 50 * len(flat)):
        raise damaged(lines[widths.argmax()], f"the row has {width:,} cells, far more than most")
    all_text = set(map(type, values)) == {str}
    words = clean_all(values) if all_text else list(map(as_text, values))
    if words != values:
        words, recode, _ = intern_rows([words])
        for piece in np.array_split(flat, len(flat) // 2**20 + 1):
            piece[:] = recode[piece]  # in place: the cells may fill a gigabyte
    if len(flat) == width * len(widths):
        codes = flat.reshape(len(widths), width)
    else:
        codes = np.zeros((len(widths), width), np.int32)
        codes[np.arange(width) < widths[:, None]] = flat
    used = codes.any(axis=1)
    if not used.any():
        raise NoRankingsError("The table is empty.")
    codes = codes if used.all() else codes[used]
    return Cells(words, codes, lines[used], sheet_rows[used], widths[used], caption)


def as_text(value: Any) -> str:
    """Write a value as a cell shows it."""
    if isinstance(value, str):
        return clean(value)
    if value is None or str(value) in ("nan", "<NA>", "NaT"):
        return ""
    if isinstance(value, bool | float | np.floating) and float(value).is_integer():
        return str(int(value))
    return clean(str(value))


def cells_from_text(text: str, delimiter: str | None, caption: str = "") -> tuple[Cells, str]:
    """Split delimited text. Also return the delimiter."""
    if hint := re.match(r'"?sep=(.)"?[,;\t]*(?=\n)', text, re.IGNORECASE):
        text, delimiter = text[hint.end() :], delimiter or hint[1]
    delimiter = {"tab": "\t", "\\t": "\t", "space": " "}.get(delimiter or "", delimiter)
    if not delimiter and _has_prefixes(text[:20_000]):
        text, delimiter = _PREFIX.sub(lambda found: f"{found[1] or found[2]}\t", text), "\t"
    delimiter = delimiter or _delimiter(text[:2_000_000])
    if len(delimiter) != 1 or delimiter in '"\n\r':
        raise InputError("The delimiter must be one character, such as ; or 'tab'.")
    cells = _split(text, delimiter, caption)
    *others, last = cells.widths[-50:].tolist()
    if len(others) > 3 and len(set(others)) == 1 and last < others[0] and text[-1] != "\n":
        cause = f"the file ends after {last} of this row's {others[0]} cells. It was cut short"
        raise damaged(cells.lines[-1], cause)
    return cells, delimiter


def _has_prefixes(start: str) -> bool:
    """Tell typed lines that start with a count or a name, as `3 x A > B` and `Al: A > B` do."""
    lines = [line for line in start.split("\n")[:50] if ">" in line and "\t" not in line]
    later = {part.strip() for line in lines for part in re.split("[>=]", line)[1:]}
    prefixed = [line for line in lines if _PREFIX.match(line)]
    bare = sum(re.split("[>=]", _PREFIX.sub("", line))[0].strip() in later for line in prefixed)
    return len(prefixed) == len(lines) and bare > len(lines) / 2


def _reader(lines: Iterable[str], delimiter: str, strict: bool = False) -> Any:
    return csv.reader(lines, delimiter=delimiter, skipinitialspace=True, strict=strict)


def _delimiter(start: str) -> str:
    """Take the delimiter that splits the most rows, and then the most evenly.

    `csv.Sniffer` is misled by titles, by short ballots and by a ranking `a;b;c;` in one cell.
    """

    def fit(delimiter: str) -> tuple[float, float]:
        rows = islice(_reader(lines_of(start), delimiter), 200)
        widths = Counter(len(row) for row in rows if row and not row[0].startswith("# "))
        total = widths.total() or 1
        del widths[1]
        return widths.total() / total, max(widths.values(), default=0) / total

    best = max(_DELIMITERS, key=fit)
    lines = [line for line in islice(lines_of(start), 200) if line.strip()]
    if fit(best)[0] < 0.5 and all(re.fullmatch(r"[-+\d.e NA]+\n?", line) for line in lines[1:]):
        return " " if fit(" ")[0] > 0.5 else best
    # In `Lee, A > Roy, B` the commas belong to the names.
    splits = [row for row in _reader(lines, best) if sum(">" in cell for cell in row) > 0]
    inside = [row for row in splits if ">" in "".join(row[1:-1]) and ">" not in row[0] + row[-1]]
    in_names = len(inside) > len(lines) / 2 and all(f"{best} " in line for line in lines[1:])
    return "\t" if in_names and (">" in lines[0] or best not in lines[0]) else best


def _split(text: str, delimiter: str, caption: str) -> Cells:
    reader = _reader(chain(lines_of(text), ["\n", _END]), delimiter)
    values, flat, widths = intern_rows(reader)
    lines = np.arange(1, len(widths) + 1, dtype=np.int32)
    starts = np.cumsum(widths, dtype=np.int32) - widths
    if reader.line_num > len(widths):
        breaks = np.array([value.count("\n") for value in values], np.int32)
        broken = np.flatnonzero((breaks > 0)[flat])
        rows = np.searchsorted(starts, broken, side="right") - 1
        extra = np.bincount(rows, breaks[flat[broken]], len(lines)).astype(np.int32)
        lines[1:] += extra.cumsum()[:-1]
        _check_quotes(text, delimiter, lines[extra > 0].tolist(), extra[extra > 0].tolist())
    lone = np.flatnonzero(widths[:-1] == 1)
    remarks = [k for k in np.unique(flat[starts[lone]]).tolist() if values[k].startswith(_COMMENT)]
    comments = lone[np.isin(flat[starts[lone]], remarks)]
    flat, widths = np.delete(flat[:-1], starts[comments]) if remarks else flat[:-1], widths[:-1]
    widths[comments] = 0
    caption = "\n".join([caption, *(values[k][:500] for k in remarks[:20])])
    return _cells(values[:-1], flat, widths, lines[:-1], caption)


def _check_quotes(text: str, delimiter: str, firsts: list[int], extras: list[int]) -> None:
    """A record may span extra lines, but a stray quote would swallow rows in silence."""
    source, at = lines_of(text), 1
    for first, extra in zip(firsts, extras, strict=True):
        spanned = islice(source, first - at, first - at + extra + 1)
        at = first + extra + 1
        try:
            list(_reader((re.sub(r'" +', '"', raw) for raw in spanned), delimiter, strict=True))
        except csv.Error as error:
            raise damaged(first, "a quote opens on this line and is not closed") from error
