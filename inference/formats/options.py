"""Every choice in reading a file. The commands, the API and the upload form are built from it."""

from collections.abc import Mapping
from typing import Any, Literal

from pydantic import BaseModel, ConfigDict, Field

from inference.rankings import LISTS_CHOICES, Lists

Format = Literal["preflib", "blt", "abif", "table"]
Layout = Literal["orderings", "ranks", "cell", "long", "pairs", "grid"]

LAYOUTS: dict[Layout, str] = {
    "orderings": "A column for each rank, with items in the cells",
    "ranks": "A column for each item, with ranks or scores in the cells",
    "cell": "A whole ranking in one cell",
    "long": "A row for each judge and item",
    "pairs": "A row for each comparison of two items",
    "grid": "A 0/1 column for each item and rank",
}

MEANINGS: dict[str, Mapping[Any, str]] = {
    "lists": LISTS_CHOICES,
    "format": {"preflib": "PrefLib", "blt": "BLT", "abif": "ABIF", "table": "A table"},
    "layout": LAYOUTS,
    "best": {
        "low": "Ranks: the lowest number is best",
        "high": "Scores: the highest number is best",
    },
    "placeholders": {"unranked": "They mean 'not ranked'", "real": "They are real items or ranks"},
    "judges_in": {"rows": "Each row is a ranking", "columns": "Each column is a ranking"},
    "repeats": {"first": "Keep its first place", "drop": "Leave the ranking out"},
    "skips": {"close": "Move later choices up", "cut": "End the ranking there"},
    "overvotes": {
        "cut": "End the ranking there",
        "skip": "Pass over that rank",
        "drop": "Leave the ranking out",
    },
    "ties": {"keep": "It is a tie", "overvote": "It is an overvote"},
    "withdrawn": {"keep": "Keep them on the ballots", "drop": "Leave them out"},
}
"""What each value means, for the options that offer a choice."""


def _option(title: str, description: str, default: Any = None, **bounds: Any) -> Any:
    return Field(default, title=title, description=description, **bounds)


def _choice(name: str, title: str, default: str | None = None) -> Any:
    meanings = "; ".join(f"{value} ({meaning})" for value, meaning in MEANINGS[name].items())
    return _option(title, f"{title}: {meanings}.", default)


class ReadOptions(BaseModel):
    """How to read a file. What is left unset is taken from the file, or asked for."""

    model_config = ConfigDict(frozen=True, extra="forbid")

    lists: Lists | None = _choice("lists", "A missing item")
    format: Format | None = _choice("format", "Format")
    layout: Layout | None = _choice("layout", "Layout")
    question: str | None = _option(
        "Question", "Which ranking question to read, where a table holds several."
    )
    columns: list[str] = _option(
        "Columns",
        "The columns that hold the rankings, by name or by number from 1 (or a range, as 3-7). "
        "For pairs: the two sides, then optionally the wins of each and the draws.",
        [],
    )
    best: Literal["low", "high"] | None = _choice("best", "Numbers in the cells")
    judge_column: str | None = _option(
        "Judge column", "The column that says whose row it is. Join several with +."
    )
    item_column: str | None = _option("Item column", "In a long table, the column of items.")
    rank_column: str | None = _option(
        "Rank column", "In a long table, the column of ranks or scores."
    )
    winner_column: str | None = _option("Winner column", "For pairs, the column of winners.")
    count_column: str | None = _option(
        "Count column", "The column that says how many people a row stands for, or 'none'."
    )
    unranked: list[str] = _option(
        "Unranked codes", "Further cell values that mean 'not ranked', such as 99.", []
    )
    placeholders: Literal["unranked", "real"] | None = _choice("placeholders", "NA, None and 0")
    scale: list[str] = _option(
        "Rank labels", "The words that stand for ranks in the cells, best first.", []
    )
    judges_in: Literal["rows", "columns"] | None = _choice("judges_in", "Rows or columns")
    repeats: Literal["first", "drop"] = _choice("repeats", "A repeated item", "first")
    skips: Literal["close", "cut"] = _choice("skips", "A skipped rank", "close")
    overvotes: Literal["cut", "skip", "drop"] = _choice("overvotes", "An overvote", "cut")
    ties: Literal["keep", "overvote"] | None = _choice("ties", "A shared rank")
    withdrawn: Literal["keep", "drop"] = _choice("withdrawn", "Withdrawn candidates in BLT", "keep")
    sheet: str | None = _option("Sheet", "The sheet of a workbook, by name.")
    header_line: int | None = _option(
        "Header line", "The line on which a table's header starts, or 0 if it has none.", ge=0
    )
    delimiter: str | None = _option("Delimiter", "The character between cells, or 'tab'.")
    separator: str | None = _option(
        "Separator in a cell", "What stands between the items of a ranking in one cell."
    )
    encoding: str | None = _option("Encoding", "The text encoding, such as utf-8 or cp1250.")
