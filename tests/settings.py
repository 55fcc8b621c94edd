"""The real settings, over a scratch folder so that tests never touch the user's own store."""

import atexit
import os
import shutil
import tempfile

os.environ["RANKWEB_HOME"] = scratch = tempfile.mkdtemp(prefix="rankweb-tests-")
atexit.register(shutil.rmtree, scratch, ignore_errors=True)
os.environ.pop("RANKWEB_URL", None)
for name in ("DATABASE_URL", "CELERY_BROKER_URL"):
    os.environ[name] = os.environ.get(f"RANKWEB_TEST_{name}", "")

from rankweb.settings import *  # noqa: E402, F403
from rankweb.settings import DATABASES  # noqa: E402

if DATABASES["default"]["ENGINE"].endswith("sqlite3"):
    DATABASES["default"]["TEST"] = {"NAME": f"{scratch}/test.sqlite3"}  # threads share a file
PASSWORD_HASHERS = ["django.contrib.auth.hashers.MD5PasswordHasher"]
