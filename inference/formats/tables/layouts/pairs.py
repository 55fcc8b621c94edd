"""Tables of comparisons between two items: by winner and loser, by outcome, or as totals."""

import re
from functools import partial
from itertools import combinations

import numpy as np

from inference.arrays import Indices, Ints
from inference.errors import InputError
from inference.formats.marks import NEXT, TIED, Marks
from inference.formats.tables import vocabulary as known
from inference.formats.tables.labels import items_in, overlap
from inference.formats.tables.layouts.base import Candidate, Layout
from inference.formats.tables.places import read_numbers
from inference.formats.tables.table import Table
from inference.formats.text import distinct
from inference.rankings import Question

FIRST, SECOND, DRAW, UNPLAYED, UNKNOWN = range(5)

_MOST_COLUMNS = 100
_OUTCOMES = known.WINNERS | {"result", "outcome", "choice", "preference", "ftr"}
_WINS = frozenset({"wins", "win", "won", "w", "winner", "votes", "count", "n"})
_SIDES = [
    *(("home", "away"), ("left", "right"), ("white", "black"), ("first", "second")),
    *(("a", "b"), ("1", "2"), ("i", "j"), ("x", "y")),
]
_SCORE = re.compile(r"([0-9]{1,4}) ?[-\u2013:] ?([0-9]{1,4})")


def _find(table: Table) -> list[Candidate]:
    """Find two columns of items, and what says which of them won."""
    if is_square(table):
        return [Candidate("pairs", "", [0], False, partial(_by_matrix, table))]
    if len(table.columns) > _MOST_COLUMNS and not table.options.layout:
        return []
    chosen, options = table.chosen, table.options
    if options.layout == "pairs" and len(chosen) in (4, 5):
        return [_candidate(table, chosen, partial(_by_numbers, table, chosen[:2], chosen[2:]))]
    if chosen and len(chosen) != 2:
        return []
    if not options.winner_column and (ordered := _winner_and_loser(table)):
        return [_candidate(table, ordered, partial(_by_order, table, ordered))]
    for sides in [chosen] if chosen else _possible_sides(table):
        if found := _with_outcome(table, sides):
            return [found]
    sides = chosen or next(iter(_possible_sides(table)), [])
    if options.layout == "pairs" and not sides and len(table.columns) == 2:
        sides = [0, 1]
    if not sides:
        return []
    if options.layout != "pairs" and len(table.columns) > (2 if table.numeric[sides[0]] else 4):
        return []
    return [Candidate("pairs", "", sides, False, partial(_ask_winner, table, sides))]


def _candidate(table: Table, columns: list[int], read: partial[Marks]) -> Candidate:
    return Candidate("pairs", "", columns, True, read)


def _winner_and_loser(table: Table) -> list[int]:
    """Match `winner_name` with `loser_name`, and prefer those to `winner_id` or `winner_age`."""

    def rest(column: int) -> list[str]:
        words = known.words_of(table.columns[column].label)
        return [word for word in words if word not in known.WINNERS | known.LOSERS]

    allowed = set(table.chosen or range(len(table.columns)))
    found = [
        [winner, loser]
        for winner in table.named(known.WINNERS)
        for loser in table.named(known.LOSERS)
        if winner != loser and {winner, loser} <= allowed and rest(winner) == rest(loser)
        if set(rest(winner)) <= known.ITEMS | {"name", "id", "choice", "model"}
        if not {"win", "won", "lost", "lose"} & set(known.words_of(table.name(winner)))
        or not table.numeric[winner]
    ]
    return min(found, key=lambda pair: (table.numeric[pair[0]], len(rest(pair[0]))), default=[])


def _side_of(table: Table, column: int, sides: tuple[str, str]) -> int | None:
    words = known.words_of(table.name(column))
    words = tuple({"ij": "i", "ji": "j", "ab": "a", "ba": "b"}.get(word, word) for word in words)
    for side, mark in enumerate(sides):
        if mark in words or (len(mark) > 3 and any(word.startswith(mark) for word in words)):
            return side
    return None


def _marks_of(table: Table, first: int, second: int) -> tuple[str, str] | None:
    """Return the words, such as home and away, that tell two columns apart in this order."""
    for marks in _SIDES:
        if (_side_of(table, first, marks), _side_of(table, second, marks)) == (0, 1):
            return marks
    return None


