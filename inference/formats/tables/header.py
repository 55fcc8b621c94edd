"""Finding a table's header among titles and data, and what it says of each column."""

import math
import re
from collections import Counter
from dataclasses import dataclass, replace
from itertools import islice

import numpy as np

from inference.errors import InputError
from inference.formats.tables import vocabulary as known
from inference.formats.tables.cells import Cells
from inference.formats.text import distinct
from inference.rankings import Question

_TOP_ROWS = 30
_LEFT_COLUMNS = 2000
_NO_LABEL = ("response", "open-ended response")
_MARKERS = known.NO_PLACE | known.OVERVOTES
_ROLES = known.JUDGES | known.ITEMS | known.RANKS | known.WINNERS | known.LOSERS | known.BACKGROUND
_QUESTION_AND_PART = re.compile(r"(.*?)\s*\[(.+)\]|(.+) - (.+)|(.+): (.+)|((?i:rank))[_. ](\D.*)")


@dataclass(frozen=True)
class Column:
    """What the header says of a column."""

    name: str
    """Tells it from every other column."""
    label: str
    """The item or rank that it stands for, without the question."""
    question: str = ""
    prompt: str = ""
    """The question's wording."""
    helper: bool = False
    """Whether a survey tool added it for free text or the order of display."""
    text: str = ""
    """The name as written, which another column may share."""


def find_header(cells: Cells, line: int | None) -> range:
    """Return the rows of the header. If there is none, the empty range where the data start."""
    if line:
        first = int(np.searchsorted(cells.lines, line))
        if first == len(cells.lines):
            raise InputError(f"The header cannot be on line {line}: the table ends before it.")
        return range(first, _Top(cells, first).header_end(0) + first)
    top = _Top(cells)
    rows = range(min(max(len(top.rows) - 1, 1), _TOP_ROWS))
    if line == 0:
        first = next((row for row in rows if not top.stands_apart(row)), 0)
        return range(first, first)
    first = next((row for row in rows if top.surely_header(row)), -1)
    if first < 0:
        first = next((row for row in rows if not top.is_title(row)), 0)
        if top.like_data(first):
            top.check_not_numbered(first, int(cells.lines[first]))
            while first and top.like_data(first - 1):
                first -= 1
            return range(first, first)
    return range(first, top.header_end(first))


