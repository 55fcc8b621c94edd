"""Tables with a 0/1 column for each item and rank, as some voting machines write them."""

import re
from functools import partial

import numpy as np

from inference.formats.marks import Marks
from inference.formats.tables import vocabulary as known
from inference.formats.tables.layouts.base import Candidate, Layout
from inference.formats.tables.places import in_order
from inference.formats.tables.table import Table

_TICKS = {"1", "1.0", "x", "true", "yes"}
_NO_TICKS = {"0", "0.0", "false", "no"}


def _find(table: Table) -> list[Candidate]:
    """Find columns of ticks that are each named for an item and a rank."""
    cells: dict[int, tuple[str, int]] = {}
    for k in table.chosen or range(len(table.columns)):
        column = table.columns[k]
        ticked = {text.lower() for text in table.values[k]} <= _TICKS | _NO_TICKS
        if (
            ticked
            and len(column.label) < 300
            and (found := _item_and_rank(column.question, column.label))
        ):
            cells[k] = found
    items, ranks = {item for item, _ in cells.values()}, {rank for _, rank in cells.values()}
    if min(len(items), len(ranks)) < 2 or len(set(cells.values())) < len(items) * len(ranks):
        return []
    return [Candidate("grid", "", list(cells), True, partial(_read, table, cells))]


def _item_and_rank(question: str, label: str) -> tuple[str, int] | None:
    for item, rank in ((question, label), (label, question)):
        if item and not np.isnan(place := known.place_in(rank)):
            return item, int(place)
    for pattern in (r"(?P<item>.+?){0}(?P<rank>{1})", r"(?P<rank>{1}){0}(?P<item>.+)"):
        rank = r"(?:rank|choice|preference)?[ _]?[0-9]+(?:st|nd|rd|th)?(?: choice)?"
        if found := re.fullmatch(pattern.format(r"[ _:(\-]+", rank), label.rstrip(")"), re.I):
            return found["item"], int(re.sub(r"\D", "", found["rank"])[:6])
    return None


def _read(table: Table, cells: dict[int, tuple[str, int]]) -> Marks:
    columns = list(cells)
    meanings = dict.fromkeys(_TICKS, 1) | dict.fromkeys(_NO_TICKS | table.no_place, 0)
    ticks = table.convert(table.codes[:, columns], lambda t: meanings.get(t.lower(), -1), np.int8)
    table.refuse(ticks < 0, columns, "is neither 0 nor 1")
    index: dict[str, int] = {}
    picks = np.array([index.setdefault(item, len(index)) for item, _ in cells.values()], np.int32)
    ranks = np.array([rank for _, rank in cells.values()], np.float64)
    row, column = np.nonzero(ticks)
    table.used["Items by ranks"] = columns
    marks = in_order(tuple(index), table.counts(columns), (row, picks[column], ranks[column]), True)
    marks.lists, marks.ties_are_overvotes = "top", True
    return marks


LAYOUT = Layout("A 0/1 column for each item and rank", order=10, find=_find)
