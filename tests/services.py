"""Database and broker servers that a trial starts itself, on loopback, and may kill."""

import os
import shutil
import signal
import socket
import subprocess
import tempfile
from contextlib import ExitStack, contextmanager, suppress
from pathlib import Path

import kombu
import psycopg

from tests.installation import Installation, free_port, wait_for


def _program(name, *places):
    found = [str(path) for place in places for path in Path("/").glob(f"{place}/{name}")]
    return found[-1] if found else shutil.which(name)


class Service:
    program = None
    user = None
    stop_signal = signal.SIGKILL

    def __enter__(self):
        self.folder = Path(tempfile.mkdtemp(prefix="rankweb-service-"))
        self.port = free_port()
        self.prepare()
        self.start()
        return self

    def __exit__(self, *error):
        self.stop()
        shutil.rmtree(self.folder)

    def prepare(self):
        self.env = os.environ

    def start(self):
        self.process = subprocess.Popen(
            self.command(),
            cwd=self.folder,
            env=self.env,
            user=self.user,
            stdout=subprocess.DEVNULL,
            stderr=subprocess.DEVNULL,
            start_new_session=True,
        )
        wait_for(self.answers, 60)

    def answers(self):
        with suppress(OSError), socket.create_connection(("127.0.0.1", self.port)):
            return True

    def stop(self):
        with suppress(ProcessLookupError):
            os.killpg(self.process.pid, self.stop_signal)
        self.process.wait()


class Postgres(Service):
    program = _program("postgres", "usr/lib/postgresql/*/bin")
    user = "postgres" if os.geteuid() == 0 else None  # it refuses to run as root
    stop_signal = signal.SIGQUIT  # its own way to crash: no checkpoint, and clients are cut off

    def prepare(self):
        self.env = os.environ
        self.url = f"postgres://postgres@127.0.0.1:{self.port}/postgres"
        if self.user:
            shutil.chown(self.folder, self.user)
        initdb = [Path(self.program).with_name("initdb"), "-U", "postgres", "-E", "UTF8", "-N", "."]
        subprocess.run(initdb, cwd=self.folder, user=self.user, check=True, capture_output=True)

    def command(self):
        return [self.program, "-D", ".", "-h", "127.0.0.1", "-p", str(self.port), "-k", ""]

    def answers(self):
        with suppress(psycopg.OperationalError), psycopg.connect(self.url):
            return True


class Redis(Service):
    program = _program("redis-server")

    def command(self):
        self.url = f"redis://127.0.0.1:{self.port}/0"
        return [self.program, "--bind", "127.0.0.1", "--port", str(self.port), "--save", ""]


class RabbitMQ(Service):
    """It starts empty each time, and gives a consumer two seconds to acknowledge."""

    program = _program("rabbitmq-server", "usr/lib/rabbitmq/bin")

    def prepare(self):
        self.url = f"amqp://guest:guest@127.0.0.1:{self.port}//"
        (self.folder / "rabbitmq.conf").write_text(
            f"listeners.tcp.1 = 127.0.0.1:{self.port}\n"
            "consumer_timeout = 2000\n"
            "distribution.listener.interface = 127.0.0.1\n"
        )
        (self.folder / "advanced.config").write_text("[{rabbit, [{channel_tick_interval, 500}]}].")
        self.env = os.environ | {
            "HOME": str(self.folder),
            "RABBITMQ_NODENAME": f"rankweb{self.port}@localhost",
            "RABBITMQ_DIST_PORT": str(free_port()),
            "RABBITMQ_CONFIG_FILE": str(self.folder / "rabbitmq.conf"),
            "RABBITMQ_ADVANCED_CONFIG_FILE": str(self.folder / "advanced.config"),
            "RABBITMQ_ENABLED_PLUGINS_FILE": str(self.folder / "plugins"),
            "RABBITMQ_MNESIA_BASE": str(self.folder / "data"),
            "RABBITMQ_LOG_BASE": str(self.folder),
        }

    def command(self):
        shutil.rmtree(self.folder / "data", ignore_errors=True)
        return [self.program]

    def answers(self):
        with suppress(Exception), kombu.Connection(self.url) as connection:
            return connection.ensure_connection(max_retries=0).connected


STACKS = {"embedded": (), "redis": (Postgres, Redis), "rabbitmq": (Postgres, RabbitMQ)}


@contextmanager
def installation_on(stack, folder):
    """Give an empty installation whose `database` and `broker`, unless embedded, are its own."""
    with ExitStack() as cleanup:
        services = [cleanup.enter_context(service()) for service in STACKS[stack]]
        urls = [service.url for service in services] or ["", ""]
        installation = cleanup.enter_context(Installation(folder, *urls))
        installation.database, installation.broker = services or (None, None)
        yield installation
