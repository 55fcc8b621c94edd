"""Whether the numbers in a table are ranks, where 1 is best, or may be points or ratings."""

import re

import numpy as np

from inference.arrays import Flags, Floats, Ints
from inference.formats.base_options import CHOICES
from inference.formats.tables import vocabulary as known
from inference.formats.tables.table import Table
from inference.rankings import Question

UNRANKED_CODES = (99, 999, 9999)

_SAMPLE_NUMBERS = 50_000
_LINK = r"\W*(?:(?:is|being|for|as|means|to|the|your|you|one)\W+)*"
_HIGH = r"(?:[2-9]|\d\d)"
_GOOD = r"(?:most|best|highest|favou?rite|first choice|top choice)"
_ONE_IS_WORST = re.compile(
    rf"\b1\b{_LINK}(?:least|worst|lowest|last)\b"
    rf"|\b{_HIGH} ?(?:[-\u2013=(:]|is|being|for|to|means){_LINK}{_GOOD}\b"
    rf"|\b{_GOOD}(?<!least favourite)(?<!least favorite)\W*(?:=|gets) *{_HIGH}\b"
    r"|\b(?:high|larg|bigg)(?:er|est)\W+(?:(?:is|numbers?|values?|means|are)\W+)*(?:better|best)\b",
    re.IGNORECASE,
)


def best_end(table: Table, row: Ints, numbers: Floats, wording: str) -> str:
    """Return `low` or `high`, or ask. `wording` is what the header says of these numbers."""
    if table.options.best or table.options.scale:
        return table.options.best or "low"
    says_rank = known.mentions(wording, known.PLACES)
    head = row <= row.min() + _SAMPLE_NUMBERS * (row.max() + 1) // len(row)
    doubt = said_of_points(table, wording, says_rank) or _like_points(
        row[head], numbers[head], says_rank
    )
    if doubt:
        span = f"The numbers run from {numbers.min():g} to {numbers.max():g}"
        raise Question(f"{span}, and {doubt}. Are they ranks or scores?", "best", CHOICES["best"])
    if not says_rank and not known.mentions(table.caption, known.PLACES):
        table.notes.append("Each ranking counts up from 1, so 1 was read as the best.")
    return "low"


def said_of_points(table: Table, wording: str, says_rank: bool) -> str:
    """Return any cause, in the header or around the table, to think that 1 is the worst."""
    if any(map(_ONE_IS_WORST.search, [wording, *table.caption.split("\n")])):
        return "the file seems to call 1 the worst"
    # A header that says `rank` outweighs a title, and words such as `goals` or `grade`.
    if known.mentions(wording, known.POINTS if says_rank else known.SCORES - {"time"}):
        return "the header speaks of scores"
    if not says_rank and known.mentions(table.caption, known.POINTS):
        return "the file's name, sheet, title or footnote speaks of scores"
    return ""


def _like_points(row: Ints, numbers: Floats, says_rank: bool) -> str:
    """Return any cause, in the numbers themselves, to think that they are not ranks."""
    strict = rank_shares(row, numbers)[0]
    placed = _placed(row, numbers)
    from_top = numbers[placed].max(initial=0) + 1 - numbers[placed]
    # Where the header says `rank`, a few such rows are people who skipped the first.
    margin = max(0.2, 1.5 / len(np.unique(row))) if says_rank else 0
    if rank_shares(row[placed], from_top)[0] > strict + margin:
        return "short or tied rankings count down from the highest, as points do"
    if says_rank:
        return ""
    if one_zero_each(row, numbers):
        return "count from 0, as points often do"
    if strict >= 0.9:
        return ""
    # Rankers tie as 1, 1, 3 or 1, 1, 2. Raters tie anywhere.
    marks, uses = np.unique((row + 1j * numbers)[placed], return_counts=True)
    tied = np.isin(row, marks.real[uses > 1])
    rated = tied.any() and rank_shares(row[tied], numbers[tied])[1] < 0.6
    return "do not count 1, 2, 3" if strict < 0.6 or rated else ""


def one_zero_each(row: Ints, numbers: Floats) -> bool:
    """Tell whether nearly every row holds exactly one 0."""
    zeros = np.bincount(row[numbers == 0], minlength=row.max() + 1)[np.bincount(row) > 0]
    return bool((zeros == 1).mean() > 0.9)


def _placed(row: Ints, numbers: Floats) -> Flags:
    return (numbers > 0) & ~(np.isin(numbers, UNRANKED_CODES) & (numbers > np.bincount(row)[row]))


def rank_shares(row: Ints, numbers: Floats) -> tuple[float, float]:
    """Return the share of rows that count 1, 2, 3, and the share that do so if 1, 1, 2 is allowed.

    Ties may be written 1, 1, 3 or 1.5, 1.5, 3 in both.
    """
    given = _placed(row, numbers)
    order = np.lexsort((numbers[given], row[given]))
    row, numbers = row[given][order], numbers[given][order]
    if not len(row):
        return 0.0, 0.0
    starts_row = np.diff(row, prepend=-1) != 0
    rise = np.where(starts_row, numbers, np.diff(numbers, prepend=0))
    at = np.arange(len(row))
    position = at - np.maximum.accumulate(at * starts_row) + 1
    tie = np.cumsum(rise != 0) - 1
    middle = (np.bincount(tie, position) / np.bincount(tie))[tie]
    strict = (rise == 0) | (numbers == position) | (numbers == middle)
    # Equal numbers throughout are what a lazy rater gives, and say nothing of ranks.
    whole_row = np.bincount(tie)[tie] == np.bincount(row)[row]
    strict &= ~(whole_row & (rise == 0))
    rows = int(starts_row.sum())
    loose = strict | (rise <= 1)
    return 1 - len(np.unique(row[~strict])) / rows, 1 - len(np.unique(row[~loose])) / rows
