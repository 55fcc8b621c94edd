"""Backups. A backup is itself a SQLite store, so the migrations bring an old one up to date."""

import shutil
import tempfile
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path

from django.apps import apps
from django.contrib.auth.models import Permission, User
from django.contrib.contenttypes.models import ContentType
from django.core.management import call_command
from django.core.management.color import no_style
from django.db import DEFAULT_DB_ALIAS, DatabaseError, connections, transaction
from django.db.migrations.loader import MigrationLoader
from django.db.models import Model

from experiments.models import Chunk, Message, SignInKey, Worker
from inference.errors import InputError

_FILE = "file"
_KEPT_APPS = ("contenttypes", "auth", "admin", "experiments")
_PASSING = (Message, SignInKey, Worker)


def back_up(path: Path) -> None:
    """Write the store as it is at one moment, while it stays in use."""
    if path.exists():
        raise InputError(f"{path} exists already. Choose another name.")
    with _scratch_store(path.parent) as draft:
        call_command("migrate", database=_FILE, verbosity=0)
        with _snapshot():
            _copy(DEFAULT_DB_ALIAS, _FILE)
        draft.replace(path)


def restore(path: Path) -> None:
    """Fill a store that has no user yet. All of the backup arrives, or none."""
    if User.objects.exists():
        raise InputError(
            "This store is in use. Restore into a new one: set RANKWEB_HOME to a new folder, "
            "or DATABASE_URL to an empty database."
        )
    with _scratch_store(None) as copy:
        shutil.copyfile(path, copy)
        _check_is_backup(path)
        call_command("migrate", database=_FILE, verbosity=0)
        _copy(_FILE, DEFAULT_DB_ALIAS)


def _check_is_backup(path: Path) -> None:
    try:
        history = MigrationLoader(connections[_FILE])
        with connections[_FILE].cursor() as cursor:
            if (verdict := cursor.execute("PRAGMA quick_check").fetchone()[0]) != "ok":
                raise DatabaseError(verdict.splitlines()[-1])
    except DatabaseError as error:
        raise InputError(f"{path} is not a backup, or is damaged: {error}.") from None
    ours = {key for key in history.applied_migrations if key[0] == "experiments"}
    if not ours:
        raise InputError(f"{path} is not a backup of rankweb.")
    if ours - set(history.disk_migrations):
        raise InputError(f"{path} comes from a later release of rankweb. Upgrade this one first.")


@contextmanager
def _scratch_store(folder: Path | None) -> Iterator[Path]:
    """Give the alias `_FILE` to a private SQLite file for a while."""
    with tempfile.TemporaryDirectory(dir=folder) as scratch:
        path = Path(scratch, "store.sqlite3")
        path.touch(mode=0o600)
        sqlite = {"ENGINE": "django.db.backends.sqlite3", "NAME": path}
        connections.settings[_FILE] = connections.configure_settings({"default": sqlite})["default"]
        try:
            yield path
        finally:
            connections[_FILE].close()
            del connections[_FILE], connections.settings[_FILE]


@contextmanager
def _snapshot() -> Iterator[None]:
    """Read one moment of the store. `atomic` would lock SQLite's writers out."""
    connection = connections[DEFAULT_DB_ALIAS]
    postgres = connection.vendor == "postgresql"
    with connection.cursor() as cursor:
        cursor.execute("BEGIN ISOLATION LEVEL REPEATABLE READ" if postgres else "BEGIN DEFERRED")
        try:
            yield
        finally:
            cursor.execute("ROLLBACK")


def _copy(source: str, target: str) -> None:
    models = [
        model
        for model in apps.get_models(include_auto_created=True)
        if model._meta.app_label in _KEPT_APPS and model not in _PASSING
    ]
    with transaction.atomic(using=target), connections[target].cursor() as cursor:
        for made_by_migrating in (Permission, ContentType):  # their ids differ between stores
            made_by_migrating.objects.using(target).all().delete()
        for model in models:
            _copy_rows(model, source, target)
        for statement in connections[target].ops.sequence_reset_sql(no_style(), models):
            cursor.execute(statement)


def _copy_rows(model: type[Model], source: str, target: str) -> None:
    rows, batch = model._base_manager.using(source).order_by("pk"), 8 if model is Chunk else 200
    found = list(rows[:batch])
    while found:
        model._base_manager.using(target).bulk_create(found)
        found = list(rows.filter(pk__gt=found[-1].pk)[:batch])
