"""Tables with a column for each rank, such as cast vote records."""

import math
import re
from collections import defaultdict
from functools import partial

import numpy as np

from inference.arrays import Indices
from inference.formats.marks import GAP, NEXT, Marks, substitute
from inference.formats.tables import vocabulary as known
from inference.formats.tables.direction import said_of_points
from inference.formats.tables.labels import BLANK, items_in, overlap
from inference.formats.tables.layouts.base import Candidate, Layout
from inference.formats.tables.table import Table
from inference.formats.text import quoted
from inference.rankings import Question

_FIRST = re.compile(r"\b(?:top|favou?rite|best|most)\b", re.IGNORECASE)
_LAST = re.compile(r"\b(?:last|least|worst|final)\b", re.IGNORECASE)
_NUMBER_CODES = frozenset({"0", "0.0", "-1", "99", "999"})


def _find(table: Table) -> list[Candidate]:
    """Find columns named for ranks, and failing those, columns that name the same items."""
    if table.chosen:
        named = list(_rank_groups(table, table.chosen).values())
        whole = len(named) == 1 and len(named[0]) == len(table.chosen)
        words = not any(table.numeric[column] for column in table.chosen)
        return [_candidate(table, "", named[0] if whole else table.chosen, whole or words)]
    groups = _rank_groups(table, list(range(len(table.columns))))
    found = [
        _candidate(table, name, columns, _hold_items(table, name, columns))
        for name, columns in groups.items()
    ]
    return found or _unnamed(table)


def _candidate(table: Table, name: str, columns: list[int], sure: bool) -> Candidate:
    return Candidate("orderings", name, columns, sure, partial(read_orderings, table, columns))


def _rank_groups(table: Table, columns: list[int]) -> dict[str, list[int]]:
    """Group the columns that are named for ranks by their question, each in order of rank."""
    groups: defaultdict[str, list[tuple[int, int]]] = defaultdict(list)
    for k in columns:
        column = table.columns[k]
        found = known.rank_in(column.label)
        if not found and not table.numeric[k] and not math.isnan(known.place_in(column.label)):
            found = "", int(known.place_in(column.label))
        if found and not column.helper:
            rest = re.sub(r"\b(?:most|least|best|worst|favou?rite|preferred)\b", "", found[0])
            groups[f"{column.question} {rest.strip()}".strip()].append((found[1], k))
    _join_reworded(table, groups)
    return {
        name: [k for _, k in sorted(ranks)]
        for name, ranks in groups.items()
        if len(ranks) > 1 and len(dict(ranks)) == len(ranks) and min(ranks)[0] <= 1
    }


def _join_reworded(table: Table, groups: dict[str, list[tuple[int, int]]]) -> None:
    """Join `Your favourite`, `And your 2nd choice?` and `Last choice` into one question."""

    def belongs(column: int, ranks: list[tuple[int, int]]) -> bool:
        worded = re.search("choice|prefer", table.name(column), re.IGNORECASE)
        alike = table.numeric[column] == table.numeric[ranks[0][1]] and bool(table.values[column])
        return alike and bool(worded or any(overlap(table, column, k) for _, k in ranks))

    grouped = {k for ranks in groups.values() for _, k in ranks}
    for name in list(groups) if len(groups) < 100 else ():
        if not (ranks := groups.get(name)) or table.numeric[ranks[0][1]]:
            continue
        for other in list(groups):
            rank, column = min(groups[other])
            if rank == max(ranks)[0] + 1 and belongs(column, ranks):
                ranks += groups.pop(other)
        (low, first), (high, last) = min(ranks), max(ranks)
        for k, rank, words in ((first - 1, 1, _FIRST), (last + 1, high + 1, _LAST)):
            free = 0 <= k < len(table.columns) and k not in grouped and (rank > 1 or low == 2)
            if free and words.search(table.columns[k].label) and belongs(k, ranks):
                ranks.append((rank, k))


def _hold_items(table: Table, name: str, columns: list[int]) -> bool:
    """`First name` and `Second name` are no ranks, and `Choice 1` may be an item."""
    if any(table.numeric[column] for column in columns):
        if any(
            not text[-1].isdigit() and not math.isnan(table.place(text))
            for text in table.values[columns[0]]
        ):
            return False
        return numbers_suggest(table, columns) != "ranks" and "click to write" not in name.lower()
    plain = any(re.search(r"rank|choice|pref", table.name(k), re.IGNORECASE) for k in columns)
    return not name or plain or any(overlap(table, columns[0], other) for other in columns[1:])


def numbers_suggest(table: Table, columns: list[int]) -> str | None:
    """Say `ranks` or `orderings` if a matrix of numbers can hardly be the other."""
    numbers = np.nan_to_num(
        table.convert(table.codes[table.sample][:, columns], table.place, float)
    )
    numbers = numbers[(numbers > 0).any(axis=1)]
    if not len(numbers) or ((numbers == 0).sum(axis=1) == 1).all():
        return None
    given = numbers > 0
    ordered = np.sort(np.where(given, numbers, np.inf), axis=1)
    no_repeat = ((ordered[:, 1:] > ordered[:, :-1]) | np.isinf(ordered[:, 1:])).all(axis=1)
    as_orderings = (no_repeat & (given[:, 1:] <= given[:, :-1]).all(axis=1)).mean()
    as_ranks = (numbers.max(axis=1) <= given.sum(axis=1)).mean()
    if as_orderings > 0.95 and as_ranks < 0.7 and not given.all():
        return "orderings"
    return "ranks" if as_ranks > 0.95 and as_orderings < 0.7 and not given.all() else None


