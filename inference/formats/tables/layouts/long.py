"""Long tables: a row for each judge and item."""

from collections import Counter
from functools import partial

import numpy as np

from inference.arrays import Flags, Ints
from inference.formats.marks import Marks
from inference.formats.tables import vocabulary as known
from inference.formats.tables.labels import BLANK, items_in
from inference.formats.tables.layouts.base import Candidate, Layout
from inference.formats.tables.places import marks_from_places, read_numbers
from inference.formats.tables.table import Table
from inference.formats.text import near_duplicates, quoted
from inference.rankings import Question

_MOST_COLUMNS = 100


def _find(table: Table) -> list[Candidate]:
    """Find a column of ranks or scores beside columns of judges and items."""
    if len(table.columns) < 3 or (len(table.columns) > _MOST_COLUMNS and not table.options.layout):
        return []
    ranks = _rank_columns(table)
    bare = len(table.columns) == 3 and table.named(known.PLACES) and not all(table.numeric)
    named = bool(ranks) and bool(bare or table.named(known.ITEMS | known.JUDGES))
    narrow = sum(map(bool, table.values)) <= 4 and any(table.numeric) and not all(table.numeric)
    if not (named or narrow or table.options.layout):
        return []
    items = _item_columns(table, ranks)
    sure = named and any(_judge_columns(table, item, ranks) for item in items[:5])
    if named and not all(table.numeric[item] for item in items):
        sure |= bool(set(items) & set(table.named(known.ITEMS)) and table.named(known.RANKS))
    return [Candidate("long", "", [*ranks, *items], sure, partial(_read, table))]


def _plainly_named(table: Table, vocabulary: frozenset[str]) -> list[int]:
    """Leave out columns such as `Rank 2` and `Item 3`, which are one of a series."""
    uses = Counter(column.question for column in table.columns)
    for k, column in enumerate(table.columns):
        if table.values[k] and not table.numeric[k]:
            del uses[column.question]
    return [
        k
        for k in table.named(vocabulary)
        if not any(word.isdigit() for word in known.words_of(table.name(k)))
        and not known.rank_in(table.name(k))
        and (not table.columns[k].question or uses[table.columns[k].question] < 3)
    ]


def _rank_columns(table: Table) -> list[int]:
    """An `order` beside a score may be the order of display, so then both are offered."""

    def numeric(vocabulary: frozenset[str]) -> list[int]:
        found = _plainly_named(table, vocabulary)
        return [k for k in found if table.numeric[k] and "id" not in known.words_of(table.name(k))]

    ranks, scores = numeric(known.RANKS), numeric(known.SCORES - {"time"})
    if numeric(known.RANKS - {"order"}):
        return ranks
    return ranks + scores or numeric(frozenset({"choice"}))


def _item_columns(table: Table, ranks: list[int]) -> list[int]:
    """Of several columns that describe the same items, as id and name do, keep the name."""
    judges = table.named(known.JUDGES)
    spare = [k for k, values in enumerate(table.values) if values and k not in ranks]
    found = [k for k in _plainly_named(table, known.ITEMS) if k in spare]
    found = found or [k for k in spare if k not in judges and not table.numeric[k]]
    found = found or [k for k in spare if k not in judges]
    found = [k for k in found if table.count_different([k]) > 1] or found
    if _one_thing(table, found):
        return [min(found, key=lambda k: (table.numeric[k], known.names_id(table.name(k))))]
    return found


def _judge_columns(table: Table, item: int, ranks: list[int]) -> list[int]:
    """A judge has several rows, and names each item about once."""
    rows = len(table.codes)
    spare = [k for k, values in enumerate(table.values) if values and k not in [item, *ranks]]
    spare = [k for k in spare if not known.names_count(table.name(k))]
    spare = [k for k in spare if table.count_different([k]) < rows]
    named = [k for k in table.named(known.JUDGES) if k in spare]
    fitting = [k for k in spare if table.count_different([k, item]) >= 0.9 * rows]
    found = [k for k in named if k in fitting] or named or fitting
    return found[:1] if _one_thing(table, found) else found


def _one_thing(table: Table, columns: list[int]) -> bool:
    """Tell whether several columns always change together, as an id and a name do."""
    alone = (table.count_different([column]) for column in columns)
    return len(columns) > 1 and table.count_different(columns) == min(alone)


