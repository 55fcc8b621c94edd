"""The options as readers take them. `ReadOptions` adds the names of the formats and layouts."""

from collections.abc import Mapping
from typing import Any, Literal

from pydantic import BaseModel, ConfigDict, Field

from inference.rankings import LISTS_CHOICES, Lists

CHOICES: dict[str, Mapping[str, str]] = {
    "lists": LISTS_CHOICES,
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


def choice(title: str, meanings: Mapping[str, str], default: str | None = None) -> Any:
    """Return a field whose help says what each value means."""
    listed = "; ".join(f"{value} ({meaning})" for value, meaning in meanings.items())
    return _option(title, f"{title}: {listed}.", default)


class BaseOptions(BaseModel):
    """The options, with any name for a format or a layout."""

    model_config = ConfigDict(frozen=True, extra="forbid")

    lists: Lists | None = choice("A missing item", CHOICES["lists"])
    format: str | None = None
    layout: str | None = None
    question: str | None = _option(
        "Question", "Which ranking question to read, where a table holds several."
    )
    columns: list[str] = _option(
        "Columns",
        "The columns that hold the rankings, by name or by number from 1 (or a range, as 3-7). "
        "For pairs: the two sides, then optionally the wins of each and the draws.",
        [],
    )
    best: Literal["low", "high"] | None = choice("Numbers in the cells", CHOICES["best"])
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
    placeholders: Literal["unranked", "real"] | None = choice(
        "NA, None and 0", CHOICES["placeholders"]
    )
    scale: list[str] = _option(
        "Rank labels", "The words that stand for ranks in the cells, best first.", []
    )
    judges_in: Literal["rows", "columns"] | None = choice("Rows or columns", CHOICES["judges_in"])
    repeats: Literal["first", "drop"] = choice("A repeated item", CHOICES["repeats"], "first")
    skips: Literal["close", "cut"] = choice("A skipped rank", CHOICES["skips"], "close")
    overvotes: Literal["cut", "skip", "drop"] = choice("An overvote", CHOICES["overvotes"], "cut")
    ties: Literal["keep", "overvote"] | None = choice("A shared rank", CHOICES["ties"])
    withdrawn: Literal["keep", "drop"] = choice(
        "Withdrawn candidates in BLT", CHOICES["withdrawn"], "keep"
    )
    sheet: str | None = _option("Sheet", "The sheet of a workbook, by name.")
    header_line: int | None = _option(
        "Header line", "The line on which a table's header starts, or 0 if it has none.", ge=0
    )
    delimiter: str | None = _option("Delimiter", "The character between cells, or 'tab'.")
    separator: str | None = _option(
        "Separator in a cell", "What stands between the items of a ranking in one cell."
    )
    encoding: str | None = _option("Encoding", "The text encoding, such as utf-8 or cp1250.")
