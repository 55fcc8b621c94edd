"""`rankweb fit MODEL FILE`: a subcommand for each kind of run that takes a dataset."""

from functools import partial
from pathlib import Path
from typing import Any

import click

from experiments.kinds import all_kinds
from experiments.kinds.base import Kind
from inference.errors import InputError
from inference.formats import read_file
from rankweb import local
from rankweb.commands import options, reporting


def _fit(kind: Kind[Any], file: Path, test: Path | None, **values: Any) -> None:
    rankings = options.rankings_in(file, values)
    try:
        held_out = read_file(test, options=options.read_options(values)).rankings if test else None
    except InputError as error:
        raise InputError(f"The test file, which is read with the same options: {error}") from None
    settings = options.given(kind.Params, values)
    reporting.report(partial(local.compute, kind, settings, rankings, held_out), values)


def _model_command(kind: Kind[Any]) -> click.Command:
    params = [
        click.Argument(["file"], type=options.FILE),
        *options.options_of(kind.Params),
        click.Option(["--test"], type=options.FILE, help="Also score the fit on this file."),
        *reporting.OPTIONS,
        *options.MAIN_READING,
    ]
    return click.Command(
        kind.name,
        callback=partial(_fit, kind),
        params=params,
        help=kind.summary,
        epilog=options.MORE_READING,
    )


command = click.Group(
    "fit",
    [_model_command(kind) for kind in all_kinds().values() if kind.takes_dataset],
    help="Fit a model to a file of rankings, with no server and no store.",
    subcommand_metavar="MODEL FILE [OPTIONS]",
)
