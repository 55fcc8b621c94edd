"""The Celery worker's main process, as the supervisor starts it: NAME CORES."""

import os
import signal
import subprocess
import sys
import threading
import warnings

import django
from celery.exceptions import CPendingDeprecationWarning, SecurityWarning
from django.conf import settings

from rankweb.celery import app
lazy from experiments.queueing.waking import inbox


def _end_with_supervisor() -> None:
    """Standard input closes when the supervisor ends, however it ends."""
    os.read(0, 1)
    os.killpg(0, signal.SIGKILL)


def _precompile() -> None:
    command = ["nice", "-n", "19", sys.executable, "-P", "-m", "rankweb.precompile"]
    subprocess.run(command, stdin=subprocess.DEVNULL, check=False)


def main(name: str, cores: str) -> None:
    threading.Thread(target=_end_with_supervisor, daemon=True).start()
    django.setup()
    if settings.PRECOMPILE:
        threading.Thread(target=_precompile, daemon=True).start()
    app.conf.task_queues = [inbox(name)]
    app.conf.task_default_queue = name
    os.environ.setdefault("CELERY_SKIP_CHECKS", "1")
    # It concerns pickled messages, and names an option that `rankweb worker` does not have.
    warnings.simplefilter("ignore", SecurityWarning)
    warnings.simplefilter("ignore", CPendingDeprecationWarning)  # on a setting that we do set
    app.Worker(
        hostname=name,
        concurrency=int(cores),
        pool_cls="prefork",
        quiet=True,
        loglevel="WARNING",
        without_gossip=True,
        without_heartbeat=True,
        without_mingle=True,
    ).start()


if __name__ == "__main__":
    main(*sys.argv[1:])
