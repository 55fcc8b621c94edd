"""The private folder that holds the embedded store and the secret key."""

import os
import secrets
import tempfile
from contextlib import suppress
from pathlib import Path

import platformdirs


def home() -> Path:
    """Return the folder, creating it for this user's eyes only."""
    folder = Path(os.environ.get("RANKWEB_HOME") or platformdirs.user_data_dir("rankweb"))
    folder = folder.expanduser().resolve()
    folder.mkdir(mode=0o700, parents=True, exist_ok=True)
    return folder


def embedded_store() -> Path:
    """Return the SQLite file. It is private even in a folder that others can read."""
    path = home() / "store.sqlite3"
    if not path.exists():
        path.touch(mode=0o600)
    return path


def secret_key() -> str:
    """Return this installation's key, generating it on first use."""
    path = home() / "secret-key"
    if not path.exists():
        # Linking a finished file lets processes that start together agree on one key.
        with tempfile.NamedTemporaryFile("w", dir=path.parent) as draft, suppress(FileExistsError):
            draft.write(secrets.token_urlsafe(50))
            draft.flush()
            os.link(draft.name, path)
    return path.read_text()
