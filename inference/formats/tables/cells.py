"""The cells of a table, from delimited text or from rows of values."""

import csv
import re
from array import array
from collections import Counter, defaultdict
from collections.abc import Iterable, Iterator, Sequence
from dataclasses import dataclass
from itertools import chain, count, islice
from typing import Any

import numpy as np

from inference.arrays import Indices
from inference.errors import InputError
from inference.formats.limits import MAX_BYTES, check_size
from inference.formats.text import clean, damaged, lines_of

_DELIMITERS = "\t;,|"
_PREFIX = re.compile(r"^ *(?:([0-9]+) ?[x*.)]? +|([^:>,;\n]+): *)", re.MULTILINE)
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
    widths: Indices
    """How many cells each row was written with."""

    def texts(self, row: int) -> list[str]:
        """Return one row."""
        return [self.words[code] for code in self.codes[row].tolist()]


def cells_from_rows(rows: Iterable[tuple[int, Sequence[Any]]]) -> Cells:
    """Gather rows, each with its line number."""
    index: defaultdict[Any, int] = defaultdict(count().__next__)
    flat, lines, widths = array("i"), array("i"), array("i")
    code_of = index.__getitem__
    for line, row in rows:
        if row:
            flat.extend(map(code_of, row))
            lines.append(line)
            widths.append(len(row))
    width = max(widths, default=0)
    check_size(width, "columns")
    check_size(width * len(widths), "cells")
    if width * len(widths) > max(20_000_000, 50 * len(flat)):
        raise damaged(
            lines[widths.index(width)], f"the row has {width:,} cells, far more than most"
        )
    words = {"": 0}
    recode = np.array([words.setdefault(as_text(raw), len(words)) for raw in index], np.int32)
    written = np.asarray(flat)
    for piece in np.array_split(written, len(written) // 2**20 + 1):
        piece[:] = recode[piece]  # in place: the cells may fill a gigabyte
    if len(written) == width * len(widths):
        codes = written.reshape(len(widths), width)
    else:
        codes = np.zeros((len(widths), width), np.int32)
        codes[np.arange(width) < np.asarray(widths)[:, None]] = written
    used = codes.any(axis=1)
    if not used.any():
        raise NoRankingsError("The table is empty.")
    codes = codes if used.all() else codes[used]
    return Cells(list(words), codes, np.asarray(lines)[used], np.asarray(widths)[used])


def as_text(value: Any) -> str:
    """Write a value as a cell shows it."""
    if isinstance(value, str):
        return clean(value)
    if value is None or str(value) in ("nan", "<NA>", "NaT"):
        return ""
    if isinstance(value, bool | float | np.floating) and float(value).is_integer():
        return str(int(value))
    return clean(str(value))


def cells_from_text(text: str, delimiter: str | None) -> tuple[Cells, str]:
    """Split delimited text. Also return the delimiter."""
    if hint := re.match(r'"?sep=(.)"?[,;\t]*(?=\n)', text, re.IGNORECASE):
        text, delimiter = text[hint.end() :], delimiter or hint[1]
    delimiter = {"tab": "\t", "\\t": "\t", "space": " "}.get(delimiter or "", delimiter)
    if not delimiter and _has_prefixes(text[:20_000]):
        text, delimiter = _PREFIX.sub(lambda found: f"{found[1] or found[2]}\t", text), "\t"
    delimiter = delimiter or _delimiter(text[:2_000_000])
    if len(delimiter) != 1 or delimiter in '"\n\r':
        raise InputError("The delimiter must be one character, such as ; or 'tab'.")
    cells = cells_from_rows(_records(text, delimiter))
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
    if fit(best)[0] < 0.5 and all(re.fullmatch(r"[-\d. NA]+\n?", line) for line in lines[1:]):
        return " " if fit(" ")[0] > 0.5 else best
    # In `Lee, A > Roy, B` the commas belong to the names.
    splits = [row for row in _reader(lines, best) if sum(">" in cell for cell in row) > 0]
    inside = [row for row in splits if ">" in "".join(row[1:-1]) and ">" not in row[0] + row[-1]]
    in_names = len(inside) > len(lines) / 2 and all(f"{best} " in line for line in lines[1:])
    return "\t" if in_names and (">" in lines[0] or best not in lines[0]) else best


def _records(text: str, delimiter: str) -> Iterator[tuple[int, list[str]]]:
    reader = _reader(chain(lines_of(text), [_END]), delimiter)
    source = enumerate(lines_of(text), 1)
    line = 1
    for row in reader:
        if reader.line_num > line:
            spanned = islice((raw for at, raw in source if at >= line), reader.line_num - line + 1)
            _check_quotes(list(spanned), delimiter, line)
        if row and row[0] == _END:
            return
        if len(row) != 1 or not row[0].startswith(("# ", "```")):
            yield line, row
        line = reader.line_num + 1


def _check_quotes(lines: list[str], delimiter: str, line: int) -> None:
    """A record may span lines, but a stray quote would swallow rows in silence."""
    try:
        list(_reader((re.sub(r'" +', '"', raw) for raw in lines), delimiter, strict=True))
    except csv.Error as error:
        raise damaged(line, "a quote opens on this line and is not closed") from error