def _possible_sides(table: Table) -> list[list[int]]:
    """Return pairs of columns that may hold the two items, the likeliest first."""
    outcomes = table.named(_OUTCOMES | _WINS | known.SCORES | known.DRAWS | {"t", "r", "total"})
    spare = [k for k, values in enumerate(table.values) if values and k not in outcomes]
    found = []
    for first, second in combinations(spare, 2):
        if _marks_of(table, second, first):
            first, second = second, first
        marked = _marks_of(table, first, second) is not None
        if marked or (overlap(table, first, second) > 0.3 and not table.numeric[first]):
            found.append((not marked, table.numeric[first], [first, second]))
    return [sides for *_, sides in sorted(found)][:20]


def _with_outcome(table: Table, sides: list[int]) -> Candidate | None:
    wanted = table.options.winner_column
    outcomes = table.find(wanted)[:1] if wanted else table.named(_OUTCOMES | {"wins", "score"})
    if wanted and outcomes[0] in sides:
        ordered = sorted(sides, key=lambda side: side not in outcomes)
        return _candidate(table, sides, partial(_by_order, table, ordered))
    marks = _marks_of(table, *sides)
    numbers = _number_columns(table, sides, marks) if marks and not wanted else []
    for column in outcomes:
        # `home_win` cannot tell a draw from a loss, so scores go first.
        if column in sides or (numbers and marks and _side_of(table, column, marks) is not None):
            continue
        found = _outcomes(table, sides, column, table.sample)
        if wanted or (found <= DRAW).sum() > (found == UNKNOWN).sum():
            return _candidate(table, [*sides, column], partial(_by_outcome, table, sides, column))
    read = partial(_by_numbers, table, sides, numbers)
    return _candidate(table, sides + numbers, read) if numbers else None


def _number_columns(table: Table, sides: list[int], marks: tuple[str, str]) -> list[int]:
    """Return the columns of each side's wins or score, then any of draws."""
    for vocabulary in (_WINS, known.SCORES):
        numbers = [k for k in table.named(vocabulary) if table.numeric[k] and k not in sides]
        first, second = ([k for k in numbers if _side_of(table, k, marks) == s] for s in (0, 1))
        if len(first) == len(second) == 1:
            draws = [k for k in table.named(known.DRAWS | {"t"}) if table.numeric[k]]
            return first + second + draws[:1]
    return []


def _outcomes(table: Table, sides: list[int], column: int, rows: slice) -> Ints:
    """The winner is given by name, or by side: `home`, `H`, `model_a`."""
    winners, first, second = table.codes[rows][:, [column, *sides]].T
    marks = _marks_of(table, *sides)
    meanings = dict.fromkeys(table.no_place, UNPLAYED) | dict.fromkeys(known.DRAWS | {"d"}, DRAW)
    for side, mark in enumerate(marks or ()):
        meanings |= dict.fromkeys([mark, mark[0], table.name(sides[side]).lower()], side)
    meanings |= dict.fromkeys(["1/2-1/2", "\u00bd-\u00bd"], DRAW)
    if marks and (own := _side_of(table, column, marks)) is not None:
        answers = dict.fromkeys(["1", "true", "yes"], own) | {"0.5": DRAW}
        answers |= dict.fromkeys(["0", "false", "no"], 1 - own) | {"": UNPLAYED}
        return table.convert(winners, lambda text: answers.get(text.lower(), UNKNOWN), np.int64)

    def meaning(text: str) -> int:
        if marks and (score := _SCORE.fullmatch(text)):
            lead = int(score[1]) - int(score[2])
            return DRAW if not lead else FIRST if lead > 0 else SECOND
        return meanings.get(text.lower(), DRAW if text.lower().startswith("tie ") else UNKNOWN)

    by_side = table.convert(winners, meaning, np.int64)
    by_name = np.select([winners == 0, winners == first, winners == second], [UNPLAYED, 0, 1], -1)
    fits_side, fits_name = (by_side != UNKNOWN).all(), not (by_side[by_name < 0] < DRAW).any()
    if fits_side and not fits_name:
        return by_side
    return np.where(by_name >= 0, by_name, np.where(by_side < DRAW, UNKNOWN, by_side))


def _ask_winner(table: Table, sides: list[int]) -> Marks:
    choices = {table.name(side): "This item won in every row" for side in sides}
    others = [k for k, values in enumerate(table.values) if values and k not in sides]
    choices |= {table.name(column): table.example(column) for column in others[:20]}
    raise Question("Which column names the winner?", "winner_column", choices)


def _by_order(table: Table, sides: list[int]) -> Marks:
    table.used |= {"Winner": sides[:1], "Loser": sides[1:]}
    rows = np.arange(len(table.codes))
    outcomes = np.full(len(rows), FIRST)
    for column in table.named(known.DRAWS)[:1]:
        drawn = table.convert(
            table.codes[:, column], lambda t: t.lower() in ("1", "true", "yes", "y"), np.bool_
        )
        outcomes[drawn], table.used["Draw"] = DRAW, [column]
    return _comparisons(table, sides, rows, outcomes, table.counts(sides))


