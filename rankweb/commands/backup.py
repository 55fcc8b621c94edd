from pathlib import Path

import click

from rankweb.store import open_store
lazy from experiments.backups import back_up


@click.command("backup")
@click.argument("file", type=click.Path(dir_okay=False, path_type=Path))
def command(file: Path) -> None:
    """Copy the whole store into FILE. The dashboard and its workers may keep running."""
    open_store()
    back_up(file)
    click.echo(f"The store is saved in {file}. It holds every user's data: keep it private.")
