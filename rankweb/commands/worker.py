import math

import click

from rankweb.store import open_store
lazy from rankweb.supervisor import stop_on_signal, supervise


def _refuse_nan(_: click.Context, __: click.Parameter, value: float | None) -> float | None:
    if value and math.isnan(value):  # it passes every range
        raise click.BadParameter("nan is not a number.")
    return value


cores_option = click.option(
    "--cores", type=click.IntRange(1), envvar="RANKWEB_CORES", help="The worker's cores [all]."
)
memory_option = click.option(
    "--memory",
    type=click.FloatRange(0.01, 1e6),
    callback=_refuse_nan,
    envvar="RANKWEB_MEMORY",
    help="The worker's memory in GB [three quarters of what is free].",
)


@click.command("worker")
@cores_option
@memory_option
def command(cores: int | None, memory: float | None) -> None:
    """Start a worker. On another machine, set DATABASE_URL and CELERY_BROKER_URL.

    Ctrl-C stops it and puts its runs back in the queue.
    """
    open_store()
    stop = stop_on_signal()
    click.echo("The worker is running. Ctrl-C stops it.")
    supervise(stop, cores, memory)
