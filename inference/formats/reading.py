"""Reading a ranking file of any format."""

import re
from dataclasses import dataclass
from pathlib import Path
from typing import Any

from pydantic import ValidationError

from inference.errors import InputError, TooBigError
from inference.formats.marks import Marks, repair
from inference.formats.objects import marks_from_object
from inference.formats.options import ReadOptions
from inference.formats.readers import FORMATS
from inference.formats.readers.base import Glimpse
from inference.formats.tables.cells import Cells, NoRankingsError, cells_from_text
from inference.formats.tables.choosing import read_table
from inference.formats.tables.workbook import Workbook, looks_like_workbook
from inference.formats.text import Source, decode, load, near_duplicates, quoted
from inference.rankings import Question, Rankings

_SUFFIXES = {suffix: name for name, found in FORMATS.items() for suffix in found.suffixes}
_JSON = re.compile(r'\s*\[?\s*\{\s*"[^"\n]*"\s*:')
_MOST_TITLE_LINES = 5
_TELLING_ROWS = 100
_EXAMPLES = 5
_PLACES_IN_WORDS = 8


@dataclass(frozen=True)
class Reading:
    """Rankings, with a JSON-ready report of how the file was understood and repaired."""

    rankings: Rankings
    report: dict[str, Any]


def read_file(source: Source, name: str = "", options: ReadOptions | None = None) -> Reading:
    """Read the bytes given, or the file at a path. `name` is the file's name, if it has one.

    Raises `Question` where the file can be read in several ways, and `InputError` for damage.
    """
    options = options or ReadOptions()
    name = name or ("" if isinstance(source, bytes) else str(source))
    data = load(source)
    if looks_like_workbook(data):
        return _reading(_read_workbook(Workbook(data, Path(name).stem), options), options)
    return _reading(_read_text(data, name, options, whole=True), options)


def read_ends(start: bytes, end: bytes, name: str, options: ReadOptions) -> Reading:
    """Read the first and last lines of a big text file, for a preview of how it is understood."""
    newline = b"\n" if b"\n" in start else b"\r"
    if looks_like_workbook(start) or newline not in start or newline not in end:
        raise TooBigError("This file can only be read whole.")
    data = start[: start.rindex(newline)] + end[end.index(newline) :]
    return _reading(_read_text(data, name, options, whole=False), options)


def _reading(marks: Marks, options: ReadOptions) -> Reading:
    rankings, repairs = repair(marks, options)
    report = marks.details | {
        "rankings": rankings.total,
        "rows": len(rankings.counts),
        "empty": rankings.empty,
        "item_count": len(rankings.items),
        "lists": rankings.lists,
        "complete": rankings.complete,
        "repairs": repairs,
        "examples": _examples(rankings),
        "notes": marks.notes + near_duplicates(rankings.items),
    }
    return Reading(rankings, report)


def read_rankings(source: Any, **options: Any) -> Rankings:
    """Read a file, a data frame, an array, or lists of items with the best first.

    The options are the fields of `ReadOptions`.
    """
    try:
        parsed = ReadOptions(**options)
    except ValidationError as error:
        fault = error.errors()[0]
        raise InputError(f"Option {fault['loc'][0]}: {fault['msg']}.") from error
    if isinstance(source, bytes | str | Path):
        return read_file(source, options=parsed).rankings
    return repair(marks_from_object(source, parsed), parsed)[0]


def _read_text(data: bytes, name: str, options: ReadOptions, whole: bool) -> Marks:
    text, encoding = decode(data, options.encoding)
    chosen, text = _format(text, Path(name).suffix[1:].lower(), options)
    if chosen in FORMATS:
        marks = FORMATS[chosen].read(text, options, whole)
    elif _JSON.match(text):
        raise InputError("The file is JSON. Give a table, or a ballot file such as PrefLib or BLT.")
    else:
        cells, delimiter = cells_from_text(text, options.delimiter, Path(name).stem)
        del text
        marks = read_table(cells, options)
        marks.details |= {"format": "Table", "delimiter": delimiter}
    marks.details["encoding"] = encoding
    return marks


