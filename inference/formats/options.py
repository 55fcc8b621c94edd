"""Every choice in reading a file. The commands, the API and the upload form are built from it."""

from typing import Any, Literal

from pydantic import BaseModel, ConfigDict, Field

from inference.rankings import Lists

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


def _option(title: str, description: str, default: Any = None, **bounds: Any) -> Any:
    return Field(default, title=title, description=description, **bounds)


class ReadOptions(BaseModel):
    """How to read a file. What is left unset is taken from the file, or asked for."""

    model_config = ConfigDict(frozen=True, extra="forbid")

    lists: Lists | None = _option(
        "Missing items",
        "What a missing item means. top: it ranks lower. subset: it was not on offer. "
        "open: the lists are favourites from an open-ended set.",
    )
    format: Format | None = _option("Format", "The kind of file.")
    layout: Layout | None = _option(
        "Layout",
        "How a table holds its rankings. "
        + " ".join(f"{name}: {meaning.lower()}." for name, meaning in LAYOUTS.items()),
    )
    question: str | None = _option(
        "Question", "Which ranking question to read, where a table holds several."
    )
    columns: list[str] = _option(
        "Columns",
        "The columns that hold the rankings, by name or by number from 1 (or a range, as 3-7). "
        "For pairs: the two sides, then optionally the wins of each and the draws.",
        [],
    )
    best: Literal["low", "high"] | None = _option(
        "Best number", "low: the numbers are ranks, 1 is best. high: they are scores."
    )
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
    placeholders: Literal["unranked", "real"] | None = _option(
        "NA, None and 0", "Whether such values mean 'not ranked', or are real items or ranks."
    )
    scale: list[str] = _option(
        "Rank labels", "The words that stand for ranks in the cells, best first.", []
    )
    judges_in: Literal["rows", "columns"] | None = _option(
        "Judges in", "Whether each ranking is a row of the table or a column."
    )
    repeats: Literal["first", "drop"] = _option(
        "Repeated item", "first: keep its first place. drop: leave the ranking out.", "first"
    )
    skips: Literal["close", "cut"] = _option(
        "Skipped rank", "close: move later choices up. cut: end the ranking there.", "close"
    )
    overvotes: Literal["cut", "skip", "drop"] = _option(
        "Overvote",
        "cut: end the ranking there. skip: pass over that rank. drop: leave the ranking out.",
        "cut",
    )
    ties: Literal["keep", "overvote"] | None = _option(
        "Shared rank", "keep: it is a tie. overvote: it is an overvote, as is usual in a 0/1 grid."
    )
    withdrawn: Literal["keep", "drop"] = _option(
        "Withdrawn candidates", "Whether those that a BLT file marks stay on the ballots.", "keep"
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
