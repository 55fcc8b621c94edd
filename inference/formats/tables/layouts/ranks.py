"""Tables with a column for each item, such as survey exports."""

import re
from bisect import insort
from collections import defaultdict
from functools import cache, partial
from itertools import compress

import numpy as np

from inference.arrays import Floats, Indices, Ints
from inference.formats.marks import Marks
from inference.formats.tables import vocabulary as known
from inference.formats.tables.direction import UNRANKED_CODES, rank_shares
from inference.formats.tables.layouts.base import Candidate, Layout
from inference.formats.tables.layouts.orderings import numbers_suggest, read_orderings
from inference.formats.tables.places import find_numbers, marks_from_places
from inference.formats.tables.table import Table
from inference.formats.text import distinct
from inference.rankings import Question

_MOST_COLUMNS_TO_SEARCH = 40
_END_WORDS = re.compile(r"(?:last|least|worst|most|best|top|favou?rite)\b", re.IGNORECASE)


def _find(table: Table) -> list[Candidate]:
    """Find the questions whose columns hold numbers."""
    if table.chosen:
        numeric = any(table.numeric[column] for column in table.chosen)
        return _candidates(table, "", table.chosen) if numeric or table.options.layout else []
    groups: defaultdict[str, list[int]] = defaultdict(list)
    for k, column in enumerate(table.columns):
        unused = all(text.lower() in table.no_place for text in table.values[k])
        if not column.helper and (table.numeric[k] or (unused and column.label)):
            groups[column.question].append(k)
    for k, column in enumerate(table.columns):
        # A rank in words, such as `Last`, must not make its item vanish.
        worded = any(_END_WORDS.match(text) and len(text) < 30 for text in table.values[k])
        if worded and column.question and groups.get(column.question) and not table.numeric[k]:
            table.numeric[k] = True
            insort(groups[column.question], k)
    # Items such as `Alien: Covenant` and `Alien: Romulus` look like a question of their own.
    every = sorted(k for group in groups.values() for k in group) if len(groups) > 1 else []
    together = _without_background(table, every)
    if len(groups) > 1 and shares_in(table, together)[0] >= 0.9:
        spanned = {table.columns[column].question for column in together}
        if len(spanned) > 1 and all(shares_in(table, groups[name])[0] < 0.9 for name in spanned):
            return _candidates(table, "", together)
    return [
        candidate
        for name, columns in groups.items()
        for block in _blocks(table, _without_background(table, columns))
        if len(block) > 1
        for candidate in _candidates(table, name, block)
    ]


def _sample(table: Table, columns: list[int]) -> Floats:
    return table.convert(table.codes[table.sample][:, columns], table.place, np.float64)


def _matrix_shares(numbers: Floats) -> tuple[float, float]:
    row, column = np.nonzero(~np.isnan(numbers))
    return rank_shares(row, numbers[row, column])


def shares_in(table: Table, columns: list[int]) -> tuple[float, float]:
    """Return the `rank_shares` of some columns, each row taken as one ranking."""
    return _matrix_shares(_sample(table, columns))


def _without_background(table: Table, columns: list[int]) -> list[int]:
    """Set aside ids, counts and the like. An item called `N` or `Age` shows by its ranks."""

    @cache
    def background(column: int) -> bool:
        label = table.columns[column].label
        words = known.words_of(label)
        named = known.names_id(label) or known.names_count(label) or set(words) <= known.BACKGROUND
        return named if table.header_line else column == columns[0] and table.numbers_rows(column)

    filled = [column for column in columns if table.numeric[column]]
    plain = [column for column in filled if not background(column)]
    numbers = _sample(table, filled)
    given = (numbers > 0) & ~np.isin(numbers, UNRANKED_CODES)
    small = 2 * (given & (numbers <= len(columns))).sum(axis=0) >= given.sum(axis=0)
    ranged = list(compress(filled, small))
    likely = sorted(set(plain) & set(ranged))
    no_ids = [k for k in ranged if not background(k) or not known.names_id(table.columns[k].label)]
    no_counts = [k for k in no_ids if not known.names_count(table.columns[k].label)]
    options = [filled, ranged, no_ids, no_counts, plain, likely]
    options = [list(option) for option in dict.fromkeys(map(tuple, options))]
    shares = [shares_in(table, option)[0] for option in options]
    best = options[int(np.argmax(shares))] if max(shares) >= 0.6 else plain
    if max(shares) < 0.6 and len(likely) > 1 and shares_in(table, likely)[1] >= 0.9:
        best = likely
    complete = not np.isnan(_sample(table, best)).any()
    unused = [k for k in columns if not table.numeric[k] and not background(k) and not complete]
    return sorted(best + [k for k in unused if table.columns[k].question or _beside(k, best)])