def _format(text: str, suffix: str, options: ReadOptions) -> tuple[str, str]:
    """Return the format to read, and the text with any title above it blanked."""
    found, title_lines = _recognise(text, suffix)
    chosen = options.format or ("table" if options.layout else found)
    if title_lines and chosen == found:
        text = "\n" * title_lines + text.split("\n", title_lines)[-1]
    return chosen, text


def _recognise(text: str, suffix: str) -> tuple[str, int]:
    """Go by the content first, as files get renamed. Also count the lines of title above it."""
    start, named = text[:100_000], _SUFFIXES.get(suffix)
    for skipped in range(_MOST_TITLE_LINES + 1):
        for name, candidate in FORMATS.items():
            if candidate.recognises(Glimpse(start, text, named)):
                return name, skipped
        title, _, start = start.partition("\n")
        if re.match(r"\s*[\d#={]", title) or ">" in title:
            break
    return named or "table", 0


def _read_workbook(book: Workbook, options: ReadOptions) -> Marks:
    """Read the one sheet that holds rankings."""
    named = [s for s in book.sheets if s.casefold() == (options.sheet or "").strip().casefold()]
    if options.sheet and not named:
        choices = dict.fromkeys(book.sheets, "this sheet")
        raise Question(f"No sheet is called {quoted(options.sheet)}.", "sheet", choices)
    outcomes: dict[str, Marks | InputError] = {}
    for sheet in named or book.visible:
        try:
            outcomes[sheet] = _read_sheet(book.cells(sheet), options)
        except TooBigError:
            raise
        except InputError as error:
            outcomes[sheet] = error
    likely = {s: o for s, o in outcomes.items() if not isinstance(o, NoRankingsError)}
    if len(likely) > 1:
        choices = {
            sheet: f"{len(found.counts):,} rows" if isinstance(found, Marks) else "needs a look"
            for sheet, found in likely.items()
        }
        raise Question("Several sheets may hold rankings. Which one?", "sheet", choices)
    if not outcomes:
        raise InputError("The workbook has no visible sheet.")
    sheet = next(iter(likely)) if likely else max(outcomes, key=lambda s: len(str(outcomes[s])))
    if isinstance(marks := outcomes[sheet], InputError):
        raise marks
    marks.details |= {"format": "Workbook", "sheet": sheet, "sheets": book.sheets}
    return marks


def _read_sheet(cells: Cells, options: ReadOptions) -> Marks:
    """A ballot file that was saved as a workbook is still in its own format."""
    rows = range(len(cells.lines))
    ends = sorted({*rows[:_TELLING_ROWS], *rows[-_TELLING_ROWS:]})
    if _format("\n".join(map(cells.line, ends)) + "\n", "", options)[0] in FORMATS:
        lines = dict(zip(cells.lines.tolist(), map(cells.line, rows), strict=True))
        whole = "".join(lines.get(number + 1, "") + "\n" for number in range(max(lines)))
        chosen, text = _format(whole, "", options)
        if chosen in FORMATS:
            return FORMATS[chosen].read(text, options, True)
    return read_table(cells, options)


def _examples(rankings: Rankings) -> list[str]:
    """Put a few different rankings into words, from the top of the file down."""
    said: dict[str, None] = {}
    rows = len(rankings.counts)
    for row in [*range(min(rows, 3)), *range(0, rows, rows // 20 + 1)]:
        places = rankings.row(row, _PLACES_IN_WORDS)
        words = [_tie_in_words(place) for place in places]
        if more := rankings.starts[row + 1] - rankings.starts[row] - sum(map(len, places)):
            words.append(f"{more:,} more")
        said[", then ".join(words)] = None
        if len(said) == _EXAMPLES:
            break
    return list(said)


def _tie_in_words(place: list[str]) -> str:
    if len(place) > 4:
        return f"{place[0]}, {place[1]} and {len(place) - 2:,} others (tied)"
    return " and ".join(place) + (" (tied)" if len(place) > 1 else "")
