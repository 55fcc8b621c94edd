from pathlib import Path

import click

from rankweb.store import migrated_store
from rankweb.terminal import FILE


@click.command("restore")
@click.argument("file", type=FILE)
def command(file: Path) -> None:
    """Fill a new store, on SQLite or Postgres, from the backup FILE."""
    with migrated_store():
        from experiments.backups import restore

        restore(file)
    click.echo("The store is restored. Passwords and API tokens work as before.")
