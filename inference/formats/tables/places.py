"""From numbers beside items to rankings: which numbers are places, and their order."""

from collections.abc import Sequence

import numpy as np

from inference.arrays import Flags, Floats, Indices, Ints
from inference.formats.marks import GAP, NEXT, OVERVOTE, TIED, Marks, Steps, offsets, pieces
from inference.formats.tables.direction import UNRANKED_CODES, best_end, one_zero_each
from inference.formats.tables.table import Table
from inference.rankings import Question


def find_numbers(table: Table, columns: Sequence[int]) -> Flags:
    """Flag the cells that hold a rank or a score. Every other must mean 'not ranked'."""

    def kind(text: str) -> int:
        return 0 if text.lower() in table.no_place else -1 if np.isnan(table.place(text)) else 1

    kinds = table.convert(table.codes[:, columns], kind, np.int8)
    cause = (
        "is not a rank. If it means 'not ranked', add it to the option unranked. "
        "If words stand for ranks, list them in the option scale"
    )
    table.refuse(kinds < 0, columns, cause)
    return kinds > 0


def read_numbers(table: Table, columns: Sequence[int]) -> Floats:
    """Read ranks or scores, with NaN for the unranked."""
    find_numbers(table, columns)
    return table.convert(table.codes[:, columns], table.place, np.float64)


def _ranked(table: Table, row: Ints, numbers: Floats, longest: int) -> Flags:
    """Flag the numbers that are places. 0, -1 and 99 are codes for 'not ranked'."""
    choice = table.options.placeholders
    if choice is None and one_zero_each(row, numbers):
        raise Question(
            "Nearly every ranking holds one 0. What does it mean?",
            "placeholders",
            {"real": "It is a place, as when ranks count from 0", "unranked": "Not ranked"},
        )
    if choice == "real":
        return np.ones(len(numbers), dtype=np.bool_)
    codes = [code for code in UNRANKED_CODES if code > longest and code - 1 not in numbers]
    measured = (numbers[:100_000] % 0.5).any()
    ranked = measured | ((numbers > 0) & ~np.isin(numbers, codes))
    if not ranked.all():
        found = ", ".join(f"{code:g}" for code in np.unique(numbers[~ranked])[:5])
        table.notes.append(f"Read as 'not ranked': {found}.")
    return np.asarray(ranked)


def marks_from_places(
    table: Table,
    items: tuple[str, ...],
    counts: Ints,
    entries: tuple[Ints, Indices, Floats],
    wording: str,
) -> Marks:
    """Order the entries (row, item, number) within each row. `wording` is the header's."""
    row, picks, numbers = entries
    ranks = True
    if len(row):
        ranks = best_end(table, row, numbers, wording) == "low"
        if ranks:
            kept = _ranked(table, row, numbers, max(len(items), int(np.bincount(row).max())))
        else:
            kept = (numbers != 0) | (table.options.placeholders != "unranked")
        if not kept.all():
            row, picks, numbers = row[kept], picks[kept], numbers[kept]
    marks = in_order(items, counts, (row, picks, numbers if ranks else -numbers), ranks)
    marks.details["best"] = "low" if ranks else "high"
    return marks


def in_order(
    items: tuple[str, ...], counts: Ints, entries: tuple[Ints, Indices, Floats], ranks: bool
) -> Marks:
    """Sort entries by row and number. Only `ranks` can be said to skip a place."""
    row, picks, numbers = entries
    lengths = np.bincount(row, minlength=len(counts))
    if (row[1:] < row[:-1]).any():
        order = np.argsort(row, kind="stable")
        picks, numbers = picks[order], numbers[order]
    marks = Marks(items, lengths, picks.astype(np.int32), np.empty(len(picks), np.int8), counts)
    for rows, span in pieces(lengths):
        marks.picks[span], marks.steps[span] = _sorted(lengths[rows], picks[span], numbers[span])
    if not ranks:
        np.minimum(marks.steps, NEXT, out=marks.steps)
    return marks


def _sorted(lengths: Ints, picks: Indices, numbers: Floats) -> tuple[Indices, Steps]:
    row = np.repeat(np.arange(len(lengths)), lengths)
    levels = np.unique(numbers)
    order = np.argsort(row * len(levels) + np.searchsorted(levels, numbers), kind="stable")
    picks, numbers = picks[order], numbers[order]
    position = np.arange(1, len(row) + 1) - offsets(lengths)[row]
    rise = np.where(position == 1, numbers, np.diff(numbers, prepend=0))
    tied = (rise == 0) & (position > 1) & (picks != OVERVOTE)
    steps = np.where(tied, np.int8(TIED), np.int8(NEXT))
    steps[(rise > 1) & (numbers > position) & ~np.append(tied[1:], False)] = GAP
    return picks, steps