def _beside(column: int, others: list[int]) -> bool:
    return bool(others) and others[0] - 1 <= column <= others[-1] + 1


def _blocks(table: Table, columns: list[int]) -> list[list[int]]:
    """Split columns that are no ranking together into runs that each are one, if all are."""
    runs = _runs(table, columns)
    return runs if all(len(run) > 1 for run in runs) else [columns]


def _runs(table: Table, columns: list[int]) -> list[list[int]]:
    """Cut columns into the longest runs that hold ranks, and the single columns between them."""
    if not 3 <= len(columns) <= _MOST_COLUMNS_TO_SEARCH or shares_in(table, columns)[0] >= 0.6:
        return [columns]
    numbers = _sample(table, columns)[:100]
    blocks, start = [], 0
    while start < len(columns):
        ends = range(len(columns), start + 1, -1)
        end = next((e for e in ends if _matrix_shares(numbers[:, start:e])[0] >= 0.9), start + 1)
        blocks.append(columns[start:end])
        start = end
    return blocks


def _candidates(table: Table, name: str, columns: list[int]) -> list[Candidate]:
    """Under names such as X1, X2, X3, a matrix of numbers can be ranks or orderings."""
    labels = [table.columns[column].label for column in columns]
    stems = {re.sub(r"[0-9]+", "", label).lower() for label in labels}
    numbered = len(stems) == 1 and not known.mentions(next(iter(stems)), known.ITEMS)
    numbered &= all(re.fullmatch(r"\D{0,8}[0-9]{0,3}(?:_[0-9]+)?", label) for label in labels)
    numbered &= stems != {""} or not any(labels) or bool({"0", "1"} & set(labels))
    strict, loose = shares_in(table, columns)
    prompt = table.columns[columns[0]].prompt
    sure = strict >= 0.6 or (loose >= 0.6 and known.mentions(prompt, known.PLACES))
    # Ticked boxes are saved as ones, and a lone tick passes for a rank.
    sure = (sure and bool((_sample(table, columns) > 1).any())) or bool(table.options.scale)
    read = partial(_read, table, columns)
    worded = any(
        not text[-1].isdigit()
        for text in table.values[columns[0]]
        if text.lower() not in table.no_place
    )
    if not numbered or worded:
        return [Candidate("ranks", name, columns, sure, read)]
    suggested = numbers_suggest(table, columns)
    as_orderings = partial(read_orderings, table, columns)
    return [
        Candidate("ranks", name, columns, suggested == "ranks", read),
        Candidate("orderings", name, columns, suggested == "orderings", as_orderings),
    ]


def _read(table: Table, columns: list[int]) -> Marks:
    _check_runs(table, columns)
    headers = [table.columns[k] for k in columns]
    one_question = len({header.question for header in headers}) == 1
    items = distinct(header.label if one_question else header.text for header in headers)
    common = set.intersection(*(set(known.words_of(header.name)) for header in headers))
    cells = [text for k in columns[:50] for text in table.values[k] if not text[-1].isdigit()]
    wording = " ; ".join([headers[0].prompt, *sorted(common), *dict.fromkeys(cells)])
    table.used["Item columns"] = columns
    entries = _entries(table, columns)
    return marks_from_places(table, items, table.counts(columns, ask=True), entries, wording)


def _entries(table: Table, columns: list[int]) -> tuple[Ints, Indices, Floats]:
    given = find_numbers(table, columns)
    row = np.repeat(np.arange(len(given)), given.sum(axis=1))
    picks = np.broadcast_to(np.arange(len(columns), dtype=np.int32), given.shape)[given]
    return row, picks, table.convert(table.codes[:, columns][given], table.place, np.float64)


def _check_runs(table: Table, columns: list[int]) -> None:
    """Never pass over a column of small numbers in silence: it may be an item."""
    if table.chosen or table.options.best:
        return
    if runs := [run for run in _runs(table, columns) if 2 < len(run) < len(columns)]:
        choices = {table.numbers(run): table.listing(run) for run in [*runs, columns]}
        raise Question("Which of the columns of numbers are the items?", "columns", choices)


LAYOUT = Layout("A column for each item, with ranks or scores in the cells", order=50, find=_find)
