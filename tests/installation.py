"""A real installation on loopback, driven from outside as its users would."""

import os
import secrets
import signal
import socket
import subprocess
import sys
import time
from contextlib import ExitStack, suppress

import httpx
import psutil
import psycopg

RANKWEB = [sys.executable, "-P", "-m", "rankweb"]


def wait_for(condition, seconds=180):
    """Return the first true value of `condition()`. The limit allows for compilation."""
    deadline = time.monotonic() + seconds
    while not (value := condition()):
        assert time.monotonic() < deadline, f"gave up waiting for {condition}"
        time.sleep(0.05)
    return value


def free_port():
    with socket.socket() as probe:
        probe.bind(("127.0.0.1", 0))
        return probe.getsockname()[1]


class Installation:
    """An empty store of its own: SQLite in `folder`, or a new database on the Postgres server."""

    def __init__(self, folder, postgres=None, broker=None):
        self.folder = folder
        self.port = free_port()
        self.url = f"http://127.0.0.1:{self.port}"
        self.processes = []
        self.program = RANKWEB
        self.on_exit = ExitStack()  # what a trial must undo once the processes have ended
        self._postgres = (
            os.environ.get("RANKWEB_TEST_DATABASE_URL") if postgres is None else postgres
        )
        self._database = f"rankweb_test_{secrets.token_hex(4)}"
        if broker is None:
            broker = os.environ.get("RANKWEB_TEST_CELERY_BROKER_URL", "")
        self.env = os.environ | {
            "RANKWEB_HOME": str(folder / "home"),
            "DJANGO_SETTINGS_MODULE": "rankweb.settings",
            "DATABASE_URL": (
                self._postgres and f"{self._postgres.rpartition('/')[0]}/{self._database}"
            )
            or "",
            "CELERY_BROKER_URL": broker,
            "RANKWEB_PRECOMPILE": "false",  # dozens of installations would each start it
        }
        self.api = httpx.Client(base_url=f"{self.url}/api", timeout=60, trust_env=False)

    def __enter__(self):
        self.folder.mkdir(parents=True, exist_ok=True)
        self._administer(f"CREATE DATABASE {self._database}")
        return self

    def __exit__(self, *error):
        self.api.close()
        for process in self.processes:
            self.stop(process)
        self._administer(f"DROP DATABASE {self._database} WITH (FORCE)")
        self.on_exit.close()

    def _administer(self, statement):
        if self._postgres:
            with psycopg.connect(self._postgres, autocommit=True) as connection:
                connection.execute(statement)

    def command(self, *arguments):
        """Run a command to its end, and return what it printed."""
        return self._complete([*self.program, *arguments])

    def python(self, code):
        """Run code that reaches into the store."""
        opening = "from rankweb.store import open_store; open_store()\n"
        return self._complete([sys.executable, "-c", opening + code])

    def _complete(self, command):
        done = subprocess.run(
            command, env=self.env, cwd=self.folder, capture_output=True, text=True
        )
        assert done.returncode == 0, done.stderr
        return done.stdout.strip()

    def start(self, *arguments):
        with (self.folder / "log").open("a") as log:
            process = subprocess.Popen(
                [*self.program, *arguments], env=self.env, cwd=self.folder, stdout=log, stderr=log
            )
        self.processes.append(process)
        return process

    def serve(self, *options):
        process = self.start("serve", "--port", str(self.port), *options)
        wait_for(lambda: process.poll() is not None or self._answers())
        assert process.poll() is None, self.log
        if "Authorization" not in self.api.headers:
            self.api.headers["Authorization"] = f"Bearer {self.command('token')}"
        return process

    def _answers(self):
        with suppress(httpx.TransportError):
            return self.api.get(f"{self.url}/healthz").is_success

    @staticmethod
    def stop(process):
        """Press Ctrl-C, and return the descendants that outlived it."""
        if process.poll() is not None:
            return []
        family = psutil.Process(process.pid).children(recursive=True)
        process.send_signal(signal.SIGINT)
        process.wait(30)
        alive = psutil.wait_procs(family, timeout=2)[1]
        return [each for each in alive if each.status() != psutil.STATUS_ZOMBIE]

    @property
    def log(self):
        return (self.folder / "log").read_text()

    def post(self, route, **request):
        answer = self.api.post(route, **request)
        assert answer.is_success, answer.text
        return answer.json()

    def launch(self, kind, **params):
        return self.post("/runs", json={"kind": kind, "params": params})["id"]

    def run(self, pk):
        return self.api.get(f"/runs/{pk}").json()

    def reach(self, pk, *statuses):
        """Wait until a run has one of the statuses, and return it."""
        return wait_for(lambda: (run := self.run(pk))["status"] in statuses and run)

    def ended(self, pk):
        return self.reach(pk, "succeeded", "failed", "cancelled")
