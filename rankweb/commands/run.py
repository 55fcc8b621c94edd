import sys

import click

from experiments.kinds import all_kinds
from experiments.kinds.base import Job
from experiments.schemas import from_json, validated
from rankweb import terminal

KINDS = {
    name: kind for name, kind in all_kinds().items() if not (kind.takes_dataset or kind.takes_fit)
}


@click.command("run")
@click.argument("kind", type=click.Choice(list(KINDS)))
@click.argument("params")
@terminal.json_option
def command(kind: str, params: str, as_json: bool) -> None:
    """Compute one run from its parameters, with no server and no store.

    PARAMS is JSON, as the API takes it, or - for standard input. A run's page shows this command.
    """
    values = from_json(sys.stdin.buffer.read() if params == "-" else params)
    terminal.compute(KINDS[kind], validated(KINDS[kind].Params, values), Job(), as_json)
