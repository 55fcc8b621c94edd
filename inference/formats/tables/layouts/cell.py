"""Tables with a whole ranking in one cell, such as `B;A;C;` or `B > A = C`."""

import ast
import re
from collections.abc import Sequence
from functools import partial
from itertools import combinations

import numpy as np

from inference.formats.marks import OVERVOTE, Marks, Place, marks_from_parts, take_rows
from inference.formats.tables import vocabulary as known
from inference.formats.tables.labels import in_natural_order
from inference.formats.tables.layouts.base import Candidate, Layout
from inference.formats.tables.table import Table

_SEPARATORS = ("->", "\u2192", ">", "\u227b", ";", "|", ",")
_ORDERED = _SEPARATORS[:4]
_MARKUP = re.compile(r"[\[(]|1[.):] |[^=~{]*+.")
"""Ties, brackets and numbering. Without these, a list is simply split."""
_HINT = re.compile(r"rank|\border|priorit|preferences|ballot|\bvote\b", re.IGNORECASE)


def _find(table: Table) -> list[Candidate]:
    """Find the columns whose cells are lists."""
    found = []
    for k in table.chosen or range(len(table.columns)):
        column, values = table.columns[k], table.values[k]
        hinted = bool(_HINT.search(f"{column.name} {column.prompt}")) or table.chosen == [k]
        if table.numeric[k] and not hinted and not table.options.layout:
            continue
        separator = table.options.separator or _separator(list(values), hinted)
        if not separator or (column.helper and not table.chosen):
            continue
        lists = [_labels(text, separator) for text in values]
        labels = [label for row in lists for label in row]
        steps = {pair for row in lists for pair in combinations(row[:12], 2)}
        # Ticked boxes are saved in the same way, but always in the order of the form.
        varies = any((second, first) in steps for first, second in steps if first != second)
        recurs = len(set(labels)) <= 0.7 * len(labels) or len(lists) == 1
        sure = (separator in _ORDERED and (recurs or hinted)) or (varies and (recurs or hinted))
        named = known.mentions(column.name, frozenset({"rank", "ranking"})) and len(lists) < 20
        sure |= table.chosen == [k] or ((named or (hinted and len(lists) < 5)) and recurs)
        if any(len(row) > 1 for row in lists) and (
            sure or recurs or hinted or len(table.columns) == 1
        ):
            found.append(
                Candidate("cell", column.name, [k], sure, partial(_read, table, k, separator))
            )
    return found


def _separator(texts: list[str], hinted: bool) -> str | None:
    uses = {mark: sum(mark in text for text in texts) for mark in _SEPARATORS}
    uses[">"] *= not any(text.startswith(">") for text in texts)
    most = max(uses.values())
    if most and most >= len(texts) / 4:
        # The wrong mark leaves pieces such as `Ann;Roy`, so it gives more different labels.
        return min(
            (mark for mark in _SEPARATORS if uses[mark] >= most / 2),
            key=lambda mark: len({x for text in texts for x in _labels(text, mark)}),
        )
    spaced = hinted and texts and all(re.fullmatch(r"\w{1,3}(?: \w{1,3})*", t) for t in texts)
    return " " if spaced else None


def _labels(text: str, separator: str) -> list[str]:
    if _MARKUP.match(text):
        return [label for place in _places(text, separator) for label in place]
    return list(filter(None, map(str.strip, text.split(separator))))


def _places(text: str, separator: str) -> list[tuple[str, ...]]:
    if text[:1] + text[-1:] in ("[]", "()") and separator == ",":
        try:
            listed = [x if isinstance(x, list | tuple) else [x] for x in ast.literal_eval(text)]
            return [tuple(str(label).strip() for label in place) for place in listed]
        except ValueError, SyntaxError, TypeError, MemoryError, RecursionError:
            text = text[1:-1]
    if separator in _ORDERED:
        tie = r" [=~] " if f" {separator} " in text else r"[=~]"
        places = [re.split(tie, part) for part in text.split(separator)]
    elif "{" in text:
        mark = re.escape(separator)
        parts = re.findall(rf"\s*+\{{([^{{}}]*+)\}}\s*+(?:{mark}|$)|(.*?)(?:{mark}|$)", text)
        places = [tie.split(separator) if tie else [label] for tie, label in parts]
    else:
        places = [part.split(" = ") for part in text.split(separator)]
    if text[:3] in ("1. ", "1) ", "1: ") and all(
        re.match(rf"\s*{rank}[.):] ", place[0]) for rank, place in enumerate(places, 1) if place[0]
    ):
        places = [[place[0].strip().partition(" ")[2], *place[1:]] for place in places]
    return [tuple(filter(None, map(str.strip, place))) for place in places]


def _read(table: Table, column: int, separator: str) -> Marks:
    codes, rows = np.unique(table.codes[:, column], return_inverse=True)
    texts = [table.words[code] for code in codes.tolist()]
    blanks, unlisted = table.blanks, set()
    if table.options.placeholders == "unranked":
        blanks |= known.PLACEHOLDERS
    elif table.options.placeholders is None:
        lone = [text for text in texts if text.lower() in known.PLACEHOLDERS]
        unlisted = {text for text in lone if not _is_listed(texts, text, separator)}

    def parts_of(text: str) -> Sequence[str | tuple[str, ...]]:
        if text in unlisted:
            return []
        return _places(text, separator) if _MARKUP.match(text) else text.split(separator)

    def place_of(part: str | tuple[str, ...]) -> Place:
        labels = [part.strip()] if isinstance(part, str) else part
        marked = (label for label in labels if label.lower() not in blanks)
        return [None if label.lower() in known.OVERVOTES else label for label in marked]

    marks = marks_from_parts(map(parts_of, texts), place_of)
    table.used["Ranking"] = [column]
    index = {item: k for k, item in enumerate(in_natural_order(marks.items))}
    marks.picks = np.array([*map(index.get, marks.items), OVERVOTE], np.int32)[marks.picks]
    marks.items = tuple(index)
    marks.details["separator"] = separator
    return take_rows(marks, rows, table.counts([column], ask=True))


def _is_listed(texts: list[str], label: str, separator: str) -> bool:
    """A lone NA is a blank, unless longer lists show an item of that name."""
    others = (text for text in texts if label in text and text != label)
    return any(label in _labels(text, separator) for text in others)


LAYOUT = Layout("A whole ranking in one cell", order=60, find=_find, implied_by=("separator",))