def _by_outcome(table: Table, sides: list[int], column: int) -> Marks:
    outcomes = _outcomes(table, sides, column, slice(None))
    table.refuse(outcomes == UNKNOWN, [column], "is neither of the two items, nor a draw")
    table.used |= {"Sides": sides, "Winner": [column]}
    counts = table.counts([*sides, column])
    return _comparisons(table, sides, np.arange(len(outcomes)), outcomes, counts)


def _by_numbers(table: Table, sides: list[int], columns: list[int]) -> Marks:
    """Scores decide one match in each row. Wins are totals over many."""
    rows = np.arange(len(table.codes))
    if table.options.best or known.mentions(table.name(columns[0]), known.SCORES):
        table.used |= {"Sides": sides, "Scores": columns[:2]}
        lead = np.subtract(*read_numbers(table, columns[:2]).T)
        if table.options.best is None and known.mentions(
            table.name(columns[0]), frozenset({"time"})
        ):
            raise Question("Which time wins?", "best", {"low": "The lower", "high": "The higher"})
        lead *= -1 if table.options.best == "low" else 1
        outcomes = np.select([lead > 0, lead < 0, lead == 0], [FIRST, SECOND, DRAW], UNPLAYED)
        return _comparisons(table, sides, rows, outcomes, table.counts(sides + columns))
    table.used |= {"Sides": sides, "Wins": columns[:2], "Draws": columns[2:]}
    counts = np.column_stack([table.whole_numbers(column, blank=0) for column in columns])
    outcomes = np.tile(np.arange(len(columns)), len(rows))
    return _comparisons(table, sides, np.repeat(rows, len(columns)), outcomes, counts.ravel())


def is_square(table: Table) -> bool:
    """Tell whether the rows are named as the columns are, as in a matrix of wins."""
    if not 2 < len(table.codes) == len(table.columns) - 1:
        return False
    names = [table.words[code] for code in table.codes[:, 0].tolist()]
    return names == [column.label for column in table.columns[1:]]


def _by_matrix(table: Table) -> Marks:
    columns = list(range(1, len(table.columns)))
    wins = np.column_stack([table.whole_numbers(column, blank=0) for column in columns])
    np.fill_diagonal(wins, 0)
    pairs = np.argwhere(wins)
    table.used |= {"Winner": [0], "Its wins over": columns}
    items = distinct(table.columns[column].label for column in columns)
    lengths, steps = np.full(len(pairs), 2), np.full(pairs.size, NEXT, np.int8)
    return Marks(items, lengths, pairs.astype(np.int32).ravel(), steps, wins[wins > 0], "subset")


def _comparisons(table: Table, sides: list[int], rows: Ints, outcomes: Ints, counts: Ints) -> Marks:
    items, pairs = items_in(table, sides)
    played = outcomes != UNPLAYED
    wanted = np.isin(np.arange(len(pairs)), rows[played]) & (pairs >= 0).any(axis=1)
    table.refuse((pairs < 0) & wanted[:, None], sides, "names no item, so the row is no comparison")
    table.refuse((pairs[:, 0] == pairs[:, 1]) & wanted, sides[:1], "is compared with itself")
    played &= wanted[rows]
    picks = np.where((outcomes == SECOND)[:, None], pairs[rows, ::-1], pairs[rows])
    steps = np.full(picks.shape, NEXT, dtype=np.int8)
    steps[outcomes == DRAW, 1] = TIED
    judges = _judges(table)
    return Marks(
        items,
        2 * played.astype(np.int64),
        picks[played].ravel(),
        steps[played].ravel(),
        counts,
        lists="subset",
        judges=None if judges is None else judges[rows],
    )


def _judges(table: Table) -> Indices | None:
    wanted = table.options.judge_column
    taken = {column for columns in table.used.values() for column in columns}
    people = known.JUDGES - {"race", "event", "heat", "tournament"}
    found = [k for k in table.named(people) if k not in taken][:1]
    columns = [] if (wanted or "").lower() == "none" else table.find(wanted) if wanted else found
    if not columns:
        return None
    if taken.intersection(columns):
        raise InputError("The judge column cannot also hold the items or the outcome.")
    table.used["Judge"] = columns
    return table.groups(columns).astype(np.int32)


LAYOUT = Layout(
    "A row for each comparison of two items",
    order=20,
    find=_find,
    by_row=True,
    implied_by=("winner_column",),
)
