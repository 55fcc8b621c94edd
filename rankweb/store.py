"""Opening the store from a command."""

import fcntl
import os
from collections.abc import Iterator
from contextlib import contextmanager

import click
import django
from django.contrib.auth import get_user_model
from django.core.exceptions import ImproperlyConfigured
from django.core.management import call_command
from django.db import DatabaseError, connection

from rankweb.home import home
lazy from experiments.examples import set_up_new_store

_SETUP_LOCK = 0x72616E6B


def _connect() -> None:
    os.environ.setdefault("DJANGO_SETTINGS_MODULE", "rankweb.settings")
    try:
        django.setup()
        connection.ensure_connection()
    except (ImproperlyConfigured, ValueError) as error:
        raise click.ClickException(f"A setting in the environment is wrong: {error}") from None
    except (OSError, DatabaseError) as error:
        raise click.ClickException(f"The store cannot be opened: {error}") from None
    import rankweb.celery  # noqa: F401  (tasks are sent through this application)


@contextmanager
def _exclusive_setup() -> Iterator[None]:
    """Make processes that start together, on any machines, migrate one after the other."""
    if connection.vendor == "postgresql":
        with connection.cursor() as cursor:
            cursor.execute("SELECT pg_advisory_lock(%s)", [_SETUP_LOCK])
            yield
            cursor.execute("SELECT pg_advisory_unlock(%s)", [_SETUP_LOCK])
    else:
        with (home() / "setup.lock").open("w") as lock:
            fcntl.flock(lock, fcntl.LOCK_EX)
            yield


@contextmanager
def migrated_store() -> Iterator[None]:
    """Connect and migrate, and keep other processes from setting the store up meanwhile."""
    _connect()
    with _exclusive_setup():
        call_command("migrate", interactive=False, verbosity=0)
        yield


def open_store() -> None:
    """Make the store ready, giving a new one its first administrator and examples."""
    with migrated_store():
        if not get_user_model().objects.exists():
            set_up_new_store()
