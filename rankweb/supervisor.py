"""Keeps one Celery worker alive, and tends the queue beside it."""

import logging
import os
import signal
import subprocess
import sys
import threading
import time
from contextlib import suppress

from django.db import Error as StoreError
from django.db import connection

from experiments.models import Worker
from experiments.queueing import queue
from experiments.worker import sweeper
from inference.resources import spare_memory, usable_cores
from rankweb.home import home

log = logging.getLogger(__name__)

SWEEP_SECONDS = 1.0


def stop_on_signal() -> threading.Event:
    """Return an event that Ctrl-C, a closed terminal or a termination request sets."""
    stop = threading.Event()
    for number in (signal.SIGINT, signal.SIGTERM, signal.SIGHUP):
        if number != signal.SIGHUP or signal.getsignal(number) != signal.SIG_IGN:  # honour nohup
            signal.signal(number, lambda *_: stop.set())
    return stop


def supervise(stop: threading.Event, cores: int | None, gigabytes: float | None) -> None:
    """Run a worker until `stop` is set, starting another whenever it dies."""
    memory = int(gigabytes * 1e9) if gigabytes else spare_memory()
    while not stop.is_set():
        worker = Worker.describe(cores or usable_cores(), memory)
        process = _start_celery(worker)
        try:
            while process.poll() is None and not stop.is_set():
                _tend(worker)
                stop.wait(SWEEP_SECONDS)
        finally:
            _kill(process)
        with suppress(StoreError):  # otherwise the leases run out
            queue.retire(worker, crashed=not stop.is_set())
        if not stop.is_set():
            log.warning("The worker ended with status %s; starting another.", process.returncode)


def _start_celery(worker: Worker) -> subprocess.Popen[bytes]:
    # -P keeps a folder named like one of our packages, in the user's own folder, off the path.
    command = [sys.executable, "-P", "-m", "rankweb.celery_worker", worker.name, str(worker.cores)]
    # Runs get their threads from the worker's budget; BLAS must not add its own.
    single = dict.fromkeys(("OMP_NUM_THREADS", "OPENBLAS_NUM_THREADS", "MKL_NUM_THREADS"), "1")
    env = os.environ | single | {"PYTHONWARNINGS": "ignore:semaphore_tracker"}
    return subprocess.Popen(command, stdin=subprocess.PIPE, env=env, start_new_session=True)


def _kill(process: subprocess.Popen[bytes]) -> None:
    """Celery's own shutdown would wait for the running arithmetic."""
    process.kill()
    process.communicate()
    time.sleep(0.2)  # on Linux its pool dies with it, and its tracker then frees the semaphores
    with suppress(ProcessLookupError):
        os.killpg(process.pid, signal.SIGKILL)


def _tend(worker: Worker) -> None:
    try:
        sweeper.sweep(worker)
        with suppress(OSError):
            (home() / "worker-alive").touch()  # for a container's health check
    except StoreError as error:
        log.warning("The store cannot be reached: %s", error)
        connection.close()
