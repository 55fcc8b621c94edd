import click

from rankweb.store import open_store


@click.command("migrate")
def command() -> None:
    """Create the store, or bring it up to date. `serve` and `worker` also do this as they start."""
    open_store()
    click.echo("The store is up to date.")
