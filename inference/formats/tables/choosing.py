"""Choosing among the ways to read a table, or asking where the table cannot settle it."""

from dataclasses import replace

import numpy as np

from inference.formats.base_options import BaseOptions
from inference.formats.marks import Marks
from inference.formats.tables import vocabulary as known
from inference.formats.tables.cells import Cells, NoRankingsError
from inference.formats.tables.exported import export_in, read_export
from inference.formats.tables.layouts import LAYOUTS
from inference.formats.tables.layouts.base import Candidate
from inference.formats.tables.layouts.pairs import is_square
from inference.formats.tables.layouts.ranks import shares_in
from inference.formats.tables.table import Table, table_from
from inference.formats.text import quoted
from inference.rankings import Question

_MOST_NAMES = 100
_BY_ROW = {name for name, layout in LAYOUTS.items() if layout.by_row}


def read_table(cells: Cells, options: BaseOptions) -> Marks:
    """Find the rankings in a table and read them."""
    if export := export_in(cells, options):
        return read_export(export)
    table = upright = table_from(cells, options.model_copy(update={"layout": _layout(options)}))
    if options.judges_in == "columns":
        table = table.transposed()
    candidates = _candidates(table)
    if options.judges_in is None and not any(c.sure for c in candidates) and _may_turn(table):
        turned = table.transposed()
        if sure := [
            c for c in _candidates(turned) if c.sure and len(c.columns) == len(table.codes)
        ]:
            table, candidates = turned, sure
    chosen = _choose(table, candidates)
    marks = chosen.read()
    if table is upright and chosen.layout not in _BY_ROW and len(marks.counts) == len(table.lines):
        marks.sheet_rows = cells.sheet_rows[np.searchsorted(cells.lines, table.lines)]
    marks.notes += table.notes + _second_answers(table, chosen)
    unused = {k for k, values in enumerate(table.values) if values}.difference(*table.used.values())
    marks.details |= {
        "layout": chosen.layout,
        "header_line": table.header_line,
        "question": _title(table, chosen) if chosen.name else "",
        "questions": [_title(table, c) for c in candidates if c.sure],
        "columns_used": {
            role: _names(table, columns) for role, columns in table.used.items() if columns
        },
        "columns_unused": _names(table, sorted(unused)),
        "columns": [column.name for column in table.columns[:_MOST_NAMES]],
    }
    return marks


def _names(table: Table, columns: list[int]) -> list[str]:
    more = len(columns) - _MOST_NAMES
    return [table.name(k) for k in columns[:_MOST_NAMES]] + [f"and {more:,} more"] * (more > 0)


def _layout(options: BaseOptions) -> str | None:
    """Return the layout that the options name or imply."""
    implied = (
        name
        for name, layout in LAYOUTS.items()
        if any(getattr(options, option) for option in layout.implied_by)
    )
    return options.layout or next(implied, None)


def _may_turn(table: Table) -> bool:
    """Judges may stand in columns if the first column names each row differently."""
    filled = [values for values in table.values if values]
    if len(filled) < 2 or not table.header_line or table.chosen or is_square(table):
        return False
    first = table.values.index(filled[0])
    if table.numeric[first] and not known.mentions(table.name(first), known.RANKS):
        return False
    named_judges = known.names_id(table.name(first)) and bool(table.columns[first].label)
    return 2 < len(table.codes) <= 5000 and max(filled[0].values()) == 1 and not named_judges


def _candidates(table: Table) -> list[Candidate]:
    wanted = table.options.layout
    finds = [
        [c for c in each.find(table) if wanted in (None, c.layout)] for each in LAYOUTS.values()
    ]
    if is_square(table):  # wins of row over column, or people who rank each other
        return [replace(c, sure=False) for fresh in finds for c in fresh if c.layout != "long"]
    # People also rank things called Top and Bottom, or Team and Position.
    ranked = {k for fresh in finds for c in fresh if _counts_up(table, c) for k in c.columns}
    found: dict[tuple[str, frozenset[int]], Candidate] = {}
    claimed: set[int] = set()
    for fresh in finds:
        fresh = [c for c in fresh if claimed.isdisjoint(c.columns)]
        fresh = [c for c in fresh if c.layout not in _BY_ROW or ranked.isdisjoint(c.columns[:1])]
        if any(c.sure and c.layout in _BY_ROW for c in found.values()):
            # Beside matches or a long table, two columns of small numbers are goals or the like.
            fresh = [c for c in fresh if c.layout != "ranks" or len(c.columns) > 2]
        for candidate in fresh:
            claimed.update(candidate.columns if candidate.sure else ())
            found.setdefault((candidate.layout, frozenset(candidate.columns)), candidate)
    return list(found.values())