def _read(table: Table) -> Marks:
    ranks = _rank_columns(table)
    clean = [k for k in ranks if _all_places(table, k)] if len(ranks) > 1 else ranks
    if clean and all((table.codes[:, k] == table.codes[:, clean[0]]).all() for k in clean):
        clean = clean[:1]
    numeric = [k for k, numbers in enumerate(table.numeric) if numbers]
    rank = table.choose("rank_column", clean or ranks or numeric, "the rank or score of each item")
    item = table.choose("item_column", _item_columns(table, [rank, *ranks]), "the items")
    if table.options.judge_column:
        judge = table.find(table.options.judge_column)
    else:
        found = _judge_columns(table, item, [rank, *ranks])
        judge = [table.choose("judge_column", found, "the judge, ballot or race")]
        _check_judge(table, judge[0], item, rank)
    table.used |= {"Judge": judge, "Item": [item], "Rank": [rank]}
    numbers = read_numbers(table, [rank])[:, 0]
    items, cells = items_in(table, [item])
    picks = cells[:, 0]
    given = ~np.isnan(numbers)
    no_item = given & (table.codes[:, item] == 0) & (numbers > 0)
    table.refuse(no_item, [rank], "is the rank of no item: that cell is empty")
    table.refuse(given & _no_judge(table, judge), [item], "has no judge in its row")
    row = table.groups(judge)
    if not table.numeric[judge[0]] and row.max() < 10_000:
        table.notes += near_duplicates(table.words[k] for k in table.present(table.codes[:, judge]))
    given &= picks != BLANK
    entries = row[given], picks[given], numbers[given]
    counts = _counts(table, row, [*judge, item, rank])
    marks = marks_from_places(table, items, counts, entries, table.name(rank))
    if table.named(known.BALLOTS | {"polling"}):
        marks.lists = "top"
    return marks


def _no_judge(table: Table, columns: list[int]) -> Flags:
    """Flag the rows that would otherwise gather under a judge called `NA` or `#REF!`."""
    missing = known.FORMULA_ERRORS | {""}
    if all(table.numeric[column] for column in columns):
        missing |= known.BLANKS | known.PLACEHOLDERS
    unnamed = np.fromiter(map(missing.__contains__, map(str.lower, table.words)), np.bool_)
    return np.asarray(unnamed[table.codes[:, columns]].all(axis=1))


def _all_places(table: Table, column: int) -> bool:
    texts = (table.words[code] for code in table.present(table.codes[:, column]))
    return all(text.lower() in table.no_place or not np.isnan(table.place(text)) for text in texts)


def _check_judge(table: Table, judge: int, item: int, rank: int) -> None:
    """One person may give several rankings, as in several rounds or contests."""
    rows = int(np.count_nonzero(table.codes[:, rank]))
    repeats = table.count_different([judge, item]) < 0.8 * rows
    if not repeats and table.count_different([judge, rank]) >= 0.7 * rows:
        return
    splitting = [
        k
        for k in range(len(table.columns))
        if k not in (judge, item, rank)
        and table.count_different([judge, k, rank])
        >= 0.9 * rows
        >= 1.3 * table.count_different([judge, k])
    ]
    if splitting or repeats:
        name = table.name(judge)
        choices = {
            f"{name}+{table.name(k)}": f"One for each value of {quoted(table.name(k))}"
            for k in splitting
        }
        raise Question(
            f"A value of {quoted(name)} often has the same {'item' if repeats else 'rank'} twice. "
            "What makes one ranking?",
            "judge_column",
            choices | {name: "All of its rows together"},
        )


def _counts(table: Table, row: Ints, taken: list[int]) -> Ints:
    each = table.counts(taken)
    counts = np.zeros(row.max() + 1, np.int64)
    counts[row[::-1]] = each[::-1]
    if "Count" in table.used:
        cause = "differs from the count in this judge's first row. To ignore the column, "
        table.refuse(counts[row] != each, table.used["Count"], cause + "set count_column to none")
    return counts


LAYOUT = Layout(
    "A row for each judge and item",
    order=40,
    find=_find,
    by_row=True,
    implied_by=("item_column", "rank_column"),
)
