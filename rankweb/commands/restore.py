from pathlib import Path

import click

from rankweb.store import migrated_store
lazy from experiments.backups import restore


@click.command("restore")
@click.argument("file", type=click.Path(exists=True, dir_okay=False, path_type=Path))
def command(file: Path) -> None:
    """Fill a new store, on SQLite or Postgres, from the backup FILE."""
    with migrated_store():
        restore(file)
    click.echo("The store is restored. Passwords and API tokens work as before.")
