"""What a layout provides."""

from collections.abc import Callable
from dataclasses import dataclass

from inference.formats.marks import Marks
from inference.formats.tables.table import Table


@dataclass(frozen=True)
class Candidate:
    """One way to find rankings in a table."""

    layout: str
    name: str
    """The question that the columns answer, if the header names it."""
    columns: list[int]
    sure: bool
    """Whether the table itself shows that these columns hold rankings in this layout."""
    read: Callable[[], Marks]


@dataclass(frozen=True)
class Layout:
    """A table layout. Its module's name is its value of the option `layout`."""

    meaning: str
    order: int
    """Of two layouts that are sure of a column, the lower has it."""
    find: Callable[[Table], list[Candidate]]
    by_row: bool = False
    """Whether a row is less than one person's whole answer."""
    implied_by: tuple[str, ...] = ()
    """The options that belong to this layout alone."""
