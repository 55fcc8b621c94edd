"""`rankweb fit MODEL FILE`: a subcommand for each kind of run that takes a dataset."""

from functools import partial
from pathlib import Path
from typing import Any

import click

from experiments.kinds import all_kinds
from experiments.kinds.base import Job, Kind
from experiments.schemas import validated
from inference.formats import ReadOptions, read_file
from rankweb import terminal

FILE = click.Path(exists=True, dir_okay=False, path_type=Path)


def _fit(kind: Kind[Any], file: Path, test: Path | None, as_json: bool, **values: Any) -> None:
    params = validated(kind.Params, terminal.given(kind.Params, values))
    options = validated(ReadOptions, terminal.given(ReadOptions, values))
    rankings = read_file(file, options=options).rankings
    held_out = read_file(test, options=options).rankings if test else None
    terminal.compute(kind, params, Job(load_rankings=lambda: rankings, test=held_out), as_json)


def _model_command(kind: Kind[Any]) -> click.Command:
    params = [
        click.Argument(["file"], type=FILE),
        *terminal.options_of(kind.Params),
        click.Option(["--test"], type=FILE, help="Also score the fit on this file's rankings."),
        *terminal.options_of(ReadOptions),
    ]
    model = click.Command(kind.name, callback=partial(_fit, kind), params=params, help=kind.summary)
    return terminal.json_option(model)


command = click.Group(
    "fit",
    [_model_command(kind) for kind in all_kinds().values() if kind.takes_dataset],
    help="Fit a model to a file of rankings, with no server and no store.",
    subcommand_metavar="MODEL FILE [OPTIONS]",
)
