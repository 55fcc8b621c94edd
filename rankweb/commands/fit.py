"""`rankweb fit MODEL FILE`: a subcommand for each kind of run that takes a dataset."""

from functools import partial
from pathlib import Path
from typing import Any

import click

from experiments.kinds import all_kinds
from experiments.kinds.base import Job, Kind
from experiments.schemas import validated
from inference.formats import ReadOptions, add_attributes, read_file
from rankweb import terminal


def _fit(
    kind: Kind[Any], file: Path, test: Path | None, items: Path | None, as_json: bool, **values: Any
) -> None:
    params = validated(kind.Params, terminal.given(kind.Params, values))
    options = validated(ReadOptions, terminal.given(ReadOptions, values))
    rankings = read_file(file, options=options).rankings
    if items:
        rankings = add_attributes(rankings, items)[0]
    held_out = read_file(test, options=options).rankings if test else None
    terminal.compute(kind, params, Job(load_rankings=lambda: rankings, test=held_out), as_json)


def _model_command(kind: Kind[Any]) -> click.Command:
    params = [
        click.Argument(["file"], type=terminal.FILE),
        *terminal.options_of(kind.Params),
        click.Option(
            ["--test"], type=terminal.FILE, help="Also score the fit on this file's rankings."
        ),
        terminal.items_option,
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