class _Top:
    """The first rows of a table."""

    def __init__(self, cells: Cells, start: int = 0) -> None:
        depth = max(5, min(200, 200_000 // cells.codes.shape[1]))
        self.rows = [cells.texts(row) for row in range(start, len(cells.codes))[:depth]]
        self.gap_below = np.diff(cells.lines[start : start + depth], append=0) > 1
        self.filled = [0 if _is_comment(row) else sum(map(bool, row)) for row in self.rows]
        self.width = max(self.filled[1:] or self.filled)

    def _elsewhere(self, row: int) -> set[str]:
        return {cell for other in self.rows if other != self.rows[row] for cell in other}

    def _over_numbers(self, row: int) -> tuple[int, int]:
        """Count the row's words, and its ranks, that stand above columns of numbers."""
        cells = [
            cell
            for cell, *below in islice(zip(*self.rows[row:], strict=True), _LEFT_COLUMNS)
            if cell.lower() not in _MARKERS and _numeric(below)
        ]
        ranks = sum(not math.isnan(known.place_in(cell)) for cell in cells)
        return len(cells) - ranks, ranks

    def surely_header(self, row: int) -> bool:
        if self.filled[row] < min(2, self.width) or len(self.rows) == 1:
            return False
        elsewhere = self._elsewhere(row)
        fresh = [cell for cell in self.rows[row] if cell and cell not in elsewhere][:_LEFT_COLUMNS]
        if sum(known.rank_in(cell) is not None for cell in fresh) >= 2 and not self._data_above(
            row
        ):
            return True
        if self.filled[row] < min(3, self.width) or self._data_above(row):
            return False
        roles = sum(_names_role(cell) for cell in fresh)
        words, numbers = self._over_numbers(row)
        short_title = self.filled[row] == 2 and self.stands_apart(row)
        return not short_title and (roles >= 2 or (words >= 2 and not numbers) or roles * words > 0)

    def _data_above(self, row: int) -> bool:
        """A header stands below titles and details, never below a full row of data."""
        full = [k for k in range(row) if self.filled[k] >= 3]
        return any(self.like_data(k) for k in full[:2])

    def stands_apart(self, row: int) -> bool:
        """Tell a short row that neither the rows below nor their header could be."""
        if self.filled[row] > 2 or not self._elsewhere(row).isdisjoint(
            filter(None, self.rows[row])
        ):
            return False
        words, numbers = self._over_numbers(row)
        narrow = self.filled[row] < self.width
        if self.gap_below[row]:
            return narrow or words * numbers > 0
        return narrow and self.filled[row] == words == 1

    def is_title(self, row: int) -> bool:
        if self.filled[row] < min(2, self.width) or self.stands_apart(row):
            return True
        if self.filled[row] > 2 or row + 2 >= len(self.rows) or self.like_data(row + 1):
            return False
        named_below = any(map(_names_role, self.rows[row + 1]))
        return named_below or (bool(self.gap_below[row]) and not self.like_data(row))

    def like_data(self, row: int) -> bool:
        cells, elsewhere = [cell for cell in self.rows[row] if cell], self._elsewhere(row)
        parts = {part.strip() for cell in elsewhere for part in re.split("[>;,|]", cell)}
        if self.rows[row][:4] == ["", "0", "1", "2"][: len(self.rows[row])]:  # as pandas saves
            return False
        if any(_names_role(cell) and cell not in parts | elsewhere for cell in cells):
            return False
        words, numbers = self._over_numbers(row)
        return (
            numbers > words
            or any(cell in elsewhere or cell in parts for cell in cells if not words)
            or any(
                ">" in cell or (_parts(cell) != [cell] and parts >= set(_parts(cell)))
                for cell in cells
            )
            or self.rows[row + 1 : row + 2] == [self.rows[row]]
        )

    def check_not_numbered(self, row: int, line: int) -> None:
        cells = [cell for cell in self.rows[row] if cell]
        digits = [cell for cell in cells if cell.isdecimal()]
        counts_up = any(digits == [str(at + k) for k in range(len(digits))] for at in (0, 1))
        odd = (counts_up and len(digits) >= max(2, len(cells) - 2)) or self._over_numbers(row)[0]
        numbers = all(cell.isdecimal() for cell in cells) and len(self.rows) > 2
        if len(cells) > 1 and (odd or (numbers and self._elsewhere(row).isdisjoint(cells))):
            raise Question(
                f"Is line {line}, which starts {', '.join(cells[:3])}, a header or a ranking?",
                "header_line",
                {str(line): "It is the header", "0": "It is a ranking; there is no header"},
            )

    def header_end(self, first: int) -> int:
        """Survey tools write two or three header rows."""
        for row in range(first + 1, min(first + 3, len(self.rows))):
            if any("importid" in cell.lower() for cell in self.rows[row]):
                return row + 1
        end = first + 1
        while end < min(first + 4, len(self.rows) - 1) and self._continues(end):
            end += 1
        return end

    def _continues(self, row: int) -> bool:
        words, numbers = self._over_numbers(row)
        pairs = list(zip(self.rows[row - 1], self.rows[row], strict=True))
        under_blanks = [cell for above, cell in pairs[1:] if not above and known.rank_in(cell)]
        if under_blanks and not set(under_blanks) & self._elsewhere(row):
            return True
        survey_words = {*_NO_LABEL, "response id"} & {cell.lower() for cell in self.rows[row]}
        return not numbers and (words >= 2 or bool(survey_words))


def _parts(cell: str) -> list[str]:
    return [part.strip() for part in re.split("[;,|]", cell) if part.strip()]


def _is_comment(row: list[str]) -> bool:
    return row[0].startswith("# ") and not known.names_count(row[0].replace("#", "number"))


def _numeric(column: list[str]) -> bool:
    """Up to two cells at the top may be further rows of the header."""
    cells = [cell for cell in column if cell.lower() not in _MARKERS][-20:]
    numbers = [not math.isnan(known.place_in(cell)) for cell in cells]
    return bool(numbers) and (
        2 * sum(numbers) >= len(numbers) or (all(numbers[2:]) and numbers[-1])
    )


def _names_role(cell: str) -> bool:
    words = () if re.search("[>;|]", cell) else known.words_of(cell)
    return known.names_count(cell) or (
        0 < len(words) <= 3 and all(known.mentions(word, _ROLES | known.IDS) for word in words)
    )


def describe_columns(cells: Cells, header: range) -> list[Column]:
    """Name the columns, and group them into questions."""
    if not header:
        return [Column(f"column {k + 1}", "") for k in range(cells.codes.shape[1])]
    rows = [cells.texts(row) for row in header]
    rows = [row for row in rows if not any("importid" in cell.lower() for cell in row)] or rows
    if len(rows) == 1 and header.start and _groups_columns(cells, header.start - 1):
        rows.insert(0, cells.texts(header.start - 1))
    if len(rows) == 1:
        columns = _from_one_row(rows[0])
    elif all(code or not text for code, text in zip(rows[-2], rows[-1], strict=True)):
        columns = _from_codes(rows[-2], rows[-1])
    else:
        columns = _from_spans(rows[-2], rows[-1])
    names = distinct(column.name or f"column {k + 1}" for k, column in enumerate(columns))
    return [
        replace(column, name=name, text=column.name)
        for name, column in zip(names, columns, strict=True)
    ]


def _groups_columns(cells: Cells, row: int) -> bool:
    """A title has one cell, at the left. A row of questions has more, right above the header."""
    filled = np.flatnonzero(cells.codes[row])
    left = np.flatnonzero(cells.codes[row + 1 : row + 3].any(axis=0))[0]
    key_and_value = filled.tolist() == [left, left + 1] and cells.codes[row + 1, left] != 0
    return bool(filled[-1] > left and not key_and_value)


def _split(name: str) -> tuple[str, str]:
    found = _QUESTION_AND_PART.fullmatch(name) if len(name) < 5000 else None
    question, part = [group for group in found.groups() if group is not None] if found else ("", "")
    return question.strip(), part.strip()


def _from_one_row(names: list[str]) -> list[Column]:
    splits = [_split(name) for name in names]
    uses = Counter(question for question, part in splits if part)
    columns = []
    for name, (question, part) in zip(names, splits, strict=True):
        if part and uses[question] > 1:
            columns.append(Column(name, part, question, question, _is_helper(name)))
        else:
            coded = re.fullmatch(r"(Q\d+)_\d+", name, re.IGNORECASE)
            columns.append(Column(name, name, coded[1] if coded else "", "", _is_helper(name)))
    return columns


def _from_codes(codes: list[str], texts: list[str]) -> list[Column]:
    """Qualtrics: `Q3_1` over `Question text - Item`."""
    columns = []
    texts = [text.replace(" \u2013 ", " - ") for text in texts]
    for code, text in zip(codes, texts, strict=True):
        stem = re.fullmatch(r"(.+?)[_ ]\d+(?:[_ ]\d+)?([_ ]RANK)?", code, re.IGNORECASE)
        prompt, _, label = text.rpartition(" - ")
        if stem and stem[2] and label == "Rank":
            prompt, _, label = prompt.rpartition(" - ")
        question = stem[1] if stem else prompt
        columns.append(Column(code, label or code, question, prompt or text, _is_helper(code)))
    return _restore_dashes(columns, texts)


def _restore_dashes(columns: list[Column], texts: list[str]) -> list[Column]:
    """An item's name may itself hold ` - `. The question is what its columns have in common."""
    prompts: dict[str, str] = {}
    for column in columns:
        if not column.helper:
            prompts[column.question] = min(
                prompts.get(column.question, column.prompt), column.prompt, key=len
            )
    return [
        Column(column.name, text.removeprefix(shared + " - "), column.question, shared)
        if not column.helper
        and column.question
        and column.prompt.startswith((shared := prompts[column.question]) + " - ")
        else column
        for column, text in zip(columns, texts, strict=True)
    ]


def _from_spans(questions: list[str], labels: list[str]) -> list[Column]:
    """SurveyMonkey: each question stands over the first of its columns."""
    columns = []
    question = ""
    for above, label in zip(questions, labels, strict=True):
        question = above or question
        if label.lower() in ("", *_NO_LABEL):
            columns.append(Column(above, above))
        else:
            columns.append(Column(label, label, question, question))
    return columns


def _is_helper(code: str) -> bool:
    return bool(re.search(r"\d[_ ](?:TEXT|GROUP)$|_DO(?:_|$)", code, re.IGNORECASE))