def _unnamed(table: Table) -> list[Candidate]:
    texts = [k for k, values in enumerate(table.values) if values and not table.numeric[k]]
    if not texts:
        return []
    seen_in: defaultdict[str, int] = defaultdict(int)
    for column in texts:
        for text in table.values[column]:
            seen_in[text] += 1
    shared = [k for k in texts if any(seen_in[text] > 1 for text in table.values[k])]
    rest = sorted(set(texts) - set(shared))
    ids = rest == texts[:1] and max(table.values[texts[0]].values()) == 1 and len(table.codes) > 2
    if table.header_line == 0 and len(shared) > 1 and (not rest or ids):
        return [_candidate(table, "", shared, True)]
    if table.header_line == 0 and len(texts) > 1:
        leading = [k for k in rest if shared and k < shared[0]]
        return [_candidate(table, "", texts, not leading and bool(shared))]
    return [_candidate(table, "", shared, False)] if len(shared) > 1 else []


def read_orderings(table: Table, columns: list[int]) -> Marks:
    """Read the columns as first, second, third choice and so on."""
    columns = _best_first(table, columns)
    codes = table.codes[:, columns]
    items, picks = items_in(table, columns, _padding(table, codes))
    last = table.columns[columns[-1]].label
    if (
        len(items) > len(columns)
        and _LAST.search(last)
        and not (table.chosen or re.search(r"\d", last))
    ):
        raise Question(
            f"There are more items than ranks, so {quoted(last)} may not be the next choice.",
            "columns",
            {
                table.numbers(columns[:-1]): "Leave it out",
                table.numbers(columns): "Read it as the next choice",
            },
        )
    given = picks != BLANK
    steps = np.full(picks.shape, NEXT, dtype=np.int8)
    steps[:, 1:][~given[:, :-1]] = GAP
    table.used["Ranks, best first"] = columns
    counts = table.counts(columns, ask=True)
    marks = _split_ties(Marks(items, given.sum(axis=1), picks[given], steps[given], counts))
    texts = {table.words[code].lower() for code in table.present(codes)}
    if texts & {"undervote", "overvote"} or table.named(known.BALLOTS):
        marks.lists = "top"
    return marks


def _best_first(table: Table, columns: list[int]) -> list[int]:
    first = table.columns[columns[0]]
    wording = f"{first.prompt} ; {first.label}"
    if table.options.best is None and said_of_points(table, wording, not first.label.isdecimal()):
        choices = {"low": "It holds the best item", "high": "It holds the worst item"}
        raise Question(f"What does the column {quoted(first.name)} hold?", "best", choices)
    return columns[::-1] if table.options.best == "high" else columns


def _padding(table: Table, codes: Indices) -> frozenset[str]:
    """Decide which of NA, None, 0 and 99 fill unused ranks, and which are items."""
    texts = {code: table.words[code].lower() for code in table.present(codes)}
    doubtful = known.PLACEHOLDERS | _NUMBER_CODES
    real = [t for t in texts.values() if t not in doubtful | table.blanks | known.OVERVOTES]
    numbers = [known.number_in(text) for text in real]
    numbered = not any(map(math.isnan, numbers))
    if numbered and max(numbers, default=0) > 50:
        doubtful -= {"99"} if max(numbers) < 500 else {"99", "999"}
    suspects = {code: text for code, text in texts.items() if text in doubtful - table.blanks}
    if table.options.placeholders or not suspects:
        return frozenset(suspects.values() if table.options.placeholders == "unranked" else ())
    padding = frozenset(
        text
        for code, text in suspects.items()
        if (numbered and text not in ("0", "0.0")) or _pads(table, codes, code, numbered)
    )
    for code, text in suspects.items():
        meaning = "an unused rank" if text in padding else "an item"
        table.notes.append(f"{quoted(table.words[code])} was read as {meaning}.")
    return padding


def _pads(table: Table, codes: Indices, code: int, numbered: bool) -> bool:
    """Padding comes last and comes again. An item comes anywhere, once."""
    here = codes == code
    blank = table.convert(codes, lambda text: text.lower() in table.blanks, np.bool_)
    rows = int(here.any(axis=1).sum())
    followed = int((np.logical_or.accumulate(here, axis=1) & ~here & ~blank).any(axis=1).sum())
    doubled = int((here.sum(axis=1) > 1).sum())
    if doubled and followed <= max(doubled / 2, rows / 10):
        return True
    if followed > 5 * doubled and followed > rows / 10:
        return False
    if not doubled and not followed:
        if numbered and rows < len(codes):
            return True
        if blank.any() or (rows == len(codes) and len(table.present(codes)) == codes.shape[1]):
            return False
    raise Question(
        f"Is {quoted(table.words[code])} an item, or does it fill unused ranks?",
        "placeholders",
        {"real": "It is an item", "unranked": "It means that the rank was not used"},
    )


def _split_ties(marks: Marks) -> Marks:
    """Read `Ann=Bo` or `Ann|Bo` in a cell as a tie, if it joins items that also stand alone."""
    alone = set(marks.items)
    places = [
        [part.strip() for part in re.split(r"[=|;]", item.strip("{}"))] for item in marks.items
    ]
    places = [
        place if len(place) > 1 and all(place) and alone.intersection(place) else [item]
        for item, place in zip(marks.items, places, strict=True)
    ]
    if all(len(place) == 1 for place in places):
        return marks
    return substitute(marks, places, (place[0] for place in places if len(place) == 1))


LAYOUT = Layout("A column for each rank, with items in the cells", order=30, find=_find)
