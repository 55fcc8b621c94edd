"""A table whose header is known, and the ways in which layouts read its columns."""

import math
import re
from collections import Counter
from collections.abc import Callable, Sequence
from dataclasses import dataclass, field, replace
from functools import cached_property
from typing import Any

import numpy as np
from numpy.typing import DTypeLike, NDArray

from inference.arrays import Flags, Indices, Ints
from inference.errors import InputError
from inference.formats.base_options import BaseOptions
from inference.formats.limits import LIMITS, check_size
from inference.formats.tables import vocabulary as known
from inference.formats.tables.cells import Cells, NoRankingsError
from inference.formats.tables.header import Column, describe_columns, find_header
from inference.formats.text import damaged, distinct, quoted
from inference.phrases import first_few
from inference.rankings import Question

_SAMPLE_ROWS = 400
_SAMPLE_CELLS = 100_000
_REMARK = re.compile(r"(?:source|notes?|exported|generated)\b.*[ :]", re.IGNORECASE)
_SUMMARY_ROW = re.compile(r"(?:grand )?(?:totals?|sum|average|mean)(?: rank)?:?", re.IGNORECASE)


@dataclass(eq=False)
class Table:
    """The rows below the header."""

    words: list[str]
    codes: Indices
    lines: Indices
    columns: list[Column]
    header_line: int
    options: BaseOptions
    caption: str = ""
    """What is said of the table: its name, titles and footnotes, each on a line."""
    notes: list[str] = field(default_factory=list)
    used: dict[str, list[int]] = field(default_factory=dict)
    """The columns that were read, by their role."""
    _places: dict[str, float] = field(default_factory=dict, init=False)
    _different: dict[frozenset[int], int] = field(default_factory=dict, init=False)

    @cached_property
    def blanks(self) -> frozenset[str]:
        """The values, in lower case, that never name an item."""
        return known.BLANKS | {code.strip().lower() for code in self.options.unranked}

    @cached_property
    def no_place(self) -> frozenset[str]:
        """The values, in lower case, that mean 'not ranked' where a number is expected."""
        return self.blanks | known.NO_PLACE

    @cached_property
    def values(self) -> list[Counter[str]]:
        """A sample of each column's values, without blanks and markers."""
        samples = []
        markers = self.blanks | known.OVERVOTES
        for column in self.codes.T:
            filled = column[column != 0]
            texts = (
                self.words[code]
                for code in filled[:: len(filled) // self._sample_size + 1].tolist()
            )
            samples.append(Counter(text for text in texts if text.lower() not in markers))
        return samples

    @cached_property
    def numeric(self) -> list[bool]:
        """For each column, whether it mostly holds ranks or other numbers."""
        shares = []
        for values in self.values:
            kinds: Counter[bool] = Counter()
            for text, times in values.items():
                if text.lower() not in self.no_place:
                    kinds[math.isnan(self.place(text))] += times
            shares.append(0 < kinds[False] >= kinds[True])
        return shares

    @cached_property
    def sample(self) -> slice:
        """Rows from all over the table."""
        return slice(None, None, len(self.codes) // self._sample_size + 1)

    @cached_property
    def _sample_size(self) -> int:
        return max(3, min(_SAMPLE_ROWS, _SAMPLE_CELLS // self.codes.shape[1]))

    @cached_property
    def _scale(self) -> dict[str, float]:
        return {label.strip().lower(): k for k, label in enumerate(self.options.scale, 1)}

    def place(self, text: str) -> float:
        """Return the rank or score in a cell, or NaN."""
        if text not in self._places:
            self._places[text] = self._place(text)
        return self._places[text]

    def _place(self, text: str) -> float:
        if text.lower() in self.no_place:
            return math.nan
        return self._scale.get(text.lower(), math.nan) if self._scale else known.place_in(text)

    def name(self, column: int) -> str:
        """Return a column's name."""
        return self.columns[column].name

    def named(self, vocabulary: frozenset[str]) -> list[int]:
        """Return the columns whose short names mention one of the words."""
        return [
            k
            for k, column in enumerate(self.columns)
            if len(known.words_of(column.label)) <= 4 and known.mentions(column.label, vocabulary)
        ]

    def find(self, wanted: str) -> list[int]:
        """Return the columns that an option names: by name, by number, or several of these."""
        for key in (str.strip, lambda name: "".join(known.words_of(name))):
            for texts in ([c.name for c in self.columns], [c.label for c in self.columns]):
                found = [k for k, text in enumerate(texts) if key(text) == key(wanted)]
                if len(found) == 1 and key(wanted):
                    return found
        if span := re.fullmatch(r"\s*([0-9]{1,6})(?:-([0-9]{1,6}))?\s*", wanted):
            first, last = int(span[1]), int(span[2] or span[1])
            if 1 <= first <= last <= len(self.columns):
                return list(range(first - 1, last))
        if len(parts := re.split("[+,]", wanted)) > 1:
            return [column for part in parts for column in self.find(part)]
        raise InputError(f"No column is called {quoted(wanted)}. The table has {self.listing()}.")

    def numbers(self, columns: Sequence[int]) -> str:
        """Name some columns as the option `columns` takes them."""
        return ",".join(str(column + 1) for column in columns)

    @cached_property
    def chosen(self) -> list[int]:
        """The columns that the option `columns` names."""
        return list(dict.fromkeys(k for name in self.options.columns for k in self.find(name)))

    def listing(self, columns: Sequence[int] | None = None) -> str:
        """Name some columns, or all, for a message."""
        columns = range(len(self.columns)) if columns is None else columns
        return first_few(columns, 12, lambda column: quoted(self.name(column)))

    def choose(self, option: str, candidates: list[int], what: str) -> int:
        """Return the column that an option names, or the only candidate. Otherwise ask."""
        if wanted := getattr(self.options, option):
            return self.find(wanted)[0]
        if len(candidates) == 1:
            return candidates[0]
        offered = (candidates or list(range(len(self.columns))))[:50]
        choices = {self.name(column): self.example(column) for column in offered}
        raise Question(f"Which column holds {what}?", option, choices)

    def example(self, column: int) -> str:
        """Show a few of a column's values."""
        return "holds " + (", ".join(map(quoted, list(self.values[column])[:4])) or "nothing")

    def present(self, codes: Indices) -> list[int]:
        """Return the different codes among some cells."""
        if codes.size < len(self.words) // 20:
            return list(np.unique(codes).tolist())
        seen = np.zeros(len(self.words), dtype=np.bool_)
        seen[codes] = True
        return list(np.flatnonzero(seen).tolist())

    def convert(self, codes: Indices, read: Callable[[str], Any], dtype: DTypeLike) -> NDArray[Any]:
        """Read some cells, with one call for each different text."""
        present = self.present(codes)
        results = np.empty(len(self.words), dtype=dtype)
        results[present] = [read(self.words[code]) for code in present]
        return results[codes]

    def count_different(self, columns: list[int]) -> int:
        """Count the different combinations of values in some columns."""
        if (key := frozenset(columns)) not in self._different:
            keys = np.zeros(len(self.codes), np.int64)
            for column in key:  # exact for two columns, and a hash for more
                keys = keys * 2_654_435_761 + self.codes[:, column]
            keys.sort()
            self._different[key] = int(np.count_nonzero(keys[1:] != keys[:-1])) + 1
        return self._different[key]

    def groups(self, columns: list[int]) -> Ints:
        """Number the different combinations of values, in the order in which they first appear."""
        keys = np.zeros(len(self.codes), np.int64)
        for column in columns:
            keys = keys * len(self.words) + self.codes[:, column]
            _, first, inverse = np.unique(keys, return_index=True, return_inverse=True)
            keys = np.argsort(np.argsort(first))[inverse]
        return keys

    def refuse(self, faulty: Flags, columns: Sequence[int], cause: str) -> None:
        """Raise an error for the first flagged cell of these columns, if there is one."""
        if faulty.any():
            row, at = divmod(int(faulty.argmax()), len(columns))
            text = quoted(self.words[self.codes[row, columns[at]]])
            where = quoted(self.name(columns[at]))
            raise damaged(self.lines[row], f"{text} in the column {where} {cause}")

    def whole_numbers(self, column: int, advice: str = "", blank: float = -1) -> Ints:
        """Read a column of counts."""

        def count(text: str) -> float:
            if re.fullmatch(r"[1-9][0-9]{0,2}(?:[,. '][0-9]{3})+", text):
                unclear = re.fullmatch(r"[0-9]+\.[0-9]+", text)
                return math.nan if unclear else float(re.sub(r"\D", "", text))
            return blank if text in ("", "-") else known.number_in(text)

        counts = self.convert(self.codes[:, column], count, np.float64)
        whole = (counts >= 0) & (counts == np.floor(counts)) & (counts <= LIMITS["people"])
        self.refuse(~whole, [column], f"is not a plain whole number of people{advice}")
        return counts.astype(np.int64)

    def counts(self, taken: Sequence[int], ask: bool = False) -> Ints:
        """Return how many people each row stands for, by a column that is not `taken`.

        With `ask`, a spare column of numbers under an unknown name is not passed over.
        """
        spare = sorted(set(range(len(self.columns))) - set(taken))
        named = [k for k in spare if known.names_count(self.columns[k].label)]
        named = [k for k in named if any(text[0].isdigit() for text in self.values[k])]
        wanted = self.options.count_column
        if wanted is None and (len(named) > 1 or (ask and not named)):
            alike = [k for k in self.named(frozenset({"count"})) if k in spare and self.numeric[k]]
            doubtful = named or alike or self._possible_counts(taken, spare)
            if doubtful:
                choices = {self.name(column): self.example(column) for column in doubtful}
                raise Question(
                    "Does a column say how many people each row stands for?",
                    "count_column",
                    choices | {"none": "Each row is one person"},
                )
        if (wanted or "").lower() == "none" or not (wanted or named):
            return np.ones(len(self.codes), np.int64)
        column = self.choose("count_column", named, "the counts")
        self.used["Count"] = [column]
        return self.whole_numbers(column, ". To ignore the column, set count_column to none")

    def _possible_counts(self, taken: Sequence[int], spare: list[int]) -> list[int]:
        filled = [k for k in spare if self.values[k]]
        rows = self.codes[self.sample][:, taken]
        if len(filled) != 1 or len(np.unique(rows, axis=0)) < len(rows):
            return []
        label, values = self.columns[filled[0]].label, self.values[filled[0]]
        explained = known.mentions(label, known.BACKGROUND - {"total"}) or (
            known.names_id(label) and label and label.lower() not in ("number", "num", "#")
        )
        explained = explained or bool(self.options.columns and label)
        whole = all(text.isdecimal() for text in values)
        return filled if whole and not explained and not self.numbers_rows(filled[0]) else []

    def numbers_rows(self, column: int) -> bool:
        """Tell whether a column counts up, one row at a time."""
        start = [known.number_in(self.words[code]) for code in self.codes[:20, column]]
        return len(start) > 1 and bool((np.diff(start) == 1).all())

    def transposed(self) -> Table:
        """Return the table with rows for columns. Its first column becomes the header."""
        first = next((k for k, values in enumerate(self.values) if values), 0)
        check_size(len(self.codes), "columns")
        labels = [self.words[code] for code in self.codes[:, first].tolist()]
        if self.numeric[first] and known.mentions(self.columns[first].label, known.RANKS):
            labels = [f"Rank {known.place_in(label):.0f}" for label in labels]
        columns = [Column(*pair) for pair in zip(distinct(labels), labels, strict=True)]
        judges = [k for k in range(first + 1, len(self.columns)) if self.values[k]]
        notes = [*self.notes, "Each column of the file was read as one ranking."]
        lines = np.full(len(judges), self.lines[0], np.int32)
        return replace(
            self, codes=self.codes[:, judges].T, lines=lines, columns=columns, notes=notes, used={}
        )


def table_from(cells: Cells, options: BaseOptions) -> Table:
    """Find the header, and set aside the rows that are not data."""
    header = find_header(cells, options.header_line)
    columns = describe_columns(cells, header)
    codes, lines = cells.codes[header.stop :], cells.lines[header.stop :]
    if not len(codes):
        raise NoRankingsError(f"Line {cells.lines[-1]}: the table has a header and no rows.")
    notes = []
    captions = [cells.caption, *(" ".join(cells.texts(row)) for row in range(header.start)[:30])]
    if header:
        columns = _fit_header(cells, header, columns)
        again = np.logical_or.reduce([(codes == cells.codes[row]).all(axis=1) for row in header])
        numbered = not math.isnan(known.number_in(columns[-1].label))
        if again.any() and not again.all() and not numbered:
            notes.append(f"The header comes again on line {lines[again][0]}, and was passed over.")
            codes, lines = codes[~again], lines[~again]
    dashes = [code for code in set(codes[0].tolist()) if code]
    ruled = len(codes) > 1 and not any(cells.words[code].strip("-") for code in dashes)
    if header and ruled and not np.isin(codes[1:], dashes).any():
        codes, lines = codes[1:], lines[1:]
    for _ in range(5):
        if len(codes) > 1 and _is_footer(cells.words, codes, lines):
            notes.append(f"Line {lines[-1]} is a total or a footnote, and was passed over.")
            captions.append(" ".join(cells.words[code] for code in codes[-1, :5]))
            codes, lines = codes[:-1], lines[:-1]
    header_line = int(cells.lines[header.start]) if header else 0
    return Table(
        cells.words, codes, lines, columns, header_line, options, "\n".join(captions), notes
    )


def _is_footer(words: list[str], codes: Indices, lines: Indices) -> bool:
    """Tell whether the last row is a total, or a remark that stands apart from the data."""
    filled = codes[-1][codes[-1] != 0]
    lead = next((code for code in filled if math.isnan(known.number_in(words[code]))), 0)
    apart = lines[-1] - lines[-2] > 1 and " " in words[lead] and not re.search("[>;]", words[lead])
    remark = len(filled) == 1 < codes.shape[1] and (apart or bool(_REMARK.match(words[lead])))
    found = remark or bool(_SUMMARY_ROW.fullmatch(words[lead]))
    return found and np.count_nonzero(codes == lead) == 1


def _fit_header(cells: Cells, header: range, columns: list[Column]) -> list[Column]:
    """Refuse a row that is longer than the header, unless R wrote row names before each."""
    width = int(cells.widths[header.start : header.stop].max())
    body = cells.codes[header.stop :]
    beyond = body[:, width:].any(axis=1)
    if not beyond.any():
        return columns
    all_longer = (cells.widths[header.stop :] == width + 1).all()
    if all_longer and len(np.unique(body[:, 0])) == len(body) > 1:
        return [Column("row name", ""), *columns[:width]]
    row = header.stop + int(beyond.argmax())
    raise damaged(
        cells.lines[row],
        f"the row has {cells.widths[row]} cells, and the header {width}. "
        "A name that holds the delimiter needs quotes around it",
    )
