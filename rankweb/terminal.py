"""What the computing commands share: options made from a schema, progress, and printing."""

import sys
from collections.abc import Iterable, Iterator
from contextlib import contextmanager
from dataclasses import replace
from pathlib import Path
from typing import Any

import click
from pydantic import BaseModel

from experiments.display import Table
from experiments.kinds.base import BaseParams, Job, Kind
from experiments.schemas import Setting, settings_of, to_json
from inference.progress import Progress, silent

MOST_ROWS = 40

FILE = click.Path(exists=True, dir_okay=False, path_type=Path)
items_option = click.Option(["--items"], type=FILE, help="A table of item names and attributes.")
json_option = click.option("--json", "as_json", is_flag=True, help="Print only JSON.")


def options_of(schema: type[BaseModel]) -> list[click.Option]:
    """Return an option for each setting. One that is not given is left to the schema's default."""
    return [_option(setting) for setting in settings_of(schema) if setting.picks is None]


def _option(setting: Setting) -> click.Option:
    described = setting.help or setting.title
    if setting.default not in (None, (), []):
        described += f"  [default: {setting.default}]"
    if setting.type is bool:
        flags = f"{setting.flag}/--no-{setting.flag.removeprefix('--')}"
        return click.Option([flags, setting.name], default=None, help=described)
    return click.Option(
        [setting.flag, setting.name],
        type=click.Choice(setting.choices) if setting.choices else _TYPES.get(setting.type, str),
        multiple=setting.type is list,
        help=described,
    )


_TYPES: dict[type, type] = {int: int, float: float}


def given(schema: type[BaseModel], values: dict[str, Any]) -> dict[str, Any]:
    """Return the options of `schema` that were given on the command line."""
    return {
        name: values[name] for name in schema.model_fields if values.get(name) not in (None, ())
    }


@contextmanager
def progress_bar() -> Iterator[Progress]:
    """Show progress on standard error, if that is a terminal."""
    if not sys.stderr.isatty():
        yield silent
        return
    from rich.console import Console
    from rich.progress import Progress as Bar

    with Bar(console=Console(stderr=True), transient=True, redirect_stdout=False) as bar:
        task = bar.add_task("Starting", total=1)
        yield lambda done, stage: bar.update(task, completed=done, description=stage)


def compute(kind: Kind[Any], params: BaseParams, job: Job, as_json: bool) -> None:
    """Run a kind in this process, and print its result."""
    with progress_bar() as progress:
        outcome = kind.run(params, replace(job, progress=progress, threads=params.threads))
    if as_json:
        print_json(outcome.result)
        return
    print_text(kind.headline(outcome.result))
    click.echo()
    print_tables(table for table in kind.tables(outcome) if not table.folded)
    print_text(f"Computed in {outcome.result['seconds']:.3g} s.")


def print_json(value: Any) -> None:
    click.echo(to_json(value))


def print_text(text: str) -> None:
    click.echo(_printable(text))


def print_tables(tables: Iterable[Table]) -> None:
    from rich import box
    from rich.console import Console
    from rich.table import Table as Grid
    from rich.text import Text

    console = Console(width=None if sys.stdout.isatty() else 160)
    for table in tables:
        grid = Grid(title=Text(_printable(table.title)), title_justify="left", box=box.SIMPLE_HEAD)
        for column in table.columns:
            if not column.editable:
                justify: Any = "right" if column.format else "left"
                grid.add_column(Text(_printable(column.title)), justify=justify, overflow="fold")
        for row in table.cells(MOST_ROWS):
            grid.add_row(*(Text(_printable(text)) for column, text in row if not column.editable))
        console.print(grid)
        if len(table.rows) > MOST_ROWS:
            console.print(f"  and {len(table.rows) - MOST_ROWS:,} more rows, which --json gives\n")


def _printable(text: str) -> str:
    """Keep control characters in users' labels from steering the terminal."""
    return "".join(letter if letter.isprintable() else " " for letter in text)
