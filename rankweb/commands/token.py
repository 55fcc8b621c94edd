import click

from rankweb.commands.login import user_option
from rankweb.store import open_store
lazy from experiments.accounts.keys import find_user, new_api_token


@click.command("token")
@user_option
def command(user: str | None) -> None:
    """Print a new API token, to send as `Authorization: Bearer TOKEN`."""
    open_store()
    click.echo(new_api_token(find_user(user), "Made on the command line"))