def _counts_up(table: Table, candidate: Candidate) -> bool:
    ranks = candidate.layout == "ranks" and candidate.sure and len(candidate.columns) > 2
    return ranks and shares_in(table, candidate.columns)[0] >= 0.9


def _title(table: Table, candidate: Candidate) -> str:
    ends = dict.fromkeys(table.name(k) for k in candidate.columns[:1] + candidate.columns[-1:])
    return candidate.name or " to ".join(ends)


def _content(table: Table, candidate: Candidate) -> str:
    if candidate.layout != "ranks":
        return "".join(f"{quoted(table.name(k))} {table.example(k)}" for k in candidate.columns[:1])
    return "ranks " + ", ".join(quoted(table.columns[k].label) for k in candidate.columns[:12])


def _choose(table: Table, candidates: list[Candidate]) -> Candidate:
    options = table.options
    if options.question:
        candidates = _of_question(table, candidates, options.question)
    likely = [candidate for candidate in candidates if candidate.sure] or candidates
    if not likely:
        raise NoRankingsError(_nothing_found(table))
    layouts = {candidate.layout: candidate for candidate in reversed(likely)}
    if not likely[0].sure and not options.layout and set(layouts) != {"ranks"}:
        if options.best and "ranks" in layouts and "long" not in layouts:
            likely = [candidate for candidate in likely if candidate.layout == "ranks"]
        else:
            choices = {layout: _explain(table, candidate) for layout, candidate in layouts.items()}
            raise Question("The header does not say how to read the table.", "layout", choices)
    if len(likely) > 1:
        choices = {_title(table, c): _content(table, c) for c in likely}
        raise Question("The table holds several rankings. Which one?", "question", choices)
    return likely[0]


def _of_question(table: Table, candidates: list[Candidate], wanted: str) -> list[Candidate]:
    titles = [_title(table, candidate).casefold() for candidate in candidates]
    prompts = [" ".join(table.columns[k].prompt for k in c.columns[:1]) for c in candidates]
    key = wanted.strip().casefold()
    found = [c for c, title in zip(candidates, titles, strict=True) if title == key] or [
        candidate
        for candidate, title, prompt in zip(candidates, titles, prompts, strict=True)
        if key in title or key in prompt.casefold()
    ]
    if candidates and not found:
        choices = {_title(table, c): _content(table, c) for c in candidates}
        raise Question(f"No question is called {quoted(wanted)}.", "question", choices)
    return found


def _explain(table: Table, candidate: Candidate) -> str:
    """Say what a layout would make of the first row."""
    meaning = LAYOUTS[candidate.layout].meaning
    if candidate.layout == "pairs" and is_square(table):
        return "Each cell counts the wins of its row's item over its column's"
    columns = [k for k in candidate.columns if table.codes[0, k]]
    texts = [table.words[table.codes[0, k]] for k in columns]
    if candidate.layout == "ranks":
        places = [table.place(text) for text in texts]
        texts = [table.name(columns[k]) for k in np.argsort(places) if places[k] > 0]
    elif candidate.layout != "orderings":
        return meaning
    return f"{meaning}. The first row is then {', then '.join(map(quoted, texts[:3]))}"


def _nothing_found(table: Table) -> str:
    grid = [k for k, column in enumerate(table.columns) if column.question and table.values[k]]
    advice = "Name the layout and the columns that hold them (options layout and columns)."
    if len(grid) > 1 and not any(table.numeric[column] for column in grid):
        advice = (
            f"The column {quoted(table.name(grid[0]))} {table.example(grid[0])}. "
            "If such words are ranks, list them best first in the option scale."
        )
    return f"Found no rankings in the columns {table.listing()}. {advice}"


def _second_answers(table: Table, chosen: Candidate) -> list[str]:
    if chosen.layout in _BY_ROW:
        return []
    for column in table.named(frozenset({"email", "respondent", "username"}))[:1]:
        people = table.codes[:, column][table.codes[:, column] != 0]
        if 1 < (different := len(np.unique(people))) < len(people):
            name = quoted(table.name(column))
            return [f"{len(people) - different} rows repeat an earlier {name}. All were kept."]
    return []
