from pathlib import Path

import click
from django.conf import settings
from django.urls import reverse

from rankweb.home import home
from rankweb.store import open_store
lazy from experiments.accounts.keys import find_user, new_sign_in_key

user_option = click.option("--user", help="Whom it is for [the first administrator].")


def address_file() -> Path:
    """Where `serve` leaves its address."""
    return home() / "address"


def sign_in_link(username: str | None = None) -> str:
    served = address_file().read_text() if address_file().exists() else "http://127.0.0.1:8000"
    key = new_sign_in_key(find_user(username))
    accounts = "experiments.accounts.urls"  # the whole site would take a second to import
    return (settings.PUBLIC_URL or served) + reverse("sign-in-link", accounts, [key])


@click.command("login")
@user_option
def command(user: str | None) -> None:
    """Print a sign-in link that works once, within a day."""
    open_store()
    click.echo(sign_in_link(user))
