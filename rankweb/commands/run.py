"""`rankweb run KIND PARAMS`: any kind of run that needs nothing but its parameters."""

import sys
from functools import partial
from typing import Any

import click

from experiments.kinds import all_kinds
from experiments.schemas import from_json
from inference.errors import InputError
from rankweb import local
from rankweb.commands import reporting

KINDS = {
    name: kind for name, kind in all_kinds().items() if not (kind.takes_dataset or kind.takes_fit)
}


def _run(kind: str, params: str, **values: Any) -> None:
    """Compute one run from its parameters, with no server and no store.

    PARAMS is JSON, as the API takes it, or - for standard input. A run's page shows this command.
    """
    settings = from_json(sys.stdin.buffer.read() if params == "-" else params, "PARAMS")
    if not isinstance(settings, dict):
        raise InputError("PARAMS must be a JSON object.")
    reporting.report(partial(local.compute, KINDS[kind], settings, None, None), values)


command = click.Command(
    "run",
    callback=_run,
    help=_run.__doc__,
    params=[
        click.Argument(["kind"], type=click.Choice(list(KINDS))),
        click.Argument(["params"]),
        *reporting.OPTIONS,
    ],
)
