"""Printing for the commands: progress, tables and JSON."""

import sys
from collections.abc import Iterable, Iterator
from contextlib import contextmanager
from typing import Any

import click
lazy from rich import box
lazy from rich.console import Console
lazy from rich.progress import Progress as Bar
lazy from rich.table import Table as Grid
lazy from rich.text import Text

from experiments.display import Table
from experiments.schemas import to_json
from inference.progress import Progress, silent

MOST_ROWS = 40


@contextmanager
def progress_bar() -> Iterator[Progress]:
    """Show progress on standard error, if that is a terminal."""
    if not sys.stderr.isatty():
        yield silent
        return
    with Bar(console=Console(stderr=True), transient=True, redirect_stdout=False) as bar:
        task = bar.add_task("Starting", total=1)
        yield lambda done, stage: bar.update(task, completed=done, description=stage)


def print_json(value: Any) -> None:
    click.echo(to_json(value))


def print_text(text: str, error: bool = False) -> None:
    click.echo(_printable(text), err=error)


def print_tables(tables: Iterable[Table]) -> None:
    console = Console(width=None if sys.stdout.isatty() else 160)
    for whole in tables:
        table = whole.head(MOST_ROWS)
        shown = {at: column for at, column in enumerate(table.columns) if not column.editable}
        grid = Grid(box=box.SIMPLE_HEAD, show_edge=False)
        for column in shown.values():
            justify: Any = "right" if column.format else "left"
            grid.add_column(Text(_printable(column.title)), justify=justify, overflow="fold")
        for row in table.rows:
            grid.add_row(*(Text(_printable(column.show(row[at]))) for at, column in shown.items()))
        console.print(Text(_printable(table.title), "bold"), grid)
        if more := len(whole.rows) - len(table.rows):
            console.print(f" and {more:,} more rows, which --json gives")
        console.print()


def _printable(text: str) -> str:
    """Keep control characters in users' labels from steering the terminal."""
    return "".join(letter if letter.isprintable() else " " for letter in text)
